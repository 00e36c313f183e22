// Buffers, sub-buffers and images.
#pragma once

#include <optional>

#include "tests/layers/strict/block.hpp"
#include "tests/layers/strict/host_block.hpp"

namespace strict {

// It dies when the application has released it and no command or child needs it any more.
struct Memory : Object {
  ~Memory() override;

  Memory& root() { return parent ? parent->root() : *this; }

  std::shared_ptr<Block> block;
  Range range;
  std::shared_ptr<Memory> parent;
  bool read_only = false;
  cl_mem_flags host_flags = 0;  // as the application gave them; the driver was told otherwise
  std::optional<HostBlock> host_block;
};

}  // namespace strict
