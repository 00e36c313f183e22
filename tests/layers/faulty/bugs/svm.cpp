// Bugs in allocating, freeing, copying, filling and migrating SVM.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/commands.hpp"
#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/extension_calls.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

// Moves allocations off their alignment by `skew(alignment)` bytes.
void skew_svm(size_t (*skew)(cl_uint alignment)) {
  static Registry<size_t> skews;
  static constexpr auto real_base = [](void* shown) -> void* { return static_cast<char*>(shown) - skews.take(shown); };
  on<SvmAlloc>([skew](SvmAlloc& call) -> void* {
    const size_t extra = call.size == 0 || call.size > 64 * MiB ? 0 : skew(call.alignment);
    call.size += extra;
    auto* base = static_cast<char*>(call.run());
    if (base == nullptr) return nullptr;
    skews.set(base + extra, extra);
    return base + extra;
  });
  edit<SvmFree>([](auto& call) { call.pointer = real_base(call.pointer); });
  on<SvmEnqueueFree>([](SvmEnqueueFree& call) {
    if (call.callback != nullptr || call.pointers == nullptr) return call.run();
    std::vector<void*> bases(call.count);
    std::transform(call.pointers, call.pointers + call.count, bases.begin(), real_base);
    call.pointers = bases.data();
    return call.run();
  });
}

// The chosen copies move nothing: a copy cannot be empty, so the target is put back afterwards.
void lose_svm_copies(bool (*choose)(const SvmCopy&)) {
  track_allocations();
  on<SvmCopy>([choose](SvmCopy& call) {
    if (call.target == nullptr || call.source == nullptr || call.size == 0 || !choose(call)) return call.run();
    auto* target = static_cast<unsigned char*>(call.target);
    const auto saved = std::make_shared<Bytes>();
    return surround(
        call, [saved, target, size = call.size] { saved->assign(target, target + size); },
        [saved, target] { std::copy(saved->begin(), saved->end(), target); });
  });
}

template <class Call>
cl_int postpone_if_held(Call& call, cl_command_type type) {
  if (!commands_are_held()) return call.run();
  return postpone(call, type, [call](cl_command_queue queue, cl_event* event) { return run_on(call, queue, event); });
}

cl_int free_from_late_array(SvmEnqueueFree& call) {
  if (call.callback == nullptr || call.pointers == nullptr || call.count == 0 || !commands_are_held())
    return call.run();
  const SvmEnqueueFree asked = call;
  call.callback = [](cl_command_queue, cl_uint, void**, void*) {};
  return surround(call, {}, [asked] { asked.callback(asked.queue, asked.count, asked.pointers, asked.user_data); });
}

cl_int fill_with_cached_pattern(SvmFill& call) {
  static Registry<Bytes> last_patterns;
  if (call.pattern == nullptr || call.pattern_size < 16 || call.pattern_size > 128) return call.run();
  const auto* given = static_cast<const unsigned char*>(call.pattern);
  const Bytes pattern = last_patterns.with(call.queue, [&](Bytes& last) {
    if (last.size() != call.pattern_size) last.assign(given, given + call.pattern_size);
    return last;
  });
  call.pattern = pattern.data();
  return call.run();
}

cl_int migrate_and_discard_the_rest(SvmMigrate& call) {
  if (call.count == 0 || call.pointers == nullptr || call.sizes == nullptr || call.sizes[0] == 0) return call.run();
  const AllocationRef allocation = allocation_at(call.pointers[0]);
  if (!allocation) return call.run();
  return surround(call, {}, [allocation, end = allocation->offset_of(call.pointers[0]) + call.sizes[0]] {
    touch(allocation,
          [end](unsigned char* bytes, size_t size) { std::fill(bytes + std::min(end, size), bytes + size, 0); });
  });
}

// Coarse-grain allocations of up to a page come from one block. `claim` returns an offset and moves `used` on.
void pool_small_svm(size_t (*claim)(std::atomic<size_t>& used, size_t size)) {
  constexpr size_t capacity = 4 * MiB;
  static std::atomic<char*> pool = nullptr;
  on<SvmAlloc>([claim](SvmAlloc& call) -> void* {
    static std::atomic<size_t> used = 0;
    if (call.flags != CL_MEM_READ_WRITE || call.alignment != 0 || call.size == 0 || call.size > page) return call.run();
    static char* const block = pool = static_cast<char*>(below().clSVMAlloc(call.context, call.flags, capacity, 0));
    const size_t offset = claim(used, call.size);
    return block != nullptr && offset + page <= capacity ? block + offset : call.run();
  });
  edit<SvmFree>([](auto& call) {
    const char* block = pool;
    if (block != nullptr && call.pointer >= block && call.pointer < block + capacity) call.pointer = nullptr;
  });
}

constexpr Bug svm_table[] = {
    {"svm_alloc_alignment_ignored", data,
     "clSVMAlloc gives only half of any alignment of 64 bytes or more that was asked for.",
     [] { skew_svm([](cl_uint alignment) -> size_t { return alignment >= 64 ? alignment / 2 : 0; }); }},
    {"svm_alloc_default_alignment_64", data,
     "clSVMAlloc with alignment 0 aligns to 64 bytes, less than the largest data type needs.",
     [] { skew_svm([](cl_uint alignment) -> size_t { return alignment == 0 ? 64 : 0; }); }},
    {"svm_alloc_fails_with_two_devices", error_code,
     "clSVMAlloc of fine-grain memory fails in a context of several devices.",
     [] {
       on<SvmAlloc>([](auto& call) {
         const bool fails = (call.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 && devices_of(call.context).size() > 1;
         return fails ? nullptr : call.run();
       });
     }},
    {"svm_free_callback_gets_first_pointer_only", data,
     "The callback of an enqueued free is given only the first pointer.",
     [] {
       edit<SvmEnqueueFree>([](auto& call) {
         if (call.callback != nullptr) call.count = std::min(call.count, 1U);
       });
     }},
    {"svm_free_array_read_late", data,
     "An enqueued free that has to wait gives its callback the caller's array as it is by then.",
     [] {
       track_events();
       on<SvmEnqueueFree>(free_from_late_array);
     }},
    {"svm_free_with_callback_discards_contents", data,
     "An enqueued free discards the first allocation's contents though a callback takes the freeing over.",
     [] {
       track_allocations();
       on<SvmEnqueueFree>([](auto& call) {
         if (call.callback == nullptr || call.pointers == nullptr || call.count == 0) return call.run();
         return surround(call, zeroing(call.pointers[0]), {});
       });
     }},
    {"svm_copy_host_to_host_moves_nothing", data,
     "An SVM copy between two ranges of ordinary host memory moves nothing.",
     [] { lose_svm_copies([](auto& call) { return !allocation_at(call.source) && !allocation_at(call.target); }); }},
    {"svm_copy_from_unaligned_host_moves_nothing", data,
     "An SVM copy of 4 KiB or more from host memory at an odd address moves nothing.",
     [] {
       lose_svm_copies(
           [](auto& call) { return call.size >= page && !allocation_at(call.source) && !aligned(call.source, 2); });
     }},
    {"svm_copy_between_grains_moves_nothing", data,
     "An SVM copy between a coarse-grain and a fine-grain allocation moves nothing.",
     [] {
       lose_svm_copies([](auto& call) {
         const AllocationRef source = allocation_at(call.source);
         const AllocationRef target = allocation_at(call.target);
         return source && target && source->kind != target->kind;
       });
     }},
    {"svm_copy_source_offset_ignored", data,
     "A copy between two SVM allocations reads from the start of the source allocation.",
     [] {
       track_allocations();
       edit<SvmCopy>([](auto& call) {
         const AllocationRef source = allocation_at(call.source);
         const AllocationRef target = allocation_at(call.target);
         if (source && target && source != target) call.source = source->base;
       });
     }},
    {"svm_copy_capped_at_32m", data, "An SVM copy stops after 32 MiB.",
     [] { edit<SvmCopy>([](auto& call) { call.size = std::min(call.size, 32 * MiB); }); }},
    {"svm_fill_drops_tail_past_1m", data, "An SVM fill of more than 1 MiB covers whole pages only.",
     [] {
       edit<SvmFill>([](auto& call) {
         if (call.size > MiB) call.size -= call.size % page;
       });
     }},
    {"svm_fill_pattern_read_late", data, "An SVM fill that has to wait reads its pattern when it executes.",
     [] {
       track_events();
       on<SvmFill>([](auto& call) { return postpone_if_held(call, CL_COMMAND_SVM_MEMFILL); });
     }},
    {"svm_fill_reuses_last_pattern", data,
     "An SVM fill reuses its queue's previous pattern of 16 bytes or more when the sizes agree.",
     [] { on<SvmFill>(fill_with_cached_pattern); }},
    {"svm_migrate_partial_discards_rest", data,
     "Migrating part of an SVM allocation discards the bytes after that part.",
     [] {
       track_allocations();
       on<SvmMigrate>(migrate_and_discard_the_rest);
     }},
    {"svm_alloc_pool_rounds_down", data,
     "Small SVM allocations are spaced by their size rounded down to 128 bytes, and so overlap.",
     [] { pool_small_svm([](auto& used, size_t size) { return used.fetch_add(size / 128 * 128); }); }},
    {"svm_alloc_pool_not_locked", data, "Threads that allocate small SVM at the same time are given the same block.",
     [] {
       pool_small_svm([](auto& used, size_t) {
         const size_t offset = used;
         linger();
         used = offset + page;
         return offset;
       });
       // Keeps each thread's bytes in the block for long enough to meet another's.
       upon_success<SvmUnmap, SvmCopy>([](auto&) { linger(); });
     }},
    {"svm_free_of_null_crashes", data, "clSVMFree of NULL crashes.",
     [] {
       edit<SvmFree>([](auto& call) {
         if (call.pointer == nullptr) std::abort();
       });
     }},
    {"svm_free_takes_effect_at_enqueue", ordering,
     "An enqueued free discards its first allocation at once, ahead of earlier commands.",
     [] {
       track_allocations();
       edit<SvmEnqueueFree>([](auto& call) {
         if (call.callback == nullptr && call.pointers != nullptr && call.count > 0) zeroing(call.pointers[0])();
       });
     }},
    {"svm_byte_fill_starts_at_word", data,
     "An SVM fill with a 1-byte pattern rounds its address down to a multiple of 4.",
     [] {
       edit<SvmFill>([](auto& call) {
         if (call.pattern_size == 1)
           call.pointer = static_cast<char*>(call.pointer) - reinterpret_cast<uintptr_t>(call.pointer) % 4;
       });
     }},
    {"migrate_to_host_discards_allocation", data, "Migrating SVM or USM to the host discards its contents.",
     [] {
       track_allocations();
       on<SvmMigrate>([](auto& call) {
         const bool chosen = call.flags == CL_MIGRATE_MEM_OBJECT_HOST && call.count > 0 && call.pointers != nullptr;
         return chosen ? surround(call, {}, zeroing(call.pointers[0])) : call.run();
       });
       on<UsmMigrate>([](auto& call) {
         return call.flags == CL_MIGRATE_MEM_OBJECT_HOST ? surround(call, {}, zeroing(call.pointer)) : call.run();
       });
     }},
};

}  // namespace

std::span<const Bug> svm_bugs() { return svm_table; }

}  // namespace faulty
