// Rule:     A released buffer lives until its sub-buffers have died, and a sub-buffer's death does not touch it. (OpenCL API,
//           "Retaining and Releasing Memory Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clReleaseMemObject
// Driver:   Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC (OpenCL 3.1); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: What the rule says, as main() checks it.
// Got:      The destructor callback ran although a sub-buffer was alive.
// Case:     host_ptr.parent_over_svm_outlives_sub_buffer.svm_coarse of svmcheck 0.2.0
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

static void CL_CALLBACK count_buffer(cl_mem buffer, void *runs) { (void)buffer, ++*(_Atomic int *)runs; }

// The specification sets no time for a callback; three seconds are taken for never.
static int comes_to(_Atomic int *runs, int expected) {
  for (int waited = 0; waited < 3000 && *runs < expected; ++waited) usleep(1000);
  return *runs == expected;
}

static _Atomic int runs1;
static cl_command_queue queue1, queue2;
static cl_context context1;
static cl_mem buffer1, buffer2;
static unsigned char *svm1, *host1, *host2;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 8576, 0)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 1, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1, host1, 8576, 0, NULL, NULL));
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_USE_HOST_PTR, 8576, svm1, &err)));
  runs1 = 0;
  OK(clSetMemObjectDestructorCallback(buffer1, count_buffer, (void *)&runs1));
  OK(MADE(buffer2 = clCreateSubBuffer(buffer1, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 256}, &err)));
  OK(clReleaseMemObject(buffer1));
  OK(MADE(queue2 = clCreateCommandQueue(context1, device, 0, &err)));
  host2 = host_memory(256, 0);
  OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 0, 256, host2, 0, NULL, NULL));
  OK(clReleaseCommandQueue(queue2));
  // The driver fails here.
  EXPECT(comes_to(&runs1, 0));
  LEAVE(0, "PASS");
}
