#include "checker/perturb/kernels.hpp"

#include <CL/cl_ext.h>

#include <cstring>

#include "checker/entry/device_address.hpp"
#include "checker/perturb/enqueue.hpp"
#include "checker/perturb/hooks.hpp"

namespace perturb {
namespace {

// Pointers are resolved when they are set: by the launch, another allocation may have a freed one's address.
struct Argument {
  std::weak_ptr<Memory> memory;
  std::weak_ptr<Block> block;
  std::vector<uintptr_t> words;
};

struct Reach {
  std::map<cl_uint, Argument> arguments;
  std::map<cl_kernel_exec_info, std::vector<std::weak_ptr<Block>>> pointer_sets;
  std::map<cl_kernel_exec_info, bool> indirect;
};

struct Kernel : Object {
  Reach reach;
};

cl_kernel adopt_kernel(cl_kernel handle, const void* source) {
  const Lock lock;
  const auto maker = find_object(source);
  if (handle == nullptr || !maker) return handle;
  const auto kernel = std::make_shared<Kernel>();
  if (const auto original = std::dynamic_pointer_cast<Kernel>(maker)) kernel->reach = original->reach;
  adopt(kernel, Kind::kernel, handle, maker->context);
  return handle;
}

cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count_out) {
  cl_uint count = 0;
  const cl_int status = below().clCreateKernelsInProgram(program, capacity, kernels, &count);
  if (status != CL_SUCCESS) return status;
  if (count_out != nullptr) *count_out = count;
  for (cl_uint i = 0; kernels != nullptr && i < count; ++i) adopt_kernel(kernels[i], program);
  return status;
}

std::vector<uintptr_t> words_of(const void* value, size_t size) {
  std::vector<uintptr_t> words(value != nullptr ? size / sizeof(uintptr_t) : 0);
  if (!words.empty()) std::memcpy(words.data(), value, words.size() * sizeof(uintptr_t));
  return words;
}

cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const Lock lock;
  const cl_int status = below().clSetKernelArg(handle, index, size, value);
  if (const auto kernel = find<Kernel>(handle); kernel && status == CL_SUCCESS) {
    Argument& argument = kernel->reach.arguments[index] = {.words = words_of(value, size)};
    if (argument.words.size() == 1) argument.memory = find<Memory>(reinterpret_cast<const void*>(argument.words[0]));
  }
  return status;
}

void note_exec_info(Reach& reach, cl_kernel_exec_info name, size_t size, const void* value) {
  const auto is_on = [&] { return value != nullptr && size >= sizeof(cl_bool) && *static_cast<const cl_bool*>(value); };
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case device_address::pointer_set:
      reach.pointer_sets[name].clear();
      for (const uintptr_t word : words_of(value, size)) {
        reach.pointer_sets[name].push_back(block_at(reinterpret_cast<const void*>(word)));
      }
      break;
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      reach.indirect[name] = is_on();
      break;
    default:  // The system flag does not excuse a kernel from declaring buffer allocations.
      break;
  }
}

cl_int CL_API_CALL set_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  const Lock lock;
  const cl_int status = below().clSetKernelExecInfo(handle, name, size, value);
  const auto kernel = find<Kernel>(handle);
  if (kernel && status == CL_SUCCESS) note_exec_info(kernel->reach, name, size, value);
  return status;
}

void describe_launch(Work& work, cl_kernel handle) {
  const auto kernel = find<Kernel>(handle);
  if (!kernel) return;
  const auto use_block = [&](const std::shared_ptr<Block>& block) {
    if (block && !block->freed) work.uses.push_back({block, block->owner.lock(), block->whole(), Access::kernel});
  };
  for (const auto& [index, argument] : kernel->reach.arguments) {
    if (const auto memory = argument.memory.lock()) work.use(static_cast<cl_mem>(memory->handle), Access::kernel);
    use_block(argument.block.lock());
    work.argument_words.insert(work.argument_words.end(), argument.words.begin(), argument.words.end());
  }
  for (const auto& [name, blocks] : kernel->reach.pointer_sets) {
    for (const auto& block : blocks) use_block(block.lock());
  }
  for (const auto& [flag, allowed] : kernel->reach.indirect) {
    if (!allowed) continue;
    for (const auto& [address, block] : addressable_blocks()) {
      if (block->reached_by == flag && block->context == kernel->context) use_block(block);
    }
  }
}

}  // namespace

cl_int note_pointer_argument(cl_int status, cl_kernel handle, cl_uint index, const void* pointer) {
  const Lock lock;
  if (const auto kernel = find<Kernel>(handle); kernel && status == CL_SUCCESS) {
    kernel->reach.arguments[index] = {.block = block_at(pointer)};
  }
  return status;
}

void hook_kernels(cl_icd_dispatch& table) {
  table.clCreateKernel = [](cl_program program, const char* name, cl_int* error) {
    return adopt_kernel(below().clCreateKernel(program, name, error), program);
  };
  table.clCloneKernel = [](cl_kernel original, cl_int* error) {
    return adopt_kernel(below().clCloneKernel(original, error), original);
  };
  table.clCreateKernelsInProgram = create_all_kernels;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint index, const void* pointer) {
    return note_pointer_argument(below().clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index, pointer);
  };
  table.clSetKernelExecInfo = set_exec_info;
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                    const size_t* global, const size_t* local, auto... sync) {
    Enqueue command(queue, {sync...});
    describe_launch(command.work, kernel);
    return command.send(below().clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local);
  };
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, auto... sync) {
    Enqueue command(queue, {sync...});
    describe_launch(command.work, kernel);
    return command.send(below().clEnqueueTask, kernel);
  };
  table.clEnqueueNativeKernel = [](cl_command_queue queue, void(CL_CALLBACK * function)(void*), void* data, size_t size,
                                   cl_uint count, const cl_mem* objects, const void** places, auto... sync) {
    Enqueue command(queue, {sync...});
    for (cl_uint i = 0; objects != nullptr && i < count; ++i) command.work.use(objects[i], Access::kernel);
    return command.send(below().clEnqueueNativeKernel, function, data, size, count, objects, places);
  };
}

}  // namespace perturb
