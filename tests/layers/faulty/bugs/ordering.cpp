// Bugs in when commands run, and in when they are said to have finished.
#include <algorithm>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/kernels.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/emulation/scheduling.hpp"
#include "tests/layers/faulty/extension_calls.hpp"
#include "tests/layers/faulty/history/calls.hpp"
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

template <class... Calls>
void never_block() {
  edit<Calls...>([](auto& call) { call.blocking = CL_FALSE; });
}

// As if every queue were in order.
void finish_last_read_only() {
  static Registry<cl_event> last_reads;
  on<ReadBuffer>([](ReadBuffer& call) {
    cl_event own = nullptr;
    if (call.event == nullptr) call.event = &own;
    const cl_int status = call.run();
    if (status != CL_SUCCESS) return status;
    if (own == nullptr) below().clRetainEvent(*call.event);
    if (cl_event earlier = last_reads.take(call.queue)) below().clReleaseEvent(earlier);
    last_reads.set(call.queue, *call.event);
    return status;
  });
  on<Finish>([](Finish& call) {
    const auto properties =
        ask<cl_command_queue_properties>(below().clGetCommandQueueInfo, call.queue, CL_QUEUE_PROPERTIES);
    cl_event last = last_reads.take(call.queue);
    if (last == nullptr) return call.run();
    const bool unordered = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    const cl_int status = unordered ? below().clWaitForEvents(1, &last) : call.run();
    below().clReleaseEvent(last);
    return status;
  });
}

// The chosen calls take the failure of the one event that they wait for as its completion.
template <class... Calls>
void run_behind_failure() {
  static Registry<cl_event> stand_ins;
  on<Calls...>([](auto& call) {
    if (call.wait_count != 1 || call.waits == nullptr ||
        ask<cl_command_type>(below().clGetEventInfo, call.waits[0], CL_EVENT_COMMAND_TYPE) != CL_COMMAND_USER)
      return call.run();
    cl_event stand_in = stand_ins.with(call.waits[0], [&](cl_event& made) {
      return made != nullptr ? made : made = below().clCreateUserEvent(context_of(call.queue), nullptr);
    });
    call.waits = &stand_in;
    return call.run();
  });
  edit<SetUserEvent>([](auto& call) {
    if (cl_event stand_in = stand_ins.take(call.event)) {
      below().clSetUserEventStatus(stand_in, CL_COMPLETE);
      below().clReleaseEvent(stand_in);
    }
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
    {"copy_ignores_wait_list", ordering, "A buffer copy ignores its wait list.", [] { cut_wait_list<CopyBuffer>(0); }},
    {"fill_ignores_wait_list", ordering, "A buffer fill ignores its wait list.", [] { cut_wait_list<FillBuffer>(0); }},
    {"rect_read_ignores_wait_list", ordering, "A rectangular read ignores its wait list.",
     [] { cut_wait_list<ReadRect>(0); }},
    {"image_map_ignores_wait_list", ordering, "An image map ignores its wait list.",
     [] { cut_wait_list<MapImage>(0); }},
    {"image_commands_ignore_wait_lists", ordering, "Reads, writes, fills and copies of images ignore their wait lists.",
     [] {
       cut_wait_list<history::ReadImage, history::WriteImage, history::FillImage, history::CopyImage,
                     history::CopyImageToBuffer, history::CopyBufferToImage>(0);
     }},
    {"image_transfers_never_block", ordering, "A read or write of an image ignores its blocking flag.",
     never_block<history::ReadImage, history::WriteImage>},
    {"image_fill_overtakes_in_order_queue", ordering,
     "A fill of an image does not wait for the commands before it in an in-order queue.",
     [] { reschedule<history::FillImage>(overtake); }},
    {"usm_fill_ignores_wait_list", ordering, "A USM fill ignores its wait list.", [] { cut_wait_list<UsmFill>(0); }},
    {"usm_migrate_ignores_wait_list", ordering, "A USM migration ignores its wait list.",
     [] { cut_wait_list<UsmMigrate>(0); }},
    {"launch_ignores_wait_list", ordering, "A launch ignores its wait list.", [] { cut_wait_list<Launch>(0); }},
    {"read_never_blocks", ordering, "A buffer read ignores its blocking flag.", never_block<ReadBuffer>},
    {"write_never_blocks", ordering, "A write, plain or rectangular, ignores its blocking flag.",
     never_block<WriteBuffer, WriteRect>},
    {"map_never_blocks", ordering, "A map of a buffer or an image ignores its blocking flag.",
     never_block<MapBuffer, MapImage>},
    {"usm_copy_never_blocks", ordering, "A USM copy ignores its blocking flag.", never_block<UsmCopy>},
    {"copy_waits_for_64_events_only", ordering, "A buffer copy honours only the first 64 events of its wait list.",
     [] { cut_wait_list<CopyBuffer>(64); }},
    {"marker_waits_for_first_event_only", ordering,
     "Markers and barriers honour only the first event of their wait lists.",
     [] { cut_wait_list<Marker, Barrier>(1); }},
    {"wait_for_last_event_only", ordering, "clWaitForEvents waits only for the last event of its list.",
     [] {
       edit<WaitForEvents>([](auto& call) {
         if (call.count > 1 && call.events != nullptr) call.events += std::exchange(call.count, 1) - 1;
       });
     }},
    {"finish_waits_for_last_read_only", ordering,
     "clFinish of an out-of-order queue waits only for the last read in it.", finish_last_read_only},
    {"launch_runs_behind_failed_event", ordering, "A launch runs although the user event that it waits for has failed.",
     run_behind_failure<Launch>},
};

}  // namespace

std::span<const Bug> ordering_bugs() { return ordering_table; }

}  // namespace faulty
