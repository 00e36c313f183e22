// What the devices say of themselves.
#include "checker/entry/query.hpp"
#include "tests/layers/misbehaving/misbehaving.hpp"

namespace misbehaving {
namespace {

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* size) {
  const layer::Query asked{room, value, size};
  const std::string_view name = setting("MISBEHAVE_NAME");
  if (query == CL_DEVICE_NAME && !name.empty()) return asked.answer(name.data(), name.size() + 1);
  if (query == CL_DEVICE_TYPE && !setting("MISBEHAVE_GPU").empty())
    return asked.answer(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (query == CL_DEVICE_SVM_CAPABILITIES && !setting("MISBEHAVE_NO_SVM").empty()) return asked.answer(cl_bitfield{0});
  return layer::below().clGetDeviceInfo(device, query, room, value, size);
}

}  // namespace

void disguise_devices(cl_icd_dispatch& table) { table.clGetDeviceInfo = get_device_info; }

}  // namespace misbehaving
