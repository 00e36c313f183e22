// What each CUDA memory call becomes on a device, as the suite `managed` and the other cases of its memory found it.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

struct PortingRow {
  std::string cuda;
  std::string state;                  // "direct", "needs maps", "with care", "missing", "broken" or "not tested".
  std::string way;                    // The best OpenCL way that works here; empty when none does.
  std::vector<std::string> broken;    // Ways that the device claims, and fails.
  std::vector<std::string> cautions;  // Why a way that does not fail here is not simply recommended.
  std::map<std::string, std::vector<std::string>> counted_cases;  // For each caution that counts cases, their names.
  std::string scenario;                                           // Of the cases behind this row.
  std::vector<std::string> kinds;                                 // The memory kinds of `way`.
  bool copies = false;  // Whether the call is about memory that data are copied to and from.
};

std::vector<PortingRow> porting_table(const Device& device);

}  // namespace svmcheck
