// The devices of all runs in the order of the page's columns, and the upgrades between them.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck::html {

struct Column {
  const Run* run = nullptr;
  const Device* device = nullptr;
  std::size_t family = 0;  // Shared by the columns that are one device under versions of one driver.
  std::string version;     // The driver's, numbered where two columns would read the same.
};

// A family stands where its first device was given, its versions oldest first.
std::vector<Column> columns_of(const std::vector<const Run*>& runs);

// What `compare` says of going from one column to the next. Empty unless they are two versions of one driver.
std::optional<Verdict> judge_upgrade(const Column& older, const Column& newer);

}  // namespace svmcheck::html
