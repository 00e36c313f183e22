// Copies whose two ends differ in type, or are one image.
#include <algorithm>

#include "suites/images/rules.hpp"
#include "suites/images/ways.hpp"

namespace svmcheck {
namespace {

const Rule image_copy{"copy_image.data", FaultClass::data, section::copying_images, "1.2",
                      "clEnqueueCopyImage moves a region between images of any two types, or between two places of "
                      "one image that share no pixel."};

Parameters<std::pair<ImageShape, ImageShape>> pairs_of_types() {
  const Parameters<ImageShape> types{
      {"1d", {CL_MEM_OBJECT_IMAGE1D}}, {"1d_array", {CL_MEM_OBJECT_IMAGE1D_ARRAY}},
      {"2d", {CL_MEM_OBJECT_IMAGE2D}}, {"2d_array", {CL_MEM_OBJECT_IMAGE2D_ARRAY}},
      {"3d", {CL_MEM_OBJECT_IMAGE3D}}, {"1d_over_buffer", {CL_MEM_OBJECT_IMAGE1D_BUFFER}}};
  Parameters<std::pair<ImageShape, ImageShape>> pairs;
  for (const auto& from : types) {
    for (const auto& to : types) {
      if (&from != &to) pairs.push_back({from.name + "_to_" + to.name, {from.value, to.value}});
    }
  }
  return pairs;
}

// Copies between images of different types: 1D, 2D, 3D and arrays.
SCENARIO(images, copy_between_types, image_copy, over(any::host_ptr_buffer).with(pairs_of_types())) {
  const auto& [from, to] = parameter();
  Image& source = image_of_kind(*this, from);
  Image& destination = image_of_kind(*this, to);
  // The images of a 1D array are no rows, so one at a time goes to or from another type.
  const bool array_of_rows = from.type == CL_MEM_OBJECT_IMAGE1D_ARRAY || to.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  Box box{};
  Triple source_origin{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t common = std::min(from.extent[axis], to.extent[axis]);
    box.region[axis] = common == 1 || (axis == 1 && array_of_rows) ? 1 : common - 3;
    box.origin[axis] = to.extent[axis] > 1 ? 2 : 0;
    source_origin[axis] = from.extent[axis] - box.region[axis];
  }
  for (int round = 0; round < 2; ++round) {
    source.write(later());
    destination.copy_from(later(), box, source, source_origin);
    destination.expect_read_gives();
  }
  source.expect_read_gives();
}

// A copy from one region of an image to another.
// Along each axis in turn, and both ways: the two regions touch, and their rows or slices interleave in memory.
SCENARIO(images, copy_within, image_copy, once().with(image_forms())) {
  Image& image = image_of_kind(*this, parameter());
  for (std::size_t axis = 0; axis < 3 && parameter().extent[axis] > 1; ++axis) {
    const auto [near, far] = parameter().neighbours(axis);
    for (const auto& [from, to] : {std::pair(near, far), std::pair(far, near)}) {
      image.write(later(), from);
      image.copy_from(later(), to, image, from.origin);
      image.expect_read_gives();
    }
  }
}

const Rule image_and_buffer{"copy_image_and_buffer.data", FaultClass::data, section::images_and_buffers, "1.2",
                            "A copy between an image and a buffer packs the region's pixels tightly from the offset, "
                            "whichever that is and whatever the buffer's kind."};

// Copies between an image and a buffer.
SCENARIO(images, copy_with_buffer, image_and_buffer,
         over(kinds_with(trait::buffer_calls))
             .with(Parameters<std::size_t>{{"offset_4100", paged(4100)}, {"offset_3", 3, any::plain_buffer}})
             .damaging_if_failed()) {
  Memory& memory = allocate();
  auto& image = keep_new<Image>(*this, CL_MEM_OBJECT_IMAGE2D, CL_MEM_USE_HOST_PTR);
  for (int round = 0; round < 2; ++round) {
    memory.scramble(later(), memory.whole());
    image.copy_from(later(), image.inside(), memory, parameter());
    image.expect_read_gives();
    image.write(later());
    image.copy_to(later(), image.inside(), memory, parameter());
    memory.expect_everywhere();
  }
}

// An image is written and copied tile by tile.
// Two commands in a row that differ in one origin alone, as when a picture is cut into tiles.
SCENARIO(images, tile_after_tile, image_and_buffer,
         over(any::copied_buffer | any::host_ptr_buffer)
             .with(Parameters<ImageShape>{{"2d", {CL_MEM_OBJECT_IMAGE2D}},
                                          {"3d", {CL_MEM_OBJECT_IMAGE3D}, any::copied_buffer}})
             .damaging_if_failed()) {
  Image& image = image_of_kind(*this, parameter());
  Image& other = image_of_kind(*this, parameter());
  Memory& packed = allocate(kind_named("buffer"), 16_KiB);
  for (std::size_t axis = 0; axis < 3 && parameter().extent[axis] > 1; ++axis) {
    const auto [near, far] = parameter().neighbours(axis);
    for (const Box& tile : {near, far}) image.write(later(), tile);
    image.copy_to(later(), near, packed, 0);
    image.copy_to(later(), far, packed, 8_KiB);
    other.copy_from(later(), far, image, near.origin);
    other.copy_from(later(), near, image, far.origin);
    packed.expect_read_gives();
    other.expect_read_gives();
    image.copy_from(later(), far, packed, 0);
    image.copy_from(later(), near, packed, 8_KiB);
    for (const Box& tile : {near, far}) other.fill(later(), tile);
    const Arrival& first = image.start_read(later(), near);
    image.start_read(now(), far).expect_right();
    first.expect_right();
    other.expect_read_gives();
  }
}

const Rule padded_array{"image_transfer.array_pitch", FaultClass::data, section::image_transfers, "1.2",
                        "In a read or write of a 1D array, the host's images are a slice pitch apart."};

// Reads and writes of a 1D image array with a padded slice pitch.
// Few enough images for the slice pitch to be valid even to a driver that takes their number for the height.
SCENARIO(
    images, array_slice_pitch, padded_array,
    over(any::copied_buffer).with(Parameters<Padding>{{"one_row", Padding::aligned}, {"two_rows", Padding::spread}})) {
  Image& image = image_of_kind(*this, {CL_MEM_OBJECT_IMAGE1D_ARRAY});
  const Box box{{2, 3, 0}, {15, 2, 1}};
  image.start_read(now(), box, parameter()).expect_right();
  image.write(later(), box, parameter());
  image.expect_read_gives();
}

}  // namespace
}  // namespace svmcheck
