#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "cli/choice.hpp"
#include "cli/commands.hpp"
#include "cli/own_cases.hpp"
#include "harness/results/json.hpp"

namespace svmcheck {

ExitCode list_command(const Invocation& invocation) {
  Selection selection;
  bool as_json = false;
  Arguments("list [options]", "Lists the cases that 'run' would run, one name a line. It needs no driver.")
      .filters(selection)
      .uses(selection.uses)
      .own_cases(selection.own_cases)
      .flag("quick", selection.quick, "only the cases of 'run --quick'")
      .flag("large", selection.large, "also list the cases that need --large")
      .flag("json", as_json, "print JSON, with the requirements, descriptions and what each case uses")
      .parse(invocation.words);

  const Catalog all = catalog_with(selection.own_cases);
  const Catalog catalog = chosen_cases(all, selection);
  std::string names;
  Json cases = Json::array();
  for (const CaseInfo& info : catalog.cases) {
    names += info.name + "\n";
    if (!as_json) continue;
    const Requirement& requirement = catalog.requirements.at(info.requirement);
    cases.emplace_back(info)["class"] = name_of(requirement.fault_class);
    cases.back()["uses"] = info.uses;
    if (requirement.loader) cases.back()["loader"] = true;
  }
  Json words = Json::array();
  for (const UseWord& word : all.use_words)
    words.push_back({{"name", word.name}, {"title", word.title}, {"kind", word.is_kind}, {"means", word.means}});
  print_data(as_json ? json_text({{"format", results_format},
                                  {"kind", "list"},
                                  {"cases", cases},
                                  {"requirements", catalog.requirements},
                                  {"descriptions", all.descriptions},
                                  {"use_words", words}},
                                 1) +
                           "\n"
                     : names);
  return ExitCode::ok;
}

}  // namespace svmcheck
