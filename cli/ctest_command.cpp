// `svmcheck ctest DIR` writes a CTestTestfile.cmake that calls back when ctest starts, with a hidden --step:
//   list     writes the tests, one for each device and suite, for the devices that are there now
//   clear    removes the parts of an earlier ctest run
//   devices  fails when there is no device, or the baseline misses one
//   matrix   joins the parts into one page
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "harness/os/child.hpp"
#include "harness/os/files.hpp"
#include "harness/results/merge.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/pairing.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"

namespace svmcheck {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// A bracket argument is the one form in which CMake expands nothing.
std::string cmake_words(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    std::string fence;
    while ((word + "]").find("]" + fence + "]") != std::string::npos) fence += '=';
    text += fmt::format("{0}[{1}[{2}]{1}]", text.empty() ? "" : " ", fence, word);
  }
  return text;
}

void append(Words& words, const char* option, const Words& values) {
  for (const std::string& value : values) words.insert(words.end(), {option, value});
}

class CTestFolder {
 public:
  explicit CTestFolder(const Invocation& invocation) : catalog_(invocation.catalog) {
    folder_ = fs::absolute(
        Arguments("ctest DIR [options]",
                  "Writes DIR/CTestTestfile.cmake. 'ctest --test-dir DIR' then lists the devices, runs a test for each "
                  "device and\n"
                  "suite, and leaves one matrix in DIR/svmcheck-results. SVMCHECK_BASELINE in ctest's environment "
                  "names a baseline.")
            .drivers(drivers_)
            .selectors(selection_.devices)
            .filters(selection_)
            .text("baseline", "PATH", baseline_path_, "known failures, unless SVMCHECK_BASELINE names others")
            .gate(gate_)
            .text("step", "STEP", step_, nullptr)
            .parse(invocation.words, 1, 1)[0]);
    const char* named = std::getenv("SVMCHECK_BASELINE");
    if (step_ && named != nullptr && *named != '\0') baseline_path_ = from_callers_folder(named);
  }

  ExitCode act() {
    if (step_ == "list") return list_tests();
    if (step_ == "devices") return check_devices();
    if (step_ == "matrix") return write_matrix();
    if (step_ == "clear") {
      fs::remove_all(parts());
      for (const char* name : {"results.json", "report.html", "junit.xml", "summary.md"}) fs::remove(out() / name);
      return ExitCode::ok;
    }
    if (step_) throw InputError("--step is for svmcheck's own use");
    return write_test_file();
  }

 private:
  fs::path out() const { return folder_ / usual_out; }
  fs::path parts() const { return out() / "parts"; }

  // ctest changes its folder before it starts anything, but the shell's PWD still says where the user stood.
  static std::string from_callers_folder(const fs::path& path) {
    const char* caller = std::getenv("PWD");
    std::error_code absent;
    return (caller != nullptr && fs::exists(caller / path, absent) ? caller / path : fs::absolute(path)).string();
  }

  std::optional<Baseline> baseline() const {
    return baseline_path_ ? std::optional(load_baseline(*baseline_path_)) : std::nullopt;
  }

  std::set<std::string> suites() const {
    std::set<std::string> names;
    for (const CaseInfo& info : selected_cases(catalog_(), selection_).cases) names.emplace(suite_of(info.name));
    return names;
  }

  Words gate_words() const {
    Words words;
    if (gate_.strict) words.emplace_back("--strict");
    for (const FaultClass fault_class : gate_.classes) append(words, "--class", {std::string(name_of(fault_class))});
    return words;
  }

  Words step_command(const char* step) const {
    Words words{os::own_executable(), "ctest", folder_.string(), "--step", step};
    for (const std::string& driver : drivers_) {
      std::error_code absent;
      append(words, "--icd", {fs::exists(driver, absent) ? fs::absolute(driver).string() : driver});
    }
    append(words, "--device", selection_.devices);
    append(words, "--filter", selection_.filters);
    append(words, "--exclude", selection_.excludes);
    append(words, "--pair", gate_.pairs);
    if (baseline_path_) append(words, "--baseline", {fs::absolute(*baseline_path_).string()});
    const Words gate = gate_words();
    words.insert(words.end(), gate.begin(), gate.end());
    return words;
  }

  ExitCode write_test_file() const {
    const std::string marker = "# Written by 'svmcheck ctest'.";
    const fs::path file = folder_ / "CTestTestfile.cmake";
    std::error_code absent;
    if (fs::exists(file, absent) && !os::read_file(file).starts_with(marker)) {
      throw InputError(file.string() + " was not written by svmcheck, and would be lost: choose another folder");
    }
    // Bad arguments are refused now, and not when ctest starts.
    suites();
    baseline();
    for (const std::string& selector : selection_.devices) select_devices(selector, {});
    os::write_file(file,
                   fmt::format("{} The devices are listed each time that ctest starts.\n"
                               "execute_process(COMMAND {} RESULT_VARIABLE svmcheck_status)\n"
                               "if(NOT svmcheck_status EQUAL 0)\n"
                               "  message(FATAL_ERROR \"svmcheck could not list its tests: ${{svmcheck_status}}\")\n"
                               "endif()\n"
                               "include({})\n",
                               marker, cmake_words(step_command("list")),
                               cmake_words({(folder_ / "svmcheck-tests.cmake").string()})));
    say(fmt::format("Now run: ctest --test-dir {} --output-on-failure\n", shell_word(folder_.string())));
    return ExitCode::ok;
  }

  // Each test sees one device, so the devices are matched here, where all are known.
  struct Survey {
    Run run;
    bool all_drivers_loaded = false;
    std::optional<Baseline> baseline;
    Pairing pairing;
    Verdict verdict;  // On the devices and their claims alone.
  };

  Survey survey() const {
    Survey found;
    found.baseline = baseline();
    found.run.selection.devices = selection_.devices;
    found.all_drivers_loaded = find_devices(found.run, drivers_);
    if (found.baseline && !found.run.devices.empty()) {
      found.pairing = pair_devices(*found.baseline, found.run.devices, gate_.pairs);
      found.verdict = judge(found.run, &*found.baseline, gate_);
      found.verdict.no_verdict = found.pairing.ambiguous;
      if (!found.baseline->complete) found.verdict.no_verdict.emplace_back("the old run is incomplete");
      if (found.verdict.code == ExitCode::no_verdict && found.verdict.no_verdict.empty())
        found.verdict.code = ExitCode::ok;
    }
    return found;
  }

  static std::string test(const std::string& name, const Words& command, const std::string& properties) {
    return fmt::format("add_test({0} {1})\nset_tests_properties({0} PROPERTIES {2})\n", name, cmake_words(command),
                       properties);
  }

  ExitCode list_tests() const {
    std::string text = test("svmcheck.clear", step_command("clear"), "FIXTURES_SETUP svmcheck LABELS device");
    // As clean-up steps these run whichever tests -R picks.
    text += test("svmcheck.devices", step_command("devices"), "FIXTURES_CLEANUP svmcheck LABELS device");
    text += test("svmcheck.matrix", step_command("matrix"), "FIXTURES_CLEANUP svmcheck LABELS device");
    bool all_there = false;
    try {
      const Survey found = survey();
      for (std::size_t i = 0; i < found.run.devices.size(); ++i) text += device_tests(found, i);
      all_there = found.all_drivers_loaded &&
                  std::none_of(found.verdict.changes.begin(), found.verdict.changes.end(),
                               [](const Change& change) { return change.kind == ChangeKind::missing_device; });
    } catch (const InputError& error) {
      // The test svmcheck.devices meets the same error, and fails with it.
      complain(error.what());
    }
    if (!all_there) text += absent_device_tests();
    os::write_file(folder_ / "svmcheck-tests.cmake", text);
    return ExitCode::ok;
  }

  // ctest succeeds when -R or -L picks no test, so a device that is not there leaves tests that fail in its place.
  std::string absent_device_tests() const {
    std::string text;
    for (const std::string& suite : suites()) {
      text += test("no_device." + suite, step_command("devices"),
                   fmt::format("LABELS \"device;cpu;gpu;accelerator;{}\"", suite));
    }
    return text;
  }

  // Filters add up, so only --exclude can narrow the user's to one suite.
  Words case_words(const std::string& suite, const std::set<std::string>& all) const {
    Words words;
    append(words, "--filter", selection_.filters.empty() ? Words{suite + ".*"} : selection_.filters);
    append(words, "--exclude", selection_.excludes);
    for (const std::string& other : all) {
      if (other != suite && !selection_.filters.empty()) append(words, "--exclude", {other + ".*"});
    }
    return words;
  }

  std::string device_tests(const Survey& found, std::size_t index) const {
    const Device& device = found.run.devices[index];
    const std::string label = fmt::format("{}{}", device.type, index);
    Words common{os::own_executable(), "run", "--for-ctest"};
    const Words gate = gate_words();
    common.insert(common.end(), gate.begin(), gate.end());
    append(common, "--icd", {device.icd});
    append(common, "--device", {fmt::format("index:{}", device.position)});
    if (found.baseline && baseline_path_) {
      const std::optional<std::size_t> old = found.pairing.old_of_new[index];
      if (old || found.baseline->bare) append(common, "--baseline", {fs::absolute(*baseline_path_).string()});
      if (old) append(common, "--pair", {fmt::format("index:{}=index:0", *old)});
    }
    std::string text;
    const std::set<std::string> all = suites();
    for (const std::string& suite : all) {
      Words command = case_words(suite, all);
      command.insert(command.begin(), common.begin(), common.end());
      // The parts sort in the order of the devices, which --pair counts on.
      append(command, "--out", {(parts() / fmt::format("{:03}.{}", index, suite)).string()});
      text += test(fmt::format("{}.{}", label, suite), command,
                   fmt::format("FIXTURES_REQUIRED svmcheck SKIP_RETURN_CODE 77 LABELS \"device;{};{};{}\"{}", label,
                               device.type, suite, device.type == "cpu" ? "" : " RESOURCE_LOCK " + label));
    }
    return text;
  }

  ExitCode check_devices() const {
    const Survey found = survey();
    for (std::size_t i = 0; i < found.run.devices.size(); ++i)
      say(fmt::format("{}{}: {}\n", found.run.devices[i].type, i, found.run.devices[i].title()));
    for (const std::string& note : found.run.notes) complain(note);
    if (found.run.devices.empty()) complain("there is no device");
    if (!found.all_drivers_loaded) return ExitCode::no_verdict;
    if (found.baseline) say(verdict_text(found.run, found.verdict, Palette(stdout)));
    return found.verdict.code;
  }

  ExitCode write_matrix() const {
    std::set<fs::path> files;
    bool part_lost = false;
    std::error_code absent;
    for (const fs::directory_entry& part : fs::directory_iterator(parts(), absent)) {
      const bool ended = fs::exists(part.path() / "results.json", absent);
      if (ended) files.insert(part.path());
      part_lost = part_lost || !ended;
    }
    if (files.empty()) {
      say("No suite ran, so there is no matrix.\n");
      return ExitCode::ok;
    }
    std::vector<NamedRun> runs;
    runs.reserve(files.size());
    for (const fs::path& file : files) runs.push_back({file.string(), load_results(file)});
    Run merged = merge_runs(std::move(runs));
    // The parts picked their devices by position; a later comparison must miss a device that is gone.
    merged.selection.devices = selection_.devices;
    const auto size = [&](const Selection& some) { return selected_cases(catalog_(), some).cases.size(); };
    const bool every_suite = size(merged.selection) == size(selection_);
    if (every_suite) merged.selection = selection_;
    // A test that ctest had to kill leaves a folder with no results.
    merged.complete = merged.complete && !part_lost;
    const std::optional<Baseline> known = baseline();
    const Verdict verdict = judge(merged, known ? &*known : nullptr, gate_);
    conclude(merged, verdict, out());
    return every_suite ? verdict_on_whole(verdict) : ExitCode::ok;
  }

  // The other tests have judged all but two things, which only show in the whole: that nothing at all was supported,
  // and that the baseline has a suite that this svmcheck lacks.
  static ExitCode verdict_on_whole(const Verdict& verdict) {
    for (const Change& change : verdict.changes) {
      if (change.kind == ChangeKind::lost_case) return ExitCode::regression;
    }
    return verdict.all_unsupported ? ExitCode::no_verdict : ExitCode::ok;
  }

  CatalogSource catalog_;
  fs::path folder_;
  Words drivers_;
  Selection selection_;
  std::optional<std::string> baseline_path_;
  std::optional<std::string> step_;
  GateOptions gate_;
};

}  // namespace

ExitCode ctest_command(const Invocation& invocation) { return CTestFolder(invocation).act(); }

}  // namespace svmcheck
