// What an image looks like, and whether a device has such images.
#pragma once

#include "suites/rectangle.hpp"

namespace svmcheck {

// In pixels, with the index of an array where OpenCL has it.
struct Box {
  Triple origin;
  Triple region;

  std::size_t pixels() const { return region[0] * region[1] * region[2]; }
};

struct PixelFormat {
  cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  std::size_t channels = 4;
  std::size_t depth = 1;  // Of a channel, in bytes.

  std::size_t size() const { return channels * depth; }
};

// How pixels lie in the host's memory.
enum class Padding {
  none,     // Pitches are given as 0.
  aligned,  // Rows start at multiples of 256 bytes from a page, where a GPU can use them in place.
  odd,      // Nothing is aligned beyond a pixel, so that a GPU needs a copy.
  spread    // Like `aligned`, and the images of a 1D array are two rows apart.
};

// As OpenCL takes and gives them.
struct Pitches {
  std::size_t row = 0;
  std::size_t slice = 0;
};

// A small extent with odd sides.
Triple usual_extent(cl_mem_object_type type);

struct ImageShape {
  cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
  bool over_buffer = type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  Triple extent = usual_extent(type);
  PixelFormat pixel;
  Padding padding = Padding::aligned;

  Box whole() const { return {{}, extent}; }
  // The pixels one in from each edge.
  Box inside() const;
  // Two boxes that touch along this axis.
  std::pair<Box, Box> neighbours(std::size_t axis) const;
  Triple in_bytes(const Triple& pixels) const { return {pixels[0] * pixel.size(), pixels[1], pixels[2]}; }
  Pitches pitches(const Triple& region, Padding wanted) const;
  // A region that starts at the first byte of memory with these pitches.
  Side side(Pitches pitches) const;
  cl_image_desc description(Pitches pitches) const;
  // The name of its type in OpenCL C, without the "_t".
  const char* type_name() const;
};

// Ends the case as unsupported unless the device has such images, for kernels with this access.
void need_images(const Case& test, const ImageShape& shape, cl_mem_flags access = CL_MEM_READ_ONLY);
bool lists_format(const Case& test, const ImageShape& shape, cl_mem_flags access);
// Read and write, unless kernels can only read such an image.
cl_mem_flags widest_access(const Case& test, const ImageShape& shape);
// For an image over a buffer. It leaves room between the rows of a 2D image.
Pitches pitches_in_buffer(const Case& test, const ImageShape& shape);

}  // namespace svmcheck
