#include "harness/cl/witness.hpp"

#include <algorithm>
#include <thread>

namespace svmcheck::cl {
namespace {

std::atomic<Witness*> current_witness = nullptr;

}  // namespace

Witness& witness() {
  static auto* const nobody = new Witness;
  Witness* const listener = current_witness;
  return listener != nullptr ? *listener : *nobody;
}

void copy_to_check(std::span<std::uint8_t> to, const void* from) {
  std::copy_n(static_cast<const std::uint8_t*>(from), to.size(), to.data());
  witness().copied(to, from);
}

void pause(std::chrono::microseconds time) {
  witness().paused(time);
  std::this_thread::sleep_for(time);
}

void use_witness(Witness* listener) { current_witness = listener; }

}  // namespace svmcheck::cl
