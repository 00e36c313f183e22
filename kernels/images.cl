// Kernels for devices with images. Work-item i stands for pixel i of a box, counted along rows and then slices.

#if defined(cl_khr_3d_image_writes) && __OPENCL_C_VERSION__ < 200
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

// The hint keeps a CPU driver from vectorizing across work-items, which doubles the time of the build.
#define KERNEL kernel __attribute__((vec_type_hint(uint4))) void
#define BOX uint x, uint y, uint z, uint width, uint height, uint count
#define PLACE(i) (int4)(x + i % width, y + i / width % height, z + i / width / height, 0)

// Each channel fits in `mask`, so that none is saturated.
uint4 colour_of(uint i, uint key, uint mask) {
  const uint4 mixed = (i * 4 + (uint4)(0, 1, 2, 3)) * 2654435761u + key;
  return (mixed ^ mixed >> 16) & mask;
}

// A kernel that writes has no memory but the image: a driver may look after an image only when it meets a buffer.
#define PAINT(type, axes)                                                          \
  KERNEL paint_##type(write_only type##_t image, BOX, uint key, uint mask) {       \
    const uint i = get_global_id(0);                                               \
    if (i < count) write_imageui(image, (PLACE(i)).axes, colour_of(i, key, mask)); \
  }

#define TINT(type, axes)                                                                                  \
  KERNEL tint_##type(read_write type##_t image, BOX, uint key, uint mask) {                               \
    const uint i = get_global_id(0);                                                                      \
    const int4 at = PLACE(i);                                                                             \
    if (i < count) write_imageui(image, at.axes, read_imageui(image, at.axes) ^ colour_of(i, key, mask)); \
  }

#define BLIT(type, axes)                                                                                  \
  KERNEL blit_##type(read_only type##_t from, BOX, write_only type##_t to, int right, int down) {         \
    const uint i = get_global_id(0);                                                                      \
    const int4 at = PLACE(i);                                                                             \
    if (i < count) write_imageui(to, (at + (int4)(right, down, 0, 0)).axes, read_imageui(from, at.axes)); \
  }

// Stores the pixel as the host would have it: `channels` numbers of `depth` bytes, the lowest byte first.
void pack(global uchar* seen, uint i, uint4 colour, uint channels, uint depth) {
  for (uint byte = 0; byte < channels * depth; ++byte) {
    seen[i * channels * depth + byte] = colour.x >> byte % depth * 8;
    if (byte % depth == depth - 1) colour = colour.yzwx;
  }
}

#define SCAN(type, axes)                                                                             \
  KERNEL scan_##type(read_only type##_t image, BOX, global uchar* seen, uint channels, uint depth) { \
    const uint i = get_global_id(0);                                                                 \
    if (i < count) pack(seen, i, read_imageui(image, (PLACE(i)).axes), channels, depth);             \
  }

// clang-format off
SCAN(image1d, x)
SCAN(image1d_buffer, x)
SCAN(image1d_array, xy)
SCAN(image2d, xy)
SCAN(image2d_array, xyzw)
SCAN(image3d, xyzw)

PAINT(image1d, x)
PAINT(image1d_buffer, x)
PAINT(image1d_array, xy)
PAINT(image2d, xy)
PAINT(image2d_array, xyzw)
#if defined(cl_khr_3d_image_writes) || defined(__opencl_c_3d_image_writes)
PAINT(image3d, xyzw)
#endif

BLIT(image1d_buffer, x)
BLIT(image2d, xy)

// A compiler may define the feature's macro for an older language too.
#if __OPENCL_C_VERSION__ == 200 || (__OPENCL_C_VERSION__ > 200 && defined(__opencl_c_read_write_images))
TINT(image1d_buffer, x)
TINT(image2d, xy)
#endif
