// From a failure to its C file: the runs that this takes.
#pragma once

#include "harness/repro/writer.hpp"
#include "harness/run/trials.hpp"

namespace svmcheck {

// Runs the cases once, in this order, and gives a result for each.
std::vector<Result> run_once(Trials& trials, const Catalog& all, const std::vector<std::string>& names,
                             const char* treatment = "", unsigned workers = 1);

// A case's recording, behind those of the cases that must come before it.
struct Recording {
  Result failure;  // As the recording had it, if that failed alike: its data are the file's.
  std::vector<repro::Trace> traces;
};

Recording record(Trials& trials, const Catalog& all, const Result& failure);

// Gives each cause of the device its C file, or the reason why it has none, and changes nothing else. The files are not
// compiled. `known` are the failures that the baseline expects.
void add_reproducers(const Run& run, Device& device, const Catalog& all, const std::set<std::string>& known,
                     std::optional<double> timeout, unsigned workers);

}  // namespace svmcheck
