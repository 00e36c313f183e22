#include "harness/results/uses.hpp"

#include <algorithm>

#include "harness/results/known_cases.hpp"
#include "harness/results/process_cases.hpp"

namespace svmcheck {

Needs needs_of(std::string_view case_name) {
  const CaseInfo* const info = known_case(case_name);
  if (info == nullptr) return {case_name != process::end_after_invalid_calls && suite_of(case_name) != "errors"};
  Needs needs{.uses = info->uses};
  needs.valid_program = needs.uses.erase(invalid_calls) == 0;
  return needs;
}

Needs needs_of(const Run& run, const Result& result) {
  if (known_case(result.name) != nullptr || process::is_case(result.name) || is_own_case(result.name))
    return needs_of(result.name);
  const auto own = run.requirements.find(result.case_requirement);
  return {!(own != run.requirements.end() ? own->second : run.requirement_of(result)).about_invalid_call(),
          result.kind.empty() ? Profile() : meaning_of({result.kind})};
}

bool is_valid_program(const Run& run, const Result& result) {
  static const std::string invalid(invalid_calls);
  const CaseInfo* const info = known_case(result.name);
  return info != nullptr ? !info->uses.contains(invalid) : needs_of(run, result).valid_program;
}

std::set<std::string> meaning_of(const Profile& profile) {
  const std::vector<UseWord>& words = built_in_catalog().use_words;
  std::set<std::string> meaning;
  for (const std::string& name : profile) {
    const auto word = std::ranges::find(words, name, &UseWord::name);
    word != words.end() ? meaning.insert(word->means.begin(), word->means.end()) : void(meaning.insert(name));
  }
  return meaning;
}

bool is_within(const Profile& profile, const Needs& needs) {
  return profile.empty() || (needs.valid_program && std::ranges::includes(meaning_of(profile), needs.uses));
}

bool is_within(const Profile& profile, std::string_view case_name) {
  return profile.empty() || is_within(profile, needs_of(case_name));
}

}  // namespace svmcheck
