#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/own_cases.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/results/uses.hpp"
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

std::string sentence_text(const Catalog& catalog, std::string_view id) {
  const auto found = catalog.descriptions.find(id);
  return found != catalog.descriptions.end() ? fmt::format("  {}\n\n", found->second) : "";
}

// The case, with the command that runs it.
std::string case_text(const Catalog& catalog, const CaseInfo& info, const OwnCases& own) {
  const std::string& name = info.name;
  std::string text =
      sentence_text(catalog, scenario_of(name)) + requirement_text(catalog.requirements.at(info.requirement));
  if (!info.kind.empty()) text += "  memory kind    " + info.kind + "\n";
  if (process::is_case(name))
    return text + "  to run it      every run checks it, and has a result for it only when it fails\n";
  const Needs needs = needs_of(name);
  text += fmt::format("  --uses         {}\n", !needs.valid_program ? "never takes it: it makes an invalid call"
                                               : needs.uses.empty()
                                                   ? "always takes it"
                                                   : fmt::format("takes it with {}", fmt::join(needs.uses, ",")));
  const Selection alone{
      .filters = {name}, .large = needs_large(name), .own_cases = is_own_case(name) ? own : OwnCases{}};
  text += fmt::format("  to run it      svmcheck run{}\n", alone.arguments());
  if (is_own_case(name)) text += "  its steps      " + continued(trimmed(info.input)) + "\n";
  return text;
}

std::string cases_text(const Catalog& catalog, const std::function<bool(const CaseInfo&)>& belongs) {
  std::string text;
  for (const CaseInfo& info : catalog.cases) {
    if (belongs(info)) text += "    " + info.name + "\n";
  }
  return text.empty() ? text : "  cases\n" + text;
}

// One id may be that of a scenario and of a requirement, and a word of --uses that of a suite. Each has its say.
std::string group_text(const Catalog& catalog, const std::string& id) {
  std::string text;
  if (id == suite_of(id) && catalog.descriptions.contains(id)) {
    text += sentence_text(catalog, id) + "  scenarios\n";
    for (const auto& [scenario, sentence] : catalog.descriptions) {
      if (scenario.starts_with(id + ".")) text += fmt::format("    {:<48} {}\n", scenario, sentence);
    }
  } else if (const std::string cases = cases_text(catalog, [&](auto& info) { return scenario_of(info.name) == id; });
             !cases.empty()) {
    text += sentence_text(catalog, id) + cases;
  }
  if (const auto found = catalog.requirements.find(id); found != catalog.requirements.end()) {
    text += (text.empty() ? "" : "\nAs a requirement:\n") + requirement_text(found->second);
    if (!found->second.untestable.empty()) text += "  not tested     " + found->second.untestable + "\n";
    text += cases_text(catalog, [&](const CaseInfo& info) { return info.requirement == id; });
  }
  if (const auto word = std::ranges::find(catalog.use_words, id, &UseWord::name); word != catalog.use_words.end())
    text += fmt::format("  As a {} in --uses: {}\n", word->is_kind ? "memory kind" : "feature", word->title);
  return text;
}

}  // namespace

ExitCode explain_command(const Invocation& invocation) {
  OwnCases own;
  const std::string name =
      Arguments("explain CASE [options]",
                "Shows what a case does, the rule that it checks, and where the specification has it. CASE may also "
                "be the id of a\nrequirement, a scenario or a suite, or a word of --uses. It needs no driver.")
          .own_cases(own)
          .parse(invocation.words, 1, 1)[0];
  const Catalog catalog = process::is_case(name) ? process::catalog() : catalog_with(own);
  const auto info = std::ranges::find(catalog.cases, name, &CaseInfo::name);
  // The results of `svmcheck explore` are named as they come.
  const std::string text = info != catalog.cases.end() ? case_text(catalog, *info, own)
                           : scenario_of(name) == own_scenario
                               ? requirement_text(catalog.requirements.at(std::string(own_requirement)))
                               : group_text(catalog, name);
  if (text.empty()) {
    throw InputError(fmt::format("there is no case or requirement named '{}'; {}", name,
                                 is_own_case(name) && own.folder.empty()
                                     ? "your own cases need --cases DIR"
                                     : fmt::format("try 'svmcheck list --filter {}'", shell_word("*" + name + "*"))));
  }
  say(name + "\n" + text);
  return ExitCode::ok;
}

}  // namespace svmcheck
