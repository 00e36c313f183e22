// `svmcheck ctest DIR` writes a CTestTestfile.cmake that calls back when ctest starts, with a hidden --step:
//   list     writes the tests, one for each device and suite, for the devices that are there now
//   clear    removes the parts of an earlier ctest run
//   devices  fails when there is no device, or the baseline misses one
//   matrix   joins the parts into one page
#include <fmt/format.h>

#include <cstdlib>

#include "harness/cli/arguments.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/session.hpp"
#include "harness/results/files.hpp"
#include "harness/results/merge.hpp"
#include "harness/results/pairing.hpp"
#include "harness/results/text.hpp"
#include "harness/run/worker_process.hpp"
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
            .selectors(selectors_)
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

  Words gate_words() const {
    Words words;
    if (gate_.strict) words.emplace_back("--strict");
    for (const FaultClass fault_class : gate_.classes) append(words, "--class", {std::string(name_of(fault_class))});
    return words;
  }

  Words step_command(const char* step) const {
    Words words{own_executable(), "ctest", folder_.string(), "--step", step};
    for (const std::string& driver : drivers_) {
      std::error_code absent;
      append(words, "--icd", {fs::exists(driver, absent) ? fs::absolute(driver).string() : driver});
    }
    append(words, "--device", selectors_);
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
    if (fs::exists(file, absent) && !read_file(file).starts_with(marker)) {
      throw InputError(file.string() + " was not written by svmcheck, and would be lost: choose another folder");
    }
    if (baseline_path_) load_baseline(*baseline_path_);
    write_file(file, fmt::format("{} The devices are listed each time that ctest starts.\n"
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
  };

  Survey survey() const {
    Survey found;
    found.run.selection.devices = selectors_;
    found.all_drivers_loaded = find_devices(found.run, drivers_);
    if (baseline_path_) found.baseline = load_baseline(*baseline_path_);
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
    try {
      text += device_tests(survey());
    } catch (const InputError& error) {
      // The test svmcheck.devices meets the same error, and fails with it.
      complain(error.what());
    }
    write_file(folder_ / "svmcheck-tests.cmake", text);
    return ExitCode::ok;
  }

  std::string device_tests(const Survey& found) const {
    std::set<std::string> suites;
    for (const CaseInfo& info : selected_cases(catalog_(), {}).cases) suites.emplace(suite_of(info.name));
    const Pairing pairing = found.baseline ? pair_devices(*found.baseline, found.run.devices, gate_.pairs) : Pairing{};
    std::string text;
    for (std::size_t i = 0; i < found.run.devices.size(); ++i) {
      const Device& device = found.run.devices[i];
      const std::string label = fmt::format("{}{}", device.type, i);
      Words common = gate_words();
      append(common, "--icd", {device.icd});
      append(common, "--device", {fmt::format("index:{}", device.position)});
      if (found.baseline && baseline_path_) {
        const std::optional<std::size_t> old = pairing.old_of_new[i];
        if (old || found.baseline->bare) append(common, "--baseline", {fs::absolute(*baseline_path_).string()});
        if (old) append(common, "--pair", {fmt::format("index:{}=index:0", *old)});
      }
      for (const std::string& suite : suites) {
        const std::string name = label + "." + suite;
        Words command{own_executable(),         "run", "--for-ctest", "--filter", suite + ".*", "--out",
                      (parts() / name).string()};
        command.insert(command.end(), common.begin(), common.end());
        text += test(name, command,
                     fmt::format("FIXTURES_REQUIRED svmcheck SKIP_RETURN_CODE 77 LABELS \"device;{};{};{}\"{}", label,
                                 device.type, suite, device.type == "cpu" ? "" : " RESOURCE_LOCK " + label));
      }
    }
    return text;
  }

  ExitCode check_devices() const {
    Survey found = survey();
    for (std::size_t i = 0; i < found.run.devices.size(); ++i)
      say(fmt::format("{}{}: {}\n", found.run.devices[i].type, i, found.run.devices[i].title()));
    for (const std::string& note : found.run.notes) complain(note);
    if (found.run.devices.empty()) complain("there is no device");
    if (!found.all_drivers_loaded) return ExitCode::no_verdict;
    if (!found.baseline) return ExitCode::ok;
    // With no results, the verdict is on the devices and their claims alone.
    Verdict verdict = judge(found.run, &*found.baseline, gate_);
    verdict.no_verdict = pair_devices(*found.baseline, found.run.devices, gate_.pairs).ambiguous;
    if (verdict.code == ExitCode::no_verdict && verdict.no_verdict.empty()) verdict.code = ExitCode::ok;
    say(verdict_text(found.run, verdict, Palette(stdout)));
    return verdict.code;
  }

  ExitCode write_matrix() const {
    std::set<fs::path> files;
    std::error_code absent;
    for (const fs::directory_entry& part : fs::directory_iterator(parts(), absent)) {
      if (fs::exists(part.path() / "results.json", absent)) files.insert(part.path());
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
    merged.selection.devices = selectors_;
    if (selected_cases(catalog_(), merged.selection).cases.size() == selected_cases(catalog_(), {}).cases.size())
      merged.selection.filters.clear();
    const std::optional<Baseline> baseline =
        baseline_path_ ? std::optional(load_baseline(*baseline_path_)) : std::nullopt;
    const Verdict verdict = judge(merged, baseline ? &*baseline : nullptr, gate_);
    conclude(merged, verdict, out());
    return merged.selection.filters.empty() ? verdict_on_whole(verdict) : ExitCode::ok;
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
  Words selectors_;
  std::optional<std::string> baseline_path_;
  std::optional<std::string> step_;
  GateOptions gate_;
};

}  // namespace

ExitCode ctest_command(const Invocation& invocation) { return CTestFolder(invocation).act(); }

}  // namespace svmcheck
