// Rule:     In a legal program every call succeeds and returns, and memory holds what the commands that happened before left
//           there. (OpenCL API, "Memory Ordering Rules")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#memory-ordering-rules
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: What the rule says, as main() checks it.
// Got:      After clEnqueueReadBuffer, step 49 (the host) saw in the memory of step 1 wrong data: 1839 of 2048 bytes differ, at
//           20832..22879.
// Case:     explore.queued_pair.buffer.held_read.then_each_out_of_order of svmcheck 0.2.0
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
    "uint share(uint item, uint count) { return min(item * (count / (uint)get_global_size(0) + 1), count); }\n"
    "kernel void mix_bytes(global uchar* target, uint offset, global const uchar* source, uint source_offset, uint size,\n"
    "                      uint key, uint overwrite) {\n"
    "  const uint end = share(get_global_id(0) + 1, size);\n"
    "  for (size_t i = share(get_global_id(0), size); i < end; ++i) {\n"
    "    const uint old = overwrite ? i ^ i >> 8 : target[offset + i] * 5;\n"
    "    target[offset + i] = old + (source ? source[source_offset + i] : 0) + key;\n"
    "  }\n"
    "}\n";
static cl_command_queue queue1, queue2;
static cl_context context1;
static cl_event event1, event2, event3, event4, event5, event6, event7, event8, event9, event10, event11, event12,
    event13, event14, event15, event16, event17, event18, event19, event20, event21, event22, event23, event24,
    event25, event26;
static cl_kernel kernel1;
static cl_mem buffer1, buffer2;
static cl_program program1;
static struct latch *latch1, *latch2, *latch3, *latch4, *latch5, *latch6, *latch7, *latch8;
static unsigned char *host1, *host2, *host3, *expected1, *host4, *expected2, *expected3, *host5, *host6, *host7,
    *host8, *mapped1, *expected4, *host9, *mapped2, *host10, *host11, *host12;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  for (int round = 0; round < 107; ++round) {  // It is a race.
    OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 40960, NULL, &err)));
    OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
    host1 = host_memory(40960, 0);
    noise(host1, 40960, 519821861, 30662214136);
    OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 40960, host1, 0, NULL, NULL));
    memset(host1, 0, 4096);
    OK(clFinish(queue1));
    OK(MADE(buffer2 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 12544, NULL, &err)));
    host2 = host_memory(12544, 0);
    noise(host2, 12544, 3556407346, 17976459936);
    OK(clEnqueueWriteBuffer(queue1, buffer2, CL_TRUE, 0, 12544, host2, 0, NULL, NULL));
    memset(host2, 0, 4096);
    OK(clFinish(queue1));
    OK(MADE(queue2 = clCreateCommandQueue(context1, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err)));
    OK(MADE(event1 = clCreateUserEvent(context1, &err)));
    host3 = host_memory(40960, 0);
    noise(host3, 40960, 1778203673, 8988229968);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20544, 1, &event1, &event2));
    OK(clEnqueueWriteBuffer(queue2, buffer2, CL_FALSE, 4192, 128, host3 + 80, 1, &event2, &event3));
    latch1 = set_after(event1, CL_COMPLETE, 3000);
    OK(clFlush(queue1));
    OK(clFlush(queue2));
    EXPECT(!complete(event2) || latch1->set);
    EXPECT(!complete(event3) || latch1->set);
    set_now(latch1, CL_COMPLETE);
    OK(clWaitForEvents(1, &event2));
    expected1 = malloc(2048);
    noise(expected1, 2048, 3556407346, 17976464096);
    EXPECT(same(host3 + 20544, expected1, 2048));
    host4 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host4, 1, &event3, NULL));
    expected2 = malloc(2048);
    noise(expected2, 32, 3556407346, 17976464096);
    noise(expected2 + 32, 128, 1778203673, 8988230048);
    noise(expected2 + 160, 1888, 3556407346, 17976464256);
    EXPECT(same(host4, expected2, 2048));
    OK(MADE(event4 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20592, 1, &event4, &event5));
    OK(clEnqueueWriteBufferRect(queue2, buffer2, CL_FALSE, SIZES(0, 0, 28), SIZES(8, 3, 0), SIZES(30, 4, 1), 40, 0, 40,
      0, host3, 1, &event5, &event6));
    latch2 = set_after(event4, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event5) || latch2->set);
    EXPECT(!complete(event6) || latch2->set);
    set_now(latch2, CL_COMPLETE);
    OK(clWaitForEvents(1, &event5));
    expected3 = malloc(2048);
    noise(expected3, 32, 3556407346, 17976464096);
    noise(expected3 + 32, 128, 1778203673, 8988230048);
    noise(expected3 + 160, 1888, 3556407346, 17976464256);
    EXPECT(same(host3 + 20592, expected3, 2048));
    host5 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host5, 1, &event6, NULL));
    EXPECT(checksum(host5, 2048) == 0x2546dafc98d38546);
    OK(MADE(event7 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20640, 1, &event7, &event8));
    OK(clEnqueueCopyBuffer(queue2, buffer1, buffer2, 176, 4768, 192, 1, &event8, &event9));
    latch3 = set_after(event7, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event8) || latch3->set);
    EXPECT(!complete(event9) || latch3->set);
    set_now(latch3, CL_COMPLETE);
    OK(clWaitForEvents(1, &event8));
    EXPECT(checksum(host3 + 20640, 2048) == 0x2546dafc98d38546);
    host6 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host6, 1, &event9, NULL));
    EXPECT(checksum(host6, 2048) == 0x95528b7958a2239c);
    OK(MADE(event10 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20688, 1, &event10, &event11));
    OK(clEnqueueCopyBufferRect(queue2, buffer1, buffer2, SIZES(0, 0, 1), SIZES(16, 2, 22), SIZES(42, 4, 1), 56, 0, 56,
      0, 1, &event11, &event12));
    latch4 = set_after(event10, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event11) || latch4->set);
    EXPECT(!complete(event12) || latch4->set);
    set_now(latch4, CL_COMPLETE);
    OK(clWaitForEvents(1, &event11));
    EXPECT(checksum(host3 + 20688, 2048) == 0x95528b7958a2239c);
    host7 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host7, 1, &event12, NULL));
    EXPECT(checksum(host7, 2048) == 0x6db10c7ec10708c2);
    OK(MADE(event13 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20736, 1, &event13, &event14));
    OK(clEnqueueFillBuffer(queue2, buffer2, "\x62\x0a\xb0\xa9\xaf\x05\x35\x74\x3b\x58\x01\x14\x65\x7f\x6c\x12", 16,
      5344, 256, 1, &event14, &event15));
    latch5 = set_after(event13, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event14) || latch5->set);
    EXPECT(!complete(event15) || latch5->set);
    set_now(latch5, CL_COMPLETE);
    OK(clWaitForEvents(1, &event14));
    EXPECT(checksum(host3 + 20736, 2048) == 0x6db10c7ec10708c2);
    host8 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host8, 1, &event15, NULL));
    EXPECT(checksum(host8, 2048) == 0x75f26ebeac57eca1);
    OK(MADE(event16 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20784, 1, &event16, &event17));
    OK(MADE(mapped1 = clEnqueueMapBuffer(queue2, buffer2, CL_FALSE, CL_MAP_WRITE, 5632, 128, 1, &event17, &event18,
      &err)));
    latch6 = set_after(event16, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event17) || latch6->set);
    EXPECT(!complete(event18) || latch6->set);
    set_now(latch6, CL_COMPLETE);
    OK(clWaitForEvents(1, &event18));
    expected4 = malloc(128);
    noise(expected4, 128, 3556407346, 17976465568);
    EXPECT(same(mapped1, expected4, 128));
    noise(mapped1 + 32, 64, 3638753033, 8477068744);
    OK(clEnqueueUnmapMemObject(queue2, buffer2, mapped1, 0, NULL, &event19));
    EXPECT(checksum(host3 + 20784, 2048) == 0x75f26ebeac57eca1);
    host9 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host9, 1, &event19, NULL));
    EXPECT(checksum(host9, 2048) == 0x55381d037ac4cb03);
    OK(MADE(event20 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20832, 1, &event20, &event21));
    OK(MADE(mapped2 = clEnqueueMapBuffer(queue2, buffer2, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 5920, 160, 1,
      &event21, &event22, &err)));
    latch7 = set_after(event20, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event21) || latch7->set);
    EXPECT(!complete(event22) || latch7->set);
    set_now(latch7, CL_COMPLETE);
    OK(clWaitForEvents(1, &event22));
    noise(mapped2, 160, 4158574895, 4779544512);
    OK(clEnqueueUnmapMemObject(queue2, buffer2, mapped2, 0, NULL, &event23));
    EXPECT(checksum(host3 + 20832, 2048) == 0x55381d037ac4cb03);
    host10 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host10, 1, &event23, NULL));
    EXPECT(checksum(host10, 2048) == 0x28c11e526dd205ab);
    OK(MADE(event24 = clCreateUserEvent(context1, &err)));
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_FALSE, 4160, 2048, host3 + 20880, 1, &event24, &event25));
    OK(MADE(kernel1 = clCreateKernel(program1, "mix_bytes", &err)));
    OK(clSetKernelArg(kernel1, 0, 8, &buffer2));
    OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){4192}));
    OK(clSetKernelArg(kernel1, 2, 8, NULL));
    OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){0}));
    OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){192}));
    OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){26}));
    OK(clSetKernelArg(kernel1, 6, 4, &(cl_uint){0}));
    OK(clEnqueueNDRangeKernel(queue2, kernel1, 1, NULL, SIZES(256), SIZES(64), 1, &event25, &event26));
    latch8 = set_after(event24, CL_COMPLETE, 3000);
    OK(clFlush(queue2));
    EXPECT(!complete(event25) || latch8->set);
    EXPECT(!complete(event26) || latch8->set);
    set_now(latch8, CL_COMPLETE);
    OK(clWaitForEvents(1, &event25));
    EXPECT(checksum(host3 + 20880, 2048) == 0x28c11e526dd205ab);
    host11 = host_memory(2048, 0);
    OK(clEnqueueReadBuffer(queue2, buffer2, CL_TRUE, 4160, 2048, host11, 1, &event26, NULL));
    EXPECT(checksum(host11, 2048) == 0xd57a644ac5dcca3b);
    host12 = host_memory(12544, 0);
    OK(clEnqueueReadBuffer(queue1, buffer2, CL_TRUE, 0, 12544, host12, 0, NULL, NULL));
    EXPECT(checksum(host12, 12544) == 0x1a89e8d25b255a42);
    OK(clFinish(queue1));
    OK(clFinish(queue2));
    OK(clReleaseEvent(event26));
    OK(clReleaseKernel(kernel1));
    OK(clReleaseEvent(event25));
    OK(clReleaseEvent(event23));
    OK(clReleaseEvent(event22));
    OK(clReleaseEvent(event21));
    OK(clReleaseEvent(event19));
    OK(clReleaseEvent(event18));
    OK(clReleaseEvent(event17));
    OK(clReleaseEvent(event15));
    OK(clReleaseEvent(event14));
    OK(clReleaseEvent(event12));
    OK(clReleaseEvent(event11));
    OK(clReleaseEvent(event9));
    OK(clReleaseEvent(event8));
    OK(clReleaseEvent(event6));
    OK(clReleaseEvent(event5));
    OK(clReleaseEvent(event3));
    OK(clReleaseEvent(event2));
    OK(clReleaseCommandQueue(queue2));
    OK(clReleaseCommandQueue(queue1));
    OK(clReleaseMemObject(buffer2));
    OK(clReleaseMemObject(buffer1));
    OK(clReleaseEvent(event24));
    OK(clReleaseEvent(event20));
    OK(clReleaseEvent(event16));
    OK(clReleaseEvent(event13));
    OK(clReleaseEvent(event10));
    OK(clReleaseEvent(event7));
    OK(clReleaseEvent(event4));
    OK(clReleaseEvent(event1));
  }
  LEAVE(0, "PASS");
}
