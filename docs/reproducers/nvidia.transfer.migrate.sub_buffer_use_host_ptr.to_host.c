// Rule:     A buffer holds the same bytes after a migration to the device or to the host. (OpenCL API, "Migrating Memory
//           Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueMigrateMemObjects
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGSEGV in clEnqueueMigrateMemObjects.
// Case:     transfer.migrate.sub_buffer_use_host_ptr.to_host of svmcheck 0.2.0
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
static cl_mem buffer1, buffer2;
static unsigned char *host1, *mapped1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(72705, 1023);
  memset(host1, 0x6d, 1536);
  noise(host1 + 1536, 69633, 1, 0);
  memset(host1 + 71169, 0x6d, 1536);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_USE_HOST_PTR, 72705, host1, &err)));
  OK(MADE(buffer2 = clCreateSubBuffer(buffer1, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1536, 69633},
      &err)));
  OK(MADE(mapped1 = clEnqueueMapBuffer(queue1, buffer2, CL_TRUE, CL_MAP_WRITE, 100, 5000, 0, NULL, NULL, &err)));
  noise(mapped1, 5000, 2, 0);
  OK(clEnqueueUnmapMemObject(queue1, buffer2, mapped1, 0, NULL, NULL));
  OK(clFinish(queue1));
  // The driver does not return from this call.
  clEnqueueMigrateMemObjects(queue1, 1, &buffer2, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL);
  LEAVE(0, "PASS");
}
