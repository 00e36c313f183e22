// The memory kinds. A new one is a file in kinds/ and a line in the list in kind.cpp.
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

inline constexpr unsigned of_buffers = buffer_calls | maps | fills | migrates;
inline constexpr unsigned of_svm = svm_calls | maps | fills | migrates | pointers;
}  // namespace trait

struct Request {
  const Kind& kind;
  cl::Context& context;
  cl_command_queue queue;
  std::span<const Byte> contents;  // Also gives the size.
  cl_mem_flags flags = 0;          // Access flags; for USM, allocation flags.
};

struct Kind {
  std::string_view name;
  std::string_view title;
  unsigned traits;
  // The exec info that declares it to a kernel that does not have it as an argument; 0 when none is needed.
  cl_kernel_exec_info declared_by;
  // What the device does not claim, or null.
  const char* (*missing)(const cl::Capabilities& device);
  // The memory holds `contents` on return, and no command is pending.
  std::unique_ptr<Allocation> (*create)(const Request& request);

  bool has(unsigned wanted) const { return (traits & wanted) == wanted; }
};

using Kinds = std::vector<const Kind*>;

const Kinds& all_kinds();
const Kind& kind_named(std::string_view name);
Kinds kinds_named(std::initializer_list<std::string_view> names);
// Those with all the traits in `wanted` and none in `unwanted`.
Kinds kinds_with(unsigned wanted, unsigned unwanted = 0);

// Throws cl::Unsupported when the device does not claim the kind.
void require_kind(const Kind& kind, const cl::Capabilities& device);
std::unique_ptr<Allocation> create_allocation(const Request& request);

// For Kind::missing.
const char* nothing_missing(const cl::Capabilities& device);

}  // namespace svmcheck
