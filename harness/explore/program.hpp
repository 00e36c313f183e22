// A sequence as plain calls: to OpenCL, to c/reference.c, and to the helpers of c/support.c. A worker makes these
// calls and a reproducer prints them, so the two cannot drift apart.
#pragma once

#include "harness/explore/model.hpp"

namespace svmcheck::explore {

// The files in kernels/. Each is built only once a sequence needs it.
inline constexpr std::array kernel_files{"explore.cl", "explore_atomics.cl", "explore_images.cl"};

struct Argument {
  enum class Form {
    number,
    constants,  // `number`, which is `text` in OpenCL's names.
    text,
    size_of,   // Of the type in `text`.
    variable,  // The one named `text`, plus `number` bytes.
    address,   // Of the variable.
    list,      // `items` of the type in `text`, with `number` more of the first. It is spoiled after the call.
    lasting,   // A list that stays as it is: nothing says that a migration has done with its own on return.
    pattern,   // write_fill_pattern's bytes: `items` are its arguments. Likewise.
  };

  Form form = Form::number;
  std::string text;
  Number number = 0;
  std::vector<Argument> items;
  Number stride = 0;  // Added to a number or a variable each time that its call is repeated.

  bool operator==(const Argument&) const = default;
};

// A change that the expected bytes have seen.
struct Write {
  Extent extent;
  std::string call;
};

struct Call {
  std::string function;
  std::vector<Argument> arguments;
  std::string result;  // The variable that takes it, if it is no status.
  Number times = 1;
  // Of a comparison: where, and how many of the program's writes came before it.
  Extent compared;
  std::size_t writes = 0;
};

struct Block {
  Id step = 0;  // 0 for the end of the program.
  std::string title;
  std::string call;  // The OpenCL call that the step is about; empty for the host's own work.
  bool on_other_thread = false;
  std::vector<Call> calls;
};

struct Program {
  std::map<std::string, std::string> variables;  // With their types. `context`, `device` and `second_device` are given.
  std::vector<Block> blocks;
  std::vector<Write> writes;
  bool host_works_behind_latch = false;
};

// The sequence must be legal. The program ends by releasing all that it made.
Program program_of(const Sequence& sequence);

}  // namespace svmcheck::explore
