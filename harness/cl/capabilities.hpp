// What a device says of itself.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/cl/api.hpp"

namespace svmcheck::cl {

struct Capabilities {
  std::string name;
  std::string platform;
  std::string vendor;
  std::string type;
  std::string driver_version;
  int version = 0;           // 120 for OpenCL 1.2, 310 for 3.1.
  std::set<int> c_versions;  // Likewise, for OpenCL C.
  std::set<std::string> c_features;
  std::map<std::string, cl_version> extensions;  // 0 where the device gives no version.
  cl_device_svm_capabilities svm = 0;
  cl_device_svm_capabilities arm_svm = 0;  // Of cl_arm_shared_virtual_memory.
  cl_bitfield usm_host = 0;
  cl_bitfield usm_device = 0;
  cl_bitfield usm_shared = 0;
  cl_bitfield usm_cross_device = 0;
  cl_device_atomic_capabilities atomics = 0;  // Of OpenCL 3.0 and later.
  std::size_t base_alignment = 0;             // In bytes.
  std::size_t largest_type = 128;             // long16, or int16 without 64-bit integers.
  cl_ulong max_allocation = 0;
  cl_ulong global_memory = 0;
  cl_uint address_bits = 0;
  cl_uint compute_units = 0;
  std::size_t widest_group = 0;  // In work-items, along the first dimension.
  bool available = false;
  bool little_endian = false;
  bool unified_memory = false;
  bool images = false;
  bool images_3d = false;
  bool compiler = false;
  bool out_of_order_queues = false;
  bool partitions_equally = false;

  bool has_svm(cl_device_svm_capabilities wanted = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) const {
    return (svm & wanted) == wanted;
  }
  bool has(const std::string& extension) const { return extensions.contains(extension); }
  // The newest OpenCL C that the device lists and svmcheck's kernels are written for.
  int language() const;
  // OpenCL C 2.0 has every optional feature of 3.0 that svmcheck uses.
  bool has_feature(const std::string& feature) const { return language() == 200 || c_features.contains(feature); }
};

Capabilities read_capabilities(cl_device_id device);
// What a program may count on in a context of both devices. The names are the first one's.
Capabilities in_common(Capabilities first, const Capabilities& second);
// What a program may count on that has all its shared memory from cl_arm_shared_virtual_memory.
Capabilities through_arm_svm(Capabilities device);

// Empty when the loader found no driver.
std::vector<cl_platform_id> platforms();
std::vector<cl_device_id> devices_of(cl_platform_id platform);
std::string platform_name(cl_platform_id platform);

}  // namespace svmcheck::cl
