#include "tests/causes/choices.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

namespace svmcheck::fitting {
namespace {

using causes::Cluster;
using causes::Points;

// Of the wrong joins, against the next right one and against stopping.
constexpr std::size_t rivals_of_a_join = 4;
constexpr std::size_t rivals_of_the_end = 16;
// A choice with a lead of so many points teaches nothing.
constexpr double safe_lead = 9;

// Joins as grouping does, but never wrongly.
class Rehearsal {
 public:
  Rehearsal(const Trial& trial, const causes::Points& points) : trial_(trial), points_(points) {}

  std::vector<Choice> choices() && {
    auto [focused, long_programs] = causes::split_by_length(trial_.failures);
    const auto fault_of = [&](const causes::Failure& each) { return trial_.fault_of(each); };
    // No choice can mend a seed that holds two faults, so the smaller part is left out.
    for (const causes::Failures& seed : causes::seeds_of(focused))
      add(cluster_of(std::ranges::max(causes::split_by(seed, fault_of), {}, &causes::Failures::size), *trial_.index));
    while (!right_.empty()) join_best();
    note_choice(nullptr, rivals_of_the_end);
    std::erase_if(long_programs, [&](const causes::Failure& each) { return !teaches(fault_of(each)); });
    for (const causes::Failure& each : long_programs) place(each, trial_.weight / std::sqrt(long_programs.size()));
    return std::move(choices_);
  }

 private:
  struct Join {
    double sum = 0;
    std::size_t one = 0;
    std::size_t other = 0;
    causes::Terms terms;
  };

  // Each trial of a driver has the same faults of its own, which must not outweigh the bugs.
  bool teaches(std::size_t fault) const { return fault < first_own_fault || trial_.bugs.empty(); }
  std::size_t fault_of(const Cluster& group) const { return trial_.fault_of(group.failures.front()); }

  void add(Cluster group) {
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      if (groups_[i].failures.empty()) continue;
      const bool is_right = fault_of(groups_[i]) == fault_of(group);
      if (!is_right && !teaches(fault_of(groups_[i])) && !teaches(fault_of(group))) continue;
      const causes::Terms terms = terms_of_groups(groups_[i], group, *trial_.index);
      (is_right ? right_ : wrong_).push_back({kinship(terms, points_.between_groups), i, groups_.size(), terms});
    }
    groups_.push_back(std::move(group));
  }

  void join_best() {
    const Join best = *std::ranges::max_element(right_, {}, &Join::sum);
    if (teaches(fault_of(groups_[best.one]))) note_choice(&best, rivals_of_a_join);
    Cluster both =
        union_of(std::exchange(groups_[best.one], {}), std::exchange(groups_[best.other], {}), *trial_.index);
    for (std::list<Join>* joins : {&right_, &wrong_}) {
      joins->remove_if(
          [&](const Join& each) { return groups_[each.one].failures.empty() || groups_[each.other].failures.empty(); });
    }
    add(std::move(both));
  }

  void note_choice(const Join* right, std::size_t most_rivals) {
    wrong_.sort([](const Join& one, const Join& other) { return one.sum > other.sum; });
    if (right != nullptr && right->sum > safe_lead + std::max(wrong_.empty() ? 0 : wrong_.front().sum, 0.0)) return;
    Choice& choice = choices_.emplace_back(Choice{.scale = &Points::between_groups, .weight = trial_.weight});
    for (auto rival = wrong_.begin(); rival != wrong_.end() && choice.offers.size() < most_rivals; ++rival)
      choice.offers.push_back(rival->terms);
    if (right == nullptr) return;
    choice.right = choice.offers.size();
    choice.offers.push_back(right->terms);
  }

  void place(const causes::Failure& long_program, double weight) {
    Choice& choice = choices_.emplace_back(Choice{.scale = &Points::for_long_program, .weight = weight});
    const Cluster program = causes::cluster_of({long_program}, *trial_.index);
    for (const Cluster& cause : groups_) {
      if (cause.failures.empty()) continue;
      const std::optional<causes::Terms> terms = terms_of_long_program(cause, program, *trial_.index);
      if (terms && fault_of(cause) == fault_of(program)) choice.right = choice.offers.size();
      if (terms) choice.offers.push_back(*terms);
    }
  }

  const Trial& trial_;
  const causes::Points& points_;
  std::vector<Cluster> groups_;  // One that has been joined is empty.
  std::list<Join> right_;
  std::list<Join> wrong_;
  std::vector<Choice> choices_;
};

}  // namespace

std::vector<Choice> choices_in(const Trial& trial, const causes::Points& points) {
  return Rehearsal(trial, points).choices();
}

}  // namespace svmcheck::fitting
