// Rule:     clEnqueueMigrateMemObjects runs only after every event in its wait list, with the arguments that it was given at the
//           time. (OpenCL API, "Migrating Memory Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueMigrateMemObjects
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: What the rule says, as main() checks it.
// Got:      After clEnqueueMigrateMemObjects, clEnqueueReadBuffer gave wrong data: 8576 of 8576 bytes differ, at 0..8575; they
//           still hold the old contents.
// Case:     ordering.wait_list.buffer.migrate_out_of_order of svmcheck 0.2.0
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

static void store_address(unsigned char *at, size_t address) { memcpy(at, &address, sizeof address); }

static cl_ulong checksum(const unsigned char *bytes, size_t size) {
  cl_ulong sum = 0xcbf29ce484222325;
  while (size-- > 0) sum = (sum ^ *bytes++) * 0x100000001b3;
  return sum;
}

#include <pthread.h>
// A user event that is set once: by this thread, or after a delay by another, in case this one is blocked.
struct latch { cl_event event; cl_int status; unsigned delay; _Atomic int set; pthread_mutex_t mutex; };
static void set_now(struct latch *latch, cl_int status) {
  pthread_mutex_lock(&latch->mutex);
  if (!latch->set++) clSetUserEventStatus(latch->event, status);
  pthread_mutex_unlock(&latch->mutex);
}
static void *set_late(void *data) {
  struct latch *latch = data;
  return usleep(latch->delay), set_now(latch, latch->status), NULL;
}
static struct latch *set_after(cl_event event, cl_int status, unsigned milliseconds) {
  struct latch *latch = malloc(sizeof *latch);
  *latch = (struct latch){event, status, 1000 * milliseconds, 0, PTHREAD_MUTEX_INITIALIZER};
  return pthread_create(&(pthread_t){0}, NULL, set_late, latch), latch;
}

static int complete(cl_event event) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status == CL_COMPLETE;
}

static const char *source1 =
    "enum { letter_words = 64 };\n"
    "#if __OPENCL_VERSION__ < 110\n"
    "#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable\n"
    "#endif\n"
    "uint sampled(uint i, uint stride, uint size) { return min(i * stride, size - 1); }\n"
    "kernel void scramble(global uchar* memory, uint key, uint offset, uint size, uint stride, uint count) {\n"
    "  const uint i = get_global_id(0);\n"
    "  if (i < count) {\n"
    "    const uint at = offset + sampled(i, stride, size);\n"
    "    memory[at] = memory[at] * 5 + key;\n"
    "  }\n"
    "}\n"
    "kernel void churn_alternate(volatile global uchar* memory, uint rounds, uint count) {\n"
    "  const uint i = get_global_id(0);\n"
    "  if (i >= count) return;\n"
    "  for (uint round = 0; round < rounds; ++round) memory[2 * i] += 1;\n"
    "}\n";
static cl_command_queue queue1, queue2, queue3;
static cl_context context1;
static cl_event event1, event2, event3, event4;
static cl_kernel kernel1, kernel2;
static cl_mem buffer1, buffer2, buffer3;
static cl_program program1;
static struct latch *latch1;
static unsigned char *host1, *host2, *host3, *host4, *host5, *host6, *host7, *host8, *host9;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 8576, NULL, &err)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 1, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 8576, host1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(queue2 = clCreateCommandQueue(context1, device, 0, &err)));
  host2 = host_memory(64, 0);
  noise(host2, 64, 2, 0);
  OK(MADE(buffer2 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 64, host2, &err)));
  OK(MADE(queue3 = clCreateCommandQueue(context1, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err)));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  host3 = host_memory(64, 0);
  noise(host3, 64, 3, 0);
  OK(MADE(buffer3 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 64, host3, &err)));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "churn_alternate", &err)));
  OK(clSetKernelArg(kernel1, 0, 8, &buffer3));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){8000}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){1}));
  OK(clEnqueueNDRangeKernel(queue3, kernel1, 1, NULL, SIZES(64), SIZES(64), 1, &event1, &event2));
  OK(MADE(kernel2 = clCreateKernel(program1, "scramble", &err)));
  OK(clSetKernelArg(kernel2, 0, 8, &buffer1));
  OK(clSetKernelArg(kernel2, 1, 4, &(cl_uint){203}));
  OK(clSetKernelArg(kernel2, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel2, 3, 4, &(cl_uint){8576}));
  OK(clSetKernelArg(kernel2, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel2, 5, 4, &(cl_uint){8576}));
  OK(clEnqueueNDRangeKernel(queue3, kernel2, 1, NULL, SIZES(8576), SIZES(64), 1, &event2, &event3));
  host4 = host_memory(8, 0);
  store_address(host4, (size_t)(event3));
  memset(host1, 0, 8576);
  OK(clEnqueueMigrateMemObjects(queue3, 1, &buffer1, 0, 1, (void *)(host4), &event4));
  memcpy(host4, "\x00\x00\x00\x00\x00\x00", 6);
  latch1 = set_after(event1, CL_COMPLETE, 500);
  OK(clFlush(queue3));
  host5 = host_memory(4, 0);
  memcpy(host5, "\xa0\x82\x4f\xe9", 4);
  memset(host2, 0, 64);
  OK(clEnqueueFillBuffer(queue2, buffer2, (void *)(host5), 4, 0, 64, 0, NULL, NULL));
  OK(clFinish(queue2));
  host6 = host_memory(4, 0);
  memcpy(host6, "\x48\x63\xa3\xe3", 4);
  OK(clEnqueueFillBuffer(queue2, buffer2, (void *)(host6), 4, 0, 64, 0, NULL, NULL));
  OK(clFinish(queue2));
  host7 = host_memory(4, 0);
  memcpy(host7, "\xf0\x43\xf7\xdd", 4);
  OK(clEnqueueFillBuffer(queue2, buffer2, (void *)(host7), 4, 0, 64, 0, NULL, NULL));
  OK(clFinish(queue2));
  host8 = host_memory(4, 0);
  memcpy(host8, "\x98\x24\x4b\xd8", 4);
  OK(clEnqueueFillBuffer(queue2, buffer2, (void *)(host8), 4, 0, 64, 0, NULL, NULL));
  OK(clFinish(queue2));
  EXPECT(!complete(event4) || latch1->set);
  set_now(latch1, CL_COMPLETE);
  OK(clWaitForEvents(1, &event4));
  host9 = host_memory(8576, 0);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_TRUE, 0, 8576, host9, 0, NULL, NULL));
  EXPECT(checksum(host9, 8576) == 0x4f2e066f8cfaf9e7);
  OK(clFlush(queue1));
  OK(clFlush(queue2));
  OK(clFlush(queue3));
  OK(clEnqueueMarkerWithWaitList(queue1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(clEnqueueMarkerWithWaitList(queue2, 0, NULL, NULL));
  OK(clFinish(queue2));
  OK(clEnqueueMarkerWithWaitList(queue3, 0, NULL, NULL));
  OK(clFinish(queue3));
  OK(clReleaseEvent(event4));
  OK(clReleaseKernel(kernel2));
  OK(clReleaseEvent(event3));
  OK(clReleaseKernel(kernel1));
  OK(clReleaseEvent(event2));
  OK(clReleaseMemObject(buffer3));
  OK(clReleaseEvent(event1));
  OK(clReleaseCommandQueue(queue3));
  OK(clReleaseMemObject(buffer2));
  OK(clReleaseCommandQueue(queue2));
  OK(clReleaseMemObject(buffer1));
  OK(clReleaseCommandQueue(queue1));
  LEAVE(0, "PASS");
}
