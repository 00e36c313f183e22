// Buffers, sub-buffers and images.
#pragma once

#include "checker/perturb/block.hpp"

namespace perturb {

// It dies when the application has released it and no command or child needs it any more.
struct Memory : Object {
  ~Memory() override;

  Memory& root() { return parent ? parent->root() : *this; }

  std::shared_ptr<Block> block;
  Range range;
  std::shared_ptr<Memory> parent;
  std::shared_ptr<Mapping> last_unmapped;  // its copy stays as junk, for a program that goes on using the pointer
  bool read_only = false;
  cl_mem_flags host_flags = 0;  // as the application gave them; the driver was told otherwise
};

}  // namespace perturb
