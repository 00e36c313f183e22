// A program as a list of steps. docs/explore.md describes each step and the text form.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/explore/kinds.hpp"

namespace svmcheck::explore {

using Number = std::uint64_t;
// A step's label. It also names what the step makes: memory, a mapping or an event. 0 is none.
using Id = Number;

enum class Op {
  context,
  alloc,
  view,
  free,
  hand_over,
  copy,
  rect,
  fill,
  migrate,
  map,
  unmap,
  store,
  look,
  check,
  image,
  image_copy,
  image_map,
  mix,
  records,
  atomic,
  link,
  declare,
  allow,
  forbid,
  clone,
  chase,
  marker,
  barrier,
  wait,
  finish,
  open,
};

enum class Mode {
  none,
  read_only,
  write_only,
  host_read_only,
  host_write_only,
  host_no_access,  // alloc
  read,
  write,
  read_write,
  invalidate,  // map
  add,
  sub,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_exchange,
  contend,
  flag,  // atomic, as its kernel counts them
  enqueued,
  to_host,
  discard,
  in_place,
  two_devices,
  overwrite,
  by_kernel,
  relink,  // free, migrate, check, context, mix, link, chase
  zero,
  other_end,  // fill, as write_fill_pattern counts them
  image,
  unlaunched,
  at_once,  // view, mix, open
};

constexpr bool between(auto value, auto first, auto last) { return value >= first && value <= last; }

inline constexpr Number out_of_order_queue = 2;  // The others are in order.
inline constexpr Number second_device_queue = 3;
inline constexpr Number kernel_slots = 4;  // Of `chase`.
inline constexpr Number mixer_slots = 16;
inline constexpr Number link_size = 16;  // A pointer and its complement, of either size.
inline constexpr Number pixel_size = 4;
inline constexpr Number record_size = 48;
inline constexpr Number most_steps = 500;
inline constexpr Number most_rounds = 1000;
inline constexpr Number most_threads = 8;

struct Step {
  Op op = Op::finish;
  Id id = 0;
  const Kind* kind = nullptr;
  Mode mode = Mode::none;
  Id memory = 0;
  Number offset = 0;
  Id source = 0;
  Number source_offset = 0;
  Number size = 0;
  Number key = 0;  // Chooses the data.
  Number align = 0;
  Number skew = 0;  // Host memory starts this far past an aligned address.
  Number pattern = 0;
  Number hops = 0;
  Number kernel = 0;      // Which of the kernel objects of a function.
  Number pad = 0;         // Extra entries in front of a list of pointers.
  Number edge = 0;        // The list ends where the host's accessible memory does.
  Number properties = 0;  // Made by clCreateBufferWithProperties.
  Number keep = 0;        // Arguments that the kernel has already are not set again.
  // A rectangle's width is `size`, and its origins along x are the offsets.
  Number rows = 0, slices = 0;
  Number y = 0, z = 0, row_pitch = 0, slice_pitch = 0;
  Number source_y = 0, source_z = 0, source_row_pitch = 0, source_slice_pitch = 0;
  Number queue = 0;
  Number blocking = 0;
  Number gated = 0;   // Waits for the user event that the next `open` completes.
  Number thread = 0;  // Made by another thread, which is then joined.
  Number again = 0;   // Extra times.
  Number pieces = 0;  // The range is split among this many calls.
  std::vector<Id> list;
  std::vector<Id> after;

  bool operator==(const Step&) const = default;
};

struct Sequence {
  std::vector<Step> steps;
  Number rounds = 1;   // For a fault that takes many runs in one process to show.
  Number threads = 1;  // This many run the steps at once in one context, each with objects and data of its own.

  bool operator==(const Sequence&) const = default;
};

struct Field {
  std::string_view name;
  Number Step::*member;
  Number most;
};

std::span<const Field> numeric_fields();
// Whether steps of this kind have the field.
bool has_field(Op op, std::string_view field);

std::string_view name_of(Op op);
std::string_view name_of(Mode mode);

std::string to_text(const Step& step);
std::string to_text(const Sequence& sequence);
// Checks the form only; Model knows what is legal. Throws InputError, which names `source` and the line.
Sequence parse_sequence(std::string_view text, const std::string& source);

// With labels 1, 2, 3 and so on.
Sequence renumbered(Sequence sequence);

}  // namespace svmcheck::explore
