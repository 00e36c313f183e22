// Rule:     An immutable buffer and its sub-buffers, which inherit the flag, give their first contents to every reader. (OpenCL
//           API, "cl_ext_immutable_memory_objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#cl_ext_immutable_memory_objects
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: clSetKernelArg: CL_SUCCESS
// Got:      CL_INVALID_ARG_VALUE.
// Case:     immutable.readers.copy_host_ptr.whole of svmcheck 0.2.0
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

static const char *source1 =
    "enum { letter_words = 64 };\n"
    "#if __OPENCL_VERSION__ < 110\n"
    "#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable\n"
    "#endif\n"
    "kernel void carry(global const uchar* from, global uchar* to, uint from_offset, uint to_offset, uint size) {\n"
    "  const uint first = get_global_id(0) * 64;\n"
    "  for (uint i = first; i < min(first + 64, size); ++i) to[to_offset + i] = from[from_offset + i];\n"
    "}\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_kernel kernel1;
static cl_mem buffer1, buffer2;
static cl_program program1;
static unsigned char *host1, *host2, *host3;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 1, 0);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR | 0x40 /* CL_MEM_IMMUTABLE_EXT */, 8576, host1,
      &err)));
  host2 = host_memory(24576, 0);
  memset(host2, 0x3c, 25);
  memset(host2 + 25, 0xa7, 8576);
  memset(host2 + 8601, 0x3c, 25);
  memset(host2 + 8626, 0xa7, 15950);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 8576, host2 + 25, 0, NULL, NULL));
  OK(clFinish(queue1));
  memset(host2 + 3, 0xa7, 8576);
  memcpy(host2 + 8579, "\x3c\x3c\x3c", 3);
  OK(clEnqueueReadBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(781, 1, 1), 8576, 8576,
      8576, 8576, host2 + 3, 0, NULL, NULL));
  OK(clFinish(queue1));
  host3 = host_memory(24960, 0);
  noise(host3, 24960, 2, 0);
  memset(host2, 0xa7, 784);
  OK(MADE(buffer2 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 24960, host3, &err)));
  OK(clFinish(queue1));
  OK(clEnqueueCopyBuffer(queue1, buffer1, buffer2, 0, 0, 8576, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer2, CL_FALSE, 0, 8576, host2 + 8576, 0, NULL, NULL));
  OK(clFinish(queue1));
  memcpy(host2 + 0, host2 + 8576, 8576);
  memset(host2, 0xa7, 8576);
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "carry", &err)));
  // The driver fails here.
  GIVES(CL_SUCCESS, clSetKernelArg(kernel1, 0, 8, &buffer1));
  LEAVE(0, "PASS");
}
