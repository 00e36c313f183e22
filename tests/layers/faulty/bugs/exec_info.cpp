// Bugs in clSetKernelExecInfo. Each edits what the driver honours, and launches then cannot reach the rest.
#include <algorithm>
#include <array>
#include <cstring>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

using Forgetting = void (*)(Declarations&);

void edit_honoured(cl_kernel kernel, Forgetting forget) {
  kernel_records.with(kernel, [forget](KernelRecord& record) { forget(record.honoured); });
}

void after_setting(cl_kernel_exec_info name, Forgetting forget) {
  hide_unhonoured_allocations();
  upon_success<SetExecInfo>([name, forget](auto& call) {
    if (call.name == name) edit_honoured(call.kernel, forget);
  });
}

void forget_svm(Declarations& honoured) { honoured.svm.clear(); }

void forget_interior(Pointers& pointers) {
  std::erase_if(pointers, [](const void* pointer) {
    const AllocationRef allocation = allocation_at(pointer);
    return allocation && allocation->base != pointer;
  });
}

// Each launch honours the SVM pointers that `choose` returns.
void at_launch(Pointers (*choose)(const Launch&, const KernelRecord&)) {
  hide_unhonoured_allocations();
  edit<Launch>([choose](Launch& call) {
    kernel_records.with(call.kernel, [&](KernelRecord& record) { record.honoured.svm = choose(call, record); });
  });
}

void keep_first_list() {
  hide_unhonoured_allocations();
  on<SetExecInfo>([](SetExecInfo& call) {
    const Pointers previous = kernel_records.get(call.kernel).honoured.svm;
    const cl_int status = call.run();
    if (!previous.empty())
      kernel_records.with(call.kernel, [&](KernelRecord& record) { record.honoured.svm = previous; });
    return status;
  });
}

void share_list_in_program() {
  static Registry<Pointers> lists;
  static constexpr auto program_of = [](cl_kernel kernel) {
    return ask<cl_program>(below().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  };
  at_launch([](const Launch& call, const KernelRecord&) { return lists.get(program_of(call.kernel)); });
  upon_success<SetExecInfo>([](auto& call) {
    if (call.name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
      lists.set(program_of(call.kernel), kernel_records.get(call.kernel).declared.svm);
  });
}

void read_list_at_launch() {
  static Registry<const void*> arrays;
  at_launch([](const Launch& call, const KernelRecord& record) {
    Pointers now = record.declared.svm;
    const void* array = arrays.get(call.kernel);
    if (array != nullptr && !now.empty()) std::memcpy(now.data(), array, now.size() * sizeof(void*));
    return now;
  });
  upon_success<SetExecInfo>([](auto& call) {
    if (call.name == CL_KERNEL_EXEC_INFO_SVM_PTRS) arrays.set(call.kernel, call.value);
  });
  upon_success<CloneKernel>([](auto& call) { arrays.set(call.result, arrays.get(call.kernel)); });
}

void keep_system_flag_off() {
  static Registry<bool> off;
  upon_success<CreateKernel>([](auto& call) { off.take(call.result); });
  upon_success<SetExecInfo>([](auto& call) {
    if (call.name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && *static_cast<const cl_bool*>(call.value) == CL_FALSE)
      off.set(call.kernel, true);
  });
  // System memory cannot be hidden, so a launch that has nothing else to reach is lost whole.
  track_kernels();
  on<Launch>([](Launch& call) {
    return off.get(call.kernel) && kernel_records.get(call.kernel).declared.svm.empty() ? skip(call) : call.run();
  });
}

void bind_list_to_first_queue() {
  static Registry<cl_command_queue> first_queues;
  at_launch([](const Launch& call, const KernelRecord& record) {
    if (first_queues.get(call.kernel) == nullptr) first_queues.set(call.kernel, call.queue);
    return first_queues.get(call.kernel) == call.queue ? record.declared.svm : Pointers{};
  });
  upon_success<SetExecInfo>([](auto& call) { first_queues.take(call.kernel); });
}

void write_back_dropped_memory() {
  // On a device of OpenCL 3.0, this would be only a warning.
  using VersionStart = std::array<char, 10>;
  misreport<GetDeviceInfo, VersionStart>(CL_DEVICE_VERSION, [](const GetDeviceInfo&, VersionStart text) {
    text[7] = '3';
    text[9] = '1';
    return text;
  });
  static Registry<std::map<AllocationRef, Bytes>> dropped;
  track_kernels();
  track_events();
  upon_success<CreateKernel, CloneKernel>([](auto& call) { dropped.take(call.result); });
  on<SetExecInfo>([](SetExecInfo& call) {
    const Pointers previous = kernel_records.get(call.kernel).declared.svm;
    const cl_int status = call.run();
    std::map<AllocationRef, Bytes> copies;
    for (const void* pointer : previous) {
      if (const AllocationRef allocation = allocation_at(pointer)) copies[allocation] = contents_of(allocation);
    }
    for (const void* pointer : kernel_records.get(call.kernel).declared.svm) copies.erase(allocation_at(pointer));
    dropped.set(call.kernel, copies);
    return status;
  });
  on<Launch>([](Launch& call) {
    const auto copies = dropped.take(call.kernel);
    if (copies.empty()) return call.run();
    return surround(call, {}, [copies] {
      for (const auto& copy : copies)
        touch(copy.first, [&](unsigned char* bytes, size_t size) { std::memcpy(bytes, copy.second.data(), size); });
    });
  });
}

constexpr Bug exec_info_table[] = {
    {"exec_info_first_16_only", data, "Only the first 16 SVM pointers of a kernel's list are honoured.",
     [] {
       after_setting(CL_KERNEL_EXEC_INFO_SVM_PTRS, [](auto& honoured) {
         if (honoured.svm.size() > 16) honoured.svm.resize(16);
       });
     }},
    {"exec_info_first_1024_only", data, "Only the first 1024 SVM pointers of a kernel's list are honoured.",
     [] {
       after_setting(CL_KERNEL_EXEC_INFO_SVM_PTRS, [](auto& honoured) {
         if (honoured.svm.size() > 1024) honoured.svm.resize(1024);
       });
     }},
    {"exec_info_interior_pointer_ignored", data,
     "A listed pointer counts only if it is the base of its SVM allocation.",
     [] { after_setting(CL_KERNEL_EXEC_INFO_SVM_PTRS, [](auto& honoured) { forget_interior(honoured.svm); }); }},
    {"exec_info_fine_grain_ignored", data, "Fine-grain allocations are left out of a kernel's list.",
     [] {
       after_setting(CL_KERNEL_EXEC_INFO_SVM_PTRS, [](auto& honoured) {
         std::erase_if(honoured.svm, [](const void* pointer) {
           const AllocationRef allocation = allocation_at(pointer);
           return allocation && allocation->kind == Kind::fine;
         });
       });
     }},
    {"exec_info_not_replaced", data, "A kernel keeps its first list of SVM pointers and ignores later ones.",
     keep_first_list},
    {"exec_info_dropped_memory_written_back", data,
     "On a device of OpenCL 3.1, the next launch gives SVM that a new list leaves out the contents that it had then.",
     write_back_dropped_memory},
    {"exec_info_lost_after_launch", data, "A kernel's list of SVM pointers lasts for one launch.",
     [] {
       hide_unhonoured_allocations();
       upon_success<Launch>([](auto& call) { edit_honoured(call.kernel, forget_svm); });
     }},
    {"exec_info_lost_by_clone", data, "A cloned kernel has no exec info.",
     [] {
       hide_unhonoured_allocations();
       upon_success<CloneKernel>([](auto& call) { edit_honoured(call.result, [](auto& honoured) { honoured = {}; }); });
     }},
    {"exec_info_lost_on_set_arg", data, "Setting an argument erases the kernel's list of SVM pointers.",
     [] {
       hide_unhonoured_allocations();
       upon_success<SetArg, SetSvmArg>([](auto& call) { edit_honoured(call.kernel, forget_svm); });
     }},
    {"exec_info_shared_between_kernels", data,
     "All kernels of a program share the list of SVM pointers that was set last.", share_list_in_program},
    {"exec_info_read_late", data, "The caller's array of SVM pointers is read at the launch, not when it is set.",
     read_list_at_launch},
    {"exec_info_not_migrated_to_second_device", data,
     "Memory named only in the list of SVM pointers is missing on a context's second device.",
     [] {
       at_launch(
           [](auto& call, auto& record) { return on_later_device(call.queue) ? Pointers{} : record.declared.svm; });
     }},
    {"exec_info_kept_per_thread", data, "The list of SVM pointers holds only for launches from the thread that set it.",
     [] {
       at_launch([](auto&, auto& record) {
         return record.declaring_thread == std::this_thread::get_id() ? record.declared.svm : Pointers{};
       });
     }},
    {"exec_info_system_flag_erases_list", data, "Setting the fine-grain system flag erases the list of SVM pointers.",
     [] { after_setting(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, forget_svm); }},
    {"exec_info_svm_list_erases_usm_list", data, "Setting the list of SVM pointers erases the list of USM pointers.",
     [] { after_setting(CL_KERNEL_EXEC_INFO_SVM_PTRS, [](auto& honoured) { honoured.usm.clear(); }); }},
    {"exec_info_usm_list_erases_svm_list", data, "Setting the list of USM pointers erases the list of SVM pointers.",
     [] { after_setting(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, forget_svm); }},
    {"exec_info_indirect_shared_flag_ignored", data, "The flag for indirect access to shared USM has no effect.",
     [] {
       after_setting(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
                     [](auto& honoured) { honoured.any_usm_shared = false; });
     }},
    {"exec_info_last_device_address_ignored", data,
     "The last of several device addresses in a kernel's list is not honoured.",
     [] {
       after_setting(exec_info_device_pointers, [](auto& honoured) {
         if (honoured.device_addresses.size() > 1) honoured.device_addresses.pop_back();
       });
     }},
    {"exec_info_usm_first_only", data, "Only the first USM pointer of a kernel's list is honoured.",
     [] {
       after_setting(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, [](auto& honoured) {
         if (!honoured.usm.empty()) honoured.usm.erase(honoured.usm.begin() + 1, honoured.usm.end());
       });
     }},
    {"exec_info_reads_past_list", data, "The word behind a list of SVM pointers is read too, which may crash.",
     [] {
       edit<SetExecInfo>([](auto& call) {
         if (call.name != CL_KERNEL_EXEC_INFO_SVM_PTRS || call.value == nullptr) return;
         [[maybe_unused]] const char behind = static_cast<const volatile char*>(call.value)[call.size];
       });
     }},
    {"exec_info_taken_at_execution", ordering, "A launch uses the list that its kernel has when it executes.",
     honour_declarations_late},
    {"exec_info_system_flag_stays_off", data, "Once the system flag was CL_FALSE, setting it to CL_TRUE has no effect.",
     keep_system_flag_off},
    {"exec_info_bound_to_first_queue", data, "A list of SVM pointers holds only on the queue of its first launch.",
     bind_list_to_first_queue},
    {"exec_info_usm_flags_lost_by_clone", data, "A cloned kernel has none of the flags for indirect access to USM.",
     [] {
       hide_unhonoured_allocations();
       upon_success<CloneKernel>([](auto& call) {
         edit_honoured(call.result, [](auto& honoured) {
           honoured.any_usm_host = honoured.any_usm_device = honoured.any_usm_shared = false;
         });
       });
     }},
};

}  // namespace

std::span<const Bug> exec_info_bugs() { return exec_info_table; }

}  // namespace faulty
