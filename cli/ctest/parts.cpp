// The results of the single tests, and the one matrix that they make.
#include <fmt/format.h>

#include <algorithm>

#include "cli/choice.hpp"
#include "cli/commands.hpp"
#include "cli/ctest/setup.hpp"
#include "harness/os/child.hpp"
#include "harness/os/files.hpp"
#include "harness/results/causes.hpp"
#include "harness/results/json.hpp"
#include "harness/results/merge.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/profile.hpp"

namespace svmcheck::ctest {
namespace {

namespace fs = std::filesystem;

// Those named like 000.map; anything else in the folder is someone else's.
std::set<fs::path> parts_of(const Setup& setup) {
  std::set<fs::path> parts;
  std::error_code absent;
  for (const fs::directory_entry& part : fs::directory_iterator(setup.parts(), absent)) {
    if (part.is_directory() && part.path().filename().string().find_first_not_of("0123456789") == 3) parts.insert(part);
  }
  refuse_own_baseline(setup.baseline, setup.out());
  for (const fs::path& part : parts) refuse_own_baseline(setup.baseline, part);
  return parts;
}

// Where the report is, and what to do about failures that no baseline knows.
std::string last_words(const Setup& setup, const Run& run, const Verdict& verdict) {
  std::string text = fmt::format("svmcheck: {}\n", one_line(verdict.headline()));
  if (!run.selection.uses.empty()) text += left_out_note(setup.catalog, run.selection) + "\n";
  text += fmt::format("Report: {}\n", one_line((setup.out() / "report.html").string()));
  if (verdict.code != ExitCode::regression) return log_safe(text);
  const std::string known = shell_word((setup.folder / "known.txt").string());
  return log_safe(text + fmt::format("To accept these faults, make a baseline of them and run against it:\n"
                                     "  {} baseline {} --out {}\n"
                                     "  SVMCHECK_BASELINE={} ctest --test-dir {}\n",
                                     shell_word(os::own_executable()), shell_word(setup.out().string()), known, known,
                                     shell_word(setup.folder.string())));
}

}  // namespace

void clear_parts(const Setup& setup) {
  const std::set<fs::path> parts = parts_of(setup);
  const ResultsFolder outdated(setup.out());
  for (const fs::path& part : parts) fs::remove_all(part);
}

ExitCode join_parts(const Setup& setup) {
  const std::set<fs::path> parts = parts_of(setup);
  std::vector<NamedRun> runs;
  for (const fs::path& part : parts) {
    if (fs::exists(part / "results.json")) runs.push_back({part.string(), load_results(part)});
  }
  if (runs.empty()) {
    say("No suite ran, so there is no new matrix.\n");
    return ExitCode::ok;
  }
  // A test that ctest had to kill leaves a folder with no results.
  const bool none_lost = runs.size() == parts.size();
  Run merged = merge_runs(std::move(runs));
  merged.complete = merged.complete && none_lost;
  // The parts picked their devices by position; a later comparison must miss a device that is gone.
  merged.selection.devices = setup.selection.devices;
  Run present{.selection = {.devices = setup.selection.devices}};
  std::vector<Device> died;
  find_devices(present, setup.drivers, std::nullopt, &died);
  merged.unselected = present.unselected;
  add_dead_drivers(merged, died);
  const auto size = [&](const Selection& some) { return chosen_cases(setup.catalog, some).cases.size(); };
  const bool every_suite = size(merged.selection) == size(setup.selection);
  if (every_suite) merged.selection = setup.selection;
  if (!merged.selection.uses.empty()) merged.notes.push_back(left_out_note(setup.catalog, merged.selection));
  const std::optional<Baseline> known = setup.baseline ? std::optional(load_baseline(*setup.baseline)) : std::nullopt;
  find_causes(merged);
  const Verdict verdict = judge(merged, known ? &*known : nullptr, setup.gate);
  conclude(merged, verdict, ResultsFolder(setup.out()));
  os::write_file(setup.last_words(), last_words(setup, merged, verdict));
  // The other tests have judged all but what shows only in the whole: a driver that died when loaded, a suite of the
  // baseline that this svmcheck lacks, and that nothing at all was supported.
  const auto shows_only_here = [&](const Change& change) {
    const bool dead = change.device && *change.device >= merged.devices.size() - died.size();
    return change.stops && (dead || (every_suite && change.kind == ChangeKind::lost_case));
  };
  if (std::ranges::any_of(verdict.changes, shows_only_here)) return ExitCode::regression;
  return every_suite && verdict.all_unsupported ? ExitCode::no_verdict : ExitCode::ok;
}

}  // namespace svmcheck::ctest
