// A block is one piece of storage: an SVM or USM allocation, or what a buffer and its sub-buffers share.
//
// On a CPU the host and the device use the same addresses. So a block that the host may not touch at will keeps its
// contents in a vault, and has junk at its address except while a command or a map is entitled to the bytes.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "checker/checks/witness.hpp"
#include "checker/perturb/objects.hpp"

namespace perturb {

struct FreeBytes {
  void operator()(std::byte* bytes) const { std::free(bytes); }
};
using OwnedBytes = std::unique_ptr<std::byte, FreeBytes>;

// Null when there is no room.
OwnedBytes allocate_bytes(size_t size, size_t alignment);
void fill_with_junk(void* bytes, size_t size);
bool holds_junk(const std::byte* bytes, size_t size);

// Offsets in a block.
struct Range {
  size_t size() const { return end - begin; }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  // Clipped, because ranges are worked out before the driver has checked the arguments.
  Range part(size_t offset, size_t length) const;

  size_t begin = 0;
  size_t end = 0;
};

struct Memory;

struct Mapping {
  ~Mapping() {
    if (copy) checker::witness_free(checker::Span::at(given, range.size()));
  }

  bool writes() const { return flags != CL_MAP_READ; }

  const Memory* memory = nullptr;  // null for an SVM map
  cl_map_flags flags = 0;
  Range range;
  size_t row_pitch = 0;  // of an image over a buffer, between whose rows lie bytes that are not mapped; else 0
  size_t row_size = 0;
  Range scope;                  // what counts as mapped: the whole object
  std::byte* given = nullptr;   // the pointer that the application has
  std::byte* driver = nullptr;  // the pointer that the driver returned
  checker::Origin origin;
  OwnedBytes copy;  // behind `given`, if that is not in the block's host view
  bool changed_host_view = false;
  bool active = false;  // the map has executed, the unmap has not
  bool unmap_enqueued = false;
};

// The family of calls that made a block. The layer sees calls and knows no memory kind, so a new kind needs nothing
// here.
enum class Storage { buffer, image, svm, usm };

// What follows from an allocation call's arguments.
struct Nature {
  Storage storage = Storage::buffer;
  bool host_visible = false;           // with no map
  cl_kernel_exec_info reached_by = 0;  // the flag that opens all such blocks to a kernel
  bool read_only = false;
};

struct Block : Nature {
  Range whole() const { return {0, size}; }
  bool is_allocation() const { return storage != Storage::buffer && storage != Storage::image; }
  checker::Subject subject() const;

  // Moves the contents out of reach.
  void close_vault();
  // The parts of `range` that no active mapping shows in the host view.
  std::vector<Range> unmapped_parts(Range range) const;
  // Bring the contents to the block's address for a command, and take them away again.
  void reveal(Range range, const checker::Origin& command) const;
  void conceal(Range range) const;

  std::shared_ptr<Context> context;
  std::byte* address = nullptr;    // where the driver works; null if the layer does not know
  std::byte* host_view = nullptr;  // where maps must appear; null if the layer is free to choose
  size_t size = 0;
  OwnedBytes vault;
  bool freed = false;
  std::weak_ptr<Memory> owner;  // the buffer, if the block was made for one
  unsigned memory_objects = 0;
  std::vector<std::shared_ptr<Mapping>> mappings;
};

// The blocks that a program can name by pointer.
std::map<const std::byte*, std::shared_ptr<Block>>& addressable_blocks();
std::shared_ptr<Block> block_at(const void* pointer);

}  // namespace perturb
