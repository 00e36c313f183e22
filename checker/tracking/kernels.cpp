// Programs, kernels and launches.
#include "checker/tracking/kernels.hpp"

#include <CL/cl_ext.h>

#include <cstring>

#include "checker/checks/arguments.hpp"
#include "checker/checks/reach.hpp"
#include "checker/checks/report.hpp"
#include "checker/entry/device_address.hpp"
#include "checker/tracking/allocations.hpp"
#include "checker/tracking/hooks.hpp"

namespace checker {
namespace {

using Table = cl_icd_dispatch;

template <auto create>
void track_programs(Table& table, const char* name) {
  static const char* const call_name = name;
  table.*create = [](cl_context context, auto... rest) {
    const Call call(call_name);
    cl_program handle = (driver.*create)(context, rest...);
    const Lock lock;
    if (auto owner = find<Context>(context); owner && handle != nullptr)
      adopt(std::make_shared<Program>(), "a program", handle, call.origin(), std::move(owner));
    return handle;
  };
}

// Where the driver has kept the parameters' types, it knows them better than the source does.
void ask_parameter(cl_kernel kernel, cl_uint index, Parameter& parameter) {
  std::string type = ask_text(driver.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  if (!type.ends_with('*')) return;
  type.pop_back();
  if (size_of_type(type) != 0) parameter.type = type;
  const auto qualifiers =
      ask<cl_kernel_arg_type_qualifier>(driver.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  if ((qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0) parameter.writes = Writes::no;
}

cl_kernel adopt_kernel(const Call& call, cl_kernel handle, cl_program from) {
  const Lock lock;
  const auto program = find<Program>(from);
  if (handle == nullptr || !program) return handle;
  auto signatures = program->signatures;
  Lock::release();
  if (!signatures) {
    signatures = std::make_shared<const std::map<std::string, Signature>>(
        read_signatures(ask_text(driver.clGetProgramInfo, from, CL_PROGRAM_SOURCE)));
  }
  const auto kernel = std::make_shared<Kernel>();
  kernel->name = ask_text(driver.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
  kernel->arguments.resize(ask<cl_uint>(driver.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS));
  const auto found = signatures->find(kernel->name);
  kernel->understood = found != signatures->end() && found->second.parameters.size() == kernel->arguments.size();
  if (kernel->understood) kernel->signature = found->second;
  kernel->signature.parameters.resize(kernel->arguments.size());
  for (cl_uint i = 0; i < kernel->arguments.size(); ++i) ask_parameter(handle, i, kernel->signature.parameters[i]);
  Lock::acquire();
  program->signatures = signatures;
  adopt(kernel, "a kernel", handle, call.origin(), program->context);
  return handle;
}

cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count_out) {
  const Call call("clCreateKernelsInProgram");
  cl_uint own_count = 0;
  cl_uint* const count = count_out != nullptr ? count_out : &own_count;
  const cl_int status = driver.clCreateKernelsInProgram(program, capacity, kernels, count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i)
    adopt_kernel(call, kernels[i], program);
  return status;
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel from, cl_int* error) {
  const Call call("clCloneKernel");
  cl_kernel handle = driver.clCloneKernel(from, error);
  const Lock lock;
  if (const auto original = find<Kernel>(from); original && handle != nullptr) {
    const auto kernel = std::make_shared<Kernel>();
    static_cast<KernelState&>(*kernel) = *original;
    adopt(kernel, "a kernel", handle, call.origin(), original->context);
  }
  return handle;
}

cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const cl_int status = driver.clSetKernelArg(handle, index, size, value);
  if (status != CL_SUCCESS) return status;
  Argument argument;
  if (value != nullptr) argument.value.assign(static_cast<const char*>(value), size);
  const Lock lock;
  if (const void* object = nullptr; argument.value.size() == sizeof object) {
    std::memcpy(&object, argument.value.data(), sizeof object);
    argument.memory = find<Memory>(object);
    if (!argument.memory.expired()) argument.value.clear();
  }
  if (const auto kernel = find<Kernel>(handle); kernel && index < kernel->arguments.size())
    kernel->arguments[index] = std::move(argument);
  return status;
}

cl_int CL_API_CALL set_svm_argument(cl_kernel handle, cl_uint index, const void* pointer) {
  const Call call("clSetKernelArgSVMPointer");
  // One past the end is still a pointer of its allocation.
  if (const Lock lock; !block_at(address_of(pointer)) && !block_at(address_of(pointer) - 1)) {
    if (const auto kernel = find<Kernel>(handle); kernel && kernel->context->judged) {
      Origin origin = call.origin();
      origin.kernel = kernel->name;
      judge_svm_pointer(origin, kernel->context->svm, pointer);
    }
  }
  return note_pointer_argument(driver.clSetKernelArgSVMPointer(handle, index, pointer), handle, index, pointer);
}

cl_int CL_API_CALL set_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  const Call call("clSetKernelExecInfo");
  const cl_int status = driver.clSetKernelExecInfo(handle, name, size, value);
  const bool is_list = name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
                       name == device_address::pointer_set;
  std::vector<uintptr_t> pointers(is_list && value != nullptr && status == CL_SUCCESS ? size / sizeof(void*) : 0);
  if (!pointers.empty()) std::memcpy(pointers.data(), value, pointers.size() * sizeof(void*));
  const bool is_on =
      !is_list && value != nullptr && size == sizeof(cl_bool) && *static_cast<const cl_bool*>(value) != 0;

  const Lock lock;
  const auto kernel = find<Kernel>(handle);
  if (!kernel) return status;
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && is_on) judge_system_flag(call, *kernel);
  if (status != CL_SUCCESS) return status;
  note_use("exec_info");
  if (is_list) kernel->declared[name] = std::move(pointers);
  is_on ? void(kernel->indirect.insert(name)) : void(kernel->indirect.erase(name));
  return status;
}

struct Grid {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* size;
};

void use_argument(Command& command, const Parameter& parameter, const Grid& grid, Use use) {
  const cl_mem_flags flags = use.memory ? use.memory->flags : 0;
  const bool write_only = (flags & CL_MEM_WRITE_ONLY) != 0;
  use.shape = use.scope();
  use.exact = false;
  use.certain = parameter.used;
  use.reads = !parameter.only_stored_to && !write_only;
  use.writes = parameter.writes;
  if (use.writes == Writes::maybe && ((flags & CL_MEM_READ_ONLY) != 0 || use.block->read_only)) use.writes = Writes::no;
  const size_t element = size_of_type(parameter.type);
  if (parameter.by_global_id && element != 0 && grid.dimensions > 0 && grid.size != nullptr) {
    const size_t first = grid.offset != nullptr ? grid.offset[0] : 0;
    use.shape = Span::at(use.start + first * element, grid.size[0] * element).within(use.scope());
    use.exact = !parameter.guarded;
    use.sure_part = Span::at(use.shape.bounds().begin, 1);
  } else if (parameter.stores_first) {
    use.sure_part = Span::at(use.start, 1);
  }
  if (command.context->judged) judge_argument(command, parameter, use);
  command.uses.push_back(std::move(use));
}

void describe_launch(Command& command, cl_kernel handle, const Grid& grid) {
  command.deed = Deed::kernel;
  const auto kernel = find<Kernel>(handle);
  if (!kernel || !command.queue) return;
  command.origin.kernel = kernel->name;
  command.indirect = kernel->indirect;
  command.has_atomics = kernel->signature.has_atomics;
  if (command.has_atomics) note_use("atomics");
  for (cl_uint i = 0; grid.offset != nullptr && i < std::min(grid.dimensions, 3U); ++i)
    command.offset_digest += grid.offset[i] * (2 * i + 1);
  for (size_t i = 0; i < kernel->arguments.size(); ++i) {
    const Argument& argument = kernel->arguments[i];
    const Parameter& parameter = kernel->signature.parameters[i];
    command.value_digest = command.value_digest * 31 + std::hash<std::string>()(argument.value);
    if (const auto memory = argument.memory.lock()) {
      use_argument(command, parameter, grid, {.block = memory->block, .memory = memory, .start = memory->range.begin});
    } else if (const auto block = block_at(argument.pointer)) {
      use_argument(command, parameter, grid, {.block = block, .start = argument.pointer - block->address});
    } else if (argument.was_allocation) {
      if (parameter.used && command.context->judged) report_freed_use(command.origin, argument.pointer);
    } else if (argument.pointer != 0) {
      command.context->uses_system_svm = true;
      if (command.context->judged) judge_alignment(command, parameter, argument.pointer, nullptr);
    }
  }
  if (!kernel->understood && !command.uses.empty()) {
    note_off({"unordered_commands", "write_to_read_only", "host_ptr_without_map"},
             "what a kernel writes is not known where it comes from a binary or a macro");
  }
  for (const auto& [name, pointers] : kernel->declared) {
    for (const uintptr_t pointer : pointers) {
      const auto block = block_at(pointer);
      if (!block && pointer != 0) command.context->uses_system_svm = true;
      if (!block) continue;
      command.uses.push_back({block, nullptr, block->whole(), true, block->read_only ? Writes::no : Writes::maybe,
                              /*exact=*/false, /*certain=*/false, /*declared=*/true});
    }
  }
  // A system pointer needs no declaration, so any kernel of such a program may hold one.
  if (command.context->uses_system_svm) command.indirect.insert(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM);
  follow_pointers(command, *kernel);
}

// A native kernel is host code that may touch anything.
cl_int CL_API_CALL enqueue_native(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* data, size_t size,
                                  cl_uint number, const cl_mem* objects, const void** places, cl_uint count,
                                  const cl_event* list, cl_event* event) {
  Enqueue call("clEnqueueNativeKernel", queue, {count, list, event});
  if (call.judged()) stop_watching(*call.command->context, "a native kernel ran, which may touch any memory");
  for (cl_uint i = 0; objects != nullptr && i < number; ++i) call.use(objects[i], Access::read);
  for (Use& use : call.command->uses) use.writes = Writes::maybe;
  return call.send(driver.clEnqueueNativeKernel, function, data, size, number, objects, places);
}

}  // namespace

cl_int note_pointer_argument(cl_int status, cl_kernel handle, cl_uint index, const void* pointer) {
  const Lock lock;
  if (const auto kernel = find<Kernel>(handle); kernel && status == CL_SUCCESS && index < kernel->arguments.size())
    kernel->arguments[index] = {.pointer = address_of(pointer),
                                .was_allocation = block_at(address_of(pointer)) != nullptr};
  return status;
}

void track_kernels(Table& table) {
  track_programs<&Table::clCreateProgramWithSource>(table, "clCreateProgramWithSource");
  track_programs<&Table::clCreateProgramWithBinary>(table, "clCreateProgramWithBinary");
  track_programs<&Table::clCreateProgramWithIL>(table, "clCreateProgramWithIL");
  track_programs<&Table::clCreateProgramWithBuiltInKernels>(table, "clCreateProgramWithBuiltInKernels");
  track_programs<&Table::clLinkProgram>(table, "clLinkProgram");
  table.clCreateKernel = [](cl_program program, const char* name, cl_int* error) {
    const Call call("clCreateKernel");
    return adopt_kernel(call, driver.clCreateKernel(program, name, error), program);
  };
  table.clCreateKernelsInProgram = create_all_kernels;
  table.clCloneKernel = clone_kernel;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = set_svm_argument;
  table.clSetKernelExecInfo = set_exec_info;
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                    const size_t* global, const size_t* local, auto... sync) {
    Enqueue call("clEnqueueNDRangeKernel", queue, {sync...});
    describe_launch(*call.command, kernel, {dimensions, offset, global});
    return call.send(driver.clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local);
  };
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, auto... sync) {
    Enqueue call("clEnqueueTask", queue, {sync...});
    const size_t one = 1;
    describe_launch(*call.command, kernel, {1, nullptr, &one});
    return call.send(driver.clEnqueueTask, kernel);
  };
  table.clEnqueueNativeKernel = enqueue_native;
}

}  // namespace checker
