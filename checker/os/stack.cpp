#include "checker/os/stack.hpp"

#include <unwind.h>

#include <unordered_map>

#include "checker/os/modules.hpp"

namespace checker::os {
namespace {

constexpr size_t most_frames = 32;
constexpr size_t most_stacks = 16384;

struct Walk {
  bool started;
  uintptr_t floor = 0;  // of the walker's own frame
  std::vector<uintptr_t> frames;
  std::vector<std::pair<const uintptr_t*, uintptr_t>> returns;  // where each return address lies, and its value
  bool found_all_returns = true;
  const Stack* stack = nullptr;
};

void find_return(Walk& walk, uintptr_t frame_address, uintptr_t value) {
  const auto* slot = static_cast<const uintptr_t*>(pointer_to(frame_address));
  for (int tries = 0; tries < 128 && address_of(--slot) >= walk.floor; ++tries) {
    if (*slot == value) return void(walk.returns.emplace_back(slot, value));
  }
  walk.found_all_returns = false;
}

_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  int interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  walk.started = walk.started || interrupted != 0;
  if (address == 0 || !walk.started) return _URC_NO_REASON;
  if (const uintptr_t frame = _Unwind_GetCFA(context); walk.floor != 0 && frame > walk.floor)
    find_return(walk, frame, address);
  if (!in_layer(address)) walk.frames.push_back(interrupted != 0 ? address : address - 1);
  return walk.frames.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const Stack* unwind(Walk& walk) {
  static auto& stacks = *new std::map<std::vector<uintptr_t>, Stack>;
  _Unwind_Backtrace(visit_frame, &walk);
  // There are only so many places in a program, but recursion makes endless ways to them.
  if (stacks.size() >= most_stacks && !stacks.contains(walk.frames))
    walk.frames.resize(std::min<size_t>(walk.frames.size(), 2));
  return &stacks.try_emplace(walk.frames, Stack{walk.frames}).first->second;
}

}  // namespace

// Unwinding costs more than most OpenCL calls. A stack as deep as an earlier one, with the same return addresses in
// the same places, is that one.
[[gnu::noinline]] const Stack* current_stack() {
  static auto& walks = *new std::unordered_map<uintptr_t, std::vector<Walk>>;
  if (walks.size() > 256) walks.clear();
  const uintptr_t depth = address_of(__builtin_frame_address(0));
  std::vector<Walk>& earlier = walks[depth];
  for (const Walk& walk : earlier) {
    if (std::ranges::all_of(walk.returns, [](const auto& slot) { return *slot.first == slot.second; }))
      return walk.stack;
  }
  Walk walk{true, depth};
  const Stack* const stack = walk.stack = unwind(walk);
  if (earlier.size() >= 32) earlier.erase(earlier.begin());
  if (walk.found_all_returns) earlier.push_back(std::move(walk));
  return stack;
}

const Stack* interrupted_stack() {
  Walk walk{false};
  return unwind(walk);
}

}  // namespace checker::os
