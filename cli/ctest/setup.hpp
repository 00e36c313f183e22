// What `svmcheck ctest DIR` was asked for. The folder's CTestTestfile.cmake passes it on with a hidden --step: `list`
// when ctest starts, `clear` before the suites and `matrix` after them.
#pragma once

#include "cli/session.hpp"
#include "harness/verdict/pairing.hpp"

namespace svmcheck::ctest {

using Words = std::vector<std::string>;

struct Setup {
  std::filesystem::path folder;
  Catalog catalog;
  Words drivers;
  Selection selection;
  std::optional<std::string> baseline;
  std::optional<std::string> profile;  // Until its words are in the selection.
  std::optional<std::string> label;
  GateOptions gate;

  std::filesystem::path out() const { return folder / usual_out; }
  // A folder in it for each device and suite.
  std::filesystem::path parts() const { return out() / "parts"; }
  // What ctest prints after its summary. It shows nothing of a test that passes.
  std::filesystem::path last_words() const { return folder / "svmcheck-last-words.txt"; }
};

// `home` is where the folder was written. There the baseline, the profile and the cases are read where they were
// given, and the folder's copies are brought up to date. Anywhere else, the copies are read.
void locate_inputs(Setup& setup, const std::filesystem::path& home);
// The file that ctest reads first.
void write_start_file(const Setup& setup);
// A test for each suite on each device that is there now.
void write_tests(const Setup& setup);
// Clears the way for the parts; and joins them into one page.
void clear_parts(const Setup& setup);
ExitCode join_parts(const Setup& setup);

}  // namespace svmcheck::ctest
