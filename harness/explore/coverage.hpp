// Counts the histories that sequences have: what follows what on one allocation, kernel or queue. Sizes, offsets and
// data do not count, since a driver's state goes stale by the order of calls.
#pragma once

#include <array>
#include <set>

#include "harness/explore/sequence.hpp"

namespace svmcheck::explore {

enum class Aspect {
  write_read,  // A way to write, and a way to read those bytes, each with its alias.
  reread,      // The same, when that read was made before the write too.
  pair,        // Two uses of an allocation in a row.
  triple,      // Three, of which the last reads and an earlier one writes.
  kernel,      // Three changes or launches of a kernel object in a row.
  queue,       // Two commands in a row, with how the second is ordered.
  change,      // A call made again with one field changed, or none.
  run,         // A command that has 2^n before it, with no wait of the host.
};

// The text has the parts, with " > " between them.
using Combinations = std::set<std::pair<Aspect, std::string>>;

// The sequence must be legal.
Combinations combinations_in(const Sequence& sequence);

class Coverage {
 public:
  Number new_among(const Combinations& combinations) const;
  void add(const Combinations& combinations);
  Number total() const;
  // Such as "25 combinations: 3 of a write and a read, ...".
  std::string summary() const;

 private:
  std::array<std::set<std::uint64_t>, static_cast<std::size_t>(Aspect::run) + 1> seen_;
};

}  // namespace svmcheck::explore
