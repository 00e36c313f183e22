#include "harness/memory/kind.hpp"

namespace svmcheck {

#define SVMCHECK_KINDS(each)                                                                                        \
  each(buffer) each(copy_host_ptr) each(alloc_host_ptr) each(alloc_copy_host_ptr) each(use_host_ptr)                \
      each(use_host_ptr_unaligned) each(sub_buffer) each(sub_buffer_alloc_host_ptr) each(sub_buffer_use_host_ptr)   \
          each(svm_coarse) each(svm_coarse_buffer) each(svm_fine) each(svm_atomics) each(svm_system) each(usm_host) \
              each(usm_device) each(usm_shared) each(device_address)

#define SVMCHECK_DECLARE(name) extern const Kind name##_kind;
#define SVMCHECK_ADDRESS(name) &name##_kind,
SVMCHECK_KINDS(SVMCHECK_DECLARE)

const Kinds& all_kinds() {
  static const Kinds kinds{SVMCHECK_KINDS(SVMCHECK_ADDRESS)};
  return kinds;
}

const Kind& kind_named(std::string_view name) {
  for (const Kind* kind : all_kinds()) {
    if (kind->name == name) return *kind;
  }
  throw std::logic_error("there is no memory kind " + std::string(name));
}

Kinds kinds_named(std::initializer_list<std::string_view> names) {
  Kinds kinds;
  for (const std::string_view name : names) kinds.push_back(&kind_named(name));
  return kinds;
}

Kinds kinds_with(unsigned wanted, unsigned unwanted) {
  Kinds kinds = all_kinds();
  std::erase_if(kinds, [&](const Kind* kind) { return !kind->has(wanted) || (kind->traits & unwanted) != 0; });
  return kinds;
}

void require_kind(const Kind& kind, const cl::Capabilities& device) {
  if (const char* missing = kind.missing(device))
    throw cl::Unsupported(std::string("the device does not claim ") + missing);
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
