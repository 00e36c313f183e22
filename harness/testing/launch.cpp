#include "harness/testing/launch.hpp"

#include <algorithm>
#include <map>

#include "harness/cl/signatures.hpp"
#include "harness/testing/memory.hpp"

namespace svmcheck {

std::vector<Byte> exec_info_list(cl_kernel_exec_info set, const std::vector<const void*>& pointers) {
  std::vector<cl_ulong> addresses(pointers.size());
  std::ranges::transform(pointers, addresses.begin(), cl::to_number<const void*>);
  const std::span<const Byte> list =
      set == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT ? bytes_of(addresses) : bytes_of(pointers);
  return {list.begin(), list.end()};
}

cl::Kernel Launch::clone() const { return cl::Kernel(check(cl::api::clCloneKernel(get()))); }

void Launch::set(cl_uint index, const Memory& memory) { check(memory.raw().bind(get(), index)); }

void Launch::set(cl_uint index, const PointerInto& pointer) {
  check(pointer.memory.raw().bind_pointer(get(), index, pointer.memory.address(pointer.offset)));
}

void Launch::set(cl_uint index, cl_mem buffer) { check(cl::api::clSetKernelArg(get(), index, sizeof buffer, &buffer)); }

void Launch::set(cl_uint index, cl_uint value) { check(cl::api::clSetKernelArg(get(), index, sizeof value, &value)); }

Launch& Launch::declare(const std::vector<Memory*>& memories) {
  std::map<cl_kernel_exec_info, std::vector<const void*>> sets;
  for (const Memory* memory : memories) {
    if (memory->kind().declared_by != 0) sets[memory->kind().declared_by].push_back(memory->address());
  }
  for (const auto& [name, pointers] : sets) check(declare_pointers(name, pointers));
  return *this;
}

Launch& Launch::reach(const std::vector<Memory*>& memories) {
  std::set<cl_kernel_exec_info> flags;
  for (const Memory* memory : memories) {
    if (memory->kind().has(trait::usm_calls)) flags.insert(memory->kind().reached_by);
  }
  for (const cl_kernel_exec_info flag : flags) check(set_flag(flag, CL_TRUE));
  return declare(memories);
}

cl::Outcome Launch::declare_pointers(cl_kernel_exec_info set, const std::vector<const void*>& pointers, List form) {
  std::vector<Byte> entries = exec_info_list(set, pointers);
  const std::size_t size = entries.size();
  // With room for a driver that takes the size for a count.
  if (form == List::padded) entries.resize(8 * (size + 8));
  const HostBlock& list = spoiled_lists_.emplace_back(entries);
  const cl::Outcome outcome = cl::api::clSetKernelExecInfo(get(), set, size, pointers.empty() ? nullptr : list.data());
  std::fill(list.begin(), list.end(), 0);
  return outcome;
}

cl::Outcome Launch::set_flag(cl_kernel_exec_info flag, cl_bool value) {
  return cl::api::clSetKernelExecInfo(get(), flag, sizeof value, &value);
}

cl::Outcome Launch::enqueue(cl::On on, cl_uint dimensions, std::array<std::size_t, 3> items) {
  if (group_size_ == 0) {
    group_size_ = context_.group_size(get());
    cl::api::clGetKernelInfo(get(), CL_KERNEL_FUNCTION_NAME, name_.size(), name_.data(), nullptr);
  }
  cl::note_unfinished_kernel(name_.data());
  const std::array<std::size_t, 3> group{group_size_, 1, 1};
  items[0] = (items[0] + group_size_ - 1) / group_size_ * group_size_;
  return cl::api::clEnqueueNDRangeKernel(on.queue, get(), dimensions, nullptr, items.data(), group.data(),
                                         SVMCHECK_EVENTS(on));
}

cl::Outcome Launch::try_run(cl::On on, std::size_t items) { return enqueue(on, 1, {items, 1, 1}); }

const char* Launch::run_grid(cl::On on, cl_uint dimensions, std::array<std::size_t, 3> items) {
  return check(enqueue(on, dimensions, items));
}

}  // namespace svmcheck
