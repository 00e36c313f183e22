// The CMake text from which ctest learns its tests.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/choice.hpp"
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

Line own_command(const Words& words) { return Line().add({os::own_executable()}).add(words); }

Line judging(const Setup& setup, Line line) {
  if (!setup.selection.uses.empty()) line.add({"--uses", fmt::format("{}", fmt::join(setup.selection.uses, ","))});
  if (setup.profile) line.add({"--profile", *setup.profile});
  if (setup.gate.strict) line.add({"--strict"});
  for (const FaultClass each : setup.gate.classes) line.add({"--class", std::string(name_of(each))});
  return line;
}

Line on_all_devices(const Setup& setup, const Line& command) {
  Line line = judging(setup, command).each("--icd", setup.drivers).each("--device", setup.selection.devices);
  return setup.baseline ? line.add({"--baseline", *setup.baseline}).each("--pair", setup.gate.pairs) : line;
}

Line running_cases(const Setup& setup, Line line) {
  if (!setup.selection.own_cases.folder.empty()) line.add({"--cases", setup.selection.own_cases.folder});
  // With an equals sign, a label may start with a dash.
  return setup.label ? line.add({"--label=" + *setup.label}) : line;
}

Line with_all_options(const Setup& setup, const Line& command) {
  return running_cases(setup, on_all_devices(setup, command))
      .each("--filter", setup.selection.filters)
      .each("--exclude", setup.selection.excludes);
}

Line step(const Setup& setup, const char* name) {
  return with_all_options(setup, own_command({"ctest", setup.folder.string(), "--step", name}));
}

std::string test(const std::string& name, const Line& command, const std::string& properties) {
  return fmt::format("add_test({0}{1})\nset_tests_properties({0} PROPERTIES {2})\n", name, command.text, properties);
}

std::set<std::string> suites_of(const Setup& setup) {
  std::set<std::string> names;
  for (const CaseInfo& info : chosen_cases(setup.catalog, setup.selection).cases) names.emplace(suite_of(info.name));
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
    Line command = running_cases(
        setup, judging(setup, own_command({"run", "--for-ctest", "--icd", device.icd, "--device",
                                           fmt::format("index:{}", device.position), "--out",
                                           (setup.parts() / fmt::format("{:03}.{}", index, suite)).string()})));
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
  const auto is_foreign = [&](const std::filesystem::path& file) {
    std::error_code absent;
    return std::filesystem::exists(file, absent) && !os::read_file(file).starts_with(marker);
  };
  const std::filesystem::path file = setup.folder / "CTestTestfile.cmake";
  if (is_foreign(file))
    throw InputError(file.string() + " was not written by svmcheck, and would be lost: choose another folder");
  const std::string home = setup.folder.string();
  const std::filesystem::path program = os::own_executable();
  os::write_file(
      file,
      fmt::format(R"cmake({marker} The devices are listed each time that ctest starts.
get_filename_component(svmcheck_folder "${{CMAKE_CURRENT_LIST_FILE}}" REALPATH)
get_filename_component(svmcheck_folder "${{svmcheck_folder}}" DIRECTORY)
set(svmcheck_home{real_home})
set(svmcheck_original{program})
set(svmcheck_relative{relative})

# The last of these that exists is the program. One that has come along with the folder beats the original.
set(svmcheck_program svmcheck)
foreach(place "${{svmcheck_original}}" "${{svmcheck_folder}}/${{svmcheck_relative}}" "${{svmcheck_folder}}/../svmcheck"
              "${{svmcheck_folder}}/../svmcheck.exe" "${{svmcheck_folder}}/svmcheck" "${{svmcheck_folder}}/svmcheck.exe")
  if(EXISTS "${{place}}" AND NOT IS_DIRECTORY "${{place}}")
    set(svmcheck_program "${{place}}")
  endif()
endforeach()
if(svmcheck_folder STREQUAL svmcheck_home AND EXISTS "${{svmcheck_original}}")
  set(svmcheck_program "${{svmcheck_original}}")
endif()

execute_process(COMMAND "${{svmcheck_program}}" ctest "${{svmcheck_folder}}"{options} RESULT_VARIABLE svmcheck_status)
if(NOT svmcheck_status MATCHES "^[0-9]+$")
  message(FATAL_ERROR "${{svmcheck_program}} does not start: ${{svmcheck_status}}. Put svmcheck into "
                      "${{svmcheck_folder}}, beside it or on the PATH.")
elseif(NOT svmcheck_status EQUAL 0)
  message(FATAL_ERROR "svmcheck could not list its tests: ${{svmcheck_status}}")
endif()
include("${{svmcheck_folder}}/svmcheck-tests.cmake")
)cmake",
                  fmt::arg("marker", marker),
                  fmt::arg("real_home", Line().add({std::filesystem::weakly_canonical(home).generic_string()}).text),
                  fmt::arg("program", Line().add({program.generic_string()}).text),
                  fmt::arg("relative", Line().add({std::filesystem::relative(program, home).generic_string()}).text),
                  fmt::arg("options", with_all_options(setup, Line().add({"--step", "list", "--home", home})).text)));
  if (const std::filesystem::path custom = setup.folder / "CTestCustom.cmake"; !is_foreign(custom)) {
    os::write_file(custom,
                   fmt::format("{0}\nset(CTEST_CUSTOM_POST_TEST \"cat {1}\")\n"
                               "if(CMAKE_HOST_WIN32)\n  set(CTEST_CUSTOM_POST_TEST \"cmd /c type {1}\")\nendif()\n",
                               marker, setup.last_words().filename().string()));
  }
  Setup with_copies = setup;
  locate_inputs(with_copies, setup.folder);
  say(fmt::format("Now run: ctest --test-dir {} --output-on-failure\n", shell_word(home)));
}

void write_tests(const Setup& setup) {
  const Line devices = on_all_devices(setup, own_command({"devices"}));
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
  os::write_file(setup.last_words(), "");
  write_report(setup.folder / "svmcheck-tests.cmake", text);
}

}  // namespace svmcheck::ctest
