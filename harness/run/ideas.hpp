// The changes that a program could make to avoid a failure, and how each is told to the reader.
#pragma once

#include <set>
#include <vector>

#include "harness/protocol/remedies.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

// The same change for each case of a cause, each at its own call.
struct Idea {
  protocol::Remedy::Change change = protocol::Remedy::Change::finish_after;
  bool at_blamed_call = false;

  bool operator==(const Idea&) const = default;
};

// Both have the least intrusive first. These add a wait or change a setting, and are worth trying on such failures.
std::vector<Idea> first_ideas(const std::vector<const Result*>& failures);
// These do one sort of command by other means.
std::vector<Idea> last_resorts();

// Empty where the idea cannot help this failure.
std::optional<protocol::Remedy> remedy_for(Idea idea, const Result& failure);

// `calls` are the blamed ones.
std::string advice_of(Idea idea, const std::set<std::string>& calls);

}  // namespace svmcheck
