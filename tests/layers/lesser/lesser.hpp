// Plays a correct device that has less than the driver below: it claims less, and refuses what it does not claim.
//
// LESSER holds words, separated by spaces:
//   1.0 1.1 1.2 2.0 2.1   that version of OpenCL. A later call aborts, as a null pointer in its place would.
//   embedded      no 64-bit integers and no 3D images
//   small         allocations of 1 MiB, 4 MiB in all, constant buffers of 1 KiB, work-groups 2 wide
//   aligned       sub-buffers at multiples of 8 KiB
//   no_compiler no_images no_formats no_svm no_out_of_order no_partition unavailable big_endian
//   solitary      it shares a context with no other device
//   one_context   it is not available to a second context
//   second        all this holds for the platform's second device only
#pragma once

#include <string_view>

#include "tests/layers/entry/layer.hpp"

namespace lesser {

// Whether LESSER has the word, and it holds for the device, or for any device of the context or for the queue's.
bool is(std::string_view word, cl_device_id device);
bool is(std::string_view word, cl_context context);
bool is(std::string_view word, cl_command_queue queue);

// 120 for OpenCL 1.2; 300 where LESSER names none.
template <class Object>
int version_of(Object object) {
  for (const char* word : {"1.0", "1.1", "1.2", "2.0", "2.1"}) {
    if (is(word, object)) return (word[0] - '0') * 100 + (word[2] - '0') * 10;
  }
  return 300;
}

inline constexpr size_t small_allocation = 1 << 20;
inline constexpr size_t small_group = 2;
inline constexpr size_t wide_alignment = 8192;

void enforce_limits(cl_icd_dispatch& table);
void remove_later_calls(cl_icd_dispatch& table);

}  // namespace lesser
