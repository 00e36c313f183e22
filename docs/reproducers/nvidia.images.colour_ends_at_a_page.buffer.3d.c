// Rule:     clEnqueueFillImage reads the four channels of its colour, and nothing behind them. (OpenCL API, "Filling Image
//           Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueFillImage
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGSEGV in clEnqueueFillImage.
// Case:     images.colour_ends_at_a_page.buffer.3d of svmcheck 0.2.0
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

static cl_command_queue queue1;
static cl_context context1;
static cl_mem image1;
static unsigned char *host1, *host2;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_WRITE, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
      &(cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 21, 9, 5, 1, 0, 0, .buffer = NULL}, NULL, &err)));
  host1 = host_memory(3780, 0);
  noise(host1, 3780, 2, 0);
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(21, 9, 5), 0, 0, host1, 0, NULL, NULL));
  host2 = host_memory(16, 0);
  memcpy(host2, "\xff\x00\x00\x00\x06\x00\x00\x00\xb9\x00\x00\x00\x8b\x00\x00\x00", 16);
  // The driver does not return from this call.
  clEnqueueFillImage(queue1, image1, (void *)(host2), SIZES(1, 1, 1), SIZES(19, 7, 3), 0, NULL, NULL);
  LEAVE(0, "PASS");
}
