#include "cli/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "cli/commands.hpp"
#include "harness/os/files.hpp"
#include "harness/os/side_by_side.hpp"
#include "harness/results/causes.hpp"
#include "harness/results/json.hpp"
#include "harness/run/journal.hpp"
#include "harness/text/text.hpp"
#include "reports/formats.hpp"

namespace svmcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::array report_names{"report.html", "junit.xml", "summary.md"};
constexpr std::string_view marker_text =
    "A run began here and has not ended. 'svmcheck run --resume' continues it.\n"
    "Or another command failed here. Either way, results.json is from before.\n";

// Empty for all but a regular file with contents: nothing else can be lost.
std::string start_of(const fs::path& file) {
  std::error_code absent;
  std::string start(fs::is_regular_file(file, absent) ? std::min<std::size_t>(fs::file_size(file), 1 << 20) : 0, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), start.size());
  return start;
}

// What svmcheck writes under this name says so at its start.
bool is_foreign(const fs::path& file) {
  static const std::map<std::string, std::string_view> signs{{".html", "<title>svmcheck"},
                                                             {".htm", "<title>svmcheck"},
                                                             {".md", "## svmcheck: "},
                                                             {".markdown", "## svmcheck: "},
                                                             {".xml", "<testsuites name=\"svmcheck\""},
                                                             {".csv", "device,platform,driver_version,case,"},
                                                             {".cmake", "svmcheck"},
                                                             {".c", "// Rule:     "},
                                                             {"", marker_text.substr(0, 20)}};
  const std::string start = start_of(file);
  const std::string extension = lower_case(file.extension().string());
  if (start.empty()) return false;
  if (extension == ".json") return !peek_results(start);
  if (extension == ".jsonl") return start.substr(0, start.find('\n')).find("\"svmcheck_version\"") == std::string::npos;
  return start.substr(0, 600).find(signs.at(extension)) == std::string::npos;
}

bool is_input(const fs::path& file, const std::vector<std::string>& inputs) {
  std::error_code absent;
  return std::ranges::any_of(
      inputs, [&](const std::string& input) { return fs::equivalent(results_file(input), file, absent); });
}

// Setting a baseline aside would break the gate that reads it.
void refuse_baseline(const fs::path& file) {
  if (!is_foreign(file)) return;
  try {
    const Baseline baseline = parse_baseline(os::read_file(file), file.string());
    if (baseline.devices.empty() && baseline.shared.all().empty()) return;
  } catch (const InputError&) {
    return;
  }
  throw InputError(file.string() + " is a baseline, and would be lost: choose another --out");
}

fs::path new_earlier_folder(const fs::path& beside) {
  std::error_code absent;
  for (unsigned number = 1;; ++number) {
    fs::path folder = beside.parent_path() / fmt::format("earlier-{}", number);
    if (fs::exists(fs::symlink_status(folder, absent))) continue;
    os::make_folder(folder);
    return folder;
  }
}

// They are copied, so that a write which then fails has changed nothing else.
void set_aside(const std::vector<fs::path>& files) {
  fs::path folder;
  for (const fs::path& file : files) {
    if (start_of(file).empty()) continue;
    std::error_code error;
    if (folder.empty()) folder = new_earlier_folder(file);
    if (!fs::copy_file(file, folder / file.filename(), error))
      throw InputError(fmt::format("cannot write {}: {}", (folder / file.filename()).string(), error.message()));
    complain(fmt::format("the earlier {} is kept in {}", file.string(), folder.string()));
  }
}

// Results may replace those of the same command, but only complete ones may replace complete ones.
bool outlives(const fs::path& file, const std::optional<Run>& successor) {
  const std::optional<Run> earlier = peek_results(start_of(file));
  return earlier && successor && (earlier->kind != successor->kind || (earlier->complete && !successor->complete));
}

// The texts of `report_names`, and after them that of results.json if it is wanted.
std::vector<std::string> texts_of(const Run& run, const Verdict& verdict, bool with_results) {
  const std::array<std::function<std::string()>, report_names.size() + 1> makers{
      [&] { return html_report({&run}, &verdict); }, [&] { return junit_report(run, verdict); },
      [&] { return markdown_report(run, verdict); }, [&] { return results_report(run); }};
  std::vector<std::string> texts(report_names.size() + (with_results ? 1 : 0));
  os::side_by_side(texts.size(), [&](std::size_t i) { texts[i] = makers.at(i)(); });
  return texts;
}

void stage_reports(os::AtomicFiles& files, const fs::path& folder, const std::vector<std::string>& texts) {
  for (std::size_t i = 0; i < report_names.size(); ++i) files.add(folder / report_names.at(i), texts[i]);
}

std::vector<fs::path> reports_to_keep(const fs::path& folder, bool all) {
  std::vector<fs::path> files;
  for (const char* name : report_names) {
    refuse_baseline(folder / name);
    if (all || is_foreign(folder / name)) files.push_back(folder / name);
  }
  return files;
}

}  // namespace

ResultsFolder::ResultsFolder(fs::path folder, std::vector<std::string> inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)) {
  const fs::path results = folder_ / "results.json";
  if (!start_of(results).empty() && !is_foreign(results) && !is_input(results, inputs_)) mark();
  for (const char* name : {"results.json", journal_name, unfinished_marker}) refuse_baseline(folder_ / name);
  reports_to_keep(folder_, false);
}

void ResultsFolder::mark() const {
  const fs::path marker = folder_ / unfinished_marker;
  std::error_code error;
  if (fs::exists(marker, error)) return;
  // A full disk may take no word of it; the file alone says enough.
  std::ofstream(marker) << marker_text;
  if (!fs::exists(marker, error)) fs::rename(folder_ / "results.json", folder_ / "earlier-results.json", error);
}

void ResultsFolder::open() const {
  os::make_folder(folder_);
  os::AtomicFiles().add(folder_ / "results.json", "");
  if (is_foreign(folder_ / journal_name)) set_aside({folder_ / journal_name});
  if (!is_input(folder_ / "results.json", inputs_)) mark();
}

void ResultsFolder::write(const Run& run, const Verdict& verdict) const {
  const fs::path results = folder_ / "results.json";
  const fs::path marker = folder_ / unfinished_marker;
  os::AtomicFiles files;
  const std::vector<std::string> texts = texts_of(run, verdict, true);
  stage_reports(files, folder_, texts);
  const std::string& text = texts.back();
  files.add(results, text);
  const bool keep = is_input(results, inputs_) || outlives(results, peek_results(text));
  std::vector<fs::path> kept = reports_to_keep(folder_, keep);
  if (keep || is_foreign(results)) kept.push_back(results);
  if (is_foreign(marker)) kept.push_back(marker);
  set_aside(kept);
  files.commit();
  std::error_code absent;
  fs::remove(marker, absent);
}

void write_reports(const fs::path& folder, Run run, const Verdict& verdict) {
  find_causes(run);
  os::AtomicFiles files;
  stage_reports(files, folder, texts_of(run, verdict, false));
  set_aside(reports_to_keep(folder, false));
  files.commit();
}

void write_report(const fs::path& file, std::string_view text, const std::vector<std::string>& inputs) {
  refuse_baseline(file);
  os::AtomicFiles files;
  files.add(file, text);
  if (is_foreign(file) || is_input(file, inputs) || outlives(file, peek_results(text))) set_aside({file});
  files.commit();
}

void retire_results(const fs::path& file, const std::vector<std::string>& inputs) {
  if (!peek_results(start_of(file)) || is_input(file, inputs)) return;
  const fs::path kept = new_earlier_folder(file) / file.filename();
  std::error_code error;
  fs::rename(file, kept, error);
  if (!error) complain(fmt::format("the earlier {} is now {}", file.string(), kept.string()));
}

void refuse_own_baseline(const std::optional<std::string>& baseline, const fs::path& folder) {
  if (baseline && is_input(folder / "results.json", {*baseline})) {
    throw InputError(
        fmt::format("the run would overwrite its own baseline, {0}: choose another folder for the results, "
                    "or make a file of it with 'svmcheck baseline {1} --out known.txt'",
                    *baseline, shell_word(*baseline)));
  }
}

void say_report(const fs::path& folder) {
  say(fmt::format("Report: {}\n", one_line(fs::absolute(folder / report_names[0]).string())));
}

}  // namespace svmcheck
