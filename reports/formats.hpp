// The reports that are files.
#pragma once

#include <filesystem>

#include "harness/verdict/gate.hpp"

namespace svmcheck {

// Several runs stand side by side. `verdict` is that of the only run, or null.
std::string html_report(const std::vector<const Run*>& runs, const Verdict* verdict);
// A failure that the baseline expects is skipped, with its message; a change that stops the gate is a failure.
std::string junit_report(const Run& run, const Verdict& verdict);
std::string markdown_report(const Run& run, const Verdict& verdict);
std::string csv_report(const Run& run);
// results.json, with the porting table and the advice for other programs to read.
std::string results_report(const Run& run);

// The report of these runs in the format that the file's extension names. Throws InputError for an unknown one.
std::string report_for(const std::filesystem::path& file, std::vector<Run> runs);

}  // namespace svmcheck
