// The one description of a memory kind. A new one is a file in kinds/ and a line in kind_list.cpp.
#pragma once

#include <memory>
#include <string_view>

#include "harness/memory/allocation.hpp"

namespace svmcheck {

// What a scenario may do with a kind.
namespace trait {
inline constexpr unsigned buffer_calls = 1 << 0;  // It is a cl_mem.
inline constexpr unsigned svm_calls = 1 << 1;
inline constexpr unsigned usm_calls = 1 << 2;
inline constexpr unsigned maps = 1 << 3;
inline constexpr unsigned fills = 1 << 4;
inline constexpr unsigned migrates = 1 << 5;
inline constexpr unsigned direct = 1 << 6;    // The host reaches it with no map, at synchronization points.
inline constexpr unsigned pointers = 1 << 7;  // It has an address that kernels can follow.
inline constexpr unsigned host_ptr = 1 << 8;  // A buffer with CL_MEM_USE_HOST_PTR, or a part of one.
inline constexpr unsigned sub_buffer = 1 << 9;
inline constexpr unsigned unaligned = 1 << 10;   // Its host_ptr is aligned for an int and no more.
inline constexpr unsigned atomics = 1 << 11;     // Host and kernel may share atomics in it, if the device claims so.
inline constexpr unsigned one_device = 1 << 12;  // It, or its address, belongs to one device of the context.
// Its flags, properties and allocator say all that `create` does, so a reproducer can make it in C.
inline constexpr unsigned described = 1 << 30;

// These follow from the rest of the description.
inline constexpr unsigned copied = 1 << 13;          // CL_MEM_COPY_HOST_PTR is among its flags.
inline constexpr unsigned host_allocated = 1 << 14;  // CL_MEM_ALLOC_HOST_PTR is.
inline constexpr unsigned view = 1 << 15;            // A cl_mem over memory of its `base` kind.
inline constexpr unsigned declared = 1 << 16;        // It has a `declared_by`.
inline constexpr unsigned allocated = 1 << 17;       // It has an `allocator`.
inline constexpr unsigned system = 1 << 18;          // The program's own memory, under the SVM calls.

inline constexpr unsigned of_buffers = buffer_calls | maps | fills | migrates;
inline constexpr unsigned of_svm = svm_calls | maps | fills | migrates | pointers;
}  // namespace trait

// In the order in which reports show them.
enum class Family { svm, host_pointers, buffers, usm, device_addresses };

// What a device says of itself to offer a kind.
struct Claim {
  std::string_view key;  // In a device's capabilities, in results and baselines. Empty where there is none to ask.
  cl_device_svm_capabilities svm = 0;
  std::string_view extension;
  cl_bitfield cl::Capabilities::*usm = nullptr;

  bool made_by(const cl::Capabilities& device) const;
};

// The arguments of an allocation call, valid or not. Each call takes those that it has.
struct RawRequest {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  std::size_t size = 0;
  cl_uint alignment = 0;
  cl_svm_mem_flags flags = 0;
  const cl_mem_properties_intel* properties = nullptr;
};

// The calls that give and take back a bare pointer.
struct Allocator {
  const char* call;
  void* (*allocate)(const RawRequest& request, cl_int* errcode_ret);
  cl::Outcome (*free)(cl_context context, void* pointer);
  bool takes_device = false;
};

extern const Allocator svm_allocator;

struct Request {
  const Kind& kind;
  cl::Context& context;
  cl_command_queue queue;
  std::span<const Byte> contents;  // Also gives the size.
  cl_mem_flags flags = 0;          // Access flags; for USM, allocation flags.
};

// For Kind::missing.
const char* nothing_missing(const cl::Capabilities& device);

struct Kind {
  std::string_view name;
  std::string_view title;
  unsigned traits = 0;
  // The exec info that declares it to a kernel that does not have it as an argument; 0 when none is needed.
  cl_kernel_exec_info declared_by = 0;
  // What keeps a device from offering it, or null; for a kind that needs more than its claim.
  const char* (*missing)(const cl::Capabilities& device) = nothing_missing;
  // The memory holds `contents` on return, and no command is pending.
  std::unique_ptr<Allocation> (*create)(const Request& request) = nullptr;
  Claim claim;
  // Those of clCreateBuffer or clSVMAlloc that make it this kind. A sub-buffer has its parent's.
  cl_mem_flags flags = (traits & trait::host_ptr) != 0 ? CL_MEM_USE_HOST_PTR : 0;
  // Those of clCreateBufferWithProperties, ended by 0; empty for clCreateBuffer.
  std::span<const cl_mem_properties> properties;
  // The name of the kind that it is a view of.
  std::string_view base;
  const Allocator* allocator = (traits & trait::svm_calls) != 0 && declared_by != 0 ? &svm_allocator : nullptr;
  // The exec info that lets a kernel reach all memory of the kind; 0 when there is none.
  cl_kernel_exec_info reached_by = 0;
  // What clGetMemAllocInfoINTEL calls it.
  cl_unified_shared_memory_type_intel usm_type = CL_MEM_TYPE_UNKNOWN_INTEL;

  bool has(unsigned wanted) const { return (all_traits() & wanted) == wanted; }
  bool has_any(unsigned wanted) const { return (all_traits() & wanted) != 0; }
  unsigned all_traits() const;
  Family family() const;
  bool offered_by(const cl::Capabilities& device) const { return claim.made_by(device) && missing(device) == nullptr; }

  // For kinds with trait::allocated. The kind's flags are added to the request's. clSVMAlloc has no code but success.
  cl::Made<void*> allocate(RawRequest request) const;
  // Does nothing with null.
  cl::Outcome free(cl_context context, void* pointer) const;
};

using Kinds = std::vector<const Kind*>;

const Kinds& all_kinds();
// Null for a name that no kind has.
const Kind* find_kind(std::string_view name);
const Kind& kind_named(std::string_view name);
Kinds kinds_named(std::initializer_list<std::string_view> names);
// Those with all the traits in `wanted` and none in `unwanted`.
Kinds kinds_with(unsigned wanted, unsigned unwanted = 0);
// Those in either.
Kinds operator|(const Kinds& some, const Kinds& others);

// Throws cl::Unsupported when the device does not claim the kind.
void require_kind(const Kind& kind, const cl::Capabilities& device);
std::unique_ptr<Allocation> create_allocation(const Request& request);

}  // namespace svmcheck
