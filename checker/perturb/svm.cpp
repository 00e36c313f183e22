#include "checker/perturb/svm.hpp"

#include "checker/perturb/enqueue.hpp"
#include "checker/perturb/hooks.hpp"

namespace perturb {
namespace {

void* CL_API_CALL svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  const Nature nature{Storage::svm, (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0, 0, (flags & CL_MEM_READ_ONLY) != 0};
  return adopt_allocation(context, nature, below().clSVMAlloc(context, flags, size, alignment), size);
}

void CL_API_CALL svm_free(cl_context context, void* pointer) {
  Lock(), retire_allocation(pointer);
  below().clSVMFree(context, pointer);
}

cl_int CL_API_CALL enqueue_svm_free(cl_command_queue queue, cl_uint number, void** pointers,
                                    void(CL_CALLBACK* function)(cl_command_queue, cl_uint, void**, void*), void* data,
                                    cl_uint count, const cl_event* list, cl_event* event) {
  Enqueue command(queue, {count, list, event});
  // A function of the application's frees through clSVMFree, or not at all.
  if (function == nullptr && pointers != nullptr) {
    command.work.before = [freed = std::vector(pointers, pointers + number)] {
      for (const void* pointer : freed) retire_allocation(pointer);
    };
  }
  return command.send(below().clEnqueueSVMFree, number, pointers, function, data);
}

cl_int CL_API_CALL migrate_svm(cl_command_queue queue, cl_uint number, const void** pointers, const size_t* sizes,
                               cl_mem_migration_flags flags, cl_uint count, const cl_event* list, cl_event* event) {
  Enqueue command(queue, {count, list, event});
  for (cl_uint i = 0; pointers != nullptr && i < number; ++i) {
    if (sizes != nullptr && sizes[i] != 0) {
      command.work.use_pointer(pointers[i], Access::none, sizes[i]);
    } else if (const auto block = block_at(pointers[i])) {
      command.work.use_pointer(block->address, Access::none, to_the_end);
    }
  }
  command.work.migrate(flags);
  return command.send(below().clEnqueueSVMMigrateMem, number, pointers, sizes, flags);
}

}  // namespace

void* adopt_allocation(cl_context context, Nature nature, void* pointer, size_t size) {
  if (pointer == nullptr) return nullptr;
  const Lock lock;
  const auto block = std::make_shared<Block>(Block{nature});
  block->context = find<Context>(context);
  if (!block->context || !block->context->on_host) return pointer;
  fill_with_junk(pointer, size);
  block->context->enter();
  block->address = block->host_view = static_cast<std::byte*>(pointer);
  block->size = size;
  if (block->host_visible) {
    ++block->context->host_visible_blocks;
  } else {
    block->close_vault();
  }
  addressable_blocks()[block->address] = block;
  return pointer;
}

void retire_allocation(const void* pointer) {
  const auto block = block_at(pointer);
  if (!block || block->address != pointer || !block->is_allocation()) return;
  if (block->host_visible) --block->context->host_visible_blocks;
  block->freed = true;
  addressable_blocks().erase(block->address);
}

cl_int copy_by_pointer(decltype(cl_icd_dispatch::clEnqueueSVMMemcpy) copy, cl_command_queue queue, cl_bool blocking,
                       void* to, const void* from, size_t size, cl_uint count, const cl_event* list, cl_event* event) {
  // The layer asks for an event with every command, and a driver's error path may survive only without one.
  const auto source = reinterpret_cast<uintptr_t>(from);
  const auto destination = reinterpret_cast<uintptr_t>(to);
  if (from != nullptr && to != nullptr && source < destination + size && destination < source + size)
    return CL_MEM_COPY_OVERLAP;
  Enqueue command(queue, {count, list, event});
  command.blocking = blocking;
  command.work.use_pointer(from, Access::read, size);
  command.work.use_pointer(to, Access::write, size);
  return command.send(copy, CL_FALSE, to, from, size);
}

cl_int fill_by_pointer(decltype(cl_icd_dispatch::clEnqueueSVMMemFill) fill, cl_command_queue queue, void* to,
                       const void* pattern, size_t pattern_size, size_t size, cl_uint count, const cl_event* list,
                       cl_event* event) {
  Enqueue command(queue, {count, list, event});
  command.work.use_pointer(to, Access::write, size);
  return command.send(fill, to, pattern, pattern_size, size);
}

void hook_svm(cl_icd_dispatch& table) {
  table.clSVMAlloc = svm_alloc;
  table.clSVMFree = svm_free;
  table.clEnqueueSVMFree = enqueue_svm_free;
  table.clEnqueueSVMMigrateMem = migrate_svm;
  table.clEnqueueSVMMemcpy = [](auto... arguments) {
    return copy_by_pointer(below().clEnqueueSVMMemcpy, arguments...);
  };
  table.clEnqueueSVMMemFill = [](auto... arguments) {
    return fill_by_pointer(below().clEnqueueSVMMemFill, arguments...);
  };
}

}  // namespace perturb
