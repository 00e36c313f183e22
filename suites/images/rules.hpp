// The rules that several files of the suite cite.
#pragma once

#include "suites/images/shape.hpp"
#include "suites/sections.hpp"

namespace svmcheck {

inline const Rule image_shows_latest{
    "images.latest_pixels", FaultClass::data, section::image_transfers, "1.2",
    "Reads, maps, copies and kernels find in an image what writes, unmaps, fills, copies and kernels last put there, "
    "and each of those changes its own region and nothing else."};

inline const Rule image_shares_buffer{
    "images.share_their_buffer", FaultClass::data, section::image_descriptor, "1.2",
    "An image over a buffer, that buffer, its sub-buffers and other images over it all show a change made through any "
    "of them, and the buffer's bytes outside the changed pixels stay as they were."};

inline const Rule& rule_for(const ImageShape& shape) {
  return shape.over_buffer ? image_shares_buffer : image_shows_latest;
}

inline Parameters<ImageShape> citing_their_rules(Parameters<ImageShape> shapes) {
  for (Named<ImageShape>& each : shapes) each.rule = rule_for(each.value);
  return shapes;
}

}  // namespace svmcheck
