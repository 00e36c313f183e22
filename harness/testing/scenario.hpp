// How a suite declares its rules and cases. A case is a scenario x a memory kind x a parameter, and each becomes a
// GoogleTest test in the worker that runs it:
//
//   const Rule publishes{"map.unmap_publishes", FaultClass::data, section::unmapping, "1.0", "After an unmap, ..."};
//
//   // The first sentence of this comment describes the scenario in `explain`, in results and on the page.
//   SCENARIO(map, partial_write, publishes, over(kinds_with(trait::maps)).with(ranges)) {
//     Memory& memory = allocate();
//     memory.map(now(), CL_MAP_WRITE, parameter()).write().unmap(later());
//     memory.expect_kernel_sees();
//   }
#pragma once

#include "harness/testing/any_kind.hpp"
#include "harness/testing/case.hpp"
#include "harness/testing/latch.hpp"
#include "harness/testing/launch.hpp"
#include "harness/testing/memory.hpp"

namespace svmcheck {

struct Section {
  const char* title;
  const char* link;
  const char* extension = "";
};

// For a rule's `since`, where the specification leaves the question open: breaking it is only ever a warning.
inline constexpr const char* not_settled = "";

// Enters a requirement in the list.
class Rule {
 public:
  Rule(std::string id, FaultClass fault_class, Section section, const char* since, std::string text,
       const char* untestable = "");

  const std::string& id() const { return id_; }
  // For a call whose first handle is NULL. The ICD loader answers that itself, unless the call is an extension's.
  void leave_to_loader() const;

 private:
  std::string id_;
};

template <class T>
struct Named {
  std::string name;
  T value;
  Kinds kinds;               // In place of the scenario's, when given.
  std::optional<Rule> rule;  // Likewise.
};

template <class T>
using Parameters = std::vector<Named<T>>;

struct Variant {
  std::string name;
  std::shared_ptr<const void> value;
  Kinds kinds;
  std::optional<Rule> rule;
  const Kind* second_kind = nullptr;
};

// The cases of one scenario.
struct Cases {
  Kinds kinds;
  std::vector<Variant> variants;
  std::vector<std::pair<unsigned, Rule>> rules_by_trait;
  bool alone = false;
  bool brief = false;
  bool generated = false;
  bool damaging = false;
  bool overlaps = false;
  bool lengthy = false;
  const Kind* subject = nullptr;
  const Kind* second_kind = nullptr;
};

template <class T>
struct Plan : Cases {
  using Parameter = T;

  template <class U>
  Plan<U> with(const Parameters<U>& parameters) const {
    Plan<U> plan{*this};
    for (const Named<U>& each : parameters) {
      plan.variants.push_back({each.name,
                               std::shared_ptr<const void>(
                                   new U(each.value), [](const void* value) { delete static_cast<const U*>(value); }),
                               each.kinds, each.rule});
      if constexpr (std::is_same_v<U, const Kind*>) plan.variants.back().second_kind = each.value;
    }
    return plan;
  }
  // The kinds that have `trait` cite this rule and not the scenario's: the same check, of another call.
  Plan citing(unsigned trait, const Rule& rule) const {
    Plan plan = *this;
    plan.rules_by_trait.emplace_back(trait, rule);
    return plan;
  }
  // For cases that have no kind, and run on any device: the reports count them toward this one.
  Plan about(const Kind& kind) const {
    Plan plan = *this;
    plan.subject = &kind;
    return plan;
  }
  // Its cases use memory of this kind beside their own. A parameter that is a kind needs no such word.
  Plan also_using(const Kind& kind) const {
    Plan plan = *this;
    plan.second_kind = &kind;
    return plan;
  }
  // Each case gets a process of its own, since it may leave one unusable. It builds no kernel.
  Plan isolated() const { return marked(&Cases::alone).marked(&Cases::brief); }
  // A driver that fails it has probably corrupted its own records, so no other case follows in that process.
  Plan damaging_if_failed() const { return marked(&Cases::damaging); }
  // The host works while a kernel runs, so on a CPU other workers make way for it.
  Plan overlapping() const { return marked(&Cases::overlaps); }

  // It has no listed case: a command makes cases of it, each with its own name below the scenario's and an input().
  Plan on_demand() const { return marked(&Cases::generated); }

  Plan marked(bool Cases::*mark) const {
    Plan plan = *this;
    plan.*mark = true;
    return plan;
  }
};

struct NoParameter {};

Plan<NoParameter> over(Kinds kinds);
// For a scenario that has no memory kind, or whose parameters name theirs.
Plan<NoParameter> once();

using CaseFactory = Case* (*)(CaseSetting setting);

struct Scenario {
  // `plan` is called only in a process that needs the scenario: a run starts a hundred workers, most for one case.
  Scenario(std::string name, std::optional<Rule> rule, Cases (*plan)(), CaseFactory factory);
};

// Every registered case, in the order of their names, and every rule.
Catalog registered_catalog();
// Throws std::logic_error for a name that no scenario has.
Case* make_case(const CaseInfo& info, cl::Context& context, std::uint64_t seed);
const Requirement& registered_requirement(const std::string& id);

// `rule` is a Rule, or std::nullopt when each parameter has its own.
#define SCENARIO(suite, name, rule, ...)                                                           \
  auto suite##_##name##_plan() { return __VA_ARGS__; }                                             \
  class suite##_##name##_case final : public Case {                                                \
    using Case::Case;                                                                              \
    using Parameter = decltype(suite##_##name##_plan())::Parameter;                                \
    [[maybe_unused]] const Parameter& parameter() const {                                          \
      return *static_cast<const Parameter*>(untyped_parameter());                                  \
    }                                                                                              \
    void body() override;                                                                          \
  };                                                                                               \
  const Scenario suite##_##name##_scenario{                                                        \
      #suite "." #name, rule, []() -> Cases { return suite##_##name##_plan(); },                   \
      [](CaseSetting setting) -> Case* { return new suite##_##name##_case(std::move(setting)); }}; \
  void suite##_##name##_case::body()

}  // namespace svmcheck
