// Notices when the application frees the memory that it gave to a USE_HOST_PTR buffer.
//
// A layer is loaded too late to intercept free(). What it can see are the traces: pages that are gone, or the
// allocator's links in the first bytes.
#pragma once

#include <array>
#include <cstddef>

namespace strict {

class HostBlock {
 public:
  HostBlock(const std::byte* start, size_t size);

  bool contains(const void* pointer) const;
  bool pages_exist() const;
  bool untouched() const;

  // The first bytes have just changed by right.
  void remember();
  // The block is the host's end of a transfer, so the application may write to it without a map.
  void allow_writes() { writes_allowed_ = true; }

 private:
  const std::byte* start_;
  size_t size_;
  std::array<std::byte, 16> first_bytes_{};
  bool writes_allowed_ = false;
};

}  // namespace strict
