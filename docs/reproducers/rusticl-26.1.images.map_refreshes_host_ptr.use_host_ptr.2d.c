// Rule:     After a map of a CL_MEM_USE_HOST_PTR image, host_ptr holds the region's latest pixels, whichever command wrote them.
//           (OpenCL API, "Mapping Image Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueMapImage
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: What the rule says, as main() checks it.
// Got:      After clEnqueueUnmapMemObject, in 11 x 9 x 1 pixels from 5,0,0, clEnqueueMapImage showed wrong data: 120 of 396
//           bytes differ, at 0..199.
// Case:     images.map_refreshes_host_ptr.use_host_ptr.2d of svmcheck 0.2.0
// To run:   cc FILE.c -lOpenCL -pthread && ./a.out [part of a device's name]; it exits 0 if the rule is kept.
#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE 60  // Seconds.
#define LEAVE(code, ...) (printf(__VA_ARGS__), puts(""), fflush(stdout), _exit(code))
static cl_platform_id platform;
static cl_device_id device;
static cl_int err;

// The first device with `name` in its name, or else the first of all.
static void open_device(const char *name) {
  cl_platform_id platforms[16] = {0};
  clGetPlatformIDs(15, platforms, NULL);
  for (cl_platform_id *p = platforms; *p; ++p) {
    cl_device_id devices[16] = {0};
    clGetDeviceIDs(*p, CL_DEVICE_TYPE_ALL, 15, devices, NULL);
    for (cl_device_id *d = devices; *d; ++d) {
      char its[1024] = "";
      clGetDeviceInfo(*d, CL_DEVICE_NAME, sizeof its, its, NULL);
      if (!device || strstr(its, name)) platform = *p, device = *d;
      if (strstr(its, name)) return;
    }
  }
  if (!device) LEAVE(77, "There is no OpenCL device.");
}

// SIGALRM ends a call that hangs.
#define OK(call) (alarm(PATIENCE), (err = (call)) ? LEAVE(2, "FAIL: line %d gave %d", __LINE__, err) : (void)0)
#define MADE(call) (err = 1, (call), err)
#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : LEAVE(1, "FAIL: line %d: not true: %s", __LINE__, #__VA_ARGS__))
#define SIZES(...) ((size_t[]){__VA_ARGS__})

#include <sys/mman.h>
// It ends `room` bytes before an inaccessible page, and all around it is 0xa7.
static unsigned char *host_memory(size_t size, size_t room) {
  size_t page = getpagesize(), all = (size + room + 64 + page - 1) / page * page;
  unsigned char *start = mmap(NULL, all + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + all, page, PROT_NONE);
  return (unsigned char *)memset(start, 0xa7, all) + all - room - size;
}

// Bytes `from` onward of an endless pattern that `seed` chooses.
static void noise(unsigned char *bytes, size_t size, cl_ulong seed, cl_ulong from) {
  for (; size > 0; --size, ++from) {
    cl_ulong word = ((seed << 32) + from / 8) * 0x9e3779b97f4a7c15;
    *bytes++ = (word ^ word >> 29) >> from % 8 * 8;
  }
}

static void repeat(unsigned char *bytes, size_t size, size_t period) {
  for (size_t i = 0; i < size; ++i) bytes[i] = (bytes - period)[i];
}

static int same(const unsigned char *got, const void *expected, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    unsigned char is = got[i], due = ((const unsigned char *)expected)[i];
    if (is != due) return printf("Byte %zu is %02x, not %02x.\n", i, is, due), 0;
  }
  return 1;
}

static cl_ulong checksum(const unsigned char *bytes, size_t size) {
  cl_ulong sum = 0xcbf29ce484222325;
  while (size-- > 0) sum = (sum ^ *bytes++) * 0x100000001b3;
  return sum;
}

static const char *source1 =
    "enum { letter_words = 64 };\n"
    "#if defined(cl_khr_3d_image_writes) && __OPENCL_C_VERSION__ < 200\n"
    "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
    "#endif\n"
    "#define KERNEL kernel __attribute__((vec_type_hint(uint4))) void\n"
    "#define BOX uint x, uint y, uint z, uint width, uint height, uint count\n"
    "#define PLACE(i) (int4)(x + i % width, y + i / width % height, z + i / width / height, 0)\n"
    "uint4 colour_of(uint i, uint key, uint mask) {\n"
    "  const uint4 mixed = (i * 4 + (uint4)(0, 1, 2, 3)) * 2654435761u + key;\n"
    "  return (mixed ^ mixed >> 16) & mask;\n"
    "}\n"
    "#define PAINT(type, axes)                                                          \\\n"
    "  KERNEL paint_##type(write_only type##_t image, BOX, uint key, uint mask) {       \\\n"
    "    const uint i = get_global_id(0);                                               \\\n"
    "    if (i < count) write_imageui(image, (PLACE(i)).axes, colour_of(i, key, mask)); \\\n"
    "  }\n"
    "#define TINT(type, axes)                                                                                  \\\n"
    "  KERNEL tint_##type(read_write type##_t image, BOX, uint key, uint mask) {                               \\\n"
    "    const uint i = get_global_id(0);                                                                      \\\n"
    "    const int4 at = PLACE(i);                                                                             \\\n"
    "    if (i < count) write_imageui(image, at.axes, read_imageui(image, at.axes) ^ colour_of(i, key, mask)); \\\n"
    "  }\n"
    "#define BLIT(type, axes)                                                                                  \\\n"
    "  KERNEL blit_##type(read_only type##_t from, BOX, write_only type##_t to, int right, int down) {         \\\n"
    "    const uint i = get_global_id(0);                                                                      \\\n"
    "    const int4 at = PLACE(i);                                                                             \\\n"
    "    if (i < count) write_imageui(to, (at + (int4)(right, down, 0, 0)).axes, read_imageui(from, at.axes)); \\\n"
    "  }\n"
    "void pack(global uchar* seen, uint i, uint4 colour, uint channels, uint depth) {\n"
    "  for (uint byte = 0; byte < channels * depth; ++byte) {\n"
    "    seen[i * channels * depth + byte] = colour.x >> byte % depth * 8;\n"
    "    if (byte % depth == depth - 1) colour = colour.yzwx;\n"
    "  }\n"
    "}\n"
    "#define SCAN(type, axes)                                                                             \\\n"
    "  KERNEL scan_##type(read_only type##_t image, BOX, global uchar* seen, uint channels, uint depth) { \\\n"
    "    const uint i = get_global_id(0);                                                                 \\\n"
    "    if (i < count) pack(seen, i, read_imageui(image, (PLACE(i)).axes), channels, depth);             \\\n"
    "  }\n"
    "SCAN(image1d, x)\n"
    "SCAN(image1d_buffer, x)\n"
    "SCAN(image1d_array, xy)\n"
    "SCAN(image2d, xy)\n"
    "SCAN(image2d_array, xyzw)\n"
    "SCAN(image3d, xyzw)\n"
    "PAINT(image1d, x)\n"
    "PAINT(image1d_buffer, x)\n"
    "PAINT(image1d_array, xy)\n"
    "PAINT(image2d, xy)\n"
    "PAINT(image2d_array, xyzw)\n"
    "#if defined(cl_khr_3d_image_writes) || defined(__opencl_c_3d_image_writes)\n"
    "PAINT(image3d, xyzw)\n"
    "#endif\n"
    "BLIT(image1d_buffer, x)\n"
    "BLIT(image2d, xy)\n"
    "#if __OPENCL_C_VERSION__ == 200 || (__OPENCL_C_VERSION__ > 200 && defined(__opencl_c_read_write_images))\n"
    "TINT(image1d_buffer, x)\n"
    "TINT(image2d, xy)\n"
    "#endif\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_kernel kernel1, kernel2, kernel3;
static cl_mem image1, image2, buffer1;
static cl_program program1;
static size_t size1, size2, size3, size4, size5, size6, size7, size8, size9, size10, size11, size12, size13, size14,
    size15, size16, size17, size18, size19, size20, size21, size22, size23, size24, size25, size26, size27, size28,
    size29, size30, size31, size32;
static unsigned char *host1, *host2, *mapped1, *host3, *expected1, *host4, *mapped2, *host5, *expected2, *host6,
    *mapped3, *host7, *expected3, *mapped4, *host8, *host9, *mapped5, *host10, *expected4, *host11, *host12,
    *mapped6, *host13, *host14, *host15, *mapped7, *host16, *expected5, *mapped8, *mapped9, *host17, *mapped10,
    *host18, *mapped11, *host19, *expected6, *mapped12, *mapped13, *host20, *expected7, *mapped14, *host21,
    *mapped15, *host22, *host23, *mapped16, *host24, *expected8;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(2304, 1792);
  noise(host1, 2304, 1, 0);
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 21, 9, 1, 1, 256, 0, .buffer = NULL}, host1,
      &err)));
  host2 = host_memory(756, 0);
  noise(host2, 756, 2, 0);
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 1), 0, 0, host2, 0, NULL, NULL));
  size1 = 1;
  OK(MADE(mapped1 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(2, 8, 0), SIZES(13, 1, 1), &size2,
      &size1, 0, NULL, NULL, &err)));
  host3 = host_memory(52, 0);
  memcpy(host3 + 0, mapped1, 52);
  expected1 = malloc(52);
  noise(expected1, 52, 2, 680);
  EXPECT(same(host3, expected1, 52));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped1, 0, NULL, NULL));
  host4 = host_memory(2132, 0);
  noise(host4, 84, 4, 0);
  for (size_t i = 0; i < 8; ++i) {
    noise(host4 + (84 + 256 * i), 172, 5, (84 + 256 * i));
    noise(host4 + (256 + 256 * i), 84, 4, (84 + 84 * i));
  }
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 1), 256, 0, host4, 0, NULL, NULL));
  size3 = 1;
  OK(MADE(mapped2 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 1), &size4,
      &size3, 0, NULL, NULL, &err)));
  host5 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host5 + 84 * i, mapped2 + i * size4, 84);
  expected2 = malloc(756);
  noise(expected2, 756, 4, 0);
  EXPECT(same(host5, expected2, 756));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped2 + 0 * size4, 0, NULL, NULL));
  host6 = host_memory(820, 0);
  noise(host6, 84, 6, 0);
  memcpy(host6 + 84, "\xd4\x25\x34\xa9\xbc\xa8\x6f\x43", 8);
  noise(host6 + 92, 84, 6, 84);
  memcpy(host6 + 176, "\xd1\x7d\x08\x6e\x83\xda\xcd\x13", 8);
  noise(host6 + 184, 84, 6, 168);
  memcpy(host6 + 268, "\x7b\x15\x30\xe0\x65\x03\xd8\x14", 8);
  noise(host6 + 276, 84, 6, 252);
  memcpy(host6 + 360, "\xc2\x9e\x59\x36\x2c\xca\xc9\x4a", 8);
  noise(host6 + 368, 84, 6, 336);
  memcpy(host6 + 452, "\x26\x05\x2c\x17\xaf\x57\x8e\xfc", 8);
  noise(host6 + 460, 84, 6, 420);
  memcpy(host6 + 544, "\x52\x3b\xe5\xc1\xdc\xb9\xc5\x81", 8);
  noise(host6 + 552, 84, 6, 504);
  memcpy(host6 + 636, "\xd3\xf4\x27\x4e\xc6\xb2\xbd\xa5", 8);
  noise(host6 + 644, 84, 6, 588);
  memcpy(host6 + 728, "\x6e\x57\x77\xf9\x86\xa9\xc1\xb8", 8);
  noise(host6 + 736, 84, 6, 672);
  OK(clEnqueueWriteImage(queue1, image1, CL_TRUE, SIZES(0, 0, 0), SIZES(21, 9, 1), 92, 0, host6, 0, NULL, NULL));
  size5 = 1;
  memset(host6, 0, 820);
  OK(MADE(mapped3 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 1), &size6,
      &size5, 0, NULL, NULL, &err)));
  host7 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host7 + 84 * i, mapped3 + i * size6, 84);
  expected3 = malloc(756);
  noise(expected3, 756, 6, 0);
  EXPECT(same(host7, expected3, 756));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped3 + 0 * size6, 0, NULL, NULL));
  OK(clFinish(queue1));
  noise(host1, 84, 9, 0);
  for (size_t i = 0; i < 8; ++i) noise(host1 + (256 + 256 * i), 84, 9, (84 + 84 * i));
  OK(clEnqueueWriteImage(queue1, image1, CL_TRUE, SIZES(0, 0, 0), SIZES(21, 9, 1), 256, 0, host1, 0, NULL, NULL));
  OK(clFinish(queue1));
  size7 = 1;
  OK(MADE(mapped4 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(4, 0, 0), SIZES(12, 9, 1), &size8,
      &size7, 0, NULL, NULL, &err)));
  host8 = host_memory(432, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host8 + 48 * i, mapped4 + i * size8, 48);
  EXPECT(checksum(host8, 432) == 0xce2e7f9d8aa3be35);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped4 + 0 * size8, 0, NULL, NULL));
  host9 = host_memory(16, 2032);
  memcpy(host9, "\x0a\x00\x00\x00\x81\x00\x00\x00\x46\x00\x00\x00\x25\x00\x00\x00", 16);
  OK(clEnqueueFillImage(queue1, image1, (void *)(host9), SIZES(0, 0, 0), SIZES(21, 9, 1), 0, NULL, NULL));
  size9 = 1;
  OK(MADE(mapped5 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 1), &size10,
      &size9, 0, NULL, NULL, &err)));
  host10 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host10 + 84 * i, mapped5 + i * size10, 84);
  expected4 = malloc(756);
  memcpy(expected4, "\x0a\x81\x46\x25", 4);
  repeat(expected4 + 4, 752, 4);
  EXPECT(same(host10, expected4, 756));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped5 + 0 * size10, 0, NULL, NULL));
  host11 = host_memory(1012, 3084);
  noise(host11, 1012, 10, 0);
  OK(MADE(image2 = clCreateImage(context1, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 23, 11, 1, 1, 0, 0, .buffer = NULL}, host11,
      &err)));
  host12 = host_memory(1012, 0);
  noise(host12, 1012, 12, 0);
  memset(host11, 0, 1012);
  OK(clEnqueueWriteImage(queue1, image2, CL_FALSE, SIZES(0, 0, 0), SIZES(23, 11, 1), 0, 0, host12, 0, NULL, NULL));
  OK(clEnqueueCopyImage(queue1, image2, image1, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(21, 9, 1), 0, NULL, NULL));
  size11 = 1;
  OK(MADE(mapped6 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 1), &size12,
      &size11, 0, NULL, NULL, &err)));
  host13 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host13 + 84 * i, mapped6 + i * size12, 84);
  EXPECT(checksum(host13, 756) == 0x24166e976c1c8f3c);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped6 + 0 * size12, 0, NULL, NULL));
  host14 = host_memory(2228, 0);
  noise(host14, 2228, 14, 0);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 2228, host14, &err)));
  host15 = host_memory(2228, 0);
  noise(host15, 2228, 15, 0);
  memset(host14, 0, 2228);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_FALSE, 0, 2228, host15, 0, NULL, NULL));
  OK(clEnqueueCopyBufferToImage(queue1, buffer1, image1, 48, SIZES(0, 0, 0), SIZES(21, 9, 1), 0, NULL, NULL));
  size13 = 1;
  OK(MADE(mapped7 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 1), &size14,
      &size13, 0, NULL, NULL, &err)));
  host16 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host16 + 84 * i, mapped7 + i * size14, 84);
  expected5 = malloc(756);
  noise(expected5, 756, 15, 48);
  EXPECT(same(host16, expected5, 756));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped7 + 0 * size14, 0, NULL, NULL));
  size15 = 1;
  OK(MADE(mapped8 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_WRITE, SIZES(0, 0, 0), SIZES(21, 9, 1), &size16,
      &size15, 0, NULL, NULL, &err)));
  for (size_t i = 0; i < 5; ++i) noise(mapped8 + i * size16, 44, 16, 44 * i);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped8 + 0 * size16, 0, NULL, NULL));
  size17 = 1;
  OK(MADE(mapped9 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(5, 0, 0), SIZES(11, 9, 1), &size18,
      &size17, 0, NULL, NULL, &err)));
  host17 = host_memory(396, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host17 + 44 * i, mapped9 + i * size18, 44);
  EXPECT(checksum(host17, 396) == 0xd123e28d788cd117);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped9 + 0 * size18, 0, NULL, NULL));
  size19 = 1;
  OK(MADE(mapped10 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, SIZES(0, 0, 0), SIZES(21,
      9, 1), &size20, &size19, 0, NULL, NULL, &err)));
  host18 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host18 + 84 * i, mapped10 + i * size20, 84);
  EXPECT(checksum(host18, 756) == 0x21e51e5cbf9f999a);
  for (size_t i = 0; i < 9; ++i) noise(mapped10 + i * size20, 84, 17, 84 * i);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped10 + 0 * size20, 0, NULL, NULL));
  size21 = 1;
  OK(MADE(mapped11 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 4, 0), SIZES(21, 2, 1), &size22,
      &size21, 0, NULL, NULL, &err)));
  host19 = host_memory(168, 0);
  memcpy(host19 + 0, mapped11 + 0 * size22, 84);
  memcpy(host19 + 84, mapped11 + 1 * size22, 84);
  expected6 = malloc(168);
  noise(expected6, 168, 17, 336);
  EXPECT(same(host19, expected6, 168));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped11 + 0 * size22, 0, NULL, NULL));
  size23 = 1;
  OK(MADE(mapped12 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, SIZES(0, 0, 0),
      SIZES(21, 9, 1), &size24, &size23, 0, NULL, NULL, &err)));
  for (size_t i = 0; i < 9; ++i) noise(mapped12 + i * size24, 84, 18, 84 * i);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped12 + 0 * size24, 0, NULL, NULL));
  size25 = 1;
  OK(MADE(mapped13 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 2, 1), &size26,
      &size25, 0, NULL, NULL, &err)));
  host20 = host_memory(168, 0);
  memcpy(host20 + 0, mapped13 + 0 * size26, 84);
  memcpy(host20 + 84, mapped13 + 1 * size26, 84);
  expected7 = malloc(168);
  noise(expected7, 168, 18, 0);
  EXPECT(same(host20, expected7, 168));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped13 + 0 * size26, 0, NULL, NULL));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "paint_image2d", &err)));
  OK(clSetKernelArg(kernel1, 0, 8, &image1));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){21}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){9}));
  OK(clSetKernelArg(kernel1, 6, 4, &(cl_uint){189}));
  OK(clSetKernelArg(kernel1, 7, 4, &(cl_uint){4136914060}));
  OK(clSetKernelArg(kernel1, 8, 4, &(cl_uint){255}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(192), SIZES(64), 0, NULL, NULL));
  size27 = 1;
  OK(MADE(mapped14 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(4, 5, 0), SIZES(13, 4, 1), &size28,
      &size27, 0, NULL, NULL, &err)));
  host21 = host_memory(208, 0);
  for (size_t i = 0; i < 4; ++i) memcpy(host21 + 52 * i, mapped14 + i * size28, 52);
  EXPECT(checksum(host21, 208) == 0x4786bf82f17bce0d);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped14 + 0 * size28, 0, NULL, NULL));
  OK(MADE(kernel2 = clCreateKernel(program1, "tint_image2d", &err)));
  OK(clSetKernelArg(kernel2, 0, 8, &image1));
  OK(clSetKernelArg(kernel2, 1, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel2, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel2, 3, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel2, 4, 4, &(cl_uint){21}));
  OK(clSetKernelArg(kernel2, 5, 4, &(cl_uint){9}));
  OK(clSetKernelArg(kernel2, 6, 4, &(cl_uint){189}));
  OK(clSetKernelArg(kernel2, 7, 4, &(cl_uint){4103751400}));
  OK(clSetKernelArg(kernel2, 8, 4, &(cl_uint){255}));
  OK(clEnqueueNDRangeKernel(queue1, kernel2, 1, NULL, SIZES(192), SIZES(64), 0, NULL, NULL));
  size29 = 1;
  OK(MADE(mapped15 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 5, 1), &size30,
      &size29, 0, NULL, NULL, &err)));
  host22 = host_memory(420, 0);
  for (size_t i = 0; i < 5; ++i) memcpy(host22 + 84 * i, mapped15 + i * size30, 84);
  EXPECT(checksum(host22, 420) == 0xadf6fdd160900883);
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped15 + 0 * size30, 0, NULL, NULL));
  host23 = host_memory(1012, 0);
  noise(host23, 1012, 19, 0);
  OK(clEnqueueWriteImage(queue1, image2, CL_FALSE, SIZES(0, 0, 0), SIZES(23, 11, 1), 0, 0, host23, 0, NULL, NULL));
  OK(MADE(kernel3 = clCreateKernel(program1, "blit_image2d", &err)));
  OK(clSetKernelArg(kernel3, 0, 8, &image2));
  OK(clSetKernelArg(kernel3, 1, 4, &(cl_uint){2}));
  OK(clSetKernelArg(kernel3, 2, 4, &(cl_uint){2}));
  OK(clSetKernelArg(kernel3, 3, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel3, 4, 4, &(cl_uint){21}));
  OK(clSetKernelArg(kernel3, 5, 4, &(cl_uint){9}));
  OK(clSetKernelArg(kernel3, 6, 4, &(cl_uint){189}));
  OK(clSetKernelArg(kernel3, 7, 8, &image1));
  OK(clSetKernelArg(kernel3, 8, 4, &(cl_uint){4294967294}));
  OK(clSetKernelArg(kernel3, 9, 4, &(cl_uint){4294967294}));
  OK(clEnqueueNDRangeKernel(queue1, kernel3, 1, NULL, SIZES(192), SIZES(64), 0, NULL, NULL));
  size31 = 1;
  OK(MADE(mapped16 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(7, 3, 0), SIZES(7, 6, 1), &size32,
      &size31, 0, NULL, NULL, &err)));
  host24 = host_memory(168, 0);
  for (size_t i = 0; i < 6; ++i) memcpy(host24 + 28 * i, mapped16 + i * size32, 28);
  expected8 = malloc(168);
  noise(expected8, 28, 19, 496);
  for (size_t i = 0; i < 5; ++i) noise(expected8 + (28 + 28 * i), 28, 19, (588 + 92 * i));
  EXPECT(same(host24, expected8, 168));
  OK(clEnqueueUnmapMemObject(queue1, image1, mapped16 + 0 * size32, 0, NULL, NULL));
  OK(clEnqueueMarkerWithWaitList(queue1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(clReleaseKernel(kernel3));
  OK(clReleaseKernel(kernel2));
  OK(clReleaseKernel(kernel1));
  OK(clReleaseMemObject(buffer1));
  OK(clReleaseMemObject(image2));
  OK(clReleaseMemObject(image1));
  OK(clReleaseCommandQueue(queue1));
  LEAVE(0, "PASS");
}
