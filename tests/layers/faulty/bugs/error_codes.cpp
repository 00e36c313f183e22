// Bugs in validation: a wrong code, a bad call let through, or a good call refused.
#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/commands.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

template <class... Calls>
void swap_error(cl_int real, cl_int reported) {
  on<Calls...>([=](auto& call) {
    const cl_int status = call.run();
    return status == real ? reported : status;
  });
}

// Where the driver refuses with `error`, the call succeeds and does nothing.
template <class Call>
void overlook(cl_int error) {
  on<Call>([error](Call& call) {
    const cl_int status = call.run();
    return status == error ? skip(call) : status;
  });
}

constexpr Bug error_code_table[] = {
    {"create_accepts_use_with_copy", error_code, "USE_HOST_PTR together with COPY_HOST_PTR is accepted.",
     [] {
       edit<CreateBuffer, CreateBufferWithProperties>([](auto& call) {
         if ((call.flags & CL_MEM_USE_HOST_PTR) != 0) call.flags &= ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
       });
     }},
    {"create_bad_host_ptr_wrong_code", error_code, "A host pointer that contradicts the flags gives CL_INVALID_VALUE.",
     [] { swap_error<CreateBuffer, CreateBufferWithProperties>(CL_INVALID_HOST_PTR, CL_INVALID_VALUE); }},
    {"sub_buffer_misaligned_wrong_code", error_code, "A misaligned sub-buffer origin gives CL_INVALID_VALUE.",
     [] { swap_error<CreateSubBuffer>(CL_MISALIGNED_SUB_BUFFER_OFFSET, CL_INVALID_VALUE); }},
    {"read_ignores_host_access_flags", error_code, "Reading a buffer that the host may not read reports success.",
     [] { overlook<ReadBuffer>(CL_INVALID_OPERATION); }},
    {"copy_overlap_not_detected", error_code, "A buffer copy between overlapping ranges reports success.",
     [] { overlook<CopyBuffer>(CL_MEM_COPY_OVERLAP); }},
    {"unmap_accepts_unknown_pointer", error_code, "Unmapping a pointer that no map returned reports success.",
     [] { overlook<Unmap>(CL_INVALID_VALUE); }},
    {"svm_copy_overlap_wrong_code", error_code, "An SVM copy between overlapping ranges gives CL_INVALID_VALUE.",
     [] { swap_error<SvmCopy>(CL_MEM_COPY_OVERLAP, CL_INVALID_VALUE); }},
    {"svm_fill_accepts_bad_arguments", error_code,
     "An SVM fill with a bad pattern size, length or alignment reports success.",
     [] { overlook<SvmFill>(CL_INVALID_VALUE); }},
    {"svm_alloc_accepts_atomics_without_fine_grain", error_code,
     "clSVMAlloc accepts the atomics flag without the fine-grain flag.",
     [] {
       edit<SvmAlloc>([](auto& call) {
         if ((call.flags & CL_MEM_SVM_ATOMICS) != 0) call.flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
       });
     }},
};

}  // namespace

std::span<const Bug> error_code_bugs() { return error_code_table; }

}  // namespace faulty
