// What the suites say of themselves in text, and not in code.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck {

// Enters the texts, which must last. Each has an entry a line, and comments that start with #.
struct SuiteNotes {
  // `descriptions` has "ID SENTENCE". `uses` has "SCENARIO WORD GLOB...": the cases use WORD whose names, after the
  // scenario's, match a glob. A suite may stand for its scenarios that have no line. A case whose rule is about
  // an error code makes an invalid call, unless it has the word `no_invalid_call`. `quick` has "SCENARIO NAME...":
  // the cases of --quick, by their names after the scenario's, or none for a scenario that is one case.
  SuiteNotes(std::string_view descriptions, std::string_view uses, std::string_view quick);
};

// Gives the catalog its descriptions, and adds to what its cases use and which are quick.
void add_suite_notes(Catalog& catalog);

}  // namespace svmcheck
