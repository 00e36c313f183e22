// What each kernel has been told, and launches that cannot reach what the driver has forgotten.
#pragma once

#include <map>
#include <thread>
#include <vector>

#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/extension_calls.hpp"

namespace faulty {

using Pointers = std::vector<const void*>;

// The memory that exec info lets a kernel reach besides its arguments.
struct Declarations {
  Pointers svm, usm, device_addresses;
  bool any_usm_host = false, any_usm_device = false, any_usm_shared = false;
};

struct KernelArgument {
  const void* pointer = nullptr;
  cl_mem buffer = nullptr;
};

struct KernelRecord {
  std::map<cl_uint, KernelArgument> arguments;
  Declarations declared;  // What the program said.
  Declarations honoured;  // What the driver acts on: the same, until a bug edits it.
  std::thread::id declaring_thread;
};

inline Registry<KernelRecord> kernel_records;

void track_kernels();

// The allocations of one kind that the kernel's pointer arguments lead to.
std::vector<AllocationRef> argument_allocations(cl_kernel kernel, Kind kind);

// During a launch, allocations that are declared but not honoured read as zeros, and writes to them are lost. Zeros
// rather than junk, so that a pointer chase ends with a wrong answer instead of a wild access.
void hide_unhonoured_allocations();

// The same, where a launch honours what its kernel declares by the time that it starts.
void honour_declarations_late();

}  // namespace faulty
