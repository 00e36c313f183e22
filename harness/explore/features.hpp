// What a device claims, as far as it decides which steps are legal. With the seed, it determines the sequences.
#pragma once

#include "harness/explore/sequence.hpp"
#include "harness/results/model.hpp"

namespace svmcheck::explore {

// As constructed, it rules nothing out.
struct Features {
  bool svm_coarse = true, svm_fine = true, svm_atomics = true, svm_system = true;
  bool usm_host = true, usm_device = true, usm_shared = true;
  bool device_address = true;
  bool opencl_1_2 = true;
  bool opencl_2_1 = true;
  bool opencl_3_0 = true;
  // A blocking buffer write is complete on return. Older versions promise only that the host memory is free again.
  bool blocking_writes_complete = true;
  bool out_of_order = true;
  bool images = true;
  bool second_device = true;   // Another of its platform, or else a second part of this one.
  bool wide_pointers = true;   // 64 bits on both sides.
  bool device_atomics = true;  // The atomics of OpenCL C 2.0, with device scope.
  Number base_alignment = 1;
  Number max_allocation = UINT64_MAX;

  bool offers(Storage kind) const;
};

Features features_of(const Device& device);

}  // namespace svmcheck::explore
