// A verdict's changes as a reader wants them: failures and fixes by cause, valid programs first.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck {

struct ListedChange {
  Change change;       // Its subject names the rules of its cases.
  Cause cause;         // Of those cases alone. It has no title where they have no cause, or none that is known.
  std::string detail;  // Such as "new failure: map.waits, 20 wrong order and 1 crash, 21 cases (pass -> fail)".
  bool invalid_calls = false;

  // The case that shows it best; null unless its cases fail now.
  const Result* failure(const Run& run) const;
};

// Those that stop the gate first.
std::vector<ListedChange> list_by_cause(const Run& run, const Verdict& verdict);
// Verdict::headline(), counting these.
std::string headline_of(const Verdict& verdict, const std::vector<ListedChange>& listed);

struct ListSection {
  std::string_view heading;
  bool (*holds)(const Change&);
};

inline constexpr std::array<ListSection, 3> list_sections{{
    {"", [](const Change& change) { return change.stops; }},
    {"Fixed", [](const Change& change) { return !change.stops && change.kind == ChangeKind::fixed; }},
    {"Shown without stopping", [](const Change& change) { return !change.stops && change.kind != ChangeKind::fixed; }},
}};

// For a change that has a failure: all that explain_failure says, the workaround and the next step.
std::string explain_cause(const Run& run, const ListedChange& item, std::string_view indent = "");
// The command that makes a C file of the case; empty where there is none.
std::string repro_command(const Run& run, const Device& device, const Result& failure);

}  // namespace svmcheck
