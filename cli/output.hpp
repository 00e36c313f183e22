// Where a command writes. No input is ever lost, nor a file of another kind than the one that replaces it; and what a
// failed command leaves in its folder cannot pass for its results.
#pragma once

#include <filesystem>

#include "harness/verdict/gate.hpp"

namespace svmcheck {

inline constexpr const char* usual_out = "svmcheck-results";

// The folder of a command that writes results.json.
class ResultsFolder {
 public:
  // Marks the results that are there as outdated, unless they are among `inputs`. Throws InputError when a baseline
  // stands where a file is to go.
  explicit ResultsFolder(std::filesystem::path folder, std::vector<std::string> inputs = {});

  const std::filesystem::path& path() const { return folder_; }
  // Makes the folder, and shows now, not after an hour's work, whether it can be written.
  void open() const;
  // Writes results.json, report.html, junit.xml and summary.md: all of them, or none.
  void write(const Run& run, const Verdict& verdict) const;

 private:
  void mark() const;

  std::filesystem::path folder_;
  std::vector<std::string> inputs_;
};

// report.html, junit.xml and summary.md alone.
void write_reports(const std::filesystem::path& folder, Run run, const Verdict& verdict);
void write_report(const std::filesystem::path& file, std::string_view text,
                  const std::vector<std::string>& inputs = {});
// Moves results out of the place where a command has failed to write new ones.
void retire_results(const std::filesystem::path& file, const std::vector<std::string>& inputs);

// Throws InputError when the results in `folder` are the baseline: the next run would be judged against this one's
// regressions, and pass.
void refuse_own_baseline(const std::optional<std::string>& baseline, const std::filesystem::path& folder);
// Prints where the page is.
void say_report(const std::filesystem::path& folder);

}  // namespace svmcheck
