// The helpers of a recorded case. Its file takes the marked parts whose names it mentions.
//@ HEADERS
#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

//@ LEAVE
#define LEAVE(code, ...) (printf(__VA_ARGS__), puts(""), fflush(stdout), _exit(code))
static cl_platform_id platform;
static cl_device_id device;
static cl_int err;

//@ open_device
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

//@ OK
// SIGALRM ends a call that hangs.
#define OK(call) (alarm(PATIENCE), (err = (call)) ? LEAVE(2, "FAIL: line %d gave %d", __LINE__, err) : (void)0)
//@ MADE
#define MADE(call) (err = 1, (call), err)
//@ GIVES
#define GIVES(code, call) \
  ((err = (call)) != (code) ? LEAVE(1, "FAIL: line %d gave %d, not %s (%d)", __LINE__, err, #code, code) : (void)0)
//@ EXPECT
#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : LEAVE(1, "FAIL: line %d: not true: %s", __LINE__, #__VA_ARGS__))
//@ EXT
#define EXT(name) ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))
//@ clSetKernelArgDevicePointerEXT
cl_int clSetKernelArgDevicePointerEXT(cl_kernel, cl_uint, cl_ulong);
//@ SIZES
#define SIZES(...) ((size_t[]){__VA_ARGS__})
//@ largest_allocation
static size_t largest_allocation(void) {
  cl_ulong size = 0;
  clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof size, &size, NULL);
  return size;
}

//@ base_alignment
static size_t base_alignment(void) {
  cl_uint bits = 0;
  clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL);
  return bits / 8;
}

//@ claims_svm
static int claims_svm(cl_device_svm_capabilities wanted) {
  cl_device_svm_capabilities claimed = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof claimed, &claimed, NULL);
  return (claimed & wanted) != 0;
}

//@ host_memory
#include <sys/mman.h>
// It ends `room` bytes before an inaccessible page, and all around it is 0xa7.
static unsigned char *host_memory(size_t size, size_t room) {
  size_t page = getpagesize(), all = (size + room + 64 + page - 1) / page * page;
  unsigned char *start = mmap(NULL, all + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + all, page, PROT_NONE);
  return (unsigned char *)memset(start, 0xa7, all) + all - room - size;
}

//@ make_read_only
static void make_read_only(unsigned char *bytes, size_t size) {
  size_t before = (size_t)bytes % getpagesize();
  mprotect(bytes - before, size + before, PROT_READ);
}

//@ noise
// Bytes `from` onward of an endless pattern that `seed` chooses.
static void noise(unsigned char *bytes, size_t size, cl_ulong seed, cl_ulong from) {
  for (; size > 0; --size, ++from) {
    cl_ulong word = ((seed << 32) + from / 8) * 0x9e3779b97f4a7c15;
    *bytes++ = (word ^ word >> 29) >> from % 8 * 8;
  }
}

//@ repeat
static void repeat(unsigned char *bytes, size_t size, size_t period) {
  for (size_t i = 0; i < size; ++i) bytes[i] = (bytes - period)[i];
}

//@ store_address
static void store_address(unsigned char *at, size_t address) { memcpy(at, &address, sizeof address); }

//@ same
static int same(const unsigned char *got, const void *expected, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    unsigned char is = got[i], due = ((const unsigned char *)expected)[i];
    if (is != due) return printf("Byte %zu is %02x, not %02x.\n", i, is, due), 0;
  }
  return 1;
}

//@ untouched
static int untouched(const unsigned char *bytes, size_t size) {
  return size == 0 || (bytes[0] == 0xa7 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

//@ checksum
static cl_ulong checksum(const unsigned char *bytes, size_t size) {
  cl_ulong sum = 0xcbf29ce484222325;
  while (size-- > 0) sum = (sum ^ *bytes++) * 0x100000001b3;
  return sum;
}

//@ latch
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

//@ complete
static int complete(cl_event event) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status == CL_COMPLETE;
}

//@ poll_event
static void poll_event(cl_event event) {
  for (int waited = 0; waited < 3000 && !complete(event); ++waited) usleep(1000);
}

//@ count_buffer
static void CL_CALLBACK count_buffer(cl_mem buffer, void *runs) { (void)buffer, ++*(_Atomic int *)runs; }
//@ count_context
static void CL_CALLBACK count_context(cl_context context, void *runs) { (void)context, ++*(_Atomic int *)runs; }
//@ count_event
static void CL_CALLBACK count_event(cl_event e, cl_int s, void *runs) { (void)e, (void)s, ++*(_Atomic int *)runs; }
//@ count_free
static unsigned char freed_list[512];
static void CL_CALLBACK count_free(cl_command_queue queue, cl_uint count, void **pointers, void *runs) {
  memcpy(freed_list, pointers, (count < 64 ? count : 64) * sizeof *pointers);
  (void)queue, ++*(_Atomic int *)runs;
}

//@ comes_to
// The specification sets no time for a callback; three seconds are taken for never.
static int comes_to(_Atomic int *runs, int expected) {
  for (int waited = 0; waited < 3000 && *runs < expected; ++waited) usleep(1000);
  return *runs == expected;
}
