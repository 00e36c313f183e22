// Histories of one kernel object.
#include <fmt/format.h>

#include "harness/explore/histories.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

// Every three digits occur in a row.
constexpr std::string_view all_triples = "00010020110120210221112122200";

// One argument takes three values in every order of three: with a launch after each, and with none after the second.
void play_arguments(Stage& stage, const Kind* other_kind, bool of_source) {
  stage.set({});
  const Id own = stage.id_of(Alias::whole);
  const Id other = stage.allocate(other_kind, everything.size);
  const Id result = of_source ? stage.allocate(stage.kind(), everything.size) : own;
  const std::string names[] = {"the memory", of_source ? "NULL" : "a later place in the memory",
                               fmt::format("other memory ({})", other_kind->name)};
  const Place values[] = {{own, 0}, of_source ? Place{} : Place{own, 256}, {other, 0}};
  const auto set = [&](Number value, Number launches) {
    stage.caption(fmt::format("the kernel's {} is set to {}, {}", of_source ? "source" : "target", names[value],
                              "for " + counted(launches, "run")));
    const Place target = of_source ? Place{result, 0} : values[value];
    // An even key passes a buffer that has an address by that address.
    stage.add({.op = Op::mix,
               .mode = launches > 0 ? Mode::none : Mode::unlaunched,
               .memory = target.memory,
               .offset = target.offset,
               .source = of_source ? values[value].memory : 0,
               .size = 512,
               .key = 2 * stage.fresh_key(),
               .keep = of_source ? 1U : 0U,
               .again = std::max<Number>(launches, 1) - 1});
  };
  const auto check = [&] {
    stage.add({.op = Op::check, .memory = result, .size = 1024});
    if (!of_source) stage.add({.op = Op::check, .memory = other, .size = 1024});
  };
  for (std::size_t i = 0; i < all_triples.size(); ++i) {
    set(all_triples[i] - '0', 1);
    if (i % 4 == 3) check();
  }
  for (Number first = 0; first < 3; ++first) {
    for (const Number shift : {1, 2}) {
      set(first, 1);
      set((first + shift) % 3, 0);
      set(first, 1);
      check();
    }
  }
  // A driver may take a shortcut for a launch that it has seen often.
  set(0, 40);
  for (const Number value : {2, 0, 1}) set(value, 1);
  check();
}

// A kernel that reaches one of two allocations by a link, and a second kernel that reaches the other.
class Declarations {
 public:
  enum Change { launch, same_list, longer_list, other_list, other_kernel, replaced_by_clone, clone_gets_other_list };

  explicit Declarations(Stage& stage) : stage_(stage) {
    stage.set({Alias::twin});
    targets_ = {stage.id_of(Alias::whole), stage.id_of(Alias::twin)};
    table_ = stage.allocate(stage.kind(), 2 * link_size);
    for (const Number i : {0, 1})
      stage.add({.op = Op::link, .memory = table_, .offset = i * link_size, .source = targets_[i]});
    declare(kernel_, {targets_[0]});
  }

  void make(Change change) {
    switch (change) {
      case launch:
        stage_.caption("the kernel is launched");
        return chase(kernel_, aim_);
      case same_list:
        stage_.caption("the kernel's target is declared again, alone");
        return declare(kernel_, {targets_[aim_]});
      case longer_list:
        stage_.caption("other memory is declared in front of the kernel's target");
        return declare(kernel_, {targets_[1 - aim_], targets_[aim_]});
      case other_list:
        stage_.caption("other memory is declared in place of the kernel's target, and becomes its target");
        aim_ = 1 - aim_;
        return declare(kernel_, {targets_[aim_]});
      case other_kernel:
        stage_.caption("another kernel is launched, with other memory declared");
        declare(2, {targets_[1 - aim_]});
        return chase(2, 1 - aim_);
      case replaced_by_clone:
        stage_.caption("a clone takes the kernel's place, and other memory is declared to the original");
        clone(1 - kernel_);
        declare(kernel_, {targets_[1 - aim_]});
        kernel_ = 1 - kernel_;
        return;
      case clone_gets_other_list:
        stage_.caption("a clone is launched, with other memory declared");
        clone(3);
        declare(3, {targets_[1 - aim_]});
        return chase(3, 1 - aim_);
    }
  }

  void check() {
    make(launch);
    for (const Id id : targets_) stage_.add({.op = Op::check, .memory = id, .size = 512});
  }

 private:
  void declare(Number kernel, std::vector<Id> list) {
    stage_.add({.op = Op::declare, .kernel = kernel, .list = std::move(list)});
  }
  void clone(Number kernel) {
    stage_.add({.op = Op::clone, .mode = Mode::overwrite, .key = kernel_, .kernel = kernel});
  }
  void chase(Number kernel, Number aim) {
    stage_.add({.op = Op::chase,
                .memory = table_,
                .offset = aim * link_size,
                .size = 256,
                .key = stage_.fresh_key(),
                .hops = 1,
                .kernel = kernel,
                .keep = 1});
  }

  Stage& stage_;
  std::array<Id, 2> targets_{};
  Id table_ = 0;
  Number kernel_ = 0;
  Number aim_ = 0;
};

// Clones need OpenCL 2.1, so the pairs that have one are a case of their own.
void play_exec_info(Stage& stage, bool with_clones) {
  Declarations kernel(stage);
  for (int first = Declarations::launch; first <= Declarations::clone_gets_other_list; ++first) {
    for (int second = Declarations::launch; second <= Declarations::clone_gets_other_list; ++second) {
      if ((std::max(first, second) >= Declarations::replaced_by_clone) != with_clones) continue;
      kernel.make(static_cast<Declarations::Change>(first));
      kernel.make(static_cast<Declarations::Change>(second));
      kernel.check();
    }
  }
}

}  // namespace

std::vector<History> kernel_arguments() {
  const std::pair<const char*, Kinds> meetings[] = {
      {"buffer", kinds_named({"buffer", "svm_coarse", "svm_system", "usm_device", "device_address"})},
      {"svm_coarse", kinds_named({"svm_coarse", "svm_fine", "usm_device"})}};
  std::vector<History> histories;
  for (const auto& [name, kinds] : meetings) {
    const Kind* other = &kind_named(name);
    for (const bool of_source : {false, true}) {
      histories.push_back({fmt::format("{}_in_turn_with_{}", of_source ? "source" : "target", name), kinds,
                           [=](Stage& stage) { play_arguments(stage, other, of_source); }});
    }
  }
  return histories;
}

std::vector<History> kernel_exec_info() {
  const Kinds kinds = kinds_named({"svm_coarse", "svm_fine", "device_address"});
  return {{"each_two_changes", kinds, [](Stage& stage) { play_exec_info(stage, false); }},
          {"each_two_changes_with_a_clone", kinds, [](Stage& stage) { play_exec_info(stage, true); }}};
}

}  // namespace svmcheck::explore
