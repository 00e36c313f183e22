#include "harness/results/selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/known_cases.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/results/uses.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

bool is_device_type(std::string_view word) {
  return word == "cpu" || word == "gpu" || word == "accelerator" || word == "other";
}

std::vector<std::size_t> pick(std::string_view how, const std::string& word,
                              const std::vector<const Device*>& devices) {
  std::vector<std::size_t> picked;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const auto named = [&](const std::string& name) { return lower_case(name).find(word) != std::string::npos; };
    const bool fits = how == "index"  ? read_number<unsigned>(word) == i
                      : how == "type" ? devices[i]->type == word
                                      : named(devices[i]->name) || named(devices[i]->platform);
    if (fits) picked.push_back(i);
  }
  return picked;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view name) {
  // Only the last star ever needs another try, which keeps this quadratic at worst.
  std::size_t star = std::string_view::npos;
  std::size_t resume = 0;
  std::size_t g = 0;
  for (std::size_t n = 0; n < name.size();) {
    if (g < glob.size() && glob[g] == '*') {
      star = g++;
      resume = n;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == name[n])) {
      ++g;
      ++n;
    } else if (star != std::string_view::npos) {
      g = star + 1;
      n = ++resume;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

bool has_wildcard(std::string_view glob) { return glob.find_first_of("*?") != std::string_view::npos; }

bool needs_large(std::string_view case_name) { return suite_of(case_name) == "large"; }

bool is_own_case(std::string_view case_name) { return suite_of(case_name) == own_suite; }

bool filter_matches(std::string_view filter, std::string_view case_name) {
  if (glob_matches(filter, case_name)) return true;
  // Such ids have two parts.
  if (scenario_of(filter) != filter || has_wildcard(filter) || known_case(filter) != nullptr) return false;
  if (filter == scenario_of(case_name)) return true;
  const CaseInfo* const info = known_case(case_name);
  return info != nullptr ? info->requirement == filter : is_own_case(case_name) && filter == own_requirement;
}

bool Shard::holds(std::string_view case_name) const {
  return count == 1 || (stable_hash(case_name) >> 16) % count == index - 1;
}

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto index = read_number<unsigned>(text.substr(0, slash));
  const auto count = slash == std::string_view::npos ? std::nullopt : read_number<unsigned>(text.substr(slash + 1));
  if (!index || !count || *index < 1 || *index > *count) {
    throw InputError(fmt::format("'{}' is not a shard: write I/N, with I from 1 to N", text));
  }
  return {*index, *count};
}

bool Selection::includes(std::string_view case_name) const {
  const auto matches = [&](const std::string& filter) { return filter_matches(filter, case_name); };
  // Any case may lead to a death outside a case.
  const auto asks = [&](const std::string& filter) { return matches(filter) || process::is_id(filter); };
  const auto is_quick = [&] {
    const CaseInfo* const info = known_case(case_name);
    return info != nullptr ? info->quick : is_own_case(case_name) || process::is_case(case_name);
  };
  return (!quick || is_quick()) && (large || !needs_large(case_name)) &&
         (!own_cases.folder.empty() || !is_own_case(case_name)) && shard.holds(case_name) &&
         (filters.empty() || std::ranges::any_of(filters, asks)) && std::ranges::none_of(excludes, matches) &&
         is_within(uses, case_name) &&
         (parts.empty() || std::ranges::any_of(parts, [&](const Selection& part) { return part.includes(case_name); }));
}

bool Selection::covers(std::string_view glob) const {
  if (!has_wildcard(glob)) return includes(glob);
  // A filter's `?` would match the glob's `*`, which stands for more.
  const auto spans = [&](const std::string& filter) {
    return filter.find('?') == std::string::npos && glob_matches(filter, glob);
  };
  return !quick && excludes.empty() && shard.count == 1 && uses.empty() && (large || !needs_large(glob)) &&
         (!own_cases.folder.empty() || !is_own_case(glob)) &&
         (filters.empty() || std::any_of(filters.begin(), filters.end(), spans)) &&
         (parts.empty() || std::ranges::any_of(parts, [&](const Selection& part) { return part.covers(glob); }));
}

bool Selection::is_partial() const {
  return quick || !filters.empty() || !excludes.empty() || !devices.empty() || shard.count > 1 || !uses.empty() ||
         (!parts.empty() && std::ranges::all_of(parts, &Selection::is_partial));
}

std::string Selection::arguments() const {
  std::string text = quick ? " --quick" : "";
  for (const std::string& glob : filters) text += " --filter " + shell_word(glob);
  for (const std::string& glob : excludes) text += " --exclude " + shell_word(glob);
  if (shard.count > 1) text += fmt::format(" --shard {}/{}", shard.index, shard.count);
  if (!uses.empty()) text += " --uses " + shell_word(fmt::format("{}", fmt::join(uses, ",")));
  if (!own_cases.folder.empty()) text += " --cases " + shell_word(own_cases.folder);
  if (large) text += " --large";
  if (shuffle) text += " --shuffle";
  return text;
}

std::string Selection::description() const {
  std::string text = parts.empty() ? arguments() : "";
  for (const Selection& part : parts) text += (text.empty() ? "" : ";") + part.arguments();
  for (const std::string& selector : devices) text += " --device " + shell_word(selector);
  return text;
}

Selection united(const Selection& a, const Selection& b) {
  // An empty list of filters or devices stands for all.
  const auto either = [](std::vector<std::string> all, const std::vector<std::string>& more) {
    if (all.empty() || more.empty()) return std::vector<std::string>();
    for (const std::string& entry : more) {
      if (std::ranges::count(all, entry) == 0) all.push_back(entry);
    }
    return all;
  };
  Selection both{either(a.filters, b.filters),           a.excludes,         either(a.devices, b.devices),
                 a.shard == b.shard ? a.shard : Shard{}, a.large || b.large, a.shuffle};
  std::erase_if(both.excludes, [&](const std::string& glob) { return std::ranges::count(b.excludes, glob) == 0; });
  if (a.uses == b.uses) both.uses = a.uses;
  both.quick = a.quick && b.quick;
  both.own_cases = a.own_cases.folder.empty() ? b.own_cases : a.own_cases;
  if (a.excludes == b.excludes && a.large == b.large && a.shard == b.shard && a.uses == b.uses &&
      a.own_cases == b.own_cases && a.quick == b.quick && a.parts.empty() && b.parts.empty())
    return both;
  for (const Selection* side : {&a, &b}) {
    Selection whole = *side;
    whole.devices.clear();
    whole.shuffle = false;
    for (const Selection& part : side->parts.empty() ? std::vector{whole} : side->parts) {
      if (std::ranges::count(both.parts, part) == 0) both.parts.push_back(part);
    }
  }
  return both;
}

std::vector<std::size_t> select_devices(std::string_view selector, const std::vector<const Device*>& devices) {
  const std::string lower = lower_case(selector);
  const std::string how = lower.substr(0, lower.find(':'));
  const bool prefixed = how.size() < lower.size() && (how == "index" || how == "type" || how == "name");
  const std::string word = prefixed ? lower.substr(how.size() + 1) : lower;
  if (word.empty() || (prefixed && how == "index" && !read_number<unsigned>(word)) ||
      (prefixed && how == "type" && !is_device_type(word))) {
    throw InputError(fmt::format(
        "'{}' is not a device selector: write index:N, type:cpu|gpu|accelerator|other or name:TEXT", selector));
  }
  if (prefixed) return pick(how, word, devices);

  std::vector<std::size_t> by_name = pick("name", word, devices);
  const std::string_view other = read_number<unsigned>(word) ? "index" : "type";
  std::vector<std::size_t> by_other = pick(other, word, devices);
  if (by_other.empty()) return by_name;
  if (by_name.empty() || by_name == by_other) return by_other;
  throw InputError(
      fmt::format("the device selector '{0}' has two readings: write {1}:{0} or name:{0}", selector, other));
}

}  // namespace svmcheck
