// Call stacks. Each is kept once and for good, so its address identifies it. One thread at a time may ask.
#pragma once

#include <cstdint>
#include <vector>

namespace checker {

struct Stack {
  std::vector<uintptr_t> frames;  // innermost first, each inside an instruction, and none of the layer's
  mutable unsigned visits = 0;    // for the caller to count
};

namespace os {

const Stack* current_stack();
// In a signal handler: the stack of the code that was interrupted.
const Stack* interrupted_stack();

}  // namespace os
}  // namespace checker
