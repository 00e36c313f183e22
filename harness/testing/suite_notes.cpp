#include "harness/testing/suite_notes.hpp"

#include <algorithm>

#include "harness/results/uses.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

constinit std::string_view description_lines;
constinit std::string_view use_lines;
constinit std::string_view quick_lines;

// Each line's first word, and the rest.
std::multimap<std::string, std::string, std::less<>> noted_entries(std::string_view text) {
  std::multimap<std::string, std::string, std::less<>> entries;
  for (const std::string& line : words_of(text, "\n")) {
    const std::size_t end = std::min(line.find(' '), line.size());
    if (!line.starts_with('#')) entries.emplace(line.substr(0, end), trimmed(line.substr(end)));
  }
  return entries;
}

}  // namespace

SuiteNotes::SuiteNotes(std::string_view descriptions, std::string_view uses, std::string_view quick) {
  description_lines = descriptions;
  use_lines = uses;
  quick_lines = quick;
}

void add_suite_notes(Catalog& catalog) {
  catalog.descriptions.merge(noted_entries(description_lines));
  std::map<std::string, std::vector<std::vector<std::string>>, std::less<>> uses;
  for (const auto& [id, rest] : noted_entries(use_lines)) uses[id].push_back(words_of(rest));
  std::set<std::string> quick;
  for (const auto& [scenario, tails] : noted_entries(quick_lines)) {
    quick.insert(scenario);
    for (const std::string& tail : words_of(tails)) quick.insert((scenario + ".").append(tail));
  }
  for (CaseInfo& info : catalog.cases) {
    info.quick = quick.contains(info.name);
    const std::string_view scenario = scenario_of(info.name);
    const std::string_view tail = std::string_view(info.name).substr(std::min(scenario.size() + 1, info.name.size()));
    const auto matches = [&](const std::string& glob) { return glob_matches(glob, tail); };
    for (const std::vector<std::string>& words :
         uses[std::string(uses.contains(scenario) ? scenario : suite_of(scenario))]) {
      if (!words.empty() && std::any_of(words.begin() + 1, words.end(), matches)) info.uses.insert(words.front());
    }
    const bool seen_to_be_valid = info.uses.erase("no_invalid_call") > 0;
    if (catalog.requirements.at(info.requirement).about_invalid_call() && !seen_to_be_valid)
      info.uses.emplace(invalid_calls);
  }
}

}  // namespace svmcheck
