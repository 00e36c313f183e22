// Intel USM and cl_ext_buffer_device_address. Their calls are not in the dispatch table, so the layer hands out its
// own functions when the application asks for their addresses.
#include <CL/cl_ext.h>

#include <algorithm>
#include <atomic>
#include <string_view>

#include "checker/entry/device_address.hpp"
#include "checker/perturb/enqueue.hpp"
#include "checker/perturb/hooks.hpp"
#include "checker/perturb/kernels.hpp"
#include "checker/perturb/svm.hpp"

namespace perturb {
namespace {

struct {
  std::atomic<clHostMemAllocINTEL_fn> host_alloc;
  std::atomic<clDeviceMemAllocINTEL_fn> device_alloc;
  std::atomic<clSharedMemAllocINTEL_fn> shared_alloc;
  std::atomic<clMemFreeINTEL_fn> free;
  std::atomic<clMemBlockingFreeINTEL_fn> blocking_free;
  std::atomic<clSetKernelArgMemPointerINTEL_fn> set_argument;
  std::atomic<clEnqueueMemFillINTEL_fn> fill;
  std::atomic<clEnqueueMemsetINTEL_fn> memset;
  std::atomic<clEnqueueMemcpyINTEL_fn> copy;
  std::atomic<clEnqueueMigrateMemINTEL_fn> migrate;
  std::atomic<clEnqueueMemAdviseINTEL_fn> advise;
  std::atomic<device_address::SetArgument> set_device_pointer;
} extension;

void retire_usm(cl_context handle, const void* pointer, bool wait) {
  const Lock lock;
  const auto block = block_at(pointer);
  // Where the memory is not the host's, its users are not known.
  if (const auto context = find<Context>(handle); context && !context->on_host && wait) {
    for (const auto& command : pending_commands(*context)) flush(*command->queue);
    settle(*context);
  }
  // The driver refuses anything else, and the allocation lives on.
  if (!block || block->address != pointer || block->context->handle != handle) return;
  if (block->storage == Storage::svm) return;
  if (wait) {
    Events users = pending_commands(*block->context);
    // Which queues the users depend on is the driver's to work out here.
    for (const auto& command : users) flush(*command->queue);
    std::erase_if(users, [&](const auto& command) {
      const auto& uses = command->work.uses;
      return std::none_of(uses.begin(), uses.end(), [&](const Use& use) { return use.block == block; });
    });
    wait_for(users);
  }
  retire_allocation(pointer);
}

// Swaps the driver's function for the layer's, if it is the one asked for.
struct Lookup {
  template <class Function>
  void wrap(std::string_view candidate, std::atomic<Function>& original, std::type_identity_t<Function> wrapper) {
    if (name != candidate) return;
    original = reinterpret_cast<Function>(address);
    address = reinterpret_cast<void*>(wrapper);
  }

  std::string_view name;
  void* address;
};

void wrap_allocation_calls(Lookup& lookup) {
  using Properties = const cl_mem_properties_intel*;
  lookup.wrap("clHostMemAllocINTEL", extension.host_alloc,
              [](cl_context context, Properties properties, size_t size, auto... rest) {
                void* pointer = extension.host_alloc.load()(context, properties, size, rest...);
                return adopt_allocation(context, {Storage::usm, true, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL},
                                        pointer, size);
              });
  lookup.wrap("clDeviceMemAllocINTEL", extension.device_alloc,
              [](cl_context context, cl_device_id device, Properties properties, size_t size, auto... rest) {
                void* pointer = extension.device_alloc.load()(context, device, properties, size, rest...);
                return adopt_allocation(
                    context, {Storage::usm, false, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL}, pointer, size);
              });
  lookup.wrap("clSharedMemAllocINTEL", extension.shared_alloc,
              [](cl_context context, cl_device_id device, Properties properties, size_t size, auto... rest) {
                void* pointer = extension.shared_alloc.load()(context, device, properties, size, rest...);
                return adopt_allocation(context, {Storage::usm, true, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL},
                                        pointer, size);
              });
  lookup.wrap("clMemFreeINTEL", extension.free, [](cl_context context, void* pointer) {
    retire_usm(context, pointer, false);
    return extension.free.load()(context, pointer);
  });
  lookup.wrap("clMemBlockingFreeINTEL", extension.blocking_free, [](cl_context context, void* pointer) {
    retire_usm(context, pointer, true);
    // The driver's own blocking free may wait for whole queues, and so for gates that nobody is about to open.
    return extension.free.load()(context, pointer);
  });
}

void wrap_command_calls(Lookup& lookup) {
  lookup.wrap("clEnqueueMemcpyINTEL", extension.copy,
              [](auto... arguments) { return copy_by_pointer(extension.copy, arguments...); });
  lookup.wrap("clEnqueueMemFillINTEL", extension.fill,
              [](auto... arguments) { return fill_by_pointer(extension.fill, arguments...); });
  lookup.wrap("clEnqueueMemsetINTEL", extension.memset,
              [](cl_command_queue queue, void* to, cl_int value, size_t size, auto... sync) {
                Enqueue command(queue, {sync...});
                command.work.use_pointer(to, Access::write, size);
                return command.send(extension.memset.load(), to, value, size);
              });
  lookup.wrap("clEnqueueMigrateMemINTEL", extension.migrate,
              [](cl_command_queue queue, const void* pointer, size_t size, cl_mem_migration_flags flags, auto... sync) {
                Enqueue command(queue, {sync...});
                command.work.use_pointer(pointer, Access::none, size);
                command.work.migrate(flags);
                return command.send(extension.migrate.load(), pointer, size, flags);
              });
  lookup.wrap("clEnqueueMemAdviseINTEL", extension.advise,
              [](cl_command_queue queue, const void* pointer, size_t size, cl_mem_advice_intel advice, auto... sync) {
                Enqueue command(queue, {sync...});
                command.work.use_pointer(pointer, Access::none, size);
                return command.send(extension.advise.load(), pointer, size, advice);
              });
}

void wrap_argument_calls(Lookup& lookup) {
  lookup.wrap("clSetKernelArgMemPointerINTEL", extension.set_argument,
              [](cl_kernel kernel, cl_uint index, const void* pointer) {
                return note_pointer_argument(extension.set_argument.load()(kernel, index, pointer), kernel, index,
                                             pointer);
              });
  lookup.wrap("clSetKernelArgDevicePointerEXT", extension.set_device_pointer,
              [](cl_kernel kernel, cl_uint index, cl_ulong address) {
                const cl_int status = extension.set_device_pointer.load()(kernel, index, address);
                return note_pointer_argument(status, kernel, index, reinterpret_cast<const void*>(address));
              });
}

void* CL_API_CALL get_function(cl_platform_id platform, const char* name) {
  void* address = below().clGetExtensionFunctionAddressForPlatform(platform, name);
  if (address == nullptr) return nullptr;
  Lookup lookup{name, address};
  // The blocking free ends in the plain one.
  if (lookup.name == "clMemBlockingFreeINTEL") get_function(platform, "clMemFreeINTEL");
  wrap_allocation_calls(lookup);
  wrap_command_calls(lookup);
  wrap_argument_calls(lookup);
  return lookup.address;
}

}  // namespace

void hook_extensions(cl_icd_dispatch& table) { table.clGetExtensionFunctionAddressForPlatform = get_function; }

}  // namespace perturb
