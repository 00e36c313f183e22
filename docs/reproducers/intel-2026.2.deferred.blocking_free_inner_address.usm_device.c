// Rule:     Memory, a kernel, a queue or an event that is given up serves its pending commands to the end, and nothing that is
//           made meanwhile takes its place. (OpenCL API, "Retaining and Releasing Memory Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clReleaseMemObject
// Driver:   Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC (OpenCL 3.1); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: What the rule says, as main() checks it.
// Got:      It returned before that command could have run.
// Case:     deferred.blocking_free_inner_address.usm_device of svmcheck 0.2.0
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
#define EXT(name) ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))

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

static cl_command_queue queue1;
static cl_context context1;
static cl_event event1;
static struct latch *latch1;
static unsigned char *usm1, *host1, *host2;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(usm1 = EXT(clDeviceMemAllocINTEL)(context1, device, NULL, 3000, 0, &err)));
  host1 = host_memory(3000, 0);
  noise(host1, 3000, 1, 0);
  OK(EXT(clEnqueueMemcpyINTEL)(queue1, CL_TRUE, usm1, host1, 3000, 0, NULL, NULL));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  latch1 = set_after(event1, CL_COMPLETE, 100);
  host2 = host_memory(24576, 0);
  memcpy(host2, "\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c", 14);
  memset(host2 + 14, 0xa7, 1024);
  memcpy(host2 + 1038, "\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c\x3c", 14);
  memset(host2 + 1052, 0xa7, 23524);
  OK(EXT(clEnqueueMemcpyINTEL)(queue1, CL_FALSE, host2 + 14, usm1 + 256, 1024, 1, &event1, NULL));
  OK(clFlush(queue1));
  OK(EXT(clMemBlockingFreeINTEL)(context1, usm1));
  // The driver fails here.
  EXPECT(latch1->set);
  LEAVE(0, "PASS");
}
