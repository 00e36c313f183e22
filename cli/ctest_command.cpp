#include "cli/arguments.hpp"
#include "cli/choice.hpp"
#include "cli/commands.hpp"
#include "cli/ctest/setup.hpp"
#include "cli/own_cases.hpp"
#include "harness/os/machine.hpp"

namespace svmcheck {

ExitCode ctest_command(const Invocation& invocation) {
  namespace fs = std::filesystem;
  ctest::Setup setup;
  std::optional<std::string> step;
  std::optional<std::string> home;
  setup.folder = fs::absolute(
      Arguments(
          "ctest DIR [options]",
          "Writes DIR/CTestTestfile.cmake. 'ctest --test-dir DIR' then lists the devices, runs a test for each "
          "device and\nsuite, and leaves one matrix in DIR/svmcheck-results. SVMCHECK_BASELINE in ctest's "
          "environment names a baseline.\nDIR can be copied to another machine, with svmcheck in it or beside it.")
          .drivers(setup.drivers)
          .selectors(setup.selection.devices)
          .filters(setup.selection)
          .uses(setup.selection.uses, &setup.profile)
          .own_cases(setup.selection.own_cases)
          .label(setup.label)
          .text("baseline", "PATH", setup.baseline, "known failures, unless SVMCHECK_BASELINE names others")
          .gate(setup.gate)
          .text("step", "STEP", step, nullptr)
          .text("home", "DIR", home, nullptr)
          .parse(invocation.words, 1, 1)[0]);
  std::error_code absent;
  if (setup.baseline) setup.baseline = fs::absolute(*setup.baseline).string();
  if (setup.profile) setup.profile = fs::absolute(*setup.profile).string();
  for (std::string& driver : setup.drivers)
    driver = fs::exists(driver, absent) ? fs::absolute(driver).string() : driver;
  if (home) ctest::locate_inputs(setup, *home);
  if (const fs::path named = os::environment("SVMCHECK_BASELINE"); step && !named.empty()) {
    // ctest changes its folder before it starts anything, but the shell's PWD still says where the user stood.
    const fs::path from_caller = os::environment("PWD") / named;
    setup.baseline = fs::absolute(fs::exists(from_caller, absent) ? from_caller : named).string();
  }
  if (const std::string label = os::environment("SVMCHECK_LABEL"); step && !label.empty()) setup.label = label;
  const ctest::Setup as_given = setup;
  add_profile(setup.selection.uses, std::exchange(setup.profile, std::nullopt));
  setup.catalog = catalog_with(setup.selection.own_cases);

  if (step == "matrix") return ctest::join_parts(setup);
  if (step == "clear") {
    ctest::clear_parts(setup);
  } else if (step == "list") {
    ctest::write_tests(setup);
  } else if (step) {
    throw InputError("--step is for svmcheck's own use");
  } else {
    // Bad arguments are refused now, and not when ctest starts.
    chosen_cases(setup.catalog, setup.selection);
    if (setup.baseline) load_baseline(*setup.baseline);
    for (const std::string& selector : setup.selection.devices) select_devices(selector, {});
    ctest::write_start_file(as_given);
  }
  return ExitCode::ok;
}

}  // namespace svmcheck
