#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

std::string requirement_text(const Requirement& requirement) {
  return fmt::format(
      "  {}\n\n  requirement    {}\n  class          {}\n  firm since     {}\n  specification  {}\n                 "
      "{}\n{}",
      requirement.text, requirement.id, name_of(requirement.fault_class),
      requirement.since.empty() ? "not yet: the question is open, so a deviation is only a warning"
                                : "OpenCL " + requirement.since,
      requirement.section, requirement.link,
      requirement.loader ? "  answered by    the ICD loader: a NULL handle names no driver to pass the call to\n" : "");
}

}  // namespace

ExitCode explain_command(const Invocation& invocation) {
  const std::string name = Arguments("explain CASE",
                                     "Shows the rule that a case checks, and where the specification has it. CASE may "
                                     "also be a\nrequirement's id, as findings give it. It needs no driver.")
                               .parse(invocation.words, 1, 1)[0];
  const Catalog catalog = process::is_case(name) ? process::catalog() : invocation.catalog();
  std::string citing;
  for (const CaseInfo& info : catalog.cases) {
    if (info.requirement == name) citing += "    " + info.name + "\n";
    if (info.name != name) continue;
    say(name + "\n" + requirement_text(catalog.requirements.at(info.requirement)));
    if (!info.kind.empty()) say("  memory kind    " + info.kind + "\n");
    say(process::is_case(name)
            ? "  to run it      every run checks it, and has a result for it only when it fails\n"
            : fmt::format("  to run it      svmcheck run{} --filter {}\n", needs_large(name) ? " --large" : "", name));
    return ExitCode::ok;
  }
  const auto requirement = catalog.requirements.find(name);
  if (requirement == catalog.requirements.end()) {
    throw InputError(fmt::format("there is no case or requirement named '{}'; try 'svmcheck list --filter {}'", name,
                                 shell_word("*" + name + "*")));
  }
  say(name + "\n" + requirement_text(requirement->second));
  if (!requirement->second.untestable.empty()) say("  not tested     " + requirement->second.untestable + "\n");
  if (!citing.empty()) say("  cases\n" + citing);
  return ExitCode::ok;
}

}  // namespace svmcheck
