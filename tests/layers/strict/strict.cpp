// The checker with perturbing on, as the tests want it: a finding is one line "strict: ..." on stderr and then abort(),
// so that it fails the case that made it.
//
// Environment
//   STRICT_LOG     a file to which the line is appended as well
//   STRICT_DEVICE  a lesser device to play, in the words of ../lesser/lesser.hpp: "coarse", "nosvm" or "1.2", say.
//                  A call of a later version is reported.
#include <cstdio>
#include <cstdlib>
#include <set>

#include "checker/checker.hpp"
#include "tests/layers/lesser/lesser.hpp"

namespace {

[[noreturn]] void stop(const std::string& subject, const std::string& what) {
  const std::string line = "strict: " + subject + " " + what + "\n";
  std::fputs(line.c_str(), stderr);
  std::fflush(stderr);
  const char* path = std::getenv("STRICT_LOG");
  if (std::FILE* log = path != nullptr ? std::fopen(path, "a") : nullptr) {
    std::fputs(line.c_str(), log);
    std::fclose(log);
  }
  std::abort();
}

void on_finding(const checker::protocol::Line& finding) {
  // Cases make these calls on purpose, to see the driver refuse them. Others read undefined bytes, and ignore them.
  static const auto& tolerated =
      *new std::set<std::string>{"invalid_free",     "misaligned_fill",      "out_of_bounds",      "overlapping_maps",
                                 "unmap_not_mapped", "unclaimed_capability", "undefined_contents", "wrong_context"};
  if (!tolerated.contains(finding.get("check"))) stop(finding.get("check") + ":", finding.get("what"));
}

}  // namespace

void layer::install(cl_icd_dispatch& table) {
  checker::install(table, true, on_finding);
  // Last, so that a hidden call is refused before any other part sees it.
  lesser::play(table, std::getenv("STRICT_DEVICE"), stop);
}
