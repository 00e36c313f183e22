// Rule:     A command runs after the earlier commands of an in-order queue, and after a barrier in any queue. (OpenCL API,
//           "Memory Ordering Rules")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#memory-ordering-rules
// Driver:   Intel(R) OpenCL 2026.22.10.0.01_160000, on AMD EPYC (OpenCL 3.1); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: from byte 124: 0a 1a d5 43 16 6f 96 6d 6e 76 cd ed b1 91 39 47
// Got:      from byte 124: 0a 1a d5 43 37 7c b7 e2 af 17 c2 62 56 b6 3e 74
//           After clEnqueueSVMMemcpy, clEnqueueSVMMemcpy gave wrong data: 64 of 8576 bytes differ, at 128..191.
// Case:     ordering.copy_takes_source_in_turn.svm_system of svmcheck 0.2.0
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
    "}\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_event event1;
static cl_kernel kernel1;
static cl_program program1;
static struct latch *latch1;
static unsigned char *svm1, *host1, *host2, *host3, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 8576, 0)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 2, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1, host1, 8576, 0, NULL, NULL));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "scramble", &err)));
  host2 = host_memory(8576, 0);
  noise(host2, 8576, 1, 0);
  OK(clSetKernelArgSVMPointer(kernel1, 0, host2));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){3}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){8576}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){8576}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(8576), SIZES(64), 1, &event1, NULL));
  latch1 = set_after(event1, CL_COMPLETE, 100);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1 + 128, host2 + 128, 64, 0, NULL, NULL));
  host3 = host_memory(8576, 0);
  memset(host1 + 128, 0, 64);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, host3, svm1, 8576, 0, NULL, NULL));
  expected1 = malloc(8576);
  noise(expected1, 128, 2, 0);
  memcpy(expected1 + 128,
      "\x16\x6f\x96\x6d\x6e\x76\xcd\xed\xb1\x91\x39\x47\x01\xd8\xe0\x03\x9c\x68\x87\x35\x8a\x3a\xf8\x1e", 24);
  memcpy(expected1 + 152,
      "\x57\x62\xd2\x00\x3b\x97\x0b\x34\x02\x5c\xe9\xe4\xe7\xf9\x1e\x4a\x45\xae\x46\xbe\x8e\x5b\x36\x60", 24);
  memcpy(expected1 + 176, "\x68\x20\x58\xf3\x1c\xbd\x49\x7b\x7b\x5b\x8d\x54\xa5\x1a\x61\x91", 16);
  noise(expected1 + 192, 8384, 2, 192);
  // The driver fails here.
  EXPECT(same(host3, expected1, 8576));
  LEAVE(0, "PASS");
}
