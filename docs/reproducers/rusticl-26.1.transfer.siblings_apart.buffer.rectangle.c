// Rule:     A copy between two sub-buffers that lie side by side is no overlap, even at equal offsets. (OpenCL API, "Reading,
//           Writing and Copying Buffer Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueCopyBuffer
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: from byte 508: d7 ec 3b ee 50 c1 a7 f4 2d f8 94 fe 0e f3 29 99
// Got:      from byte 508: d7 ec 3b ee e6 56 d8 bb 74 ea 28 0d 27 a0 ea 0a
//           After a change through the part, clEnqueueReadBuffer gave wrong data: 127 of 1024 bytes differ, at 512..751; they
//           still hold the old contents.
// Case:     transfer.siblings_apart.buffer.rectangle of svmcheck 0.2.0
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
static cl_mem buffer1, buffer2, buffer3;
static unsigned char *host1, *host2, *host3, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 1024, NULL, &err)));
  host1 = host_memory(1024, 0);
  noise(host1, 1024, 1, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 1024, host1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(buffer2 = clCreateSubBuffer(buffer1, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 512}, &err)));
  OK(MADE(buffer3 = clCreateSubBuffer(buffer1, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){512, 512},
      &err)));
  host2 = host_memory(512, 0);
  noise(host2, 512, 2, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer2, CL_FALSE, 0, 512, host2, 0, NULL, NULL));
  OK(clEnqueueCopyBufferRect(queue1, buffer2, buffer3, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(16, 4, 2), 32, 128, 32,
      128, 0, NULL, NULL));
  host3 = host_memory(1024, 0);
  memset(host1, 0, 752);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_TRUE, 0, 1024, host3, 0, NULL, NULL));
  expected1 = malloc(24);
  noise(expected1, 16, 2, 0);
  memcpy(expected1 + 16, "\x54\x12\x8d\x9d\xe5\xdd\x97\x49", 8);
  // The driver fails here.
  EXPECT(same(host3 + 512, expected1, 24) && checksum(host3, 1024) == 0x96b722d2b75c749e);
  LEAVE(0, "PASS");
}
