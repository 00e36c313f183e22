// Legal steps that some drivers are known to get wrong. A search that goes round them gets to see what lies behind.
#pragma once

#include <span>
#include <string_view>

namespace svmcheck::explore {

enum class Hazard {
  late_write,
  early_source,
  join_behind_barrier,
  rectangle_of_sub_buffer,
  rectangle_at_end,
  inner_svm_map,
  usm_list,
  usm_migration,
  usm_on_threads,
  svm_on_threads,
  unaligned_sub_buffer,
  sub_buffer_in_use,
  sub_buffer_migration,
  two_devices,
  enqueued_free,
  pointer_then_buffer,
  slice_pitch,
  image_over_host_memory,
  image_view,
};

struct KnownHazard {
  Hazard hazard;
  std::string_view steps;  // What is left out.
  std::string_view cases;  // A glob. A driver that fails one of these cases has the fault.
};

std::span<const KnownHazard> known_hazards();

}  // namespace svmcheck::explore
