#include "tests/causes/choices.hpp"

#include <cmath>

namespace svmcheck::fitting {

std::vector<Choice> choices_in(const Trial& trial) {
  const auto fault_of = [&](const causes::Failure& each) { return trial.fault_of(each); };
  auto [focused, long_programs] = causes::split_by_length(trial.failures);
  // Each trial of a driver has the same faults of its own, which must not outweigh the bugs.
  std::erase_if(long_programs,
                [&](const auto& each) { return fault_of(each) >= first_own_fault && !trial.bugs.empty(); });

  std::map<std::size_t, causes::Cluster> true_causes;
  for (const causes::Failures& of_fault : causes::split_by(focused, fault_of)) {
    causes::Cluster& cause = true_causes[fault_of(of_fault.front())];
    for (causes::Failures& seed : causes::seeds_of(of_fault)) {
      causes::Cluster next = causes::cluster_of(std::move(seed), *trial.index);
      cause = cause.failures.empty() ? std::move(next) : union_of(std::move(cause), std::move(next), *trial.index);
    }
  }

  std::vector<Choice> choices;
  for (const causes::Failure& failure : long_programs) {
    Choice& choice = choices.emplace_back(Choice{.weight = 1 / std::sqrt(long_programs.size())});
    const causes::Cluster program = causes::cluster_of({failure}, *trial.index);
    for (const auto& [fault, cause] : true_causes) {
      const std::optional<causes::Terms> terms = terms_of_long_program(cause, program, *trial.index);
      if (terms && fault == fault_of(failure)) choice.right = choice.offers.size();
      if (terms) choice.offers.push_back(*terms);
    }
  }
  return choices;
}

}  // namespace svmcheck::fitting
