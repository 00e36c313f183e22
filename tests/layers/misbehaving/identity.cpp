// What the devices say of themselves.
#include <cstring>

#include "tests/layers/misbehaving/misbehaving.hpp"

namespace misbehaving {
namespace {

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* size) {
  const auto answer = [&](const void* bytes, size_t length) {
    if (value != nullptr && room < length) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, bytes, length);
    if (size != nullptr) *size = length;
    return CL_SUCCESS;
  };
  const std::string_view name = setting("MISBEHAVE_NAME");
  const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  const cl_device_svm_capabilities none = 0;
  if (query == CL_DEVICE_NAME && !name.empty()) return answer(name.data(), name.size() + 1);
  if (query == CL_DEVICE_TYPE && !setting("MISBEHAVE_GPU").empty()) return answer(&gpu, sizeof gpu);
  if (query == CL_DEVICE_SVM_CAPABILITIES && !setting("MISBEHAVE_NO_SVM").empty()) return answer(&none, sizeof none);
  return layer::below().clGetDeviceInfo(device, query, room, value, size);
}

}  // namespace

void disguise_devices(cl_icd_dispatch& table) { table.clGetDeviceInfo = get_device_info; }

}  // namespace misbehaving
