// Rule:     In a legal program every call succeeds and returns, and memory holds what the commands that happened before left
//           there. (OpenCL API, "Memory Ordering Rules")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#memory-ordering-rules
// Driver:   Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC (OpenCL 3.1); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: What the rule says, as main() checks it.
// Got:      After clEnqueueUnmapMemObject, step 11 (clEnqueueReadBuffer) saw in the memory of step 2 wrong data: 63 of 65536
//           bytes differ, at 65472..65535.
// Case:     explore.map_with_two_devices of svmcheck 0.2.0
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

static cl_command_queue queue1, queue2, queue3, queue4, queue5, queue6, queue7, queue8, queue9, queue10, queue11,
    queue12, queue13, queue14, queue15, queue16, queue17, queue18, queue19, queue20, queue21, queue22, queue23,
    queue24, queue25, queue26, queue27, queue28, queue29, queue30, queue31, queue32, queue33, queue34, queue35,
    queue36, queue37, queue38, queue39, queue40;
static cl_context context1;
static cl_device_id devices1[64];
static cl_event event1, event2, event3, event4, event5, event6, event7, event8, event9, event10, event11, event12,
    event13, event14, event15, event16, event17, event18, event19, event20, event21, event22, event23, event24,
    event25, event26, event27, event28, event29, event30, event31, event32, event33, event34, event35, event36,
    event37, event38, event39, event40, event41, event42, event43, event44, event45, event46, event47, event48,
    event49, event50, event51, event52, event53, event54, event55, event56, event57, event58, event59, event60,
    event61, event62, event63, event64, event65, event66, event67, event68, event69, event70, event71, event72,
    event73, event74, event75, event76, event77, event78, event79, event80;
static cl_mem buffer1, buffer2, buffer3, buffer4, buffer5, buffer6, buffer7, buffer8, buffer9, buffer10, buffer11,
    buffer12, buffer13, buffer14, buffer15, buffer16, buffer17, buffer18, buffer19, buffer20;
static cl_uint word1;
static struct latch *latch1, *latch2, *latch3, *latch4, *latch5, *latch6, *latch7, *latch8, *latch9, *latch10,
    *latch11, *latch12, *latch13, *latch14, *latch15, *latch16, *latch17, *latch18, *latch19, *latch20;
static unsigned char *host1, *mapped1, *mapped2, *host2, *expected1, *mapped3, *mapped4, *expected2, *mapped5,
    *mapped6, *expected3, *mapped7, *mapped8, *expected4, *mapped9, *mapped10, *expected5, *mapped11, *mapped12,
    *expected6, *mapped13, *mapped14, *expected7, *mapped15, *mapped16, *expected8, *mapped17, *mapped18, *expected9,
    *mapped19, *mapped20, *expected10, *mapped21, *mapped22, *expected11, *mapped23, *mapped24, *expected12,
    *mapped25, *mapped26, *expected13, *mapped27, *mapped28, *expected14, *mapped29, *mapped30, *expected15,
    *mapped31, *mapped32, *expected16, *mapped33, *mapped34, *expected17, *mapped35, *mapped36, *expected18,
    *mapped37, *mapped38, *expected19, *mapped39, *mapped40, *expected20;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "AMD EPYC");
  OK(clCreateSubDevices(device, (void *)(cl_properties[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 3, devices1, &word1));
  OK(MADE(context1 = clCreateContext((void *)(cl_properties[]){CL_CONTEXT_PLATFORM, (size_t)platform, 0}, 2,
      (cl_device_id[]){devices1[0], devices1[1]}, NULL, NULL, &err)));
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  host1 = host_memory(65536, 0);
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue1));
  OK(MADE(queue2 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped1 = clEnqueueMapBuffer(queue2, buffer1, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue2, buffer1, mapped1, 1, &event1, &event2));
  latch1 = set_after(event1, CL_COMPLETE, 3000);
  OK(clFlush(queue2));
  OK(clEnqueueFillBuffer(queue1, buffer1, "\x11", 1, 0, 65536, 1, &event2, &event3));
  OK(MADE(mapped2 = clEnqueueMapBuffer(queue1, buffer1, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0, NULL,
      &event4, &err)));
  OK(clFlush(queue1));
  usleep(700);
  EXPECT(!complete(event2) || latch1->set);
  EXPECT(!complete(event3) || latch1->set);
  EXPECT(!complete(event4) || latch1->set);
  set_now(latch1, CL_COMPLETE);
  OK(clWaitForEvents(1, &event4));
  noise(mapped2, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue1, buffer1, mapped2, 0, NULL, NULL));
  host2 = host_memory(65536, 0);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected1 = malloc(65536);
  memset(expected1, 0x11, 65472);
  noise(expected1 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected1, 65536));
  OK(clFinish(queue1));
  OK(clFinish(queue2));
  OK(clReleaseEvent(event4));
  OK(clReleaseEvent(event3));
  OK(clReleaseEvent(event2));
  OK(clReleaseCommandQueue(queue2));
  OK(clReleaseCommandQueue(queue1));
  OK(clReleaseMemObject(buffer1));
  OK(MADE(buffer2 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue3 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue3, buffer2, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue3));
  OK(MADE(queue4 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped3 = clEnqueueMapBuffer(queue4, buffer2, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event5 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue4, buffer2, mapped3, 1, &event5, &event6));
  latch2 = set_after(event5, CL_COMPLETE, 3000);
  OK(clFlush(queue4));
  OK(clEnqueueFillBuffer(queue3, buffer2, "\x11", 1, 0, 65536, 1, &event6, &event7));
  OK(MADE(mapped4 = clEnqueueMapBuffer(queue3, buffer2, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0, NULL,
      &event8, &err)));
  OK(clFlush(queue3));
  usleep(700);
  EXPECT(!complete(event6) || latch2->set);
  EXPECT(!complete(event7) || latch2->set);
  EXPECT(!complete(event8) || latch2->set);
  set_now(latch2, CL_COMPLETE);
  OK(clWaitForEvents(1, &event8));
  noise(mapped4, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue3, buffer2, mapped4, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue3, buffer2, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected2 = malloc(65536);
  memset(expected2, 0x11, 65472);
  noise(expected2 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected2, 65536));
  OK(clFinish(queue3));
  OK(clFinish(queue4));
  OK(clReleaseEvent(event8));
  OK(clReleaseEvent(event7));
  OK(clReleaseEvent(event6));
  OK(clReleaseCommandQueue(queue4));
  OK(clReleaseCommandQueue(queue3));
  OK(clReleaseMemObject(buffer2));
  OK(MADE(buffer3 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue5 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue5, buffer3, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue5));
  OK(MADE(queue6 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped5 = clEnqueueMapBuffer(queue6, buffer3, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event9 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue6, buffer3, mapped5, 1, &event9, &event10));
  latch3 = set_after(event9, CL_COMPLETE, 3000);
  OK(clFlush(queue6));
  OK(clEnqueueFillBuffer(queue5, buffer3, "\x11", 1, 0, 65536, 1, &event10, &event11));
  OK(MADE(mapped6 = clEnqueueMapBuffer(queue5, buffer3, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0, NULL,
      &event12, &err)));
  OK(clFlush(queue5));
  usleep(700);
  EXPECT(!complete(event10) || latch3->set);
  EXPECT(!complete(event11) || latch3->set);
  EXPECT(!complete(event12) || latch3->set);
  set_now(latch3, CL_COMPLETE);
  OK(clWaitForEvents(1, &event12));
  noise(mapped6, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue5, buffer3, mapped6, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue5, buffer3, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected3 = malloc(65536);
  memset(expected3, 0x11, 65472);
  noise(expected3 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected3, 65536));
  OK(clFinish(queue5));
  OK(clFinish(queue6));
  OK(clReleaseEvent(event12));
  OK(clReleaseEvent(event11));
  OK(clReleaseEvent(event10));
  OK(clReleaseCommandQueue(queue6));
  OK(clReleaseCommandQueue(queue5));
  OK(clReleaseMemObject(buffer3));
  OK(MADE(buffer4 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue7 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue7, buffer4, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue7));
  OK(MADE(queue8 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped7 = clEnqueueMapBuffer(queue8, buffer4, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event13 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue8, buffer4, mapped7, 1, &event13, &event14));
  latch4 = set_after(event13, CL_COMPLETE, 3000);
  OK(clFlush(queue8));
  OK(clEnqueueFillBuffer(queue7, buffer4, "\x11", 1, 0, 65536, 1, &event14, &event15));
  OK(MADE(mapped8 = clEnqueueMapBuffer(queue7, buffer4, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0, NULL,
      &event16, &err)));
  OK(clFlush(queue7));
  usleep(700);
  EXPECT(!complete(event14) || latch4->set);
  EXPECT(!complete(event15) || latch4->set);
  EXPECT(!complete(event16) || latch4->set);
  set_now(latch4, CL_COMPLETE);
  OK(clWaitForEvents(1, &event16));
  noise(mapped8, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue7, buffer4, mapped8, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue7, buffer4, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected4 = malloc(65536);
  memset(expected4, 0x11, 65472);
  noise(expected4 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected4, 65536));
  OK(clFinish(queue7));
  OK(clFinish(queue8));
  OK(clReleaseEvent(event16));
  OK(clReleaseEvent(event15));
  OK(clReleaseEvent(event14));
  OK(clReleaseCommandQueue(queue8));
  OK(clReleaseCommandQueue(queue7));
  OK(clReleaseMemObject(buffer4));
  OK(MADE(buffer5 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue9 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue9, buffer5, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue9));
  OK(MADE(queue10 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped9 = clEnqueueMapBuffer(queue10, buffer5, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event17 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue10, buffer5, mapped9, 1, &event17, &event18));
  latch5 = set_after(event17, CL_COMPLETE, 3000);
  OK(clFlush(queue10));
  OK(clEnqueueFillBuffer(queue9, buffer5, "\x11", 1, 0, 65536, 1, &event18, &event19));
  OK(MADE(mapped10 = clEnqueueMapBuffer(queue9, buffer5, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0, NULL,
      &event20, &err)));
  OK(clFlush(queue9));
  usleep(700);
  EXPECT(!complete(event18) || latch5->set);
  EXPECT(!complete(event19) || latch5->set);
  EXPECT(!complete(event20) || latch5->set);
  set_now(latch5, CL_COMPLETE);
  OK(clWaitForEvents(1, &event20));
  noise(mapped10, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue9, buffer5, mapped10, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue9, buffer5, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected5 = malloc(65536);
  memset(expected5, 0x11, 65472);
  noise(expected5 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected5, 65536));
  OK(clFinish(queue9));
  OK(clFinish(queue10));
  OK(clReleaseEvent(event20));
  OK(clReleaseEvent(event19));
  OK(clReleaseEvent(event18));
  OK(clReleaseCommandQueue(queue10));
  OK(clReleaseCommandQueue(queue9));
  OK(clReleaseMemObject(buffer5));
  OK(MADE(buffer6 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue11 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue11, buffer6, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue11));
  OK(MADE(queue12 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped11 = clEnqueueMapBuffer(queue12, buffer6, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event21 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue12, buffer6, mapped11, 1, &event21, &event22));
  latch6 = set_after(event21, CL_COMPLETE, 3000);
  OK(clFlush(queue12));
  OK(clEnqueueFillBuffer(queue11, buffer6, "\x11", 1, 0, 65536, 1, &event22, &event23));
  OK(MADE(mapped12 = clEnqueueMapBuffer(queue11, buffer6, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event24, &err)));
  OK(clFlush(queue11));
  usleep(700);
  EXPECT(!complete(event22) || latch6->set);
  EXPECT(!complete(event23) || latch6->set);
  EXPECT(!complete(event24) || latch6->set);
  set_now(latch6, CL_COMPLETE);
  OK(clWaitForEvents(1, &event24));
  noise(mapped12, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue11, buffer6, mapped12, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue11, buffer6, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected6 = malloc(65536);
  memset(expected6, 0x11, 65472);
  noise(expected6 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected6, 65536));
  OK(clFinish(queue11));
  OK(clFinish(queue12));
  OK(clReleaseEvent(event24));
  OK(clReleaseEvent(event23));
  OK(clReleaseEvent(event22));
  OK(clReleaseCommandQueue(queue12));
  OK(clReleaseCommandQueue(queue11));
  OK(clReleaseMemObject(buffer6));
  OK(MADE(buffer7 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue13 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue13, buffer7, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue13));
  OK(MADE(queue14 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped13 = clEnqueueMapBuffer(queue14, buffer7, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event25 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue14, buffer7, mapped13, 1, &event25, &event26));
  latch7 = set_after(event25, CL_COMPLETE, 3000);
  OK(clFlush(queue14));
  OK(clEnqueueFillBuffer(queue13, buffer7, "\x11", 1, 0, 65536, 1, &event26, &event27));
  OK(MADE(mapped14 = clEnqueueMapBuffer(queue13, buffer7, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event28, &err)));
  OK(clFlush(queue13));
  usleep(700);
  EXPECT(!complete(event26) || latch7->set);
  EXPECT(!complete(event27) || latch7->set);
  EXPECT(!complete(event28) || latch7->set);
  set_now(latch7, CL_COMPLETE);
  OK(clWaitForEvents(1, &event28));
  noise(mapped14, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue13, buffer7, mapped14, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue13, buffer7, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected7 = malloc(65536);
  memset(expected7, 0x11, 65472);
  noise(expected7 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected7, 65536));
  OK(clFinish(queue13));
  OK(clFinish(queue14));
  OK(clReleaseEvent(event28));
  OK(clReleaseEvent(event27));
  OK(clReleaseEvent(event26));
  OK(clReleaseCommandQueue(queue14));
  OK(clReleaseCommandQueue(queue13));
  OK(clReleaseMemObject(buffer7));
  OK(MADE(buffer8 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue15 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue15, buffer8, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue15));
  OK(MADE(queue16 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped15 = clEnqueueMapBuffer(queue16, buffer8, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event29 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue16, buffer8, mapped15, 1, &event29, &event30));
  latch8 = set_after(event29, CL_COMPLETE, 3000);
  OK(clFlush(queue16));
  OK(clEnqueueFillBuffer(queue15, buffer8, "\x11", 1, 0, 65536, 1, &event30, &event31));
  OK(MADE(mapped16 = clEnqueueMapBuffer(queue15, buffer8, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event32, &err)));
  OK(clFlush(queue15));
  usleep(700);
  EXPECT(!complete(event30) || latch8->set);
  EXPECT(!complete(event31) || latch8->set);
  EXPECT(!complete(event32) || latch8->set);
  set_now(latch8, CL_COMPLETE);
  OK(clWaitForEvents(1, &event32));
  noise(mapped16, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue15, buffer8, mapped16, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue15, buffer8, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected8 = malloc(65536);
  memset(expected8, 0x11, 65472);
  noise(expected8 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected8, 65536));
  OK(clFinish(queue15));
  OK(clFinish(queue16));
  OK(clReleaseEvent(event32));
  OK(clReleaseEvent(event31));
  OK(clReleaseEvent(event30));
  OK(clReleaseCommandQueue(queue16));
  OK(clReleaseCommandQueue(queue15));
  OK(clReleaseMemObject(buffer8));
  OK(MADE(buffer9 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue17 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue17, buffer9, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue17));
  OK(MADE(queue18 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped17 = clEnqueueMapBuffer(queue18, buffer9, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event33 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue18, buffer9, mapped17, 1, &event33, &event34));
  latch9 = set_after(event33, CL_COMPLETE, 3000);
  OK(clFlush(queue18));
  OK(clEnqueueFillBuffer(queue17, buffer9, "\x11", 1, 0, 65536, 1, &event34, &event35));
  OK(MADE(mapped18 = clEnqueueMapBuffer(queue17, buffer9, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event36, &err)));
  OK(clFlush(queue17));
  usleep(700);
  EXPECT(!complete(event34) || latch9->set);
  EXPECT(!complete(event35) || latch9->set);
  EXPECT(!complete(event36) || latch9->set);
  set_now(latch9, CL_COMPLETE);
  OK(clWaitForEvents(1, &event36));
  noise(mapped18, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue17, buffer9, mapped18, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue17, buffer9, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected9 = malloc(65536);
  memset(expected9, 0x11, 65472);
  noise(expected9 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected9, 65536));
  OK(clFinish(queue17));
  OK(clFinish(queue18));
  OK(clReleaseEvent(event36));
  OK(clReleaseEvent(event35));
  OK(clReleaseEvent(event34));
  OK(clReleaseCommandQueue(queue18));
  OK(clReleaseCommandQueue(queue17));
  OK(clReleaseMemObject(buffer9));
  OK(MADE(buffer10 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue19 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue19, buffer10, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue19));
  OK(MADE(queue20 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped19 = clEnqueueMapBuffer(queue20, buffer10, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event37 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue20, buffer10, mapped19, 1, &event37, &event38));
  latch10 = set_after(event37, CL_COMPLETE, 3000);
  OK(clFlush(queue20));
  OK(clEnqueueFillBuffer(queue19, buffer10, "\x11", 1, 0, 65536, 1, &event38, &event39));
  OK(MADE(mapped20 = clEnqueueMapBuffer(queue19, buffer10, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event40, &err)));
  OK(clFlush(queue19));
  usleep(700);
  EXPECT(!complete(event38) || latch10->set);
  EXPECT(!complete(event39) || latch10->set);
  EXPECT(!complete(event40) || latch10->set);
  set_now(latch10, CL_COMPLETE);
  OK(clWaitForEvents(1, &event40));
  noise(mapped20, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue19, buffer10, mapped20, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue19, buffer10, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected10 = malloc(65536);
  memset(expected10, 0x11, 65472);
  noise(expected10 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected10, 65536));
  OK(clFinish(queue19));
  OK(clFinish(queue20));
  OK(clReleaseEvent(event40));
  OK(clReleaseEvent(event39));
  OK(clReleaseEvent(event38));
  OK(clReleaseCommandQueue(queue20));
  OK(clReleaseCommandQueue(queue19));
  OK(clReleaseMemObject(buffer10));
  OK(MADE(buffer11 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue21 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue21, buffer11, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue21));
  OK(MADE(queue22 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped21 = clEnqueueMapBuffer(queue22, buffer11, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event41 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue22, buffer11, mapped21, 1, &event41, &event42));
  latch11 = set_after(event41, CL_COMPLETE, 3000);
  OK(clFlush(queue22));
  OK(clEnqueueFillBuffer(queue21, buffer11, "\x11", 1, 0, 65536, 1, &event42, &event43));
  OK(MADE(mapped22 = clEnqueueMapBuffer(queue21, buffer11, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event44, &err)));
  OK(clFlush(queue21));
  usleep(700);
  EXPECT(!complete(event42) || latch11->set);
  EXPECT(!complete(event43) || latch11->set);
  EXPECT(!complete(event44) || latch11->set);
  set_now(latch11, CL_COMPLETE);
  OK(clWaitForEvents(1, &event44));
  noise(mapped22, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue21, buffer11, mapped22, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue21, buffer11, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected11 = malloc(65536);
  memset(expected11, 0x11, 65472);
  noise(expected11 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected11, 65536));
  OK(clFinish(queue21));
  OK(clFinish(queue22));
  OK(clReleaseEvent(event44));
  OK(clReleaseEvent(event43));
  OK(clReleaseEvent(event42));
  OK(clReleaseCommandQueue(queue22));
  OK(clReleaseCommandQueue(queue21));
  OK(clReleaseMemObject(buffer11));
  OK(MADE(buffer12 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue23 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue23, buffer12, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue23));
  OK(MADE(queue24 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped23 = clEnqueueMapBuffer(queue24, buffer12, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event45 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue24, buffer12, mapped23, 1, &event45, &event46));
  latch12 = set_after(event45, CL_COMPLETE, 3000);
  OK(clFlush(queue24));
  OK(clEnqueueFillBuffer(queue23, buffer12, "\x11", 1, 0, 65536, 1, &event46, &event47));
  OK(MADE(mapped24 = clEnqueueMapBuffer(queue23, buffer12, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event48, &err)));
  OK(clFlush(queue23));
  usleep(700);
  EXPECT(!complete(event46) || latch12->set);
  EXPECT(!complete(event47) || latch12->set);
  EXPECT(!complete(event48) || latch12->set);
  set_now(latch12, CL_COMPLETE);
  OK(clWaitForEvents(1, &event48));
  noise(mapped24, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue23, buffer12, mapped24, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue23, buffer12, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected12 = malloc(65536);
  memset(expected12, 0x11, 65472);
  noise(expected12 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected12, 65536));
  OK(clFinish(queue23));
  OK(clFinish(queue24));
  OK(clReleaseEvent(event48));
  OK(clReleaseEvent(event47));
  OK(clReleaseEvent(event46));
  OK(clReleaseCommandQueue(queue24));
  OK(clReleaseCommandQueue(queue23));
  OK(clReleaseMemObject(buffer12));
  OK(MADE(buffer13 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue25 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue25, buffer13, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue25));
  OK(MADE(queue26 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped25 = clEnqueueMapBuffer(queue26, buffer13, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event49 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue26, buffer13, mapped25, 1, &event49, &event50));
  latch13 = set_after(event49, CL_COMPLETE, 3000);
  OK(clFlush(queue26));
  OK(clEnqueueFillBuffer(queue25, buffer13, "\x11", 1, 0, 65536, 1, &event50, &event51));
  OK(MADE(mapped26 = clEnqueueMapBuffer(queue25, buffer13, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event52, &err)));
  OK(clFlush(queue25));
  usleep(700);
  EXPECT(!complete(event50) || latch13->set);
  EXPECT(!complete(event51) || latch13->set);
  EXPECT(!complete(event52) || latch13->set);
  set_now(latch13, CL_COMPLETE);
  OK(clWaitForEvents(1, &event52));
  noise(mapped26, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue25, buffer13, mapped26, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue25, buffer13, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected13 = malloc(65536);
  memset(expected13, 0x11, 65472);
  noise(expected13 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected13, 65536));
  OK(clFinish(queue25));
  OK(clFinish(queue26));
  OK(clReleaseEvent(event52));
  OK(clReleaseEvent(event51));
  OK(clReleaseEvent(event50));
  OK(clReleaseCommandQueue(queue26));
  OK(clReleaseCommandQueue(queue25));
  OK(clReleaseMemObject(buffer13));
  OK(MADE(buffer14 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue27 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue27, buffer14, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue27));
  OK(MADE(queue28 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped27 = clEnqueueMapBuffer(queue28, buffer14, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event53 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue28, buffer14, mapped27, 1, &event53, &event54));
  latch14 = set_after(event53, CL_COMPLETE, 3000);
  OK(clFlush(queue28));
  OK(clEnqueueFillBuffer(queue27, buffer14, "\x11", 1, 0, 65536, 1, &event54, &event55));
  OK(MADE(mapped28 = clEnqueueMapBuffer(queue27, buffer14, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event56, &err)));
  OK(clFlush(queue27));
  usleep(700);
  EXPECT(!complete(event54) || latch14->set);
  EXPECT(!complete(event55) || latch14->set);
  EXPECT(!complete(event56) || latch14->set);
  set_now(latch14, CL_COMPLETE);
  OK(clWaitForEvents(1, &event56));
  noise(mapped28, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue27, buffer14, mapped28, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue27, buffer14, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected14 = malloc(65536);
  memset(expected14, 0x11, 65472);
  noise(expected14 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected14, 65536));
  OK(clFinish(queue27));
  OK(clFinish(queue28));
  OK(clReleaseEvent(event56));
  OK(clReleaseEvent(event55));
  OK(clReleaseEvent(event54));
  OK(clReleaseCommandQueue(queue28));
  OK(clReleaseCommandQueue(queue27));
  OK(clReleaseMemObject(buffer14));
  OK(MADE(buffer15 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue29 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue29, buffer15, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue29));
  OK(MADE(queue30 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped29 = clEnqueueMapBuffer(queue30, buffer15, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event57 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue30, buffer15, mapped29, 1, &event57, &event58));
  latch15 = set_after(event57, CL_COMPLETE, 3000);
  OK(clFlush(queue30));
  OK(clEnqueueFillBuffer(queue29, buffer15, "\x11", 1, 0, 65536, 1, &event58, &event59));
  OK(MADE(mapped30 = clEnqueueMapBuffer(queue29, buffer15, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event60, &err)));
  OK(clFlush(queue29));
  usleep(700);
  EXPECT(!complete(event58) || latch15->set);
  EXPECT(!complete(event59) || latch15->set);
  EXPECT(!complete(event60) || latch15->set);
  set_now(latch15, CL_COMPLETE);
  OK(clWaitForEvents(1, &event60));
  noise(mapped30, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue29, buffer15, mapped30, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue29, buffer15, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected15 = malloc(65536);
  memset(expected15, 0x11, 65472);
  noise(expected15 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected15, 65536));
  OK(clFinish(queue29));
  OK(clFinish(queue30));
  OK(clReleaseEvent(event60));
  OK(clReleaseEvent(event59));
  OK(clReleaseEvent(event58));
  OK(clReleaseCommandQueue(queue30));
  OK(clReleaseCommandQueue(queue29));
  OK(clReleaseMemObject(buffer15));
  OK(MADE(buffer16 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue31 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue31, buffer16, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue31));
  OK(MADE(queue32 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped31 = clEnqueueMapBuffer(queue32, buffer16, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event61 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue32, buffer16, mapped31, 1, &event61, &event62));
  latch16 = set_after(event61, CL_COMPLETE, 3000);
  OK(clFlush(queue32));
  OK(clEnqueueFillBuffer(queue31, buffer16, "\x11", 1, 0, 65536, 1, &event62, &event63));
  OK(MADE(mapped32 = clEnqueueMapBuffer(queue31, buffer16, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event64, &err)));
  OK(clFlush(queue31));
  usleep(700);
  EXPECT(!complete(event62) || latch16->set);
  EXPECT(!complete(event63) || latch16->set);
  EXPECT(!complete(event64) || latch16->set);
  set_now(latch16, CL_COMPLETE);
  OK(clWaitForEvents(1, &event64));
  noise(mapped32, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue31, buffer16, mapped32, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue31, buffer16, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected16 = malloc(65536);
  memset(expected16, 0x11, 65472);
  noise(expected16 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected16, 65536));
  OK(clFinish(queue31));
  OK(clFinish(queue32));
  OK(clReleaseEvent(event64));
  OK(clReleaseEvent(event63));
  OK(clReleaseEvent(event62));
  OK(clReleaseCommandQueue(queue32));
  OK(clReleaseCommandQueue(queue31));
  OK(clReleaseMemObject(buffer16));
  OK(MADE(buffer17 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue33 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue33, buffer17, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue33));
  OK(MADE(queue34 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped33 = clEnqueueMapBuffer(queue34, buffer17, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event65 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue34, buffer17, mapped33, 1, &event65, &event66));
  latch17 = set_after(event65, CL_COMPLETE, 3000);
  OK(clFlush(queue34));
  OK(clEnqueueFillBuffer(queue33, buffer17, "\x11", 1, 0, 65536, 1, &event66, &event67));
  OK(MADE(mapped34 = clEnqueueMapBuffer(queue33, buffer17, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event68, &err)));
  OK(clFlush(queue33));
  usleep(700);
  EXPECT(!complete(event66) || latch17->set);
  EXPECT(!complete(event67) || latch17->set);
  EXPECT(!complete(event68) || latch17->set);
  set_now(latch17, CL_COMPLETE);
  OK(clWaitForEvents(1, &event68));
  noise(mapped34, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue33, buffer17, mapped34, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue33, buffer17, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected17 = malloc(65536);
  memset(expected17, 0x11, 65472);
  noise(expected17 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected17, 65536));
  OK(clFinish(queue33));
  OK(clFinish(queue34));
  OK(clReleaseEvent(event68));
  OK(clReleaseEvent(event67));
  OK(clReleaseEvent(event66));
  OK(clReleaseCommandQueue(queue34));
  OK(clReleaseCommandQueue(queue33));
  OK(clReleaseMemObject(buffer17));
  OK(MADE(buffer18 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue35 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue35, buffer18, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue35));
  OK(MADE(queue36 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped35 = clEnqueueMapBuffer(queue36, buffer18, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event69 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue36, buffer18, mapped35, 1, &event69, &event70));
  latch18 = set_after(event69, CL_COMPLETE, 3000);
  OK(clFlush(queue36));
  OK(clEnqueueFillBuffer(queue35, buffer18, "\x11", 1, 0, 65536, 1, &event70, &event71));
  OK(MADE(mapped36 = clEnqueueMapBuffer(queue35, buffer18, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event72, &err)));
  OK(clFlush(queue35));
  usleep(700);
  EXPECT(!complete(event70) || latch18->set);
  EXPECT(!complete(event71) || latch18->set);
  EXPECT(!complete(event72) || latch18->set);
  set_now(latch18, CL_COMPLETE);
  OK(clWaitForEvents(1, &event72));
  noise(mapped36, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue35, buffer18, mapped36, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue35, buffer18, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected18 = malloc(65536);
  memset(expected18, 0x11, 65472);
  noise(expected18 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected18, 65536));
  OK(clFinish(queue35));
  OK(clFinish(queue36));
  OK(clReleaseEvent(event72));
  OK(clReleaseEvent(event71));
  OK(clReleaseEvent(event70));
  OK(clReleaseCommandQueue(queue36));
  OK(clReleaseCommandQueue(queue35));
  OK(clReleaseMemObject(buffer18));
  OK(MADE(buffer19 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue37 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue37, buffer19, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue37));
  OK(MADE(queue38 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped37 = clEnqueueMapBuffer(queue38, buffer19, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event73 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue38, buffer19, mapped37, 1, &event73, &event74));
  latch19 = set_after(event73, CL_COMPLETE, 3000);
  OK(clFlush(queue38));
  OK(clEnqueueFillBuffer(queue37, buffer19, "\x11", 1, 0, 65536, 1, &event74, &event75));
  OK(MADE(mapped38 = clEnqueueMapBuffer(queue37, buffer19, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event76, &err)));
  OK(clFlush(queue37));
  usleep(700);
  EXPECT(!complete(event74) || latch19->set);
  EXPECT(!complete(event75) || latch19->set);
  EXPECT(!complete(event76) || latch19->set);
  set_now(latch19, CL_COMPLETE);
  OK(clWaitForEvents(1, &event76));
  noise(mapped38, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue37, buffer19, mapped38, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue37, buffer19, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected19 = malloc(65536);
  memset(expected19, 0x11, 65472);
  noise(expected19 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected19, 65536));
  OK(clFinish(queue37));
  OK(clFinish(queue38));
  OK(clReleaseEvent(event76));
  OK(clReleaseEvent(event75));
  OK(clReleaseEvent(event74));
  OK(clReleaseCommandQueue(queue38));
  OK(clReleaseCommandQueue(queue37));
  OK(clReleaseMemObject(buffer19));
  OK(MADE(buffer20 = clCreateBuffer(context1, CL_MEM_READ_WRITE, 65536, NULL, &err)));
  OK(MADE(queue39 = clCreateCommandQueue(context1, devices1[0], 0, &err)));
  noise(host1, 65536, 1778203673, 8988229968);
  OK(clEnqueueWriteBuffer(queue39, buffer20, CL_TRUE, 0, 65536, host1, 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue39));
  OK(MADE(queue40 = clCreateCommandQueue(context1, devices1[1], 0, &err)));
  OK(MADE(mapped39 = clEnqueueMapBuffer(queue40, buffer20, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err)));
  OK(MADE(event77 = clCreateUserEvent(context1, &err)));
  OK(clEnqueueUnmapMemObject(queue40, buffer20, mapped39, 1, &event77, &event78));
  latch20 = set_after(event77, CL_COMPLETE, 3000);
  OK(clFlush(queue40));
  OK(clEnqueueFillBuffer(queue39, buffer20, "\x11", 1, 0, 65536, 1, &event78, &event79));
  OK(MADE(mapped40 = clEnqueueMapBuffer(queue39, buffer20, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 65472, 64, 0,
      NULL, &event80, &err)));
  OK(clFlush(queue39));
  usleep(700);
  EXPECT(!complete(event78) || latch20->set);
  EXPECT(!complete(event79) || latch20->set);
  EXPECT(!complete(event80) || latch20->set);
  set_now(latch20, CL_COMPLETE);
  OK(clWaitForEvents(1, &event80));
  noise(mapped40, 64, 3556407346, 17976459936);
  OK(clEnqueueUnmapMemObject(queue39, buffer20, mapped40, 0, NULL, NULL));
  memset(host2, 0xa7, 65536);
  OK(clEnqueueReadBuffer(queue39, buffer20, CL_TRUE, 0, 65536, host2, 0, NULL, NULL));
  expected20 = malloc(65536);
  memset(expected20, 0x11, 65472);
  noise(expected20 + 65472, 64, 3556407346, 17976459936);
  EXPECT(same(host2, expected20, 65536));
  OK(clFinish(queue39));
  OK(clFinish(queue40));
  OK(clReleaseEvent(event80));
  OK(clReleaseEvent(event79));
  OK(clReleaseEvent(event78));
  OK(clReleaseCommandQueue(queue40));
  OK(clReleaseCommandQueue(queue39));
  OK(clReleaseMemObject(buffer20));
  OK(clReleaseEvent(event77));
  OK(clReleaseEvent(event73));
  OK(clReleaseEvent(event69));
  OK(clReleaseEvent(event65));
  OK(clReleaseEvent(event61));
  OK(clReleaseEvent(event57));
  OK(clReleaseEvent(event53));
  OK(clReleaseEvent(event49));
  OK(clReleaseEvent(event45));
  OK(clReleaseEvent(event41));
  OK(clReleaseEvent(event37));
  OK(clReleaseEvent(event33));
  OK(clReleaseEvent(event29));
  OK(clReleaseEvent(event25));
  OK(clReleaseEvent(event21));
  OK(clReleaseEvent(event17));
  OK(clReleaseEvent(event13));
  OK(clReleaseEvent(event9));
  OK(clReleaseEvent(event5));
  OK(clReleaseEvent(event1));
  LEAVE(0, "PASS");
}
