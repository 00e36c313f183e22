// The command line. docs/commands.md is its contract.
#pragma once

#include "harness/verdict/gate.hpp"

namespace svmcheck {

using CatalogSource = Catalog (*)();

struct Invocation {
  std::vector<std::string> words;  // After the command's name.
  CatalogSource catalog;
};

ExitCode baseline_command(const Invocation& invocation);
ExitCode check_command(const Invocation& invocation);
ExitCode compare_command(const Invocation& invocation);
ExitCode ctest_command(const Invocation& invocation);
ExitCode devices_command(const Invocation& invocation);
ExitCode explain_command(const Invocation& invocation);
ExitCode explore_command(const Invocation& invocation);
ExitCode list_command(const Invocation& invocation);
ExitCode measure_command(const Invocation& invocation);
ExitCode merge_command(const Invocation& invocation);
ExitCode report_command(const Invocation& invocation);
ExitCode repro_command(const Invocation& invocation);
ExitCode run_command(const Invocation& invocation);

// Returns the exit code.
int run_command_line(const std::vector<std::string>& words, CatalogSource catalog);

// To standard output, at once.
void say(std::string_view text);
// The same for JSON, in which nothing may be changed for a log's sake.
void print_data(std::string_view text);
// To standard error, after "svmcheck: ".
void complain(std::string_view message);

}  // namespace svmcheck
