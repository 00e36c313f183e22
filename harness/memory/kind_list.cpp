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

}  // namespace svmcheck
