// What the evidence needs to know of the objects that a case has made.
#pragma once

#include <map>
#include <set>
#include <thread>
#include <unordered_map>
#include <vector>

#include "harness/cl/api.hpp"
#include "harness/worker/evidence/call_log.hpp"
#include "harness/worker/extents.hpp"

namespace svmcheck::evidence {

inline constexpr std::uint64_t large_size = std::uint64_t{64} << 10;

template <class T>
const T* pointed_at(std::uint64_t argument) {
  return cl::from_number<const T*>(argument);
}

// A memory object, or an allocation of SVM or USM. Its key is its handle or its address.
struct Memory {
  std::uint64_t key = 0;
  std::uint64_t size = 0;     // Of an image, in pixels.
  Manners manners = 0;        // Of every command on it.
  std::uint64_t storage = 0;  // The key of the memory whose bytes it has.
  std::uint64_t offset = 0;   // There.
  unsigned destructors = 0;

  // These are kept for storage.
  std::vector<std::uint64_t> views;
  std::uint64_t last_name = 0;  // Through which a command has used it.
  unsigned open_maps = 0;
  std::uint64_t last_use = 0;  // That command's number.
};

struct Kernel {
  std::vector<std::uint64_t> arguments;  // For each, the handle or the address; 0 for any other value.
  bool launched = false;
  bool has_list = false;
};

struct Objects {
  // Null for what the case has not made.
  Memory* named(std::uint64_t handle) {
    const auto found = memories.find(handle);
    return found == memories.end() ? nullptr : &found->second;
  }
  Memory* holding(std::uint64_t address) { return extent_holding(allocations, address, &Memory::size); }
  Memory* either(std::uint64_t value) { return named(value) != nullptr ? named(value) : holding(value); }
  // Itself, where that is gone.
  Memory& storage_of(Memory& memory) {
    Memory* const storage = either(memory.storage);
    return storage != nullptr ? *storage : memory;
  }

  std::unordered_map<std::uint64_t, Memory> memories;
  std::map<std::uint64_t, Memory> allocations;
  std::map<std::uint64_t, std::uint64_t> mapped;  // The sizes of regions, by address.
  std::unordered_map<std::uint64_t, Kernel> kernels;
  std::unordered_map<std::uint64_t, Manners> queues;
  std::set<std::uint64_t> unset_events;
  std::thread::id thread = std::this_thread::get_id();
  std::uint64_t first_device = 0;
  std::uint64_t first_queue = 0;  // That got a command.
  std::uint64_t commands = 0;
  std::uint64_t waited_for = 0;  // How many there were at the host's latest wait.
};

// Counts a command, and notes its use of memory. The step gets only its manners: none for the marker with which the
// fixture ends every case.
LoggedCall read_command(const cl::Call& command, Objects& objects);

}  // namespace svmcheck::evidence
