// Rule:     Reads, maps, copies and kernels find in an image what writes, unmaps, fills, copies and kernels last put there, and
//           each of those changes its own region and nothing else. (OpenCL API, "Reading, Writing and Copying Image
//           Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueReadImage
// Driver:   Portable Computing Language 7.1, on cpu-skylake-avx512-AMD EPYC (OpenCL 3.0); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: from byte 80: 3d 73 b9 98 4e b6 7a ed a6 dc 0f 24 07 30 b2 8b
// Got:      from byte 80: 3d 73 b9 98 e8 e5 f2 cc be 5c 9e 79 a6 cf e4 c1
//           After clEnqueueWriteImage, in 21 x 9 x 1 pixels from 0,0,0, clEnqueueMapImage showed wrong data: 671 of 756 bytes
//           differ, at 84..755.
// Case:     images.shape.copy_host_ptr.1d_array_spread of svmcheck 0.2.0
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
static unsigned char *host1, *host2, *host3, *host4, *host5, *host6, *mapped1, *host7, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "cpu-skylake-avx512-AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(4608, 3584);
  noise(host1, 4608, 1, 0);
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 21, 1, 1, 9, 256, 512, .buffer = NULL}, host1,
      &err)));
  memset(host1, 0, 4608);
  host2 = host_memory(756, 0);
  noise(host2, 756, 3, 0);
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 1), 0, 0, host2, 0, NULL, NULL));
  host3 = host_memory(756, 0);
  OK(clEnqueueReadImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 1), 0, 0, host3, 0, NULL, NULL));
  OK(clFinish(queue1));
  host4 = host_memory(2116, 0);
  noise(host4, 68, 6, 0);
  for (size_t i = 0; i < 8; ++i) {
    noise(host4 + (68 + 256 * i), 188, 7, (68 + 256 * i));
    noise(host4 + (256 + 256 * i), 68, 6, (68 + 68 * i));
  }
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(17, 9, 1), 256, 256, host4, 0, NULL, NULL));
  host5 = host_memory(820, 0);
  memset(host5, 0xa7, 84);
  memcpy(host5 + 84, "\xe7\xa1\x7e\x28\xe4\x89\x83\x4d", 8);
  memset(host5 + 92, 0xa7, 84);
  memcpy(host5 + 176, "\x09\x1d\xa4\x68\x9c\x56\x18\x93", 8);
  memset(host5 + 184, 0xa7, 84);
  memcpy(host5 + 268, "\x93\x91\x7a\x5f\x9d\x20\x74\x0a", 8);
  memset(host5 + 276, 0xa7, 84);
  memcpy(host5 + 360, "\xaa\xfd\xb5\x30\x45\x46\x14\xca", 8);
  memset(host5 + 368, 0xa7, 84);
  memcpy(host5 + 452, "\x3f\x81\x76\x96\x07\x77\xfa\xf2", 8);
  memset(host5 + 460, 0xa7, 84);
  memcpy(host5 + 544, "\xfa\x5a\x49\xc7\xed\x35\x10\x01", 8);
  memset(host5 + 552, 0xa7, 84);
  memcpy(host5 + 636, "\xe0\x70\x72\xcd\x6e\x92\x09\x9a", 8);
  memset(host5 + 644, 0xa7, 84);
  memcpy(host5 + 728, "\xb6\x37\x1b\xff\x99\x25\x0c\x38", 8);
  memset(host5 + 736, 0xa7, 84);
  OK(clEnqueueReadImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 1), 92, 92, host5, 0, NULL, NULL));
  OK(clFinish(queue1));
  host6 = host_memory(360, 0);
  noise(host6, 84, 9, 0);
  memcpy(host6 + 84, "\x11\x9a\x13\x27\xb4\xca\x6b\x52", 8);
  noise(host6 + 92, 84, 9, 84);
  memcpy(host6 + 176, "\xd9\xdf\x0c\x7d\xc6\x4e\xad\x91", 8);
  noise(host6 + 184, 84, 9, 168);
  memcpy(host6 + 268, "\xb9\x89\x0f\x5e\x6d\x61\xdc\x05", 8);
  noise(host6 + 276, 84, 9, 252);
  OK(clEnqueueWriteImage(queue1, image1, CL_TRUE, SIZES(0, 2, 0), SIZES(21, 4, 1), 92, 92, host6, 0, NULL, NULL));
  size1 = 1;
  memset(host6, 0, 360);
  OK(MADE(mapped1 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(21, 9, 1), &size2,
      &size1, 0, NULL, NULL, &err)));
  host7 = host_memory(756, 0);
  for (size_t i = 0; i < 9; ++i) memcpy(host7 + 84 * i, mapped1 + i * size1, 84);
  expected1 = malloc(24);
  noise(expected1, 24, 6, 68);
  // The driver fails here.
  EXPECT(same(host7 + 84, expected1, 24) && checksum(host7, 756) == 0x7a4bc863df5c963f);
  LEAVE(0, "PASS");
}
