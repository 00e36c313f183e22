#include "harness/explore/steering.hpp"

#include "harness/explore/dice.hpp"
#include "harness/explore/generator.hpp"
#include "harness/explore/histories.hpp"

namespace svmcheck::explore {
namespace {

// Random acts on one allocation, through some of its aliases.
Sequence improvise(const Features& features, Number seed, Number index) {
  Dice dice(seed, index);
  const Kind* kind = dice.one_of(kinds_where(all_kinds(), [&](const Kind* each) {
    return is_allocatable(each) && !is_opaque(each) && features.offers(each);
  }));
  const Number scale = dice.one_of<Number>({1, 1, 1, 1, 4, 16});
  Stage stage(features, kind, features.max_allocation >= (1 << 20) ? scale : 1);
  std::vector aliases{Alias::whole};
  for (const Alias alias : {Alias::buffer, Alias::sub_buffer, Alias::sibling, Alias::image, Alias::link}) {
    if (!writes_of(kind, alias).empty() && dice.percent(50)) aliases.push_back(alias);
  }
  stage.set(aliases);
  const Number queues = dice.from(1, features.out_of_order ? 3 : 2);
  const Number holding = dice.one_of<Number>({0, 0, 20});
  for (Number count = dice.from(8, 30); count > 0; --count) {
    const Alias alias = dice.one_of(aliases);
    stage.play({.way = dice.one_of(ways_of(kind, alias, Way::write, Way::finish)),
                .alias = alias,
                .where = dice.one_of({everything, window, patch(count)}),
                .blocking = dice.percent(50),
                .data = dice.percent(20) ? 1U : 0U,
                .queue = dice.below(queues),
                .held = dice.percent(holding)});
  }
  return stage.script().sequence;
}

}  // namespace

// Half of the sequences are left to chance: the measure knows nothing of sizes, threads and contexts.
Steering::Choice Steering::next() {
  const Number index = index_++;
  const bool steers = index >= settled_sequences && index % 4 < 2;
  const Number candidates = steers ? 3 : 1;
  Choice best;
  double best_gain = -1;
  // Hazards may leave nothing of a sequence.
  for (Number i = 0; i < candidates || (best.sequence.steps.empty() && i < 100); ++i) {
    const Number seed = seed_ + i * 0x9e3779b97f4a7c15;
    Choice choice{(steers && index % 4 == 1 ? improvise : generate)(features_, seed, index)};
    if (choice.sequence.steps.empty()) continue;
    choice.combinations = combinations_in(choice.sequence);
    // Starting a sequence costs about as much as twenty steps.
    const double gain = static_cast<double>(chosen_.new_among(choice.combinations)) /
                        static_cast<double>(choice.sequence.steps.size() + 20);
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = std::move(choice);
  }
  chosen_.add(best.combinations);
  return best;
}

}  // namespace svmcheck::explore
