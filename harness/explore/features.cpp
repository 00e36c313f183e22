#include "harness/explore/features.hpp"

#include <nlohmann/json.hpp>

namespace svmcheck::explore {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Features, lacking, svm, opencl_1_2, opencl_2_1, opencl_3_0, blocking_writes_complete,
                                   out_of_order, images, second_device, equal_pointers, device_atomics, base_alignment,
                                   max_allocation)

Features features_of(cl_device_id device, const cl::Capabilities& claims) {
  // Sequences count on the alignment of the full profile.
  const bool aligns = claims.largest_type == 128;
  Features features{.svm = aligns && claims.has_svm(),
                    .opencl_1_2 = claims.version >= 120,
                    .opencl_2_1 = claims.version >= 210,
                    .opencl_3_0 = claims.version >= 300,
                    .blocking_writes_complete = claims.version >= 300,
                    .out_of_order = claims.out_of_order_queues,
                    .images = claims.images,
                    .second_device = cl::can_pair(device, claims),
                    .equal_pointers = claims.address_bits == 8 * sizeof(void*),
                    .device_atomics = claims.has_feature("__opencl_c_atomic_scope_device"),
                    .base_alignment = claims.base_alignment,
                    .max_allocation = claims.max_allocation};
  for (const Kind* kind : all_kinds()) {
    // A preview of an extension is older than its specification, and so is not held to it.
    const bool preview = !kind->claim.extension.empty() && !claims.has(std::string(kind->claim.extension));
    // A program keeps a buffer's device address, which has 64 bits, in a pointer.
    const bool fits = is_buffer(kind) ? sizeof(void*) == sizeof(cl_ulong) || !has_address(kind) : aligns;
    if (!kind->offered_by(claims) || preview || !fits) features.lacking.emplace(kind->name);
  }
  return features;
}

std::string to_text(const Features& features) { return nlohmann::json(features).dump(); }

Features parse_features(const std::string& text) { return nlohmann::json::parse(text).get<Features>(); }

}  // namespace svmcheck::explore
