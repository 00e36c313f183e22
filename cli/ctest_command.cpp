#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/ctest/setup.hpp"
#include "harness/os/machine.hpp"

namespace svmcheck {

ExitCode ctest_command(const Invocation& invocation) {
  namespace fs = std::filesystem;
  ctest::Setup setup{.catalog = invocation.catalog()};
  std::optional<std::string> step;
  setup.folder = fs::absolute(
      Arguments("ctest DIR [options]",
                "Writes DIR/CTestTestfile.cmake. 'ctest --test-dir DIR' then lists the devices, runs a test for each "
                "device and\nsuite, and leaves one matrix in DIR/svmcheck-results. SVMCHECK_BASELINE in ctest's "
                "environment names a baseline.")
          .drivers(setup.drivers)
          .selectors(setup.selection.devices)
          .filters(setup.selection)
          .text("baseline", "PATH", setup.baseline, "known failures, unless SVMCHECK_BASELINE names others")
          .gate(setup.gate)
          .text("step", "STEP", step, nullptr)
          .parse(invocation.words, 1, 1)[0]);
  std::error_code absent;
  if (const fs::path named = os::environment("SVMCHECK_BASELINE"); step && !named.empty()) {
    // ctest changes its folder before it starts anything, but the shell's PWD still says where the user stood.
    const fs::path from_caller = os::environment("PWD") / named;
    setup.baseline = fs::exists(from_caller, absent) ? from_caller : named;
  }
  if (setup.baseline) setup.baseline = fs::absolute(*setup.baseline);
  for (std::string& driver : setup.drivers)
    driver = fs::exists(driver, absent) ? fs::absolute(driver).string() : driver;

  if (step == "matrix") return ctest::join_parts(setup);
  if (step == "clear") {
    ctest::clear_parts(setup);
  } else if (step == "list") {
    ctest::write_tests(setup);
  } else if (step) {
    throw InputError("--step is for svmcheck's own use");
  } else {
    ctest::write_start_file(setup);
  }
  return ExitCode::ok;
}

}  // namespace svmcheck
