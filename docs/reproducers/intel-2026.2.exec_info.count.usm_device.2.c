// Rule:     A kernel can read and write every allocation in its CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL set, and sees its latest
//           contents. (cl_intel_unified_shared_memory)
//           https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html
// Driver:   Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC (OpenCL 3.1); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: clEnqueueNDRangeKernel: CL_SUCCESS
// Got:      CL_INVALID_OPERATION.
// Case:     exec_info.count.usm_device.2 of svmcheck 0.2.0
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
#define GIVES(code, call) \
  ((err = (call)) != (code) ? LEAVE(1, "FAIL: line %d gave %d, not %s (%d)", __LINE__, err, #code, code) : (void)0)
#define EXT(name) ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))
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

static void store_address(unsigned char *at, size_t address) { memcpy(at, &address, sizeof address); }

static const char *source1 =
    "#ifdef __cplusplus\n"
    "#define SHARED\n"
    "namespace svmcheck::layout {\n"
    "using uchar = unsigned char;\n"
    "using uint = unsigned int;\n"
    "#else\n"
    "#define SHARED global\n"
    "#endif\n"
    "struct Slot {\n"
    "  SHARED uchar* target;\n"
    "  uint seen;\n"
    "  uint key;\n"
    "};\n"
    "enum { letter_words = 64 };\n"
    "kernel void follow(global struct Slot* slots, uint count) {\n"
    "  const uint i = get_global_id(0);\n"
    "  if (i >= count) return;\n"
    "  global uchar* target = slots[i].target;\n"
    "  slots[i].seen = target != 0 ? *target : 256;\n"
    "  if (target != 0 && slots[i].key != 0) *target = *target * 5 + slots[i].key;\n"
    "}\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_kernel kernel1;
static cl_program program1;
static unsigned char *usm1, *host1, *usm2, *host2, *usm3, *host3, *host4;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(usm1 = EXT(clDeviceMemAllocINTEL)(context1, device, NULL, 300, 0, &err)));
  host1 = host_memory(300, 0);
  noise(host1, 300, 1, 0);
  OK(EXT(clEnqueueMemcpyINTEL)(queue1, CL_TRUE, usm1, host1, 300, 0, NULL, NULL));
  OK(MADE(usm2 = EXT(clDeviceMemAllocINTEL)(context1, device, NULL, 300, 0, &err)));
  host2 = host_memory(300, 0);
  noise(host2, 300, 2, 0);
  OK(EXT(clEnqueueMemcpyINTEL)(queue1, CL_TRUE, usm2, host2, 300, 0, NULL, NULL));
  OK(MADE(usm3 = EXT(clDeviceMemAllocINTEL)(context1, device, NULL, 112, 0, &err)));
  host3 = host_memory(112, 0);
  store_address(host3, (size_t)(usm1));
  memcpy(host3 + 8, "\xff\xff\xff\xff\x99\x00\x00\x00", 8);
  store_address(host3 + 16, (size_t)(usm1 + 150));
  memcpy(host3 + 24, "\xff\xff\xff\xff\x2b\x00\x00\x00", 8);
  store_address(host3 + 32, (size_t)(usm1 + 299));
  memcpy(host3 + 40, "\xff\xff\xff\xff\x97\x00\x00\x00", 8);
  store_address(host3 + 48, (size_t)(usm2));
  memcpy(host3 + 56, "\xff\xff\xff\xff\xe5\x00\x00\x00", 8);
  store_address(host3 + 64, (size_t)(usm2 + 150));
  memcpy(host3 + 72, "\xff\xff\xff\xff\x9d\x00\x00\x00", 8);
  store_address(host3 + 80, (size_t)(usm2 + 299));
  memcpy(host3 + 88,
      "\xff\xff\xff\xff\x83\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff\x00\x00\x00\x00", 24);
  OK(EXT(clEnqueueMemcpyINTEL)(queue1, CL_TRUE, usm3, host3, 112, 0, NULL, NULL));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "follow", &err)));
  OK(EXT(clSetKernelArgMemPointerINTEL)(kernel1, 0, usm3));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){7}));
  host4 = host_memory(192, 0);
  store_address(host4, (size_t)(usm1));
  store_address(host4 + 8, (size_t)(usm2));
  memset(host4 + 16, 0x00, 176);
  OK(clSetKernelExecInfo(kernel1, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 16, (void *)(host4)));
  memcpy(host4, "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00", 14);
  // The driver fails here.
  GIVES(CL_SUCCESS, clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(64), SIZES(64), 0, NULL, NULL));
  LEAVE(0, "PASS");
}
