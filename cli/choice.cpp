#include "cli/choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/session.hpp"
#include "harness/os/files.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/profile.hpp"

namespace svmcheck {

void add_profile(Profile& profile, const std::optional<std::string>& file) {
  if (file) profile.merge(parse_profile(os::read_file(*file, 1 << 20), *file));
  if (!profile.empty()) need_a_kind(profile);
}

Catalog chosen_cases(const Catalog& all, const Selection& selection) {
  const auto selects_any = [&](const Selection& some) {
    return std::ranges::any_of(all.cases, [&](const CaseInfo& info) { return some.includes(info.name); });
  };
  for (const std::string& filter : selection.filters) {
    if (is_own_case(filter) && selection.own_cases.folder.empty())
      throw InputError(fmt::format("--filter {} matches no case; your own cases need --cases DIR", shell_word(filter)));
    const auto rule = all.requirements.find(filter);
    if (rule != all.requirements.end() && !rule->second.untestable.empty())
      throw InputError(
          fmt::format("--filter {} matches no case; that rule has none: {}", filter, rule->second.untestable));
  }
  Selection unsharded = selection;
  unsharded.shard = {};
  Selection at_length = unsharded;
  at_length.quick = false;
  if (!selects_any(unsharded) && selects_any(at_length)) throw InputError("--quick leaves none of the chosen cases");
  Selection for_any_application = unsharded;
  for_any_application.uses.clear();
  if (!selects_any(unsharded) && selects_any(for_any_application))
    throw InputError("--uses leaves no case. " + left_out_note(all, selection));
  // Each filter is tried against the cases that need no option; the user's own are among them here.
  Selection filtered = selection;
  const auto only_own = [&](const std::string& filter) {
    return !selects_any({.filters = {filter}, .large = true}) &&
           selects_any({.filters = {filter}, .own_cases = selection.own_cases});
  };
  if (std::erase_if(filtered.filters, only_own) == 0) return selected_cases(all, selection);
  selected_cases(all, {.filters = filtered.filters, .large = selection.large});
  if (!selects_any(unsharded)) throw InputError("--exclude leaves no case");
  Catalog chosen{.requirements = all.requirements};
  std::ranges::copy_if(all.cases, std::back_inserter(chosen.cases),
                       [&](const CaseInfo& info) { return selection.includes(info.name); });
  return chosen;
}

}  // namespace svmcheck
