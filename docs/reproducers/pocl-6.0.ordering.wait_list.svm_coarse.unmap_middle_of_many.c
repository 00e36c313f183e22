// Rule:     clEnqueueSVMUnmap runs only after every event in its wait list, with the arguments that it was given at the time.
//           (OpenCL API, "Shared Virtual Memory")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueSVMUnmap
// Driver:   Portable Computing Language 6.0, on cpu-skylake-avx512-AMD EPYC (OpenCL 3.0); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGSEGV in clEnqueueSVMUnmap.
// Case:     ordering.wait_list.svm_coarse.unmap_middle_of_many of svmcheck 0.2.0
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

static void store_address(unsigned char *at, size_t address) { memcpy(at, &address, sizeof address); }

static cl_command_queue queue1, queue2;
static cl_context context1;
static cl_event event1, event2, event3, event4, event5, event6, event7, event8, event9, event10, event11, event12,
    event13, event14, event15, event16, event17, event18, event19, event20;
static cl_mem buffer1;
static unsigned char *svm1, *host1, *svm2, *host2, *host3, *host4;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "cpu-skylake-avx512-AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 8576, 0)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 1, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1, host1, 8576, 0, NULL, NULL));
  OK(clEnqueueSVMMap(queue1, CL_TRUE, CL_MAP_WRITE, svm1 + 128, 4096, 0, NULL, NULL));
  noise(svm1 + 128, 4096, 2, 0);
  memset(host1 + 128, 0, 4096);
  OK(!(svm2 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 8576, 0)));
  host2 = host_memory(8576, 0);
  noise(host2, 8576, 3, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm2, host2, 8576, 0, NULL, NULL));
  OK(MADE(queue2 = clCreateCommandQueue(context1, device, 0, &err)));
  host3 = host_memory(64, 0);
  noise(host3, 64, 4, 0);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 64, host3, &err)));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  OK(MADE(event2 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event2, CL_COMPLETE));
  OK(MADE(event3 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event3, CL_COMPLETE));
  OK(MADE(event4 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event4, CL_COMPLETE));
  OK(MADE(event5 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event5, CL_COMPLETE));
  OK(MADE(event6 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event6, CL_COMPLETE));
  OK(MADE(event7 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event7, CL_COMPLETE));
  OK(MADE(event8 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event8, CL_COMPLETE));
  OK(MADE(event9 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event9, CL_COMPLETE));
  OK(MADE(event10 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event10, CL_COMPLETE));
  OK(MADE(event11 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event11, CL_COMPLETE));
  OK(MADE(event12 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event12, CL_COMPLETE));
  OK(MADE(event13 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event13, CL_COMPLETE));
  OK(MADE(event14 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event14, CL_COMPLETE));
  OK(MADE(event15 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event15, CL_COMPLETE));
  OK(MADE(event16 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event16, CL_COMPLETE));
  OK(MADE(event17 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event17, CL_COMPLETE));
  OK(MADE(event18 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event18, CL_COMPLETE));
  OK(MADE(event19 = clCreateUserEvent(context1, &err)));
  OK(clSetUserEventStatus(event19, CL_COMPLETE));
  host4 = host_memory(152, 0);
  store_address(host4, (size_t)(event2));
  store_address(host4 + 8, (size_t)(event3));
  store_address(host4 + 16, (size_t)(event4));
  store_address(host4 + 24, (size_t)(event5));
  store_address(host4 + 32, (size_t)(event6));
  store_address(host4 + 40, (size_t)(event1));
  store_address(host4 + 48, (size_t)(event7));
  store_address(host4 + 56, (size_t)(event8));
  store_address(host4 + 64, (size_t)(event9));
  store_address(host4 + 72, (size_t)(event10));
  store_address(host4 + 80, (size_t)(event11));
  store_address(host4 + 88, (size_t)(event12));
  store_address(host4 + 96, (size_t)(event13));
  store_address(host4 + 104, (size_t)(event14));
  store_address(host4 + 112, (size_t)(event15));
  store_address(host4 + 120, (size_t)(event16));
  store_address(host4 + 128, (size_t)(event17));
  store_address(host4 + 136, (size_t)(event18));
  store_address(host4 + 144, (size_t)(event19));
  // The driver does not return from this call.
  clEnqueueSVMUnmap(queue1, svm1 + 128, 19, (void *)(host4), &event20);
  LEAVE(0, "PASS");
}
