// Rule:     clEnqueueCopyImage moves a region between images of any two types, or between two places of one image that share no
//           pixel. (OpenCL API, "Reading, Writing and Copying Image Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueCopyImage
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: from byte 172: 8d 66 73 8c d6 de 4a 06 70 6b 17 e7 8a 58 82 a4
// Got:      from byte 172: 8d 66 73 8c 4f 83 be 04 42 e0 aa 2a 8c 32 21 96
//           After clEnqueueCopyImage, in 21 x 9 x 1 pixels from 0,0,0, clEnqueueReadImage gave wrong data: 72 of 756 bytes
//           differ, at 176..247.
// Case:     images.copy_between_types.use_host_ptr.1d_array_to_2d of svmcheck 0.2.0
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
static cl_mem image1, image2;
static unsigned char *host1, *host2, *host3, *host4, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(2304, 1792);
  noise(host1, 2304, 1, 0);
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 21, 1, 1, 9, 256, 256, .buffer = NULL}, host1,
      &err)));
  host2 = host_memory(2304, 1792);
  noise(host2, 2304, 2, 0);
  OK(MADE(image2 = clCreateImage(context1, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 21, 9, 1, 1, 256, 0, .buffer = NULL}, host2,
      &err)));
  host3 = host_memory(756, 0);
  noise(host3, 756, 3, 0);
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 1), 0, 0, host3, 0, NULL, NULL));
  OK(clEnqueueCopyImage(queue1, image1, image2, SIZES(3, 8, 0), SIZES(2, 2, 0), SIZES(18, 1, 1), 0, NULL, NULL));
  host4 = host_memory(756, 0);
  OK(clEnqueueReadImage(queue1, image2, CL_TRUE, SIZES(0, 0, 0), SIZES(21, 9, 1), 0, 0, host4, 0, NULL, NULL));
  expected1 = malloc(24);
  memcpy(expected1, "\x8d\x66\x73\x8c", 4);
  noise(expected1 + 4, 20, 3, 684);
  // The driver fails here.
  EXPECT(same(host4 + 172, expected1, 24) && checksum(host4, 756) == 0x3d20e974297afb19);
  LEAVE(0, "PASS");
}
