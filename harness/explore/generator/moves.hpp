// The moves that a random sequence is made of.
#pragma once

#include <functional>

#include "harness/explore/dice.hpp"
#include "harness/explore/model.hpp"

namespace svmcheck::explore {

inline constexpr Number kib = 1024;
inline constexpr Number mib = kib * kib;

struct Span {
  Number offset;
  Number size;
};

// Each sequence draws a few kinds of memory, a few kinds of move and a manner of its own. That reaches deep
// combinations far sooner than drawing from everything at each step. Moves only propose: the model has the last word.
class Generator {
 public:
  Generator(const Features& features, Number seed, Number index);
  Sequence run();

 private:
  using Move = void (Generator::*)();
  using Filter = std::function<bool(const Object&)>;

  // In generator.cpp.
  void choose_kinds(Number index);
  void wander();
  void change_context(const std::vector<Move>& moves);
  void bulk();
  void settle();
  void check_everything();

  // In steps.cpp.
  const Object& object(Id id) const { return model_.objects().at(id); }
  Id pick(const Filter& fits, bool image = false);
  Id pick_kind(bool (*fits)(const Kind*));
  Id pick_shared();
  Number length_within(Number most);
  Number offset_within(Number slack);
  Span span_within(Number whole);
  Number key() { return dice_.from(1, 9999); }
  Number flag(Number chance) { return dice_.percent(chance) ? 1 : 0; }
  // For the choices that the settled sequences never make: there it does not even roll.
  bool sometimes(Number chance) { return wide_ && dice_.percent(chance); }
  Number any_queue() {
    return model_.has_two_devices() && dice_.percent(45) ? second_device_queue : dice_.below(queues_);
  }
  Id add(Step step);
  Id enqueue(Step step);
  void open_latch();
  std::vector<Id> several(const Filter& fits, Number most);
  bool choose_ranges(Step& step);
  Step ranged(Op op, Id id, Number unit = 1);
  void synchronize();

  // In memory_moves.cpp.
  Id allocate(const Kind* kind, Number size = 0);
  Id host_memory();
  void view();
  void release();
  void release_in_use();
  void hand_over();
  void migrate();
  void map();
  void use_mapping(Id id);
  bool unmap_one();
  void touch_memory(Id id, bool writes);
  void touch();

  // In transfer_moves.cpp.
  void copy_between(Id target, Id source);
  void copy();
  void transfer();
  void stream();
  void stage_through_map();
  void lay_out(const Step& step, Number whole, Number& x, Number& y, Number& z, Number& row_pitch, Number& slice_pitch);
  void rectangle();
  void fill();
  void check();

  // In image_moves.cpp.
  void pad_pixels(Step& step, bool three_dimensions);
  Id make_image();
  Step whole_image(Op op, Id id) const;
  void use_image();

  // In kernel_moves.cpp.
  Step mixing(Id target);
  void mix() { enqueue(mixing(pick_shared())); }
  void relaunch();
  void sum_records() { enqueue(ranged(Op::records, pick_shared(), record_size)); }
  void work_behind_latch();
  void update_atomically();
  Place place_for_link();
  void lay_links();
  void declare(Number kernel, const std::vector<Id>& needed, const Kind* kind);
  void chase();

  const Features& features_;
  Model model_;
  Dice dice_;
  bool wide_;                    // False in the settled sequences.
  std::optional<Mode> context_;  // That which the sequence is to change to.
  std::vector<Step> steps_;
  Kinds kinds_;
  Number scale_ = 0;
  Number queues_ = 1;
  Number blocking_ = 0, gating_ = 0, threading_ = 0, repeating_ = 0;  // Percentages.
  Id next_id_ = 0;
  Id recent_ = 0;
  Number pattern_ = 0;
  Number kernel_ = 0;
};

}  // namespace svmcheck::explore
