// The devices of all runs in the order of the page's columns, and the upgrades between them.
#pragma once

#include "harness/verdict/gate.hpp"
#include "reports/html/outcome.hpp"

namespace svmcheck::html {

struct Column {
  const Run* run = nullptr;
  const Device* device = nullptr;
  std::size_t family = 0;            // Shared by the columns that are one device under versions of one driver.
  std::string tag;                   // The run's label; or its date, where two columns would read the same.
  const Device* measured = nullptr;  // The same device with its measurements, from this run or one of `measure`.
  std::vector<Reading> readings;

  // The driver's version, and the tag.
  std::string name() const;
};

// A family stands where its first device was given, the oldest first. A run of `measure` has no column of its own
// beside a run of the same device and driver.
std::vector<Column> columns_of(const std::vector<const Run*>& runs);

struct Upgrade {
  Run run;  // Of the newer column alone.
  Verdict verdict;
};

// What `compare` says of going from one column to the next. Empty unless they are two builds of one driver.
std::optional<Upgrade> judge_upgrade(const Column& older, const Column& newer);

}  // namespace svmcheck::html
