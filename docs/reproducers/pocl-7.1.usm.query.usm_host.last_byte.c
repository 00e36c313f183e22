// Rule:     For any pointer into a USM allocation, clGetMemAllocInfoINTEL gives its type, base, size, device and flags.
//           (cl_intel_unified_shared_memory)
//           https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html
// Driver:   Portable Computing Language 7.1, on cpu-skylake-avx512-AMD EPYC (OpenCL 3.0); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: clGetMemAllocInfoINTEL, CL_MEM_ALLOC_DEVICE_INTEL: 0x0
// Got:      0x5604ede090a0.
// Case:     usm.query.usm_host.last_byte of svmcheck 0.2.0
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
#define EXT(name) ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))

// Bytes `from` onward of an endless pattern that `seed` chooses.
static void noise(unsigned char *bytes, size_t size, cl_ulong seed, cl_ulong from) {
  for (; size > 0; --size, ++from) {
    cl_ulong word = ((seed << 32) + from / 8) * 0x9e3779b97f4a7c15;
    *bytes++ = (word ^ word >> 29) >> from % 8 * 8;
  }
}

static cl_command_queue queue1;
static cl_context context1;
static cl_ulong answer1;
static unsigned char *usm1, *usm2, *usm3;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "cpu-skylake-avx512-AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(usm1 = EXT(clHostMemAllocINTEL)(context1, NULL, 2000, 0, &err)));
  noise(usm1, 2000, 1, 0);
  OK(MADE(usm2 = EXT(clHostMemAllocINTEL)(context1, NULL, 1001, 0, &err)));
  noise(usm2, 1001, 2, 0);
  OK(MADE(usm3 = EXT(clHostMemAllocINTEL)(context1, NULL, 3000, 0, &err)));
  noise(usm3, 3000, 3, 0);
  OK(EXT(clGetMemAllocInfoINTEL)(context1, usm2 + 1000, CL_MEM_ALLOC_DEVICE_INTEL, 8, &answer1, NULL));
  // The driver fails here.
  EXPECT(answer1 == 0);
  LEAVE(0, "PASS");
}
