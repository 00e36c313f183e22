// The SVM or the USM calls, as a kind has them, on pointers that no Allocation stands for.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck {

// Null where the driver gives none. Its contents are not set.
inline std::shared_ptr<void> bare_pointer(const cl::Context& context, const Kind& kind, std::size_t size,
                                          cl_uint alignment) {
  const cl_svm_mem_flags flags = kind.has(trait::svm_calls) ? CL_MEM_READ_WRITE : 0;
  return {kind.allocate({context.get(), context.device(), size, alignment, flags}).value,
          [&kind, owner = context.get()](void* pointer) { kind.free(owner, pointer); }};
}

inline cl::Outcome copy_by_pointer(const Kind& kind, cl::On on, void* to, const void* from, std::size_t size) {
  return kind.has(trait::usm_calls)
             ? cl::api::clEnqueueMemcpyINTEL(on.queue, on.blocking, to, from, size, SVMCHECK_EVENTS(on))
             : cl::api::clEnqueueSVMMemcpy(on.queue, on.blocking, to, from, size, SVMCHECK_EVENTS(on));
}

inline cl::Outcome fill_by_pointer(const Kind& kind, cl::On on, void* to, const void* pattern, std::size_t pattern_size,
                                   std::size_t size) {
  return kind.has(trait::usm_calls)
             ? cl::api::clEnqueueMemFillINTEL(on.queue, to, pattern, pattern_size, size, SVMCHECK_EVENTS(on))
             : cl::api::clEnqueueSVMMemFill(on.queue, to, pattern, pattern_size, size, SVMCHECK_EVENTS(on));
}

}  // namespace svmcheck
