// The test program as its own child. Its argument names what it does; helper.cpp has the list.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "harness/os/child.hpp"

namespace svmcheck::os {

// The shared page.
struct Notes {
  std::atomic<int> begun;
  std::atomic<int> crashed;
};

class Helper : public Child {
 public:
  explicit Helper(const std::string& deed, std::string_view job = "");

  // Reads until the condition holds. False if it does not within a minute.
  bool until(const std::function<bool()>& condition);
  // How it ended.
  std::string finish();
  const Notes& notes() const { return *static_cast<const Notes*>(shared_page()); }

  std::string sent;
  std::string printed;
};

// Whether it comes true within a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace svmcheck::os
