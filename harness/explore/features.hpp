// What a device claims, as far as it decides which steps are legal. With the seed, it determines the sequences.
#pragma once

#include <set>

#include "harness/explore/hazards.hpp"
#include "harness/explore/sequence.hpp"
#include "harness/results/model.hpp"

namespace svmcheck::explore {

// As constructed, it rules nothing out.
struct Features {
  std::set<std::string> lacking;  // The names of memory kinds.
  bool svm = true;
  bool opencl_1_2 = true;
  bool opencl_2_1 = true;
  bool opencl_3_0 = true;
  // A blocking buffer write is complete on return. Older versions promise only that the host memory is free again.
  bool blocking_writes_complete = true;
  bool out_of_order = true;
  bool images = true;
  bool second_device = true;   // Another of its platform, or else a second part of this one.
  bool equal_pointers = true;  // Host and device have pointers of one size.
  bool device_atomics = true;  // The atomics of OpenCL C 2.0, with device scope.
  std::set<Hazard> avoided;    // No claim: the search chooses these.
  Number base_alignment = 1;
  Number max_allocation = UINT64_MAX;

  bool offers(const Kind* kind) const { return !lacking.contains(std::string(kind->name)); }
  void avoid(Hazard hazard) {
    avoided.insert(hazard);
    if (hazard == Hazard::late_write) blocking_writes_complete = false;
  }
};

Features features_of(cl_device_id device, const cl::Capabilities& claims);

// Only a worker sees the device. It hands the features over in this form.
std::string to_text(const Features& features);
Features parse_features(const std::string& text);

}  // namespace svmcheck::explore
