// Compiles a reproducer with the machine's C compiler, and runs it on one driver.
#pragma once

#include "harness/results/model.hpp"

namespace svmcheck::repro {

struct Trial {
  enum class End { confirmed, not_shown, not_tried };

  End end = End::not_tried;
  std::string words;  // What the program or the compiler did.
};

// Confirmed only if the program goes wrong in the way that the case did.
Trial try_out(const std::string& c_file, const Device& device, const Result& failure);

}  // namespace svmcheck::repro
