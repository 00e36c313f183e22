// Invalid frees and migrations of SVM and USM, and invalid kernel arguments and exec info.
#include "suites/errors/refusals.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// Invalid calls of clEnqueueSVMFree.
COMMAND_REFUSALS(svm_enqueued_free, any::coarse_svm, enqueuing,
                 {
                     {"pointers_without_count", CL_INVALID_VALUE, "there is a list and its length is zero",
                      [](const Attempt& a) {
                        void* pointer = a.memory().address();
                        return cl::api::clEnqueueSVMFree(a.on.queue, 0, &pointer, nullptr, nullptr,
                                                         SVMCHECK_EVENTS(a.on));
                      }},
                     {"count_without_pointers", CL_INVALID_VALUE, "there is a length and the list is NULL",
                      [](const Attempt& a) {
                        return cl::api::clEnqueueSVMFree(a.on.queue, 1, nullptr, nullptr, nullptr,
                                                         SVMCHECK_EVENTS(a.on));
                      }},
                 })

cl::Outcome migrate_svm(const Attempt& a, cl_uint count, const void* pointer, std::size_t size) {
  return cl::api::clEnqueueSVMMigrateMem(a.on.queue, count, pointer != nullptr ? &a.test.keep(pointer) : nullptr,
                                         &a.test.keep(size), 0, SVMCHECK_EVENTS(a.on));
}

// Invalid calls of clEnqueueSVMMigrateMem.
COMMAND_REFUSALS(svm_migrate, any::coarse_svm, enqueuing,
                 {
                     {"no_pointers", CL_INVALID_VALUE, "the number of pointers is zero",
                      [](const Attempt& a) { return migrate_svm(a, 0, a.memory().address(), 64); }},
                     {"null_list", CL_INVALID_VALUE, "the list of pointers is NULL",
                      [](const Attempt& a) { return migrate_svm(a, 1, nullptr, 64); }},
                     {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing", a_migration(1 << 20),
                      "3.1"},
                     {"past_the_end", CL_INVALID_VALUE, "a range ends beyond its allocation",
                      [](const Attempt& a) { return migrate_svm(a, 1, a.memory().address() + 64, Attempt::size); }},
                     {"not_svm", CL_INVALID_VALUE, "a range lies in no allocation of clSVMAlloc's",
                      [](const Attempt& a) { return migrate_svm(a, 1, a.host, 64); }},
                 })

// Invalid calls of clEnqueueMigrateMemINTEL.
COMMAND_REFUSALS(usm_migrate, any::shared_usm, enqueuing,
                 {{"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing", a_migration(1 << 20)}})

// Its argument 0 is a pointer, 1 to 5 are numbers.
cl_kernel some_kernel(const Attempt& a) { return scrambler(a.test).get(); }

const Refusal invalid_kernel =
    without_handle({"invalid_kernel", CL_INVALID_KERNEL, "the kernel is not valid",
                    [](const Attempt& a) { return a.memory().bind_pointer(nullptr, 0, a.memory().address()); }});
const Refusal index_past_the_end{
    "index_past_the_end", CL_INVALID_ARG_INDEX, "the kernel has no such argument",
    [](const Attempt& a) { return a.memory().bind_pointer(some_kernel(a), 6, a.memory().address()); }};

// Invalid calls of clSetKernelArgSVMPointer.
REFUSALS(svm_argument, any::coarse_svm, {"svm_argument", "clSetKernelArgSVMPointer", section::svm_arguments, "2.0"},
         one_way, {invalid_kernel, index_past_the_end})
// Invalid calls of clSetKernelArgMemPointerINTEL.
REFUSALS(usm_argument, any::device_usm, {"usm_argument", "clSetKernelArgMemPointerINTEL", section::usm, "1.0"}, one_way,
         {invalid_kernel, index_past_the_end})
// Invalid calls of clSetKernelArgDevicePointerEXT.
REFUSALS(device_address_argument, any::addressed_buffer,
         {"device_address_argument", "clSetKernelArgDevicePointerEXT", section::device_address, "3.0"}, one_way,
         {
             invalid_kernel,
             index_past_the_end,
             {"not_a_pointer", CL_INVALID_ARG_INDEX, "the argument is no global pointer",
              [](const Attempt& a) { return a.memory().bind_pointer(some_kernel(a), 1, a.memory().address()); }, "3.1"},
         })

// The value is a list of SVM pointers, or CL_FALSE.
Misuse an_exec_info(cl_kernel_exec_info name, std::size_t size, bool with_value = true, bool with_kernel = true) {
  return [=](const Attempt& a) {
    const void* const entry = name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM ? nullptr : a.memory().address();
    const std::array value{entry, entry};
    return cl::api::clSetKernelExecInfo(with_kernel ? some_kernel(a) : nullptr, name, size,
                                        with_value ? value.data() : nullptr);
  };
}

// Invalid calls of clSetKernelExecInfo (exec info).
REFUSALS(exec_info, any::coarse_svm, {"exec_info", "clSetKernelExecInfo", section::exec_info, "2.0"}, one_way,
         {
             without_handle({"invalid_kernel", CL_INVALID_KERNEL, "the kernel is not valid",
                             an_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), true, false)}),
             {"unknown_name", CL_INVALID_VALUE, "the name is not one that it knows",
              an_exec_info(0x7ffe, sizeof(void*))},
             {"null_pointers", CL_INVALID_VALUE, "the set has a size and its list is NULL",
              an_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), false)},
             {"pointers_of_5_bytes", CL_INVALID_VALUE, "the set's size is less than one pointer's",
              an_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*) - 3)},
             {"pointer_and_a_half", CL_INVALID_VALUE, "the set's size is no multiple of a pointer's",
              an_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*) * 3 / 2)},
             {"null_flag", CL_INVALID_VALUE, "the system flag's value is NULL",
              an_exec_info(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool), false)},
             {"flag_of_1_byte", CL_INVALID_VALUE, "the system flag's size is not that of a cl_bool",
              an_exec_info(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 1)},
         })

// Invalid queries of a buffer's device address.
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
              a_query(CL_MEM_DEVICE_ADDRESS_EXT, 4)},
         })

}  // namespace
}  // namespace svmcheck
