// What the calls of one case were like, and the short text that Result::evidence keeps of it. Results files outlive
// a release, so the three lists here only ever grow at their ends.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck::evidence {

// Something that a case made or did, other than a command.
enum class Setting {
  sub_buffer,
  image,
  image_over_buffer,
  image_array,
  image_3d,
  padded_image,
  use_host_ptr,
  unaligned_host_ptr,
  copy_host_ptr,
  alloc_host_ptr,
  access_flags,
  buffer_over_svm,
  buffer_properties,
  svm,
  fine_svm,
  svm_atomics,
  usm,
  pointer_argument,
  interior_argument,
  svm_list,
  usm_list,
  other_exec_info,
  clone,
  two_queues,
  out_of_order,
  two_devices,
  threads,
  user_event,
  failed_event,
  event_callback,
  destructor,
  flush,
  wait,
  memory_query,
  event_query,
  large_memory,
  // The details.
  two_views,  // Sub-buffers or images of one buffer, or buffers over one allocation.
  overlapping_views,
  aligned_copy,
  retain,
  two_destructors,
  released_in_use,
  memory_released,  // Like the next three, before a later command.
  parent_released,
  queue_released,
  kernel_released,
  blocking_free,
  kernel_again,
  argument_replaced,
  null_argument,
  list_replaced,
  list_of_several,
  long_list,
  interior_in_list,
  wait_for_several,
  later_context,
};
inline constexpr unsigned basic_settings = 36;
inline constexpr unsigned setting_count = 56;

// How a command was enqueued, at least once.
enum class Manner {
  made,
  blocking,
  non_blocking,
  part,
  offset,
  odd,  // Its offset, size or host address is no multiple of 4.
  large,
  empty,
  waits,
  held,  // A user event was unset.
  event,
  sub_buffer,
  host_ptr,  // On a buffer over the program's memory, or with such memory in place of SVM or USM.
  reads,
  writes,
  discards,
  later_queue,
  out_of_order,
  // The details.
  several_waits,
  many_waits,
  pages,
  in_huge_memory,
  pitched,
  narrow_pattern,
  wide_pattern,
  pinned,      // The host's end is SVM, USM or a mapped region.
  within,      // It takes the same storage twice,
  between,     // or two.
  mapped,      // Another map of the storage is open.
  other_name,  // The command before it on this storage went through another object.
  restricted,
  fine,
  later_context,
  later_device,
  later_thread,
  often,
};
inline constexpr unsigned basic_manners = 18;
inline constexpr unsigned manner_count = 36;
using Manners = std::uint64_t;

struct Command {
  std::string_view call;
  std::string_view family;  // The same action on any sort of memory.
  std::string_view action;  // With `object`, it reads "write to" "a buffer".
  std::string_view object;
};

inline constexpr auto commands = std::to_array<Command>({
    {"clEnqueueBarrierWithWaitList", "join", "barrier", ""},
    {"clEnqueueCopyBuffer", "copy", "copy of", "a buffer"},
    {"clEnqueueCopyBufferRect", "copy", "rectangular copy of", "a buffer"},
    {"clEnqueueCopyBufferToImage", "copy", "copy to an image from", "a buffer"},
    {"clEnqueueCopyImage", "copy", "copy of", "an image"},
    {"clEnqueueCopyImageToBuffer", "copy", "copy from an image to", "a buffer"},
    {"clEnqueueFillBuffer", "fill", "fill of", "a buffer"},
    {"clEnqueueFillImage", "fill", "fill of", "an image"},
    {"clEnqueueMapBuffer", "map", "map of", "a buffer"},
    {"clEnqueueMapImage", "map", "map of", "an image"},
    {"clEnqueueMarkerWithWaitList", "join", "marker", ""},
    {"clEnqueueMigrateMemObjects", "migrate", "migration of", "a memory object"},
    {"clEnqueueNDRangeKernel", "launch", "kernel launch", ""},
    {"clEnqueueReadBuffer", "read", "read of", "a buffer"},
    {"clEnqueueReadBufferRect", "read", "rectangular read of", "a buffer"},
    {"clEnqueueReadImage", "read", "read of", "an image"},
    {"clEnqueueSVMFree", "free", "enqueued free of", "SVM"},
    {"clEnqueueSVMMap", "map", "map of", "SVM"},
    {"clEnqueueSVMMemFill", "fill", "fill of", "SVM"},
    {"clEnqueueSVMMemcpy", "copy", "SVM copy", ""},
    {"clEnqueueSVMMigrateMem", "migrate", "migration of", "SVM"},
    {"clEnqueueSVMUnmap", "unmap", "unmap of", "SVM"},
    {"clEnqueueTask", "launch", "task", ""},
    {"clEnqueueUnmapMemObject", "unmap", "unmap of", "a memory object"},
    {"clEnqueueWriteBuffer", "write", "write to", "a buffer"},
    {"clEnqueueWriteBufferRect", "write", "rectangular write to", "a buffer"},
    {"clEnqueueWriteImage", "write", "write to", "an image"},
    {"clEnqueueMemAdviseINTEL", "migrate", "piece of advice on", "USM"},
    {"clEnqueueMemFillINTEL", "fill", "fill of", "USM"},
    {"clEnqueueMemcpyINTEL", "copy", "USM copy", ""},
    {"clEnqueueMigrateMemINTEL", "migrate", "migration of", "USM"},
});

// Its place in `commands`.
std::optional<std::size_t> command_index(std::string_view call);

constexpr std::uint64_t bit(Setting setting) { return std::uint64_t{1} << static_cast<unsigned>(setting); }
constexpr Manners bit(Manner manner) { return Manners{1} << static_cast<unsigned>(manner); }

// Plain data, so that it can lie in memory that a worker shares with the supervisor.
struct Record {
  std::uint64_t settings = 0;
  std::array<Manners, commands.size()> manners{};

  bool has(Setting setting) const { return (settings & bit(setting)) != 0; }
  bool has(Manner manner) const;  // In any command.
  bool has_command_of(std::string_view family) const;
  // Six digits of base 64 for the settings, then one for each command that was made and three for its manners.
  // After a dot, the same for the details, where there are any. Empty when there is nothing to say.
  std::string text() const;
  // What it cannot read counts as not seen.
  static Record parse(std::string_view text);

  bool operator==(const Record&) const = default;
};

// One command on the way to a failure.
struct Step {
  std::size_t command = 0;
  Manners manners = 0;
  std::uint64_t settings = 0;  // Its own, and those of the calls on its memory or kernel since the step before.

  bool operator==(const Step&) const = default;
};

// The latest commands on the memory that a case found wrong, and on that from which its bytes came. The last is first.
using Trail = std::vector<Step>;
inline constexpr std::size_t longest_trail = 10;

// To follow a record's text: a tilde, and for each step one digit for the command, six for its manners and ten for its
// settings. Empty for no steps.
std::string text_of(const Trail& trail);
Trail trail_in(std::string_view evidence);
// The record's text alone, without a trail or the responses that may follow.
std::string_view without_trail(std::string_view evidence);

}  // namespace svmcheck::evidence
