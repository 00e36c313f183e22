#include "cli/commands.hpp"

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

struct Command {
  std::string_view name;
  ExitCode (*run)(const Invocation&);
  std::string_view summary;
};

constexpr std::array commands{
    Command{"devices", devices_command, "list the devices and what they claim"},
    Command{"list", list_command, "list the cases"},
    Command{"explain", explain_command, "show the rule that a case checks"},
    Command{"run", run_command, "run the cases on the devices, and write the matrix"},
    Command{"repro", repro_command, "write a C file that shows a failure without svmcheck"},
    Command{"check", check_command, "run your own program, and find the rules that it breaks"},
    Command{"measure", measure_command, "measure zero-copy, bandwidth and latency"},
    Command{"compare", compare_command, "judge new results against old ones or a baseline"},
    Command{"baseline", baseline_command, "write or update a baseline from results"},
    Command{"merge", merge_command, "join shards, or the results of several machines"},
    Command{"report", report_command, "write results as HTML, Markdown, CSV or JUnit"},
    Command{"ctest", ctest_command, "make a folder in which ctest runs the suites"},
    Command{"explore", explore_command, "run generated call sequences, and shrink what fails to a C file"},
};

std::string overview() {
  std::string text =
      "svmcheck checks that OpenCL drivers and programs handle shared virtual memory and host pointers as the\n"
      "specification says.\n\n"
      "Usage: svmcheck COMMAND [options]\n\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text +
         "\nStart with 'svmcheck run'. 'svmcheck COMMAND --help' has the options, 'svmcheck --version' the version.\n\n"
         "Exit code, the first that applies:\n"
         "  2  bad arguments or input files, or output that cannot be written\n"
         "  1  a failure that no baseline expects, another regression, or an error that check finds\n"
         "  3  no verdict: no device, a driver that will not load, nothing supported, or an incomplete run\n"
         "  0  cases ran and nothing unexpected happened\n";
}

ExitCode dispatch(std::vector<std::string> words, CatalogSource catalog) {
  if (words.empty()) {
    std::fputs(overview().c_str(), stderr);
    throw InputError("a command is needed");
  }
  if (words[0] == "help" && words.size() == 2) words = {words[1], "--help"};
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    say(overview());
    return ExitCode::ok;
  }
  if (words[0] == "--version") {
    say(fmt::format("svmcheck {}\n", svmcheck_version()));
    return ExitCode::ok;
  }
  for (const Command& command : commands) {
    if (command.name == words[0]) return command.run({{words.begin() + 1, words.end()}, catalog});
  }
  throw InputError(fmt::format("'{}' is not a command; see 'svmcheck --help'", words[0]));
}

}  // namespace

int run_command_line(const std::vector<std::string>& words, CatalogSource catalog) {
  os::prepare_signals();
  set_catalog_source(catalog);
  ExitCode code = ExitCode::ok;
  try {
    code = dispatch(words, catalog);
  } catch (const HelpWanted& help) {
    say(help.text);
  } catch (const InputError& error) {
    complain(error.what());
    code = ExitCode::bad_input;
  } catch (const std::exception& error) {
    complain(error.what());
    code = ExitCode::no_verdict;
  }
  if (std::ferror(stdout) != 0) {
    complain("cannot write to standard output");
    code = ExitCode::bad_input;
  }
  return static_cast<int>(code);
}

void say(std::string_view text) { print_data(log_safe(text)); }

void print_data(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void complain(std::string_view message) {
  std::fprintf(stderr, "svmcheck: %s\n", log_safe(continued(message)).c_str());
}

}  // namespace svmcheck
