// Rule:     Memory can be allocated in a context of several devices, and each sees what the others wrote before a
//           synchronization point. (OpenCL API, "Shared OpenCL Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#shared-opencl-objects
// Driver:   Portable Computing Language 7.1, on cpu-skylake-avx512-AMD EPYC (OpenCL 3.0); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGSEGV in clEnqueueCopyImage.
// Case:     multi.image_commands.buffer.1d_over_buffer of svmcheck 0.2.0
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

static cl_command_queue queue1, queue2;
static cl_context context1;
static cl_device_id devices1[64];
static cl_mem buffer1, image1, buffer2, image2;
static cl_uint word1;
static size_t size1, size2;
static unsigned char *host1, *host2, *host3, *host4, *host5, *host6, *mapped1, *host7, *host8;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "cpu-skylake-avx512-AMD EPYC");
  OK(clCreateSubDevices(device, (void *)(cl_properties[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 3, devices1, &word1));
  OK(MADE(context1 = clCreateContext((void *)(cl_properties[]){CL_CONTEXT_PLATFORM, (size_t)platform, 0}, 2,
      (cl_device_id[]){devices1[0], devices1[1]}, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  OK(MADE(queue2 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 5060, NULL, &err)));
  host1 = host_memory(5060, 0);
  noise(host1, 5060, 1, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 5060, host1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_WRITE, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
      &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 1201, 1, 1, 1, 0, 0, .buffer = buffer1}, NULL, &err)));
  host2 = host_memory(3568, 0);
  noise(host2, 3568, 2, 0);
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(309, 0, 0), SIZES(892, 1, 1), 0, 0, host2, 0, NULL, NULL));
  memset(host1 + 1236, 0, 3568);
  OK(clFinish(queue1));
  host3 = host_memory(4804, 0);
  OK(clEnqueueReadImage(queue2, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(1201, 1, 1), 0, 0, host3, 0, NULL, NULL));
  OK(clFinish(queue2));
  OK(clFinish(queue2));
  host4 = host_memory(4804, 0);
  noise(host4, 4804, 5, 0);
  OK(clEnqueueWriteImage(queue2, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(1201, 1, 1), 0, 0, host4, 0, NULL, NULL));
  OK(clFinish(queue2));
  host5 = host_memory(4804, 0);
  OK(clEnqueueReadImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(1201, 1, 1), 4812, 0, host5, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(clFinish(queue1));
  host6 = host_memory(4804, 0);
  noise(host6, 4804, 8, 0);
  OK(clEnqueueWriteImage(queue1, image1, CL_FALSE, SIZES(0, 0, 0), SIZES(1201, 1, 1), 4864, 0, host6, 0, NULL, NULL));
  OK(clFinish(queue1));
  size1 = 1;
  OK(MADE(mapped1 = clEnqueueMapImage(queue2, image1, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(1201, 1, 1), &size2,
      &size1, 0, NULL, NULL, &err)));
  OK(clEnqueueUnmapMemObject(queue2, image1, mapped1, 0, NULL, NULL));
  OK(clFinish(queue2));
  host7 = host_memory(4, 0);
  memcpy(host7, "\x90\xc6\x46\xc7", 4);
  OK(clEnqueueWriteImage(queue2, image1, CL_FALSE, SIZES(95, 0, 0), SIZES(1, 1, 1), 256, 0, host7, 0, NULL, NULL));
  OK(clFinish(queue2));
  host8 = host_memory(4812, 0);
  noise(host8, 4812, 12, 0);
  OK(MADE(buffer2 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 4812, host8, &err)));
  OK(MADE(image2 = clCreateImage(context1, CL_MEM_READ_WRITE, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
      &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 1203, 1, 1, 1, 0, 0, .buffer = buffer2}, NULL, &err)));
  // The driver does not return from this call.
  clEnqueueCopyImage(queue1, image1, image2, SIZES(0, 0, 0), SIZES(1, 0, 0), SIZES(1201, 1, 1), 0, NULL, NULL);
  LEAVE(0, "PASS");
}
