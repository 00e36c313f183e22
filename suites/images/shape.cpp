#include "suites/images/shape.hpp"

#include <algorithm>

namespace svmcheck {
namespace {

bool has_slices(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

std::size_t next_multiple(std::size_t value, std::size_t unit) { return (value / unit + 1) * unit; }

template <class T>
T image_limit(const Case& test, cl_device_info name) {
  return cl::query<T>(cl::api::clGetDeviceInfo, test.context().device(), name);
}

Triple largest_extent(const Case& test, cl_mem_object_type type) {
  const auto most = [&](cl_device_info name) { return image_limit<std::size_t>(test, name); };
  if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return {most(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 1, 1};
  if (type == CL_MEM_OBJECT_IMAGE3D)
    return {most(CL_DEVICE_IMAGE3D_MAX_WIDTH), most(CL_DEVICE_IMAGE3D_MAX_HEIGHT), most(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
  return {most(CL_DEVICE_IMAGE2D_MAX_WIDTH),
          most(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_DEVICE_IMAGE_MAX_ARRAY_SIZE : CL_DEVICE_IMAGE2D_MAX_HEIGHT),
          most(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)};
}

}  // namespace

Triple usual_extent(cl_mem_object_type type) {
  if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return {1201, 1, 1};
  if (type == CL_MEM_OBJECT_IMAGE1D) return {21, 1, 1};
  return {21, 9, has_slices(type) ? 5U : 1U};
}

Box ImageShape::inside() const {
  Box box = whole();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.origin[axis] = extent[axis] > 2 ? 1 : 0;
    box.region[axis] -= 2 * box.origin[axis];
  }
  return box;
}

std::pair<Box, Box> ImageShape::neighbours(std::size_t axis) const {
  Box near = inside();
  near.region[axis] = extent[axis] / 2;
  Box far = near;
  far.origin[axis] += near.region[axis];
  return {near, far};
}

Pitches ImageShape::pitches(const Triple& region, Padding wanted) const {
  if (wanted == Padding::none) return {};
  const bool odd = wanted == Padding::odd;
  const std::size_t row = odd ? (region[0] + 2) * pixel.size() : next_multiple(region[0] * pixel.size(), 256);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {row, wanted == Padding::spread ? 2 * row : row};
  return {row, has_slices(type) ? row * (region[1] + (odd ? 1 : 2)) : 0};
}

Side ImageShape::side(Pitches pitches) const {
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {{}, pitches.slice, 0};
  return {{}, pitches.row, has_slices(type) ? pitches.slice : 0};
}

cl_image_desc ImageShape::description(Pitches pitches) const {
  const bool array_of_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  cl_image_desc made{};
  made.image_type = type;
  made.image_width = extent[0];
  made.image_height = array_of_rows ? 1 : extent[1];
  made.image_depth = type == CL_MEM_OBJECT_IMAGE3D ? extent[2] : 1;
  made.image_array_size = array_of_rows ? extent[1] : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? extent[2] : 1;
  made.image_row_pitch = pitches.row;
  made.image_slice_pitch = pitches.slice;
  return made;
}

const char* ImageShape::type_name() const {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return "image1d";
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return "image1d_buffer";
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return "image1d_array";
    case CL_MEM_OBJECT_IMAGE2D:
      return "image2d";
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return "image2d_array";
    default:
      return "image3d";
  }
}

bool lists_format(const Case& test, const ImageShape& shape, cl_mem_flags access) {
  cl_context context = test.context().get();
  cl_uint count = 0;
  check(cl::api::clGetSupportedImageFormats(context, access, shape.type, 0, nullptr, &count));
  if (count == 0) return false;
  std::vector<cl_image_format> formats(count);
  check(cl::api::clGetSupportedImageFormats(context, access, shape.type, count, formats.data(), nullptr));
  return std::ranges::any_of(formats, [&](const cl_image_format& each) {
    return each.image_channel_order == shape.pixel.format.image_channel_order &&
           each.image_channel_data_type == shape.pixel.format.image_channel_data_type;
  });
}

void need_images(const Case& test, const ImageShape& shape, cl_mem_flags access) {
  const cl::Capabilities& device = test.device();
  need(device.images, "the device does not claim images");
  need(device.version >= 120, "clCreateImage needs OpenCL 1.2");
  need(shape.type != CL_MEM_OBJECT_IMAGE3D || device.images_3d, "the device does not claim 3D images");
  need(std::ranges::equal(shape.extent, largest_extent(test, shape.type), std::less_equal()),
       "the device does not claim images of this size");
  need(!shape.over_buffer || shape.type != CL_MEM_OBJECT_IMAGE2D || device.has("cl_khr_image2d_from_buffer"),
       "the device does not claim 2D images over buffers");
  need(lists_format(test, shape, access), "the device does not list the format for such an image");
}

cl_mem_flags widest_access(const Case& test, const ImageShape& shape) {
  const bool writable = shape.type != CL_MEM_OBJECT_IMAGE3D || test.device().has("cl_khr_3d_image_writes");
  return writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
}

Pitches pitches_in_buffer(const Case& test, const ImageShape& shape) {
  if (shape.type != CL_MEM_OBJECT_IMAGE2D) return {};
  const auto in_bytes = [&](cl_device_info name) {
    return std::max<cl_uint>(image_limit<cl_uint>(test, name), 1) * shape.pixel.size();
  };
  need(in_bytes(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT) <= page_size(),
       "the device's images need more than a page's alignment");
  return {next_multiple(shape.extent[0] * shape.pixel.size(), in_bytes(CL_DEVICE_IMAGE_PITCH_ALIGNMENT))};
}

}  // namespace svmcheck
