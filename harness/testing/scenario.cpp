#include "harness/testing/scenario.hpp"

#include <map>

#include "harness/cl/arm_svm.hpp"
#include "harness/memory/twins.hpp"
#include "harness/results/known_cases.hpp"
#include "harness/testing/suite_notes.hpp"
#include "harness/testing/twin_cases.hpp"
#include "harness/testing/use_words.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

struct RegisteredScenario {
  std::optional<Rule> rule;
  Cases (*plan)();
  CaseFactory factory;
  Cases cases;  // Once cases_of has been called.
};

struct RegisteredCase {
  CaseInfo info;
  const Kind* kind;
  const void* parameter;
};

struct Registry {
  std::map<std::string, Requirement> requirements;
  std::map<std::string, RegisteredScenario, std::less<>> scenarios;
  std::map<std::string, std::map<std::string, RegisteredCase>, std::less<>> expanded;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

const std::map<std::string, RegisteredCase>& cases_of(const std::string& name, RegisteredScenario& scenario) {
  const auto [entry, first_use] = registry().expanded.try_emplace(name);
  if (first_use) scenario.cases = scenario.plan();
  if (!first_use || scenario.cases.generated) return entry->second;
  const std::vector<Variant> no_parameter(1);
  for (const Variant& variant : scenario.cases.variants.empty() ? no_parameter : scenario.cases.variants) {
    const std::optional<Rule>& rule = variant.rule ? variant.rule : scenario.rule;
    if (!rule) throw std::logic_error(name + " cites no rule");
    Kinds kinds = variant.kinds.empty() ? scenario.cases.kinds : variant.kinds;
    if (kinds.empty()) kinds.push_back(nullptr);
    for (const Kind* kind : kinds) {
      CaseInfo info{name, rule->id(), kind != nullptr ? std::string(kind->name) : "", scenario.cases.alone,
                    scenario.cases.brief};
      info.overlaps = scenario.cases.overlaps;
      info.lengthy = scenario.cases.lengthy;
      for (const auto& [trait, own_rule] : scenario.cases.rules_by_trait) {
        if (kind != nullptr && kind->has(trait)) info.requirement = own_rule.id();
      }
      info.extensions = {registry().requirements.at(info.requirement).extension};
      for (const Kind* used : {kind, variant.second_kind, scenario.cases.second_kind}) {
        if (used == nullptr) continue;
        info.extensions.emplace(used->claim.extension);
        info.uses.merge(used == kind ? parts_of(*used) : parts_as_helper(*used));
      }
      info.extensions.erase("");
      if (kind != nullptr) info.name += "." + info.kind;
      if (scenario.cases.subject != nullptr) {
        info.kind = scenario.cases.subject->name;
        info.uses.merge(parts_of(*scenario.cases.subject));
      }
      if (!variant.name.empty()) info.name += "." + variant.name;
      if (!entry->second.emplace(info.name, RegisteredCase{info, kind, variant.value.get()}).second) {
        throw std::logic_error("two cases are named " + info.name);
      }
    }
  }
  return entry->second;
}

}  // namespace

Rule::Rule(std::string id, FaultClass fault_class, Section section, const char* since, std::string text,
           const char* untestable)
    : id_(std::move(id)) {
  const Requirement requirement{id_,   std::move(text), section.title, section.link,
                                since, fault_class,     untestable,    section.extension};
  const auto [entry, added] = registry().requirements.emplace(id_, requirement);
  if (!added && entry->second.text != requirement.text) throw std::logic_error("two rules are named " + id_);
}

void Rule::leave_to_loader() const {
  Requirement& requirement = registry().requirements.at(id_);
  requirement.loader = requirement.extension.empty();
}

Plan<NoParameter> over(Kinds kinds) { return {{std::move(kinds)}}; }

Plan<NoParameter> once() { return {}; }

Scenario::Scenario(std::string name, std::optional<Rule> rule, Cases (*plan)(), CaseFactory factory) {
  const auto [entry, added] =
      registry().scenarios.emplace(std::move(name), RegisteredScenario{std::move(rule), plan, factory});
  if (!added) throw std::logic_error("two scenarios are named " + entry->first);
}

Catalog registered_catalog() {
  Catalog catalog;
  for (auto& [name, scenario] : registry().scenarios) {
    for (const auto& [case_name, registered] : cases_of(name, scenario)) catalog.cases.push_back(registered.info);
  }
  catalog.requirements = registry().requirements;
  catalog.use_words = use_words();
  add_suite_notes(catalog);
  add_twin_cases(catalog);
  return catalog;
}

Case* make_case(const CaseInfo& info, cl::Context& context, std::uint64_t seed) {
  const auto scenario = registry().scenarios.find(is_own_case(info.name) ? own_scenario : scenario_of(info.name));
  if (scenario == registry().scenarios.end()) throw std::logic_error("there is no case " + info.name);
  // A case's data follow from its name, so that it sees the same bytes alone as in any batch.
  CaseSetting setting{.context = &context, .seed = Random(seed).next() ^ stable_hash(info.name), .input = info.input};
  const auto& cases = cases_of(scenario->first, scenario->second);
  setting.damaging = scenario->second.cases.damaging;
  const Twin* const twin = twin_named(info.kind);
  cl::arm_svm::use(twin != nullptr);
  if (!scenario->second.cases.generated) {
    const RegisteredCase& registered = cases.at(original_name(info));
    setting.kind = twin != nullptr && registered.kind != nullptr ? &twin->kind : registered.kind;
    setting.parameter = registered.parameter;
  } else if (!info.kind.empty()) {
    setting.kind = &kind_named(info.kind);
  }
  return scenario->second.factory(std::move(setting));
}

const Requirement& registered_requirement(const std::string& id) { return registry().requirements.at(id); }

}  // namespace svmcheck
