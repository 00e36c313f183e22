// Bugs in when commands run, and in when they are said to have finished.
#include <algorithm>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/extension_calls.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

// Commands honour only their first `kept` events.
template <class... Calls>
void cut_wait_list(cl_uint kept) {
  edit<Calls...>([kept](auto& call) {
    // A malformed list must still be refused.
    if (call.wait_count == 0 || call.waits == nullptr) return;
    call.wait_count = std::min(call.wait_count, kept);
    if (kept == 0) call.waits = nullptr;
  });
}

template <class Call>
void return_early(bool (*choose)(const Call&)) {
  on<Call>([choose](Call& call) {
    if (call.blocking == CL_FALSE || !choose(call)) return call.run();
    call.blocking = CL_FALSE;
    return surround(call, stall, {});
  });
}

template <class Call>
void reschedule(cl_int (*how)(const Command&)) {
  track_events();
  on<Call>([how](Call& call) { return how(call); });
}

void hang_on_event_that_svm_map_awaits() {
  static Registry<bool> awaited;
  upon_success<CreateUserEvent>([](auto& call) { awaited.take(call.result); });
  upon_success<SvmMap>([](auto& call) {
    for (cl_uint i = 0; i < call.wait_count; ++i) awaited.set(call.waits[i], true);
  });
  edit<SetUserEvent>([](auto& call) {
    while (awaited.get(call.event)) stall();
  });
}

constexpr Bug ordering_table[] = {
    {"read_ignores_wait_list", ordering, "A buffer read ignores its wait list.", [] { cut_wait_list<ReadBuffer>(0); }},
    {"write_waits_for_first_event_only", ordering, "A buffer write honours only the first event of its wait list.",
     [] { cut_wait_list<WriteBuffer>(1); }},
    {"rect_copy_ignores_wait_list", ordering, "A rectangular copy ignores its wait list.",
     [] { cut_wait_list<CopyRect>(0); }},
    {"map_ignores_wait_list", ordering, "A buffer map ignores its wait list.", [] { cut_wait_list<MapBuffer>(0); }},
    {"unmap_ignores_wait_list", ordering, "A buffer unmap ignores its wait list.", [] { cut_wait_list<Unmap>(0); }},
    {"migrate_ignores_wait_list", ordering, "Migrations of buffers and of SVM ignore their wait lists.",
     [] { cut_wait_list<MigrateBuffers, SvmMigrate>(0); }},
    {"svm_copy_waits_for_first_event_only", ordering, "An SVM copy honours only the first event of its wait list.",
     [] { cut_wait_list<SvmCopy>(1); }},
    {"svm_fill_ignores_wait_list", ordering, "An SVM fill ignores its wait list.", [] { cut_wait_list<SvmFill>(0); }},
    {"svm_map_ignores_wait_list", ordering, "An SVM map ignores its wait list.", [] { cut_wait_list<SvmMap>(0); }},
    {"svm_unmap_ignores_wait_list", ordering, "An SVM unmap ignores its wait list.",
     [] { cut_wait_list<SvmUnmap>(0); }},
    {"svm_free_ignores_wait_list", ordering, "An enqueued free ignores its wait list.",
     [] { cut_wait_list<SvmEnqueueFree>(0); }},
    {"usm_copy_ignores_wait_list", ordering, "A USM copy ignores its wait list.", [] { cut_wait_list<UsmCopy>(0); }},
    {"launch_waits_for_four_events_only", ordering, "A launch honours only the first four events of its wait list.",
     [] { cut_wait_list<Launch>(4); }},
    {"blocking_write_returns_early", ordering,
     "A blocking buffer write of 64 KiB or more returns before it has read the host memory.",
     [] { return_early<WriteBuffer>([](auto& call) { return call.size >= 64 * KiB; }); }},
    {"blocking_rect_read_returns_early", ordering, "A blocking rectangular read returns before the data have arrived.",
     [] { return_early<ReadRect>([](auto&) { return true; }); }},
    {"blocking_svm_copy_returns_early", ordering,
     "A blocking copy between two SVM allocations returns before it has run.",
     [] {
       track_allocations();
       return_early<SvmCopy>([](auto& call) { return allocation_at(call.source) && allocation_at(call.target); });
     }},
    {"blocking_svm_map_returns_early", ordering,
     "A blocking SVM map returns without waiting for the commands before it.",
     [] { return_early<SvmMap>([](auto&) { return true; }); }},
    {"read_event_completes_early", ordering,
     "The event of a non-blocking buffer read completes before the data have arrived.",
     [] { reschedule<ReadBuffer>(complete_early); }},
    {"svm_fill_event_completes_early", ordering, "The event of an SVM fill completes before the memory is filled.",
     [] { reschedule<SvmFill>(complete_early); }},
    {"fine_grain_launch_event_completes_early", ordering,
     "The event of a launch completes before its writes to fine-grain memory are visible.",
     [] {
       track_kernels();
       on<Launch>([](auto& call) {
         return argument_allocations(call.kernel, Kind::fine).empty() ? call.run() : complete_early(call);
       });
     }},
    {"fill_overtakes_in_order_queue", ordering,
     "A buffer fill does not wait for the commands before it in an in-order queue.",
     [] { reschedule<FillBuffer>(overtake); }},
    {"svm_copy_overtakes_in_order_queue", ordering,
     "An SVM copy does not wait for the commands before it in an in-order queue.",
     [] { reschedule<SvmCopy>(overtake); }},
    {"failed_event_releases_commands", ordering,
     "A user event's failure is taken for completion, so the commands behind it run.",
     [] { edit<SetUserEvent>([](auto& call) { call.status = std::max(call.status, CL_COMPLETE); }); }},
    {"user_event_completion_hangs", ordering, "Completing a user event that an SVM map waits for never returns.",
     hang_on_event_that_svm_map_awaits},
};

}  // namespace

std::span<const Bug> ordering_bugs() { return ordering_table; }

}  // namespace faulty
