// One allocation with its aliases, and the ways to write and read it. A history is a series of such acts.
#pragma once

#include "harness/explore/model.hpp"

namespace svmcheck::explore {

enum class Way {
  write,
  write_rect,
  copy_in,
  copy_rect_in,
  fill,
  zero_fill,
  map_write,
  map_invalidate,
  kernel_write,
  store,  // These write.
  read,
  read_rect,
  read_in_place,
  copy_out,
  copy_rect_out,
  map_read,
  map_read_write,
  kernel_read,
  look,  // These read, and compare.
  migrate,
  migrate_to_host,
  discard,
  hand_over,
  new_sub_buffer,
  set_argument,
  other_memory_freed,
  finish,  // These come between.
};

// What an act names, to reach the bytes.
enum class Alias {
  whole,
  buffer,      // Over SVM.
  sub_buffer,  // Of SVM: one of that buffer.
  sibling,     // A second sub-buffer, at origin 0, which overlaps the first.
  image,
  link,  // A pointer in other memory, which a kernel follows.
  twin,  // No alias: another allocation of the same kind and size.
};

std::string name_of(Way way);
std::string name_of(Alias alias);
// Those from `first` to `last` that such memory has.
std::vector<Way> ways_of(const Kind* kind, Alias alias, Way first, Way last);
inline std::vector<Way> writes_of(const Kind* kind, Alias alias) {
  return ways_of(kind, alias, Way::write, Way::store);
}
inline std::vector<Way> reads_of(const Kind* kind, Alias alias) { return ways_of(kind, alias, Way::read, Way::look); }

// In bytes of the allocation, and in multiples of 16. An act takes the part that its alias has.
struct Stretch {
  Number offset = 0;
  Number size = 0;
};

inline constexpr Number stage_page = 4096;  // A sub-buffer's origin, for every device alike.
inline constexpr Stretch everything{0, 3 * stage_page + 256};
// All aliases have these bytes.
inline constexpr Stretch window{stage_page + 64, 2048};
// Parts of the window. Those with neighbouring numbers do not overlap.
constexpr Stretch patch(Number number) { return {window.offset + 32 + number % 7 * 288, 128 + number % 5 * 32}; }

struct Act {
  Way way = Way::read;
  Alias alias = Alias::whole;
  Stretch where = everything;
  bool blocking = false;  // If it does not, the host waits for its event when it has to.
  Number data = 0;        // Chooses what is written, and where in other memory. With 0, it differs from act to act.
  Number shape = 0;       // 1: another pitch, pattern size or kernel object. 2: a pattern with another last byte.
  Number queue = 0;
  bool held = false;        // By the latch, which opens only when the host has to wait.
  bool unobserved = false;  // What it reads is compared only by `settle`.
};

// A program with the act that each step belongs to.
struct Script {
  Sequence sequence;
  std::map<Id, std::string> acts;  // By their first step.
  bool whole = true;               // False if the model refused a step, which is then left out.

  // The last few acts up to that step, a line each.
  std::string acts_up_to(Id step) const;
};

class Stage {
 public:
  // `kind` is allocatable, or an unaligned use_host_ptr. All offsets and sizes are multiplied by `scale`.
  Stage(const Features& features, const Kind* kind, Number scale = 1) : model_(features), kind_(kind), scale_(scale) {}

  const Kind* kind() const { return kind_; }
  // Makes the memory, with these aliases and all else that their acts need. `flags` are its access flags.
  void set(const std::vector<Alias>& aliases, Mode flags = Mode::none);
  void play(Act act);
  // Opens the latch, and compares what was read and is not yet compared.
  void settle();
  // Ends with a read of everything.
  Script script();

  // For histories that are no series of acts.
  void caption(std::string text) { script_.acts[script_.sequence.steps.size() + 1] = std::move(text); }
  Id add(Step step);
  Id allocate(const Kind* kind, Number size, Mode flags = Mode::none);
  Id id_of(Alias alias) const { return aliases_.at(alias); }
  Number fresh_key() { return ++keys_; }

 private:
  const Object& object(Id id) const { return model_.objects().at(id); }
  void make_alias(Alias alias);
  Id partner_of(Id id) const { return is_buffer(object(id).kind) ? buffer_partner_ : pointer_partner_; }
  Step step_for(const Act& act, Op op) const;
  void transfer(const Act& act, Op op, Id other, bool inward);
  void fill(const Act& act);
  void map(const Act& act, Mode mode);
  void launch(const Act& act);
  void come_between(const Act& act);

  Model model_;
  const Kind* kind_;
  Number scale_;
  Script script_;
  std::map<Alias, Id> aliases_;
  // Copies take from the first half of these, and put into the second.
  Id host_ = 0, buffer_partner_ = 0, pointer_partner_ = 0;
  Id table_ = 0;  // Holds the link.
  std::vector<Step> unobserved_;
  Id last_id_ = 0;
  Number keys_ = 0;
};

}  // namespace svmcheck::explore
