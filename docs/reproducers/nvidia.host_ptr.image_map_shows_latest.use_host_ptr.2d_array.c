// Rule:     A mapped region of an image holds its latest pixels, at the pitches that the map returns. (OpenCL API, "Mapping
//           Image Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueMapImage
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: from byte 752: 48 5b 13 64 c0 45 e4 5a 24 db 91 0b 19 be ff cb
// Got:      from byte 752: 48 5b 13 64 81 f1 50 de c7 6c b3 7d 58 20 41 6c
//           After its creation, in 21 x 9 x 5 pixels from 0,0,0, clEnqueueMapImage showed wrong data: 3022 of 3780 bytes differ,
//           at 756..3779.
// Case:     host_ptr.image_map_shows_latest.use_host_ptr.2d_array of svmcheck 0.2.0
// To run:   cc FILE.c -lOpenCL -pthread && ./a.out [part of a device's name]; it exits 0 if the rule is kept.
#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE 5  // Seconds.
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

static cl_command_queue queue1;
static cl_context context1;
static cl_mem image1;
static size_t size1, size2;
static unsigned char *host1, *mapped1, *host2, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(14080, 2304);
  noise(host1, 14080, 1, 0);
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 21, 9, 1, 5, 256, 2816, .buffer = NULL},
      host1, &err)));
  size1 = 1;
  OK(MADE(mapped1 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 5), &size2,
      &size1, 0, NULL, NULL, &err)));
  host2 = host_memory(3780, 0);
  for (size_t i = 0; i < 5; ++i) {
    memcpy(host2 + 756 * i, mapped1 + i * size1 + 0 * size2, 84);
    memcpy(host2 + (84 + 756 * i), mapped1 + i * size1 + 1 * size2, 84);
    memcpy(host2 + (168 + 756 * i), mapped1 + i * size1 + 2 * size2, 84);
    memcpy(host2 + (252 + 756 * i), mapped1 + i * size1 + 3 * size2, 84);
    memcpy(host2 + (336 + 756 * i), mapped1 + i * size1 + 4 * size2, 84);
    memcpy(host2 + (420 + 756 * i), mapped1 + i * size1 + 5 * size2, 84);
    memcpy(host2 + (504 + 756 * i), mapped1 + i * size1 + 6 * size2, 84);
    memcpy(host2 + (588 + 756 * i), mapped1 + i * size1 + 7 * size2, 84);
    memcpy(host2 + (672 + 756 * i), mapped1 + i * size1 + 8 * size2, 84);
  }
  expected1 = malloc(24);
  noise(expected1, 24, 1, 2816);
  // The driver fails here.
  EXPECT(same(host2 + 756, expected1, 24) && checksum(host2, 3780) == 0xeed3679ec91d9dde);
  LEAVE(0, "PASS");
}
