#include "harness/explore/timeline.hpp"

#include <algorithm>

namespace svmcheck::explore {

Timeline::Command Timeline::place(const Step& step, std::vector<Access> accesses) const {
  Command command{step.id, step.queue, std::move(accesses), step.op == Op::barrier};
  const auto follow = [&](std::size_t place) { (command.before |= commands_[place].before).set(place); };
  const bool awaits_all = (step.op == Op::marker || step.op == Op::barrier) && step.after.empty() && step.gated == 0;
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    if (commands_[i].queue == step.queue && (step.queue != out_of_order_queue || awaits_all || commands_[i].barrier))
      follow(i);
  }
  for (const Id id : step.after) follow(places_.at(id));
  return command;
}

std::vector<Id> Timeline::races(const Command& command, Id also_needs) const {
  std::vector<Id> found;
  std::bitset<most_steps> ordered = command.before | complete_;
  // Latest first, since waiting for one takes in all that it waits for.
  for (std::size_t i = commands_.size(); i-- > 0;) {
    if (ordered[i]) continue;
    bool conflict = commands_[i].id == also_needs;
    for (const Access& theirs : commands_[i].accesses) {
      for (const Access& ours : command.accesses)
        conflict = conflict || (ours.extent.root == theirs.extent.root && (ours.writes || theirs.writes));
    }
    if (!conflict) continue;
    found.push_back(commands_[i].id);
    ordered |= commands_[i].before;
  }
  return found;
}

std::vector<Id> Timeline::races(const Access& by_host) const {
  std::vector<Id> found;
  std::bitset<most_steps> ordered = complete_;
  for (std::size_t i = commands_.size(); i-- > 0;) {
    const auto conflicts = [&](const Access& theirs) {
      if (theirs.extent.root != by_host.extent.root || !(theirs.writes || by_host.writes)) return false;
      if (theirs.after_host && by_host.after_host && held_[i]) return false;
      return !theirs.beside_host || !by_host.beside_host || theirs.extent.overlaps(by_host.extent);
    };
    if (ordered[i] || std::none_of(commands_[i].accesses.begin(), commands_[i].accesses.end(), conflicts)) continue;
    found.push_back(commands_[i].id);
    ordered |= commands_[i].before;
  }
  return found;
}

void Timeline::add(Command command, bool gated) {
  held_[commands_.size()] = gated || (command.before & held_).any();
  places_[command.id] = commands_.size();
  commands_.push_back(std::move(command));
}

void Timeline::complete(Id id) { (complete_ |= command(id).before).set(places_.at(id)); }

std::vector<Id> Timeline::held() const {
  std::vector<Id> ids;
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    if (held_[i]) ids.push_back(commands_[i].id);
  }
  return ids;
}

void Timeline::finish(Number queue) {
  for (const Command& each : commands_) {
    if (each.queue == queue) complete(each.id);
  }
}

}  // namespace svmcheck::explore
