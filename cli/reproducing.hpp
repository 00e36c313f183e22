// From a failure to its C file: the runs that this takes.
#pragma once

#include "harness/repro/writer.hpp"

namespace svmcheck {

// Runs the cases on the device once, in this order, and gives a result for each. With `apart`, they may go to
// several workers.
std::vector<Result> run_once(const Run& run, const Device& device, const Catalog& all,
                             const std::vector<std::string>& names, const char* treatment = "", bool apart = false);

// A case's recording, behind those of the cases that must come before it.
struct Recording {
  Result failure;  // As the recording had it, if that failed alike: its data are the file's.
  std::vector<repro::Trace> traces;
};

Recording record(const Run& run, const Device& device, const Catalog& all, const Result& failure);

// Gives each cause of the run its C file, or the reason why it has none. The files are not compiled.
void add_reproducers(Run& run, const Catalog& all);

}  // namespace svmcheck
