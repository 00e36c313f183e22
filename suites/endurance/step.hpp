// A step is one number for each dimension in which steps can differ. What a number means is settled only when the step
// is played, so that every step is legal in every state, and a step with one number changed is a near repeat.
#pragma once

#include <array>

#include "harness/testing/patterns.hpp"

namespace svmcheck::endurance {

enum class Dimension {
  act,
  memory,
  name,
  other_memory,
  other_name,
  extent,
  position,
  other_position,
  shape,  // Pitches, the length of a pattern, or the flags of a map, a migration or an allocation.
  data,
  host,  // Where the host's end of a transfer lies.
  queue,
  blocking,
  event,
  join,  // How it is put behind commands of other queues.
  held,
  kernel,
  setting,  // Which arguments and exec info are set again.
  thread,
  count
};
inline constexpr auto dimensions = static_cast<std::size_t>(Dimension::count);

enum class Act {
  write,
  write_rectangle,
  fill,
  copy,
  copy_rectangle,
  launch,
  launch_listed,
  host_write,
  open_map,
  close_maps,
  migrate,
  discard,
  mark,
  wait,
  renew_memory,
  renew_name,
  renew_kernel,
  renew_queue,
  dismantle,
  retain,
  // The rest are looks.
  read,
  read_rectangle,
  host_read,
  read_by_kernel,
  read_by_list,
  read_by_copy
};

// The choices that follow from one number.
class Lots : public Random {
 public:
  using Random::Random;

  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class List>
  auto& among(List& list) {
    return list[below(list.size())];
  }
  template <class T>
  T among(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }
  // From 1 to `most`, with each power of two about as likely as the next.
  std::size_t size_up_to(std::size_t most);
};

struct Step {
  std::array<std::uint32_t, dimensions> numbers{};
  // It takes all that its name covers, or of a large one the surroundings of the latest change.
  bool surveys = false;
  // In a burst: it takes one of `count` equal parts of what its name covers.
  struct Share {
    std::size_t index = 0;
    std::size_t count = 0;
    bool with_gaps = false;
  } share;

  std::uint32_t& operator[](Dimension dimension) { return numbers.at(static_cast<std::size_t>(dimension)); }
  std::uint32_t operator[](Dimension dimension) const { return numbers.at(static_cast<std::size_t>(dimension)); }
  Act act() const { return static_cast<Act>((*this)[Dimension::act]); }
  Lots lots(Dimension dimension) const { return Lots((*this)[dimension]); }
  // A number of 0 stands for the plain way.
  bool is_plain(Dimension dimension) const { return (*this)[dimension] == 0; }
  bool one_in(std::size_t count, Dimension dimension) const {
    return !is_plain(dimension) && lots(dimension).one_in(count);
  }
};

// Of at most `most` bytes. Where there are more shares than bytes, they go round.
Range share_of(Range within, Step::Share share, std::size_t most);
// A range of `within`, both in the terms of one memory. It may be `last` again, or lie next to it.
Range draw_range(Lots extent, Lots position, Range within, Range last, std::size_t most);
// Likewise for a given size, which fits.
Range draw_place(Lots position, std::size_t size, Range within, Range last);

inline bool overlap(Range one, Range other) { return one.offset < other.end() && other.offset < one.end(); }

}  // namespace svmcheck::endurance
