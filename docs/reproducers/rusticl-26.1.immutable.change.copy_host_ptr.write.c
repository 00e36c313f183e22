// Rule:     A write, copy, fill or map for writing gives CL_INVALID_OPERATION on an immutable buffer and on its sub-buffers, and
//           changes nothing. (OpenCL API, "cl_ext_immutable_memory_objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#cl_ext_immutable_memory_objects
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: from byte 0: a8 e0 53 fa 16 7c 4a 7f 66 d2 45 93 ce f5 81 1d
// Got:      from byte 0: 50 c1 a7 f4 2d f8 94 fe 0e f3 29 99 e7 71 cc 9c
//           After its creation, clEnqueueReadBuffer gave wrong data: 64 of 8576 bytes differ, at 0..63.
// Case:     immutable.change.copy_host_ptr.write of svmcheck 0.2.0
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

static cl_command_queue queue1;
static cl_context context1;
static cl_mem buffer1, buffer2, buffer3;
static unsigned char *host1, *host2, *host3, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 1, 0);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR | 0x40 /* CL_MEM_IMMUTABLE_EXT */, 8576, host1,
      &err)));
  host2 = host_memory(8576, 0);
  noise(host2, 8576, 2, 0);
  OK(MADE(buffer2 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 8576, host2, &err)));
  OK(MADE(buffer3 = clCreateSubBuffer(buffer1, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 1000}, &err)));
  clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 64, host2, 0, NULL, NULL);
  clEnqueueWriteBuffer(queue1, buffer3, CL_TRUE, 0, 64, host2, 0, NULL, NULL);
  host3 = host_memory(8576, 0);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_TRUE, 0, 8576, host3, 0, NULL, NULL));
  expected1 = malloc(8576);
  noise(expected1, 8576, 1, 0);
  // The driver fails here.
  EXPECT(same(host3, expected1, 8576));
  LEAVE(0, "PASS");
}
