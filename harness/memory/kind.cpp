#include "harness/memory/kind.hpp"

#include <algorithm>

namespace svmcheck {

bool Claim::made_by(const cl::Capabilities& device) const {
  if (usm != nullptr) return (device.*usm & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) != 0;
  return device.has_svm(svm) && (extension.empty() || device.has(std::string(extension)));
}

unsigned Kind::all_traits() const {
  const auto given = [](bool condition, unsigned which) { return condition ? which : 0; };
  return traits | given((flags & CL_MEM_COPY_HOST_PTR) != 0, trait::copied) |
         given((flags & CL_MEM_ALLOC_HOST_PTR) != 0, trait::host_allocated) |
         given(!base.empty() || (traits & trait::sub_buffer) != 0, trait::view) |
         given(declared_by != 0, trait::declared) | given(allocator != nullptr, trait::allocated) |
         given((traits & trait::svm_calls) != 0 && allocator == nullptr, trait::system);
}

Family Kind::family() const {
  if (has(trait::svm_calls) || declared_by == CL_KERNEL_EXEC_INFO_SVM_PTRS) return Family::svm;
  if (has(trait::pointers)) return has(trait::usm_calls) ? Family::usm : Family::device_addresses;
  return has_any(trait::host_ptr | trait::host_allocated) ? Family::host_pointers : Family::buffers;
}

cl::Made<void*> Kind::allocate(RawRequest request) const {
  request.flags |= flags;
  // A code that no call returns shows a driver that leaves errcode_ret alone.
  cl::Made<void*> made{{allocator->call, 1}};
  made.value = allocator->allocate(request, &made.code);
  return made;
}

cl::Outcome Kind::free(cl_context context, void* pointer) const {
  return pointer != nullptr ? allocator->free(context, pointer) : cl::Outcome{};
}

const Kind* find_kind(std::string_view name) {
  const auto found =
      std::find_if(all_kinds().begin(), all_kinds().end(), [&](const Kind* kind) { return kind->name == name; });
  return found != all_kinds().end() ? *found : nullptr;
}

const Kind& kind_named(std::string_view name) {
  if (const Kind* kind = find_kind(name)) return *kind;
  throw std::logic_error("there is no memory kind " + std::string(name));
}

Kinds kinds_named(std::initializer_list<std::string_view> names) {
  Kinds kinds;
  for (const std::string_view name : names) kinds.push_back(&kind_named(name));
  return kinds;
}

Kinds kinds_with(unsigned wanted, unsigned unwanted) {
  Kinds kinds = all_kinds();
  std::erase_if(kinds, [&](const Kind* kind) { return !kind->has(wanted) || kind->has_any(unwanted); });
  return kinds;
}

Kinds operator|(const Kinds& some, const Kinds& others) {
  Kinds kinds = some;
  std::copy_if(others.begin(), others.end(), std::back_inserter(kinds),
               [&](const Kind* kind) { return std::find(some.begin(), some.end(), kind) == some.end(); });
  return kinds;
}

void require_kind(const Kind& kind, const cl::Capabilities& device) {
  const char* missing = kind.missing(device);
  if (!kind.offered_by(device))
    throw cl::Unsupported("the device does not claim " + std::string(missing != nullptr ? missing : kind.title));
}

std::unique_ptr<Allocation> create_allocation(const Request& request) {
  require_kind(request.kind, request.context.capabilities());
  if (request.contents.size() > request.context.capabilities().max_allocation) {
    throw cl::Unsupported("the size is beyond the device's CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  }
  return request.kind.create(request);
}

const char* nothing_missing(const cl::Capabilities& /*device*/) { return nullptr; }

}  // namespace svmcheck
