// Invalid SVM and USM commands, kernel arguments and exec info.
#include "suites/errors/refusals.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// A copy or a fill of the case's kind, at a NULL address.
cl::Outcome fill_null(const Attempt& a) {
  if (a.test.kind().has(trait::usm_calls))
    return cl::api::clEnqueueMemFillINTEL(a.on.queue, nullptr, a.host, 4, 64, SVMCHECK_EVENTS(a.on));
  return cl::api::clEnqueueSVMMemFill(a.on.queue, nullptr, a.host, 4, 64, SVMCHECK_EVENTS(a.on));
}

const std::vector<Refusal> copy_refusals{
    {"null_destination", CL_INVALID_VALUE, "the destination is NULL",
     [](const Attempt& a) {
       return a.memory().read(a.on, {0, 64}, nullptr);
     }},
    {"null_source", CL_INVALID_VALUE, "the source is NULL",
     [](const Attempt& a) {
       return a.memory().write(a.on, {0, 64}, nullptr);
     }},
    {"overlap_forward", CL_MEM_COPY_OVERLAP, "the destination starts inside the source",
     [](const Attempt& a) {
       return a.memory().copy_from(a.on, {63, 64}, a.memory(), 0);
     }},
    {"overlap_backward", CL_MEM_COPY_OVERLAP, "the source starts inside the destination",
     [](const Attempt& a) {
       return a.memory().copy_from(a.on, {0, 64}, a.memory(), 63);
     }},
    {"overlap_exactly", CL_MEM_COPY_OVERLAP, "the source is the destination",
     [](const Attempt& a) {
       return a.memory().copy_from(a.on, {0, 64}, a.memory(), 0);
     }},
};

// USM calls its limit on the pattern unresolved.
std::vector<Refusal> fill_refusals(const char* limit_since) {
  return {
      {"null_pointer", CL_INVALID_VALUE, "the address is NULL", fill_null},
      {"misaligned", CL_INVALID_VALUE, "the address is no multiple of the pattern's size",
       [](const Attempt& a) {
         return a.memory().fill(a.on, {4, 64}, a.host, 8);
       }},
      {"null_pattern", CL_INVALID_VALUE, "the pattern is NULL",
       [](const Attempt& a) {
         return a.memory().fill(a.on, {0, 64}, nullptr, 4);
       }},
      {"pattern_size_zero", CL_INVALID_VALUE, "the pattern's size is zero",
       [](const Attempt& a) {
         return a.memory().fill(a.on, {0, 64}, a.host, 0);
       }},
      // At an address that is a multiple of the pattern's size, so that nothing else is wrong.
      {"pattern_size_odd", CL_INVALID_VALUE, "the pattern's size is no power of two",
       [](const Attempt& a) {
         return a.memory().fill(a.on, {12 - reinterpret_cast<std::uintptr_t>(a.memory().address()) % 12, 96}, a.host,
                                12);
       }},
      {"pattern_too_large", CL_INVALID_VALUE, "the pattern has more than 128 bytes",
       [](const Attempt& a) {
         return a.memory().fill(a.on, {256 - reinterpret_cast<std::uintptr_t>(a.memory().address()) % 256, 512}, a.host,
                                256);
       },
       limit_since},
      {"size_misaligned", CL_INVALID_VALUE, "the size is no multiple of the pattern's",
       [](const Attempt& a) {
         return a.memory().fill(a.on, {0, 68}, a.host, 8);
       }},
  };
}

REFUSALS(svm_memcpy, any::coarse_svm, {"svm_memcpy", "clEnqueueSVMMemcpy", section::svm_memcpy, "2.0"},
         perhaps_blocking, copy_refusals)
REFUSALS(usm_memcpy, any::device_usm, {"usm_memcpy", "clEnqueueMemcpyINTEL", section::usm, "1.0"}, perhaps_blocking,
         copy_refusals)
REFUSALS(svm_fill, any::coarse_svm, {"svm_fill", "clEnqueueSVMMemFill", section::svm_fill, "2.0"}, enqueuing,
         fill_refusals("2.0"))
REFUSALS(usm_fill, any::device_usm, {"usm_fill", "clEnqueueMemFillINTEL", section::usm, "1.0"}, enqueuing,
         fill_refusals(not_settled))

REFUSALS(svm_map, any::allocated_svm, {"svm_map", "clEnqueueSVMMap", section::svm_map, "2.0"}, perhaps_blocking,
         {
             {"null_pointer", CL_INVALID_VALUE, "the address is NULL",
              [](const Attempt& a) {
                return cl::api::clEnqueueSVMMap(a.on.queue, a.on.blocking, CL_MAP_READ, nullptr, 64,
                                                SVMCHECK_EVENTS(a.on));
              }},
             {"size_zero", CL_INVALID_VALUE, "the size is zero",
              [](const Attempt& a) {
                return cl::Outcome(a.memory().map(a.on, CL_MAP_READ, {0, 0}));
              }},
             {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
              [](const Attempt& a) {
                return cl::Outcome(a.memory().map(a.on, CL_MAP_READ | 1 << 20, {0, 64}));
              }},
             {"read_and_invalidate", CL_INVALID_VALUE, "CL_MAP_READ comes with CL_MAP_WRITE_INVALIDATE_REGION",
              [](const Attempt& a) {
                return cl::Outcome(a.memory().map(a.on, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, {0, 64}));
              }},
             {"write_and_invalidate", CL_INVALID_VALUE, "CL_MAP_WRITE comes with CL_MAP_WRITE_INVALIDATE_REGION",
              [](const Attempt& a) {
                return cl::Outcome(a.memory().map(a.on, CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, {0, 64}));
              }},
         })

REFUSALS(svm_unmap, any::coarse_svm, {"svm_unmap", "clEnqueueSVMUnmap", section::svm_unmap, "2.0"}, enqueuing,
         {
             {"null_pointer", CL_INVALID_VALUE, "the address is NULL",
              [](const Attempt& a) { return a.memory().unmap(a.on, nullptr); }},
         })

REFUSALS(svm_enqueued_free, any::coarse_svm,
         {"svm_enqueued_free", "clEnqueueSVMFree", section::svm_enqueued_free, "2.0"}, enqueuing,
         {
             {"pointers_without_count", CL_INVALID_VALUE, "there is a list and its length is zero",
              [](const Attempt& a) {
                void* pointer = a.memory().address();
                return cl::api::clEnqueueSVMFree(a.on.queue, 0, &pointer, nullptr, nullptr, SVMCHECK_EVENTS(a.on));
              }},
             {"count_without_pointers", CL_INVALID_VALUE, "there is a length and the list is NULL",
              [](const Attempt& a) {
                return cl::api::clEnqueueSVMFree(a.on.queue, 1, nullptr, nullptr, nullptr, SVMCHECK_EVENTS(a.on));
              }},
         })

cl::Outcome migrate_svm(const Attempt& a, cl_uint count, const void* pointer, std::size_t size) {
  return cl::api::clEnqueueSVMMigrateMem(a.on.queue, count, pointer != nullptr ? &a.test.keep(pointer) : nullptr,
                                         &a.test.keep(size), 0, SVMCHECK_EVENTS(a.on));
}

REFUSALS(svm_migrate, any::coarse_svm, {"svm_migrate", "clEnqueueSVMMigrateMem", section::svm_migrate, "2.1"},
         enqueuing,
         {
             {"no_pointers", CL_INVALID_VALUE, "the number of pointers is zero",
              [](const Attempt& a) { return migrate_svm(a, 0, a.memory().address(), 64); }},
             {"null_list", CL_INVALID_VALUE, "the list of pointers is NULL",
              [](const Attempt& a) { return migrate_svm(a, 1, nullptr, 64); }},
             {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
              [](const Attempt& a) { return a.memory().migrate(a.on, 1 << 20); }, "3.1"},
             {"past_the_end", CL_INVALID_VALUE, "a range ends beyond its allocation",
              [](const Attempt& a) { return migrate_svm(a, 1, a.memory().address() + 64, Attempt::size); }},
             {"not_svm", CL_INVALID_VALUE, "a range lies in no allocation of clSVMAlloc's",
              [](const Attempt& a) { return migrate_svm(a, 1, a.host, 64); }},
         })

REFUSALS(usm_migrate, any::shared_usm, {"usm_migrate", "clEnqueueMigrateMemINTEL", section::usm, "1.0"}, enqueuing,
         {
             {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
              [](const Attempt& a) { return a.memory().migrate(a.on, 1 << 20); }},
         })

// Its argument 0 is a pointer, 1 to 5 are numbers.
cl_kernel some_kernel(const Attempt& a) { return scrambler(a.test).get(); }

const Refusal invalid_kernel =
    without_handle({"invalid_kernel", CL_INVALID_KERNEL, "the kernel is not valid",
                    [](const Attempt& a) { return a.memory().bind_pointer(nullptr, 0, a.memory().address()); }});
const Refusal index_past_the_end{
    "index_past_the_end", CL_INVALID_ARG_INDEX, "the kernel has no such argument",
    [](const Attempt& a) { return a.memory().bind_pointer(some_kernel(a), 6, a.memory().address()); }};

REFUSALS(svm_argument, any::coarse_svm, {"svm_argument", "clSetKernelArgSVMPointer", section::svm_arguments, "2.0"},
         one_way, {invalid_kernel, index_past_the_end})
REFUSALS(usm_argument, any::device_usm, {"usm_argument", "clSetKernelArgMemPointerINTEL", section::usm, "1.0"}, one_way,
         {invalid_kernel, index_past_the_end})
REFUSALS(device_address_argument, any::addressed_buffer,
         {"device_address_argument", "clSetKernelArgDevicePointerEXT", section::device_address, "3.0"}, one_way,
         {
             invalid_kernel,
             index_past_the_end,
             {"not_a_pointer", CL_INVALID_ARG_INDEX, "the argument is no global pointer",
              [](const Attempt& a) { return a.memory().bind_pointer(some_kernel(a), 1, a.memory().address()); }, "3.1"},
         })

cl::Outcome set_exec_info(const Attempt& a, cl_kernel kernel, cl_kernel_exec_info name, std::size_t size) {
  const std::array<const void*, 2> pointers{a.memory().address(), a.memory().address()};
  return cl::api::clSetKernelExecInfo(kernel, name, size, pointers.data());
}

REFUSALS(exec_info, any::coarse_svm, {"exec_info", "clSetKernelExecInfo", section::exec_info, "2.0"}, one_way,
         {
             without_handle({"invalid_kernel", CL_INVALID_KERNEL, "the kernel is not valid",
                             [](const Attempt& a) {
                               return set_exec_info(a, nullptr, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*));
                             }}),
             {"unknown_name", CL_INVALID_VALUE, "the name is not one that it knows",
              [](const Attempt& a) { return set_exec_info(a, some_kernel(a), 0x7ffe, sizeof(void*)); }},
             {"null_pointers", CL_INVALID_VALUE, "the set has a size and its list is NULL",
              [](const Attempt& a) {
                return cl::api::clSetKernelExecInfo(some_kernel(a), CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*),
                                                    nullptr);
              }},
             {"pointers_of_5_bytes", CL_INVALID_VALUE, "the set's size is less than one pointer's",
              [](const Attempt& a) { return set_exec_info(a, some_kernel(a), CL_KERNEL_EXEC_INFO_SVM_PTRS, 5); }},
             {"pointer_and_a_half", CL_INVALID_VALUE, "the set's size is no multiple of a pointer's",
              [](const Attempt& a) {
                return set_exec_info(a, some_kernel(a), CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*) * 3 / 2);
              }},
             {"null_flag", CL_INVALID_VALUE, "the system flag's value is NULL",
              [](const Attempt& a) {
                return cl::api::clSetKernelExecInfo(some_kernel(a), CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
                                                    sizeof(cl_bool), nullptr);
              }},
             {"flag_of_1_byte", CL_INVALID_VALUE, "the system flag's size is not that of a cl_bool",
              [](const Attempt& a) {
                const cl_ulong no = 0;
                return cl::api::clSetKernelExecInfo(some_kernel(a), CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 1, &no);
              }},
         })

REFUSALS(device_address_query, any::addressed_buffer,
         {"device_address_query", "clGetMemObjectInfo of CL_MEM_DEVICE_ADDRESS_EXT", section::device_address, "3.0"},
         one_way,
         {
             {"plain_buffer", CL_INVALID_OPERATION, "the buffer was made without the property",
              [](const Attempt& a) {
                return cl::api::clGetMemObjectInfo(a.test.allocate(kind_named("buffer")).buffer(),
                                                   CL_MEM_DEVICE_ADDRESS_EXT, 64, a.host, nullptr);
              }},
             {"short_value", CL_INVALID_VALUE, "the room for the answer is too small",
              [](const Attempt& a) {
                return cl::api::clGetMemObjectInfo(a.memory().buffer(), CL_MEM_DEVICE_ADDRESS_EXT, 4, a.host, nullptr);
              }},
         })

}  // namespace
}  // namespace svmcheck
