// Plays a correct device that has less than the driver below: it claims less, and refuses what it does not claim.
//
// LESSER holds words, separated by spaces:
//   1.0 1.1 1.2 2.0 2.1   that version of OpenCL. A later call aborts, as a null pointer in its place would.
//   embedded      no 64-bit integers and no 3D images
//   small         allocations of 1 MiB, 4 MiB in all, constant buffers of 1 KiB, work-groups 2 wide
//   aligned       sub-buffers at multiples of 8 KiB
//   coarse        coarse-grain SVM only. Like nosvm and the older versions, it has no USM and no device addresses.
//   no_compiler no_images no_formats nosvm no_out_of_order no_partition unavailable big_endian
//   gpu           it says that it is one, so that nobody may take its memory for the host's
//   solitary      it shares a context with no other device
//   one_context   it is not available to a second context
//   arm_svm       it has cl_arm_shared_virtual_memory. In the lesser layer only.
//   arm_hasty_map the one fault: with arm_svm, clEnqueueSVMMapARM does not block
//   second        all this holds for the platform's second device only
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "checker/entry/layer.hpp"

namespace lesser {

// It does not return.
using Complaint = void (*)(const std::string& call, const std::string& what);

// Changes nothing without words.
void play(cl_icd_dispatch& table, const char* words, Complaint complaint);
// The table as it was before.
const cl_icd_dispatch& below();

// Whether LESSER has the word, and it holds for the device, or for any device of the context or for the queue's.
bool is(std::string_view word, cl_platform_id platform);
bool is(std::string_view word, cl_device_id device);
bool is(std::string_view word, cl_context context);
bool is(std::string_view word, cl_command_queue queue);

// Null for a null object.
template <class Object>
cl_context context_of(Object object) {
  cl_context context = nullptr;
  const auto ask = [&](auto query, cl_uint name) {
    if (object != nullptr) query(object, name, sizeof context, &context, nullptr);
  };
  if constexpr (std::is_same_v<Object, cl_mem>) ask(below().clGetMemObjectInfo, CL_MEM_CONTEXT);
  if constexpr (std::is_same_v<Object, cl_program>) ask(below().clGetProgramInfo, CL_PROGRAM_CONTEXT);
  if constexpr (std::is_same_v<Object, cl_kernel>) ask(below().clGetKernelInfo, CL_KERNEL_CONTEXT);
  if constexpr (std::is_same_v<Object, cl_event>) ask(below().clGetEventInfo, CL_EVENT_CONTEXT);
  return context;
}

// For any other object: its context's.
template <class Object>
bool is(std::string_view word, Object object) {
  return is(word, context_of(object));
}

// 120 for OpenCL 1.2; 300 where LESSER names none.
template <class Object>
int version_of(Object object) {
  for (const char* word : {"1.0", "1.1", "1.2", "2.0", "2.1"}) {
    if (is(word, object)) return (word[0] - '0') * 100 + (word[2] - '0') * 10;
  }
  return 300;
}

template <class Object>
bool lacks_extensions(Object object) {
  return version_of(object) < 300 || is("coarse", object) || is("nosvm", object) || is("embedded", object);
}

inline std::string dotted(int version) {
  return std::to_string(version / 100) + "." + std::to_string(version / 10 % 10);
}

inline constexpr size_t small_allocation = 1 << 20;
inline constexpr size_t small_group = 2;
inline constexpr size_t wide_alignment = 8192;

void enforce_limits(cl_icd_dispatch& table);
void add_arm_svm(cl_icd_dispatch& table);
void remove_later_calls(cl_icd_dispatch& table, Complaint complaint);

}  // namespace lesser
