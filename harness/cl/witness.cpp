#include "harness/cl/witness.hpp"

namespace svmcheck::cl {
namespace {

std::atomic<Witness*> current_witness = nullptr;

}  // namespace

Witness& witness() {
  static auto* const nobody = new Witness;
  Witness* const listener = current_witness;
  return listener != nullptr ? *listener : *nobody;
}

void use_witness(Witness* listener) { current_witness = listener; }

}  // namespace svmcheck::cl
