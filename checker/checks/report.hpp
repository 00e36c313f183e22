// What the layer tells the command, in the lines of protocol/. All of it takes the lock itself.
#pragma once

#include <initializer_list>

#include "checker/protocol/protocol.hpp"
#include "checker/tracking/call.hpp"

namespace checker {

struct Block;

struct Finding {
  Finding(std::string_view its_check, Origin its_origin, std::string sentence)
      : check(its_check), origin(std::move(its_origin)), what(std::move(sentence)) {}

  Finding& in(Block& its_block) { return block = &its_block, *this; }
  // A second place, which may lend the finding its kernel.
  Finding& also(const char* label, const Origin& place) {
    other = label;
    other_stack = place.stack;
    if (origin.kernel.empty()) origin.kernel = place.kernel;
    return *this;
  }

  std::string_view check;
  Origin origin;
  std::string what;
  Block* block = nullptr;
  const char* other = nullptr;
  const Stack* other_stack = nullptr;
};

// Gets each finding once, in place of stderr.
using Observer = void (*)(const protocol::Line& finding);

void start_reporting(Observer observer);
// Forgets what the parent has said.
void report_as_child();
void report_final_counts();

void report(const Finding& finding);
void note_call();
void note_device(const std::string& name, const std::string& driver_version);
// These are remembered by address, and so must be literals.
void note_use(const char* word);
void note_off(std::initializer_list<std::string_view> checks, const char* reason);

// "clEnqueueReadBuffer", or "the kernel twice".
std::string name_of(const Origin& origin);

}  // namespace checker
