#include "tests/layers/faulty/emulation/kernels.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

void apply_exec_info(const SetExecInfo& call, Declarations& declarations) {
  const auto pointers = [&] {
    const auto* first = static_cast<const void* const*>(call.value);
    return first == nullptr ? Pointers{} : Pointers(first, first + call.size / sizeof(void*));
  };
  const auto flag = [&] {
    return call.value != nullptr && call.size == sizeof(cl_bool) &&
           *static_cast<const cl_bool*>(call.value) != CL_FALSE;
  };
  if (call.name == CL_KERNEL_EXEC_INFO_SVM_PTRS) declarations.svm = pointers();
  if (call.name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL) declarations.usm = pointers();
  if (call.name == exec_info_device_pointers) declarations.device_addresses = pointers();
  if (call.name == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL) declarations.any_usm_host = flag();
  if (call.name == CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL) declarations.any_usm_device = flag();
  if (call.name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL) declarations.any_usm_shared = flag();
}

void note_argument(cl_kernel kernel, cl_uint index, KernelArgument argument) {
  kernel_records.with(kernel, [&](KernelRecord& record) { record.arguments[index] = argument; });
}

KernelArgument describe_argument(const SetArg& call) {
  cl_mem buffer = nullptr;
  if (call.value != nullptr && call.size == sizeof buffer) std::memcpy(&buffer, call.value, sizeof buffer);
  if (record_of(buffer).references <= 0) return {};
  void* host = buffer_info<void*>(buffer, CL_MEM_HOST_PTR);
  return {host != nullptr ? host : device_address_of(buffer), buffer};
}

std::set<AllocationRef> reachable(const Declarations& declarations) {
  std::set<AllocationRef> found;
  for (const Pointers* list : {&declarations.svm, &declarations.usm, &declarations.device_addresses}) {
    for (const void* pointer : *list) found.insert(allocation_at(pointer));
  }
  const auto add_all = [&](Kind kind) {
    for (const AllocationRef& allocation : allocations_of(kind)) found.insert(allocation);
  };
  if (declarations.any_usm_host) add_all(Kind::usm_host);
  if (declarations.any_usm_device) add_all(Kind::usm_device);
  if (declarations.any_usm_shared) add_all(Kind::usm_shared);
  found.erase(nullptr);
  return found;
}

std::set<AllocationRef> unhonoured(const KernelRecord& record, const Declarations& honoured) {
  std::set<AllocationRef> hidden = reachable(record.declared);
  for (const AllocationRef& allocation : reachable(honoured)) hidden.erase(allocation);
  for (const auto& entry : record.arguments) hidden.erase(allocation_at(entry.second.pointer));
  return hidden;
}

// `hidden` is asked as the launch starts.
cl_int launch_without(Launch& call, const std::function<std::set<AllocationRef>()>& hidden) {
  const auto saved = std::make_shared<std::map<AllocationRef, Bytes>>();
  const auto hide = [saved, hidden] {
    for (const AllocationRef& allocation : hidden()) {
      (*saved)[allocation] = contents_of(allocation);
      touch(allocation, [](unsigned char* bytes, size_t size) { std::memset(bytes, 0, size); });
    }
  };
  const auto bring_back = [saved] {
    for (const auto& entry : *saved) {
      touch(entry.first,
            [&](unsigned char* bytes, size_t) { std::copy(entry.second.begin(), entry.second.end(), bytes); });
    }
  };
  return surround(call, hide, bring_back);
}

}  // namespace

void track_kernels() {
  track_allocations();
  track_buffers();
  upon_success<CreateKernel>([](auto& call) { kernel_records.take(call.result); });
  on<CreateAllKernels>([](auto& call) {
    cl_uint count = 0;
    if (call.count_out == nullptr) call.count_out = &count;
    const cl_int status = call.run();
    if (status != CL_SUCCESS || call.kernels == nullptr) return status;
    for (cl_uint i = 0; i < *call.count_out; ++i) kernel_records.take(call.kernels[i]);
    return status;
  });
  upon_success<CloneKernel>([](auto& call) { kernel_records.set(call.result, kernel_records.get(call.kernel)); });
  upon_success<SetArg>([](auto& call) { note_argument(call.kernel, call.index, describe_argument(call)); });
  upon_success<SetSvmArg, SetUsmArg>([](auto& call) { note_argument(call.kernel, call.index, {call.pointer}); });
  upon_success<SetAddressArg>(
      [](auto& call) { note_argument(call.kernel, call.index, {reinterpret_cast<void*>(call.address)}); });
  upon_success<SetExecInfo>([](auto& call) {
    kernel_records.with(call.kernel, [&](KernelRecord& record) {
      apply_exec_info(call, record.declared);
      apply_exec_info(call, record.honoured);
      record.declaring_thread = std::this_thread::get_id();
    });
  });
}

std::vector<AllocationRef> argument_allocations(cl_kernel kernel, Kind kind) {
  std::set<AllocationRef> found;
  for (const auto& entry : kernel_records.get(kernel).arguments) {
    const AllocationRef allocation = allocation_at(entry.second.pointer);
    if (allocation && allocation->kind == kind) found.insert(allocation);
  }
  return {found.begin(), found.end()};
}

void hide_unhonoured_allocations() {
  track_kernels();
  on<Launch>([](Launch& call) {
    const KernelRecord record = kernel_records.get(call.kernel);
    std::set<AllocationRef> hidden = unhonoured(record, record.honoured);
    return hidden.empty() ? call.run() : launch_without(call, [hidden] { return hidden; });
  });
}

void honour_declarations_late() {
  track_kernels();
  on<Launch>([](Launch& call) {
    return launch_without(call, [kernel = call.kernel, record = kernel_records.get(call.kernel)] {
      return unhonoured(record, kernel_records.get(kernel).declared);
    });
  });
}

}  // namespace faulty
