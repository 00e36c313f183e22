#pragma once

#include <stdexcept>

namespace svmcheck {

// Bad arguments, bad input files or output that cannot be written: exit code 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace svmcheck
