// Intel USM and cl_ext_buffer_device_address. Their calls are not in the dispatch table, so the layer hands out its
// own functions when the program asks for their addresses.
#include <CL/cl_ext.h>

#include "checker/checks/report.hpp"
#include "checker/entry/device_address.hpp"
#include "checker/os/pages.hpp"
#include "checker/tracking/allocations.hpp"
#include "checker/tracking/hooks.hpp"
#include "checker/tracking/kernels.hpp"

namespace checker {
namespace {

// One function as each platform has it.
template <class Function>
struct Original {
  // For a call on this object.
  Function operator[](const void* handle) const {
    const Lock lock;
    const auto object = find_object(handle);
    const auto* context = object && object->context ? object->context.get() : dynamic_cast<Context*>(object.get());
    const auto found = by_platform.find(context != nullptr ? context->platform : nullptr);
    return (found != by_platform.end() ? found : by_platform.begin())->second;
  }

  std::map<cl_platform_id, Function> by_platform;
};

using Word = uintptr_t;
using AnyCommand = cl_int(CL_API_CALL*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Originals {
  Original<clHostMemAllocINTEL_fn> host_alloc;
  Original<clDeviceMemAllocINTEL_fn> device_alloc;
  Original<clSharedMemAllocINTEL_fn> shared_alloc;
  Original<clMemFreeINTEL_fn> free, blocking_free;
  Original<clGetMemAllocInfoINTEL_fn> info;
  Original<clSetKernelArgMemPointerINTEL_fn> set_argument;
  Original<clEnqueueMemFillINTEL_fn> fill;
  Original<clEnqueueMemsetINTEL_fn> memset;
  Original<clEnqueueMemcpyINTEL_fn> copy;
  Original<clEnqueueMigrateMemINTEL_fn> migrate;
  Original<clEnqueueMemAdviseINTEL_fn> advise;
  Original<device_address::SetArgument> set_device_pointer;
  std::vector<AnyCommand> others;
};

Originals& original = *new Originals;

// Swaps the driver's function for the layer's, if it is the one asked for.
struct Lookup {
  template <class Function>
  void wrap(std::string_view candidate, Original<Function>& kept, std::type_identity_t<Function> wrapper) {
    if (name != candidate) return;
    kept.by_platform[platform] = reinterpret_cast<Function>(address);
    address = reinterpret_cast<void*>(wrapper);
  }

  cl_platform_id platform;
  std::string_view name;
  void* address;
};

// The program is not to see the padding.
cl_int CL_API_CALL get_allocation_info(cl_context context, const void* pointer, cl_mem_info_intel name, size_t capacity,
                                       void* value, size_t* size_out) {
  const auto query = original.info[context];
  Span own;
  if (const Lock lock; const auto block = block_at(address_of(pointer))) {
    if (block->context->handle == context) own = block->on_host();
  } else if (const auto next = addressable_blocks().upper_bound(address_of(pointer)); pointer != nullptr) {
    const auto in_padding = [&](const Block& near) {
      return near.padded &&
             Span{address_of(near.from_driver), os::page_above(near.on_host().end)}.overlaps(Span::at(pointer, 1));
    };
    if ((next != addressable_blocks().end() && in_padding(*next->second)) ||
        (next != addressable_blocks().begin() && in_padding(*std::prev(next)->second)))
      pointer = &original;
  }
  const cl_int status = query(context, pointer, name, capacity, value, size_out);
  if (status != CL_SUCCESS || own.empty() || value == nullptr) return status;
  if (name == CL_MEM_ALLOC_BASE_PTR_INTEL && *static_cast<void**>(value) != nullptr)
    *static_cast<void**>(value) = pointer_to(own.begin);
  if (name == CL_MEM_ALLOC_SIZE_INTEL && *static_cast<size_t*>(value) != 0) *static_cast<size_t*>(value) = own.size();
  return status;
}

void wrap_allocation_calls(Lookup& lookup) {
  using Properties = const cl_mem_properties_intel*;
  lookup.wrap("clHostMemAllocINTEL", original.host_alloc,
              [](cl_context context, Properties properties, size_t size, cl_uint alignment, cl_int* error) {
                return allocate(
                    Call("clHostMemAllocINTEL"), context,
                    {Storage::usm, "host USM", "usm_host", true, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL}, size,
                    alignment, [&](auto... extent) {
                      return original.host_alloc[context](context, properties, extent..., error);
                    });
              });
  lookup.wrap("clDeviceMemAllocINTEL", original.device_alloc,
              [](cl_context context, cl_device_id device, Properties properties, size_t size, cl_uint alignment,
                 cl_int* error) {
                return allocate(
                    Call("clDeviceMemAllocINTEL"), context,
                    {Storage::usm, "device USM", "usm_device", false, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL},
                    size, alignment, [&](auto... extent) {
                      return original.device_alloc[context](context, device, properties, extent..., error);
                    });
              });
  lookup.wrap("clSharedMemAllocINTEL", original.shared_alloc,
              [](cl_context context, cl_device_id device, Properties properties, size_t size, cl_uint alignment,
                 cl_int* error) {
                return allocate(
                    Call("clSharedMemAllocINTEL"), context,
                    {Storage::usm, "shared USM", "usm_shared", true, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL},
                    size, alignment, [&](auto... extent) {
                      return original.shared_alloc[context](context, device, properties, extent..., error);
                    });
              });
  lookup.wrap("clMemFreeINTEL", original.free, [](cl_context context, void* pointer) {
    return deallocate(Call("clMemFreeINTEL"), context, Storage::usm, pointer, false, original.free[context]);
  });
  lookup.wrap("clMemBlockingFreeINTEL", original.blocking_free, [](cl_context context, void* pointer) {
    return deallocate(Call("clMemBlockingFreeINTEL"), context, Storage::usm, pointer, true,
                      original.blocking_free[context]);
  });
  lookup.wrap("clGetMemAllocInfoINTEL", original.info, get_allocation_info);
}

void wrap_command_calls(Lookup& lookup) {
  lookup.wrap("clEnqueueMemcpyINTEL", original.copy,
              [](cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size, auto... sync) {
                Enqueue call("clEnqueueMemcpyINTEL", queue, {sync...});
                return copy_by_pointer(call, original.copy[queue], blocking, to, from, size);
              });
  lookup.wrap(
      "clEnqueueMemFillINTEL", original.fill,
      [](cl_command_queue queue, void* to, const void* pattern, size_t pattern_size, size_t size, auto... sync) {
        Enqueue call("clEnqueueMemFillINTEL", queue, {sync...});
        return fill_by_pointer(call, original.fill[queue], to, pattern, pattern_size, size);
      });
  lookup.wrap("clEnqueueMemsetINTEL", original.memset,
              [](cl_command_queue queue, void* to, cl_int value, size_t size, auto... sync) {
                Enqueue call("clEnqueueMemsetINTEL", queue, {sync...});
                call.use_pointer(to, Access::write, size);
                return call.send(original.memset[queue], to, value, size);
              });
  lookup.wrap("clEnqueueMigrateMemINTEL", original.migrate,
              [](cl_command_queue queue, const void* pointer, size_t size, cl_mem_migration_flags flags, auto... sync) {
                Enqueue call("clEnqueueMigrateMemINTEL", queue, {sync...});
                call.use_pointer(pointer, Access::none, size);
                call.migrate(flags);
                return call.send(original.migrate[queue], pointer, size, flags);
              });
  lookup.wrap("clEnqueueMemAdviseINTEL", original.advise,
              [](cl_command_queue queue, const void* pointer, size_t size, cl_mem_advice_intel advice, auto... sync) {
                Enqueue call("clEnqueueMemAdviseINTEL", queue, {sync...});
                call.use_pointer(pointer, Access::none, size);
                call.migrate(0);
                return call.send(original.advise[queue], pointer, size, advice);
              });
}

void wrap_argument_calls(Lookup& lookup) {
  lookup.wrap("clSetKernelArgMemPointerINTEL", original.set_argument,
              [](cl_kernel kernel, cl_uint index, const void* pointer) {
                const cl_int status = original.set_argument[kernel](kernel, index, pointer);
                return note_pointer_argument(status, kernel, index, pointer);
              });
  lookup.wrap("clSetKernelArgDevicePointerEXT", original.set_device_pointer,
              [](cl_kernel kernel, cl_uint index, cl_ulong address) {
                const cl_int status = original.set_device_pointer[kernel](kernel, index, address);
                return note_pointer_argument(status, kernel, index, pointer_to(static_cast<uintptr_t>(address)));
              });
}

// A command of another extension may order and use anything. Its arguments are passed on as the words that they are.
template <size_t slot>
cl_int CL_API_CALL send_other(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k,
                              Word l) {
  const Call call("");
  const AnyCommand function = [] {
    const Lock lock;
    for (const auto& object : all_objects()) {
      if (auto* context = dynamic_cast<Context*>(object.get()))
        stop_judging(*context, "the program enqueues commands of an extension that the layer does not know");
    }
    return original.others.at(slot);
  }();
  return function(a, b, c, d, e, f, g, h, i, j, k, l);
}

void* wrap_other_command(void* address) {
  static constexpr auto senders = []<size_t... slots>(std::index_sequence<slots...>) {
    return std::array<AnyCommand, sizeof...(slots)>{send_other<slots>...};
  }
  (std::make_index_sequence<32>());
  const auto function = reinterpret_cast<AnyCommand>(address);
  const size_t slot = std::ranges::find(original.others, function) - original.others.begin();
  if (slot == senders.size()) return address;
  if (slot == original.others.size()) original.others.push_back(function);
  return reinterpret_cast<void*>(senders.at(slot));
}

void* wrap(cl_platform_id platform, const char* name, void* address) {
  if (address == nullptr) return nullptr;
  const Lock lock;
  Lookup lookup{platform, name, address};
  wrap_allocation_calls(lookup);
  wrap_command_calls(lookup);
  wrap_argument_calls(lookup);
  // The loader's own functions for OpenGL and EGL lead through the table.
  const bool is_other = lookup.address == address && lookup.name.starts_with("clEnqueue") &&
                        lookup.name.find("GLObjects") == std::string_view::npos;
  return is_other ? wrap_other_command(address) : lookup.address;
}

}  // namespace

void track_extensions(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return wrap(platform, name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
  table.clGetExtensionFunctionAddress = [](const char* name) {
    return wrap(nullptr, name, driver.clGetExtensionFunctionAddress(name));
  };
}

}  // namespace checker
