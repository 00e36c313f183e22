#include "checker/entry/layer.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>

namespace layer {
namespace {

constexpr cl_uint table_entries = sizeof(cl_icd_dispatch) / sizeof(void*);
cl_icd_dispatch table_below;
cl_icd_dispatch own_table;

cl_int initialise(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                  const cl_icd_dispatch** layer_dispatch_ret) {
  if (target_dispatch == nullptr || num_entries_ret == nullptr || layer_dispatch_ret == nullptr) {
    return CL_INVALID_VALUE;
  }
  const cl_uint entries = std::min(num_entries, table_entries);
  std::memcpy(&table_below, target_dispatch, entries * sizeof(void*));
  own_table = table_below;
  install(own_table);
  *num_entries_ret = entries;
  *layer_dispatch_ret = &own_table;
  return CL_SUCCESS;
}

}  // namespace

const cl_icd_dispatch& below() { return table_below; }

}  // namespace layer

extern "C" __attribute__((visibility("default"))) cl_int clGetLayerInfo(cl_layer_info param_name,
                                                                        size_t param_value_size, void* param_value,
                                                                        size_t* param_value_size_ret) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr && param_value_size < sizeof version) return CL_INVALID_VALUE;
  if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

extern "C" __attribute__((visibility("default"))) cl_int clInitLayer(cl_uint num_entries,
                                                                     const cl_icd_dispatch* target_dispatch,
                                                                     cl_uint* num_entries_ret,
                                                                     const cl_icd_dispatch** layer_dispatch_ret) {
  return layer::initialise(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

// Khronos's newest loader looks for this name only, and passes over a layer without it in silence.
extern "C" __attribute__((visibility("default"))) cl_int clInitLayerWithProperties(
    cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
    const cl_icd_dispatch** layer_dispatch_ret, const cl_ulong* /*properties*/) {
  return layer::initialise(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
