// Which commands happen before which, and what the host knows to be complete.
#pragma once

#include <bitset>
#include <map>

#include "harness/explore/sequence.hpp"

namespace svmcheck::explore {

// Bytes of one allocation, counted from its start.
struct Extent {
  Id root = 0;
  Number begin = 0;
  Number end = 0;

  bool overlaps(const Extent& other) const { return root == other.root && begin < other.end && other.begin < end; }
};

struct Access {
  Extent extent;
  bool writes = false;
  bool beside_host = false;  // The host may use the allocation's other bytes meanwhile.
  bool after_host = false;   // While the latch holds the command, the host may use even these bytes.
};

class Timeline {
 public:
  struct Command {
    Id id = 0;
    Number queue = 0;
    std::vector<Access> accesses;
    bool barrier = false;
    std::bitset<most_steps> before;  // By place in commands().
  };

  // The command that `step` would be, if it were enqueued now.
  Command place(const Step& step, std::vector<Access> accesses) const;
  // Earlier commands that it would race with. Two commands race if one writes an allocation that the other uses.
  std::vector<Id> races(const Command& command, Id also_needs) const;
  // Those that this access by the host would race with.
  std::vector<Id> races(const Access& by_host) const;

  void add(Command command, bool gated);
  void complete(Id id);
  void finish(Number queue);
  void open() { held_.reset(); }

  const std::vector<Command>& commands() const { return commands_; }
  const Command& command(Id id) const { return commands_[places_.at(id)]; }
  bool has(Id id) const { return places_.contains(id); }
  bool is_complete(Id id) const { return complete_[places_.at(id)]; }
  bool is_held(Id id) const { return has(id) && held_[places_.at(id)]; }
  std::vector<Id> held() const;
  bool latch_shut() const { return held_.any(); }

 private:
  std::vector<Command> commands_;
  std::map<Id, std::size_t> places_;
  std::bitset<most_steps> complete_;
  std::bitset<most_steps> held_;
};

}  // namespace svmcheck::explore
