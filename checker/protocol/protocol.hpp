// What `svmcheck check` and the layer say to each other, and the table of checks. It needs only the C++ library.
//
// The command names the layer in OPENCL_LAYERS and sets the variables below. Each process that loads the layer appends
// lines to a file of its own in the folder, one write() a line and at once, so that a crash loses nothing. A line is
// fields between tabs: its type, then `key=value` pairs. A reader skips types and keys that it does not know, and a
// last line that has no end.
//
//   loaded   version pid program     the first line of a file; a forked child starts its own
//   called                           the first OpenCL call has come through the layer
//   device   name driver             a device of a context, once each
//   uses     word                    a memory kind or feature in the words of --profile, once each
//   off      check reason            the check could not judge some or all memory; once for each check and reason
//   finding  number check what [call] [kernel] [allocation] stack... made... [other other_stack...]
//   count    number times            how often the finding has happened so far; the highest for a number holds
//
// In a finding, `number` counts from 1 in each file, `what` is a sentence on this offence, `call` the OpenCL call at
// fault if there is one, and `allocation` reads like "4096 bytes of coarse-grain SVM from clSVMAlloc". `stack` is the
// offence, `made` is where the allocation was made, and `other_stack` is a second place that `other` names, such as
// "mapped" or "first freed". These three repeat, one field a frame, innermost first and without the layer's own frames.
// A frame is MODULE+0xOFFSET: the module's absolute path (empty if there is none), and an address inside the
// instruction as the module's ELF file counts, ready for addr2line.
//
// The layer folds offences with the same check, kernel and stacks. It writes a count at each of the first 16, then ever
// less often, and at exit: after a crash a count may be low by an eighth.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace checker::protocol {

inline constexpr int version = 1;

// An existing folder, by its absolute path. Without it the layer prints its findings on stderr.
inline constexpr const char* folder_variable = "SVMCHECK_CHECK_DIR";
// "1" makes the layer take a discrete GPU's freedoms.
inline constexpr const char* perturb_variable = "SVMCHECK_CHECK_PERTURB";
// Each file is PID-XXXXXX and this. A process that execs has two.
inline constexpr std::string_view file_suffix = ".log";

enum class Severity { error, warning };

struct Check {
  std::string_view id;
  Severity severity;
  std::string_view title;
  std::string_view rule;
  std::string_view link;
  std::string_view fix;
};

#define SVMCHECK_API_SECTION "https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#"

inline constexpr Check checks[] = {
    {"svm_without_map", Severity::error, "The host uses coarse-grain SVM with no map",
     "The host may read or write coarse-grain SVM only inside a region that is mapped, once the map has completed.",
     SVMCHECK_API_SECTION "shared-virtual-memory",
     "Put clEnqueueSVMMap before the access and clEnqueueSVMUnmap after it, or copy with clEnqueueSVMMemcpy."},
    {"host_ptr_without_map", Severity::error, "The host uses USE_HOST_PTR memory with no map",
     "A driver may keep a USE_HOST_PTR object in device memory. The host's block and the object agree only through a "
     "map, or a read or write command.",
     SVMCHECK_API_SECTION "memory-flags-table",
     "Map the object before the access and unmap it afterwards, or use clEnqueueReadBuffer and clEnqueueWriteBuffer."},
    {"access_after_unmap", Severity::error, "The host uses a pointer after its unmap",
     "A mapped pointer may not be used once it has been unmapped.", SVMCHECK_API_SECTION "accessing-mapped-regions",
     "Move the unmap after the last access, or map again."},
    {"write_through_read_map", Severity::error, "The host writes through a map for reading",
     "Only a map for writing carries the host's stores to the device.", SVMCHECK_API_SECTION "accessing-mapped-regions",
     "Map with CL_MAP_READ | CL_MAP_WRITE."},
    {"device_memory_on_host", Severity::error, "The host uses device USM",
     "The host may not read or write memory from clDeviceMemAllocINTEL.",
     "https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html",
     "Copy with clEnqueueMemcpyINTEL, or allocate host or shared memory."},
    {"undefined_contents", Severity::warning, "Contents are read that the program gave up",
     "After a map with CL_MAP_WRITE_INVALIDATE_REGION or a migration with CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, the "
     "contents are undefined until they are written.",
     SVMCHECK_API_SECTION "clEnqueueMapBuffer", "Write the memory before reading it, or leave that flag out."},
    {"command_on_mapped", Severity::error, "A command uses memory that is still mapped",
     "Memory that is mapped for writing must be unmapped before a command uses it, and memory that is mapped for "
     "reading "
     "before a command writes it. One mapped byte makes the whole object mapped.",
     SVMCHECK_API_SECTION "accessing-mapped-regions",
     "Unmap first. Across queues, make the command wait for the unmap's event."},
    {"unmap_not_mapped", Severity::error, "An unmap of what is not mapped",
     "An unmap takes a pointer that a map of the same object gave, once, and follows that map.",
     SVMCHECK_API_SECTION "unmapping-mapped-memory", "Give each map exactly one unmap, with the map's own pointer."},
    {"overlapping_maps", Severity::error, "Two maps for writing overlap",
     "Regions of a memory object, or of objects that share its storage, may not be mapped for writing twice at once.",
     SVMCHECK_API_SECTION "accessing-mapped-regions", "Unmap the first region before mapping the second."},
    {"undeclared_memory", Severity::error, "A kernel reaches memory that is not declared",
     "Each SVM or USM allocation that a kernel uses must be an argument, or be named through clSetKernelExecInfo.",
     SVMCHECK_API_SECTION "clSetKernelExecInfo",
     "Name the allocation in CL_KERNEL_EXEC_INFO_SVM_PTRS (for USM, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL). Each call "
     "replaces the whole list."},
    {"undeclared_pointer", Severity::warning, "A kernel is handed a pointer to memory that is not declared",
     "A kernel may follow a pointer only into an allocation that is an argument, or is named through "
     "clSetKernelExecInfo. Whether it followed this one could not be seen.",
     SVMCHECK_API_SECTION "clSetKernelExecInfo",
     "If the kernel follows the pointer, name the allocation in CL_KERNEL_EXEC_INFO_SVM_PTRS."},
    {"write_to_read_only", Severity::error, "A kernel writes READ_ONLY memory",
     "A kernel may not write memory that was made with CL_MEM_READ_ONLY.", SVMCHECK_API_SECTION "memory-flags-table",
     "Make it with CL_MEM_READ_WRITE."},
    {"host_memory_in_use", Severity::error, "Host memory is used while a command owns it",
     "Until a non-blocking command has completed, the host may not change or free its source, nor use or free its "
     "destination.",
     SVMCHECK_API_SECTION "clEnqueueReadBuffer",
     "Wait for the command's event or its queue first, or make it blocking."},
    {"host_ptr_freed", Severity::error, "USE_HOST_PTR memory is freed before its object",
     "The host's block is the object's storage until the object has been released and its commands have completed.",
     SVMCHECK_API_SECTION "clSetMemObjectDestructorCallback",
     "Free the block in a destructor callback, or after clFinish and the last clReleaseMemObject."},
    {"free_in_use", Severity::error, "An allocation is freed while in use",
     "A free waits for nothing: commands that use the allocation must have completed, and buffers over it must have "
     "been released.",
     SVMCHECK_API_SECTION "clSVMFree",
     "Wait for the commands and release the buffers first, or free with clEnqueueSVMFree behind them."},
    {"double_free", Severity::error, "An allocation is freed twice", "An allocation is freed once.",
     SVMCHECK_API_SECTION "clSVMFree", "Remove one of the frees."},
    {"invalid_free", Severity::error, "A free of what is no allocation",
     "A free takes the very pointer that the matching allocation call returned.", SVMCHECK_API_SECTION "clSVMFree",
     "Keep the allocation's own pointer, and free it with the call of its family."},
    {"wrong_context", Severity::error, "An allocation is used or freed in another context",
     "An allocation belongs to the context in which it was made.", SVMCHECK_API_SECTION "clSVMFree",
     "Use and free it in its own context."},
    {"use_after_free", Severity::error, "An allocation is used after its free",
     "An allocation may not be used once it has been freed.", SVMCHECK_API_SECTION "clSVMFree",
     "Free it later, or set the kernel's arguments and exec info anew."},
    {"out_of_bounds", Severity::error, "A command runs past the end of an allocation",
     "The region of a copy, fill or map lies within one allocation.", SVMCHECK_API_SECTION "clEnqueueSVMMemcpy",
     "Correct the size, which counts bytes."},
    {"unordered_commands", Severity::error, "Conflicting commands have no order",
     "When two commands use the same memory and one writes it, the program must order them. Two queues, or one that is "
     "out of order, give no order of their own.",
     SVMCHECK_API_SECTION "shared-opencl-objects",
     "Put the first command's event in the second one's wait list, or wait for it on the host."},
    {"missing_flush", Severity::warning, "A wait depends on a queue that was not flushed",
     "A command can wait for an event of another queue only if that queue is flushed.", SVMCHECK_API_SECTION "clFlush",
     "Call clFlush on the other queue before waiting."},
    {"blocking_in_callback", Severity::error, "A callback blocks",
     "An event's callback may not wait for commands: clFinish, clWaitForEvents and blocking commands are undefined "
     "there.",
     SVMCHECK_API_SECTION "clSetEventCallback", "Enqueue without blocking, or hand the work to a thread of your own."},
    {"misaligned_pointer", Severity::error, "A kernel argument is misaligned",
     "Memory that a kernel gets must be aligned to the type of its parameter.",
     SVMCHECK_API_SECTION "alignment-app-data-types",
     "Align the pointer to the type's size, or take a pointer to scalars and use vloadn and vstoren."},
    {"misaligned_fill", Severity::error, "A fill is misaligned",
     "A fill's pattern has a size that is a power of two up to 128, and the fill's start and size are multiples of it.",
     SVMCHECK_API_SECTION "clEnqueueSVMMemFill", "Use a shorter pattern, or align the start and the size to it."},
    {"unclaimed_capability", Severity::error, "The device does not claim a capability",
     "SVM, fine grain, atomics and system pointers are optional, and may be used only where the device claims them.",
     SVMCHECK_API_SECTION "shared-virtual-memory",
     "Ask CL_DEVICE_SVM_CAPABILITIES first, and fall back to coarse-grain SVM or to buffers."},
    {"released_too_often", Severity::error, "An object is released too often",
     "Each release matches the object's creation or a retain.", SVMCHECK_API_SECTION "clReleaseMemObject",
     "Remove the release, or retain the object where it gains an owner."},
    {"leak", Severity::warning, "Something is never given back",
     "Allocations are freed, objects released and maps unmapped once the program is done with them.",
     SVMCHECK_API_SECTION "clReleaseContext", "Free, release or unmap it."},
};

#undef SVMCHECK_API_SECTION

// Null for an id that is not in the table.
constexpr const Check* find_check(std::string_view id) {
  for (const Check& check : checks) {
    if (check.id == id) return &check;
  }
  return nullptr;
}

struct Line {
  Line& add(std::string key, std::string value) {
    fields.emplace_back(std::move(key), std::move(value));
    return *this;
  }

  std::vector<std::string> all(std::string_view key) const {
    std::vector<std::string> values;
    for (const auto& [name, value] : fields) {
      if (name == key) values.push_back(value);
    }
    return values;
  }

  // Empty if there is none.
  std::string get(std::string_view key) const {
    const std::vector<std::string> values = all(key);
    return values.empty() ? "" : values.front();
  }

  // With its end of line. In a value, a backslash goes before a backslash, and before t and n for tab and line feed.
  std::string text() const {
    std::string line = type;
    for (const auto& [key, value] : fields) {
      line += '\t' + key + '=';
      for (const char c : value) {
        if (c == '\\' || c == '\t' || c == '\n') line += '\\';
        line += c == '\t' ? 't' : c == '\n' ? 'n' : c;
      }
    }
    return line + '\n';
  }

  // Takes a line without its end.
  static Line parse(std::string_view text) {
    Line line;
    std::string* part = &line.type;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '\t') {
        part = &line.fields.emplace_back().first;
      } else if (text[at] == '=' && !line.fields.empty() && part == &line.fields.back().first) {
        part = &line.fields.back().second;
      } else if (text[at] == '\\' && at + 1 < text.size()) {
        ++at;
        *part += text[at] == 't' ? '\t' : text[at] == 'n' ? '\n' : text[at];
      } else {
        *part += text[at];
      }
    }
    return line;
  }

  std::string type;
  std::vector<std::pair<std::string, std::string>> fields;
};

}  // namespace checker::protocol
