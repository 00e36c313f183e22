// Finds leaks after every case: the buffers and images that a case gives up at its end must die.
#pragma once

#include <string>
#include <vector>

namespace svmcheck {

// While it lives, each buffer or image that is released gets a destructor callback first. That is late enough to change
// nothing that the case tests.
class DeathWatch {
 public:
  explicit DeathWatch(std::string case_name);
  DeathWatch(const DeathWatch&) = delete;
  DeathWatch& operator=(const DeathWatch&) = delete;
  ~DeathWatch();
};

// The first case of each scenario that has left one alive. Ask once the context is released; it then waits a moment.
std::vector<std::string> cases_that_leaked();

}  // namespace svmcheck
