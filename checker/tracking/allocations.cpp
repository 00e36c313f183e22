#include "checker/tracking/allocations.hpp"

#include "checker/checks/arguments.hpp"
#include "checker/checks/frees.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/report.hpp"
#include "checker/os/pages.hpp"
#include "checker/tracking/hooks.hpp"

namespace checker {
namespace {

// Each costs up to two pages, and one of the kernel's 65,530 mappings a process.
constexpr size_t most_padded = 4096;
constexpr size_t most_remembered = 1024;
constexpr cl_uint largest_type = 128;

auto& freed_blocks = *new std::deque<std::shared_ptr<Block>>;

struct Placement {
  void* from_driver = nullptr;
  uintptr_t address = 0;
};

// Not every driver aligns to a page. Null if there is no room for the padding.
Placement allocate_pages(size_t size, cl_uint alignment, bool& aligns,
                         const std::function<void*(size_t, cl_uint)>& allocator) {
  // The driver is to see an alignment that it may refuse.
  if (aligns && alignment <= largest_type && (alignment & (alignment - 1)) == 0) {
    void* const pages = allocator(os::page_above(size), os::page_size());
    if (pages != nullptr) return {pages, address_of(pages)};
    aligns = false;
  }
  void* const room = allocator(os::page_above(size) + os::page_size(), alignment);
  return {room, os::page_above(address_of(room))};
}

void put_off_free(Block& block, const std::function<cl_int(cl_context, void*)>& deallocator) {
  auto* const context = static_cast<cl_context>(block.context->handle);
  Lock::afterwards([context] { driver.clRetainContext(context); });
  block.keepsakes.emplace_back(block.from_driver, [context, deallocator](void* allocation) {
    Lock::afterwards([=] {
      deallocator(context, allocation);
      driver.clReleaseContext(context);
    });
  });
}

void* CL_API_CALL svm_alloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  const Call call("clSVMAlloc");
  if (const Lock lock; const auto context = find<Context>(handle)) judge_svm_flags(call, *context, flags);
  const bool fine = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  const Nature nature{.storage = Storage::svm,
                      .noun = fine ? "fine-grain SVM" : "coarse-grain SVM",
                      .use_word = (flags & CL_MEM_SVM_ATOMICS) != 0 ? "svm_atomics"
                                  : fine                            ? "svm_fine"
                                                                    : "svm_coarse",
                      .host_visible = fine,
                      .read_only = (flags & CL_MEM_READ_ONLY) != 0};
  return allocate(call, handle, nature, size, alignment,
                  [&](size_t bytes, cl_uint boundary) { return driver.clSVMAlloc(handle, flags, bytes, boundary); });
}

void CL_API_CALL svm_free(cl_context context, void* pointer) {
  deallocate(Call("clSVMFree"), context, Storage::svm, pointer, false,
             [](cl_context owner, void* allocation) { return driver.clSVMFree(owner, allocation), CL_SUCCESS; });
}

using FreeFunction = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

struct OwnFree {
  FreeFunction function;
  void* data;
  std::weak_ptr<Command> command;
};

void CL_CALLBACK run_own_free(cl_command_queue queue, cl_uint count, void** pointers, void* own) {
  const std::unique_ptr<OwnFree> free(static_cast<OwnFree*>(own));
  if (const Lock lock; const auto command = free->command.lock()) learn_ended(command->predecessors);
  const Role role(Party::host);
  free->function(queue, count, pointers, free->data);
}

cl_int CL_API_CALL enqueue_svm_free(cl_command_queue queue, cl_uint number, void** pointers, FreeFunction function,
                                    void* data, cl_uint count, const cl_event* list, cl_event* event) {
  Enqueue call("clEnqueueSVMFree", queue, {count, list, event});
  // A function of the program's frees through clSVMFree, or not at all.
  if (function != nullptr) {
    auto* const own = new OwnFree{function, data, call.command};
    const cl_int status = call.send(driver.clEnqueueSVMFree, number, pointers, run_own_free, own);
    if (status != CL_SUCCESS) delete own;
    return status;
  }
  if (pointers == nullptr || number == 0 || !call.command->queue)
    return call.send(driver.clEnqueueSVMFree, number, pointers, function, data);

  std::vector<void*> sound;
  for (void* pointer : std::vector(pointers, pointers + number)) {
    if (pointer == nullptr) sound.push_back(nullptr);
    const auto block = judge_freed_pointer(call.command->origin, *call.command->context, Storage::svm, pointer);
    if (!block || block->context != call.command->context) continue;
    block->doomed = call.command->origin;
    refresh_watches(*block);
    call.command->frees.push_back(block);
    sound.push_back(block->from_driver);
  }
  if (sound.empty()) {
    const FreeFunction nothing = [](cl_command_queue, cl_uint, void**, void*) {};
    return call.send(driver.clEnqueueSVMFree, number, pointers, nothing, data);
  }
  return call.send(driver.clEnqueueSVMFree, static_cast<cl_uint>(sound.size()), sound.data(), function, data);
}

cl_int CL_API_CALL migrate_svm(cl_command_queue queue, cl_uint number, const void** pointers, const size_t* sizes,
                               cl_mem_migration_flags flags, cl_uint count, const cl_event* list, cl_event* event) {
  Enqueue call("clEnqueueSVMMigrateMem", queue, {count, list, event});
  for (cl_uint i = 0; pointers != nullptr && i < number; ++i) {
    if (sizes != nullptr && sizes[i] != 0) {
      call.use_pointer(pointers[i], Access::none, sizes[i]);
    } else if (const auto block = block_at(address_of(pointers[i]))) {
      call.use_pointer(pointer_to(block->address), Access::none, block->size);
    }
  }
  call.migrate(flags);
  return call.send(driver.clEnqueueSVMMigrateMem, number, pointers, sizes, flags);
}

}  // namespace

void* allocate(const Call& call, cl_context handle, const Nature& nature, size_t size, cl_uint alignment,
               const std::function<void*(size_t, cl_uint)>& allocator) {
  const Lock lock;
  const auto context = find<Context>(handle);
  const bool pads =
      context && context->on_host && addressable_blocks().size() < most_padded && size > 0 && size < SIZE_MAX / 2;
  bool aligns = pads && context->aligns_to_pages;
  Lock::release();
  Placement place = pads ? allocate_pages(size, alignment, aligns, allocator) : Placement{};
  const bool padded = place.from_driver != nullptr;
  if (!padded) place.address = address_of(place.from_driver = allocator(size, alignment));
  Lock::acquire();
  if (place.from_driver == nullptr || !context) return place.from_driver;

  if (padded) context->aligns_to_pages = aligns;
  enter(*context, call);
  note_use(nature.use_word);
  const std::shared_ptr<Block> block(new Block{.storage = nature.storage,
                                               .noun = nature.noun,
                                               .made = call.origin(),
                                               .context = context,
                                               .size = size,
                                               .address = place.address,
                                               .host_view = place.address,
                                               .from_driver = place.from_driver,
                                               .padded = padded && place.address == os::page_below(place.address),
                                               .host_visible = nature.host_visible,
                                               .read_only = nature.read_only,
                                               .reached_by = nature.reached_by});
  // An enqueued free may have run before its call has returned on another thread.
  while (const auto old = block_at(block->address)) retire(*old, old->doomed.value_or(block->made));
  Watch::forget_borrowed(block->on_host());
  addressable_blocks()[block->address] = block;
  ++context->allocations;
  refresh_watches(*block);
  return pointer_to(block->address);
}

cl_int deallocate(const Call& call, cl_context handle, Storage storage, void* pointer, bool waits,
                  const std::function<cl_int(cl_context, void*)>& deallocator) {
  const Lock lock;
  const Origin origin = call.origin();
  const auto context = pointer != nullptr ? find<Context>(handle) : nullptr;
  const auto block = context ? judge_freed_pointer(origin, *context, storage, pointer) : nullptr;
  const bool is_own = block && block->context == context;
  // A USM free must refuse what is not its own. clSVMFree has no way to, and the driver may crash.
  if (context && storage == Storage::svm && !is_own && (!block || block->context->references == 0)) return CL_SUCCESS;
  Commands awaited;
  if (is_own || (block && storage == Storage::svm)) {
    handle = static_cast<cl_context>(block->context->handle);
    pointer = block->from_driver;
    if (waits) awaited = users_of(*block);
    const bool in_use = !waits && judge_free(origin, *block, nullptr);
    retire(*block, origin);
    if (in_use && block->context->references > 0) return put_off_free(*block, deallocator), CL_SUCCESS;
  }
  Lock::release();
  const cl_int status = deallocator(handle, pointer);
  Lock::acquire();
  learn_ended(awaited);
  return status;
}

void retire(Block& block, const Origin& origin) {
  if (block.freed) return;
  block.freed = origin;
  block.mappings.clear();
  refresh_watches(block);
  if (block.is_allocation()) --block.context->allocations;
  if (freed_blocks.size() == most_remembered) freed_blocks.pop_back();
  // A copy, which keeps no context alive.
  freed_blocks.emplace_front(new Block{.storage = block.storage,
                                       .noun = block.noun,
                                       .made = block.made,
                                       .size = block.size,
                                       .address = block.address,
                                       .freed = origin});
  addressable_blocks().erase(block.address);
}

std::shared_ptr<Block> freed_block_at(uintptr_t address) {
  const auto found =
      std::ranges::find_if(freed_blocks, [&](const auto& block) { return address - block->address < block->size; });
  return found != freed_blocks.end() && !block_at(address) ? *found : nullptr;
}

cl_int copy_by_pointer(Enqueue& call, decltype(cl_icd_dispatch::clEnqueueSVMMemcpy) copy, cl_bool blocking, void* to,
                       const void* from, size_t size) {
  call.blocking = blocking;
  if (Span::at(from, size).overlaps(Span::at(to, size))) call.may_add_event = false;
  if (call.judged() && !block_at(address_of(from)) && !block_at(address_of(to)))
    call.command->context->uses_system_svm = true;
  call.use_pointer(from, Access::read, size);
  call.use_pointer(to, Access::write, size);
  return call.send(copy, blocking, to, from, size);
}

cl_int fill_by_pointer(Enqueue& call, decltype(cl_icd_dispatch::clEnqueueSVMMemFill) fill, void* to,
                       const void* pattern, size_t pattern_size, size_t size) {
  call.use_pointer(to, Access::write, size);
  if (call.judged()) judge_fill(*call.command, address_of(to), size, pattern_size);
  return call.send(fill, to, pattern, pattern_size, size);
}

void track_allocations(cl_icd_dispatch& table) {
  table.clSVMAlloc = svm_alloc;
  table.clSVMFree = svm_free;
  table.clEnqueueSVMFree = enqueue_svm_free;
  table.clEnqueueSVMMigrateMem = migrate_svm;
  table.clEnqueueSVMMemcpy = [](cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                                auto... sync) {
    Enqueue call("clEnqueueSVMMemcpy", queue, {sync...});
    if (call.judged()) judge_svm_pointer(call.command->origin, call.command->queue->svm, nullptr);
    return copy_by_pointer(call, driver.clEnqueueSVMMemcpy, blocking, to, from, size);
  };
  table.clEnqueueSVMMemFill = [](cl_command_queue queue, void* to, const void* pattern, size_t pattern_size,
                                 size_t size, auto... sync) {
    Enqueue call("clEnqueueSVMMemFill", queue, {sync...});
    if (call.judged()) judge_svm_pointer(call.command->origin, call.command->queue->svm, to);
    return fill_by_pointer(call, driver.clEnqueueSVMMemFill, to, pattern, pattern_size, size);
  };
}

}  // namespace checker
