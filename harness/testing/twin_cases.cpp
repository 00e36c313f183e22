#include "harness/testing/twin_cases.hpp"

#include <algorithm>

#include "harness/memory/twins.hpp"

namespace svmcheck {
namespace {

// Every case is a line in every driver's results, so only these suites are repeated: those about what the calls do, on
// each kind; and those about their events and errors, which the grain does not change, on coarse memory.
bool repeats(std::string_view suite, const Kind& kind) {
  static const std::set<std::string_view> on_each{"chase", "exec_info", "fine_grain", "host_ptr",
                                                  "map",   "svm",       "transfer"};
  static const std::set<std::string_view> on_coarse{"claims", "deferred", "errors", "ordering"};
  return on_each.contains(suite) || (on_coarse.contains(suite) && !kind.has_any(trait::direct | trait::view));
}

// Empty where the name does not have the kind after its scenario.
std::string with_kind_replaced(std::string_view name, std::string_view kind, std::string_view other) {
  const std::string start = std::string(scenario_of(name)) + ".";
  const std::string_view rest = name.substr(std::min(start.size(), name.size()));
  if (rest.substr(0, rest.find('.')) != kind) return "";
  return start + std::string(other) + std::string(rest.substr(kind.size()));
}

std::set<std::string> twin_words(const std::set<std::string>& words) {
  std::set<std::string> twinned;
  for (const std::string& word : words) {
    const Twin* const twin = twin_of(word);
    twinned.emplace(twin != nullptr ? twin->kind.name : word);
  }
  return twinned;
}

// The extension has what OpenCL 2.0 has, and says nothing of its memory beside that of another extension.
bool is_within_extension(const CaseInfo& info, const Requirement& rule) {
  const auto is_foreign = [](const std::string& word) {
    const Kind* const kind = find_kind(word);
    return word == "migration" || (kind != nullptr && !kind->claim.extension.empty());
  };
  return rule.since != "2.1" && !rule.link.ends_with("MigrateMem") && std::ranges::none_of(info.uses, is_foreign) &&
         info.extensions.empty();
}

}  // namespace

void add_twin_cases(Catalog& catalog) {
  for (const Twin& twin : twins()) {
    const auto& original = *std::ranges::find(catalog.use_words, twin.original->name, &UseWord::name);
    UseWord word{std::string(twin.kind.name), std::string(twin.kind.title), true, std::string(twin.kind.claim.key),
                 twin_words(original.means)};
    catalog.use_words.insert(std::ranges::find(catalog.use_words, false, &UseWord::is_kind), std::move(word));
  }

  std::vector<CaseInfo>& cases = catalog.cases;
  const std::size_t originals = cases.size();
  for (std::size_t i = 0; i < originals; ++i) {
    const Twin* const twin = twin_of(cases[i].kind);
    if (twin == nullptr || !repeats(suite_of(cases[i].name), twin->kind) ||
        !is_within_extension(cases[i], catalog.requirements.at(cases[i].requirement)))
      continue;
    CaseInfo info = cases[i];
    info.name = with_kind_replaced(info.name, info.kind, twin->kind.name);
    info.kind = twin->kind.name;
    info.uses = twin_words(info.uses);
    info.extensions.emplace(twin->kind.claim.extension);
    if (!info.name.empty()) cases.push_back(std::move(info));
  }
  std::ranges::sort(cases.begin() + originals, cases.end(), {}, &CaseInfo::name);
  std::ranges::inplace_merge(cases, cases.begin() + originals, {}, &CaseInfo::name);
}

std::string original_name(const CaseInfo& info) {
  const Twin* const twin = twin_named(info.kind);
  const std::string name = twin != nullptr ? with_kind_replaced(info.name, info.kind, twin->original->name) : "";
  return name.empty() ? info.name : name;
}

}  // namespace svmcheck
