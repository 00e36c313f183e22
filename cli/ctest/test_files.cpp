// The CMake text from which ctest learns its tests.
#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/ctest/setup.hpp"
#include "harness/os/child.hpp"
#include "harness/os/files.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::ctest {
namespace {

// A command line as CMake arguments. A bracket argument is the one form in which CMake expands nothing.
struct Line {
  Line& add(const Words& words) {
    for (const std::string& word : words) {
      std::string fence;
      while ((word + "]").find("]" + fence + "]") != std::string::npos) fence += '=';
      text += fmt::format(" [{0}[{1}]{0}]", fence, word);
    }
    return *this;
  }

  Line& each(const char* option, const Words& values) {
    for (const std::string& value : values) add({option, value});
    return *this;
  }

  std::string text;
};

Line judging(const Setup& setup, const Words& command) {
  Line line = Line().add({os::own_executable()}).add(command);
  if (setup.gate.strict) line.add({"--strict"});
  for (const FaultClass each : setup.gate.classes) line.add({"--class", std::string(name_of(each))});
  return line;
}

Line on_all_devices(const Setup& setup, const Words& command) {
  Line line = judging(setup, command).each("--icd", setup.drivers).each("--device", setup.selection.devices);
  return setup.baseline ? line.add({"--baseline", *setup.baseline}).each("--pair", setup.gate.pairs) : line;
}

Line step(const Setup& setup, const char* name) {
  return on_all_devices(setup, {"ctest", setup.folder.string(), "--step", name})
      .each("--filter", setup.selection.filters)
      .each("--exclude", setup.selection.excludes);
}

std::string test(const std::string& name, const Line& command, const std::string& properties) {
  return fmt::format("add_test({0}{1})\nset_tests_properties({0} PROPERTIES {2})\n", name, command.text, properties);
}

std::set<std::string> suites_of(const Setup& setup) {
  std::set<std::string> names;
  for (const CaseInfo& info : selected_cases(setup.catalog, setup.selection).cases) names.emplace(suite_of(info.name));
  return names;
}

// `against` has the options that name the baseline and this device's place in it.
std::string device_tests(const Setup& setup, const Device& device, std::size_t index, const Words& against) {
  const std::string label = fmt::format("{}{}", device.type, index);
  const Words& filters = setup.selection.filters;
  const std::set<std::string> suites = suites_of(setup);
  std::string text;
  for (const std::string& suite : suites) {
    // The parts sort in the order of the devices, which --pair counts on.
    Line command =
        judging(setup, {"run", "--for-ctest", "--icd", device.icd, "--device", fmt::format("index:{}", device.position),
                        "--out", (setup.parts() / fmt::format("{:03}.{}", index, suite)).string()});
    command.add(against)
        .each("--filter", filters.empty() ? Words{suite + ".*"} : filters)
        .each("--exclude", setup.selection.excludes);
    // Filters add up, so only --exclude can narrow the user's to one suite.
    for (const std::string& other : suites) {
      if (other != suite && !filters.empty()) command.add({"--exclude", other + ".*"});
    }
    text += test(fmt::format("{}.{}", label, suite), command,
                 fmt::format("FIXTURES_REQUIRED svmcheck SKIP_RETURN_CODE 77 LABELS \"device;{};{};{}\"{}", label,
                             device.type, suite, device.type == "cpu" ? "" : " RESOURCE_LOCK " + label));
  }
  return text;
}

// Each test sees one device, so the devices are matched here, where all are known. False when one is not there.
bool add_device_tests(const Setup& setup, std::string& text) {
  const Baseline baseline = setup.baseline ? load_baseline(*setup.baseline) : Baseline{.bare = true};
  Run run{.selection = {.devices = setup.selection.devices}};
  const bool loaded = find_devices(run, setup.drivers);
  if (run.devices.empty()) return false;
  const Pairing pairing = pair_devices(baseline, run.devices, setup.gate.pairs);
  for (std::size_t i = 0; i < run.devices.size(); ++i) {
    const std::optional<std::size_t> old = pairing.old_of_new[i];
    Words against;
    if (setup.baseline && (old || baseline.bare)) against = {"--baseline", *setup.baseline};
    if (old) against.insert(against.end(), {"--pair", fmt::format("index:{}=index:0", *old)});
    text += device_tests(setup, run.devices[i], i, against);
  }
  return loaded && std::ranges::count(judge_devices(run, baseline, setup.gate).changes, ChangeKind::missing_device,
                                      &Change::kind) == 0;
}

}  // namespace

void write_start_file(const Setup& setup) {
  const std::string marker = "# Written by 'svmcheck ctest'.";
  const std::filesystem::path file = setup.folder / "CTestTestfile.cmake";
  std::error_code absent;
  if (std::filesystem::exists(file, absent) && !os::read_file(file).starts_with(marker)) {
    throw InputError(file.string() + " was not written by svmcheck, and would be lost: choose another folder");
  }
  // Bad arguments are refused now, and not when ctest starts.
  suites_of(setup);
  if (setup.baseline) load_baseline(*setup.baseline);
  for (const std::string& selector : setup.selection.devices) select_devices(selector, {});
  os::write_file(file,
                 fmt::format("{} The devices are listed each time that ctest starts.\n"
                             "execute_process(COMMAND{} RESULT_VARIABLE svmcheck_status)\n"
                             "if(NOT svmcheck_status EQUAL 0)\n"
                             "  message(FATAL_ERROR \"svmcheck could not list its tests: ${{svmcheck_status}}\")\n"
                             "endif()\n"
                             "include({} )\n",
                             marker, step(setup, "list").text,
                             Line().add({(setup.folder / "svmcheck-tests.cmake").string()}).text));
  say(fmt::format("Now run: ctest --test-dir {} --output-on-failure\n", shell_word(setup.folder.string())));
}

void write_tests(const Setup& setup) {
  const Line devices = on_all_devices(setup, {"devices"});
  std::string text = test("svmcheck.clear", step(setup, "clear"), "FIXTURES_SETUP svmcheck LABELS device");
  // As clean-up steps these run whichever tests -R picks.
  text += test("svmcheck.devices", devices, "FIXTURES_CLEANUP svmcheck LABELS device");
  text += test("svmcheck.matrix", step(setup, "matrix"), "FIXTURES_CLEANUP svmcheck LABELS device");
  bool all_there = false;
  try {
    all_there = add_device_tests(setup, text);
  } catch (const InputError& error) {
    // The test svmcheck.devices meets the same error, and fails with it.
    complain(error.what());
  }
  // ctest succeeds when -R or -L picks no test, so a device that is not there leaves tests that fail in its place.
  for (const std::string& suite : all_there ? std::set<std::string>() : suites_of(setup))
    text += test("no_device." + suite, devices, fmt::format("LABELS \"device;cpu;gpu;accelerator;{}\"", suite));
  write_report(setup.folder / "svmcheck-tests.cmake", text);
}

}  // namespace svmcheck::ctest
