#include <nlohmann/json.hpp>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "harness/results/json.hpp"

namespace svmcheck {

ExitCode list_command(const Invocation& invocation) {
  Selection selection;
  bool as_json = false;
  Arguments("list [options]", "Lists the cases that 'run' would run, one name a line. It needs no driver.")
      .filters(selection)
      .flag("large", selection.large, "also list the cases that need --large")
      .flag("json", as_json, "print JSON, with the requirements")
      .parse(invocation.words);

  const Catalog catalog = selected_cases(invocation.catalog(), selection);
  std::string names;
  Json cases = Json::array();
  for (const CaseInfo& info : catalog.cases) {
    names += info.name + "\n";
    if (!as_json) continue;
    const Requirement& requirement = catalog.requirements.at(info.requirement);
    cases.emplace_back(info)["class"] = name_of(requirement.fault_class);
    if (requirement.loader) cases.back()["loader"] = true;
  }
  print_data(as_json ? json_text({{"format", results_format},
                                  {"kind", "list"},
                                  {"cases", cases},
                                  {"requirements", catalog.requirements}},
                                 1) +
                           "\n"
                     : names);
  return ExitCode::ok;
}

}  // namespace svmcheck
