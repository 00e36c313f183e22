// Rule:     A kernel's pointer argument has the value that the host passed. (OpenCL API, "Shared Virtual Memory")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#shared-virtual-memory
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: from byte 0: 00 00 00 00 00 00 00 00 0e f3 29 99 e7 71 cc 9c
// Got:      from byte 0: 00 00 e0 5f 91 7f 00 00 0e f3 29 99 e7 71 cc 9c
//           After clEnqueueNDRangeKernel, clEnqueueReadBuffer gave wrong data: 4 of 16 bytes differ, at 2..5.
// Case:     chase.null_argument.svm_coarse of svmcheck 0.2.0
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

static const char *source1 =
    "#ifdef __cplusplus\n"
    "#define SHARED\n"
    "namespace svmcheck::layout {\n"
    "using uchar = unsigned char;\n"
    "using uint = unsigned int;\n"
    "#else\n"
    "#define SHARED global\n"
    "#endif\n"
    "struct Slot {\n"
    "  SHARED uchar* target;\n"
    "  uint seen;\n"
    "  uint key;\n"
    "};\n"
    "enum { letter_words = 64 };\n"
    "kernel void note_address(global uchar* pointer, global struct Slot* slot) {\n"
    "  if (get_global_id(0) == 0) slot->target = pointer;\n"
    "}\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_kernel kernel1;
static cl_mem buffer1;
static cl_program program1;
static unsigned char *svm1, *host1, *host2, *host3;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 8576, 0)));
  host1 = host_memory(8576, 0);
  noise(host1, 8576, 1, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1, host1, 8576, 0, NULL, NULL));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "note_address", &err)));
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm1));
  OK(clSetKernelArgSVMPointer(kernel1, 0, NULL));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 16, NULL, &err)));
  host2 = host_memory(16, 0);
  noise(host2, 16, 2, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 16, host2, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(clSetKernelArg(kernel1, 1, 8, &buffer1));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(64), SIZES(64), 0, NULL, NULL));
  host3 = host_memory(16, 0);
  memset(host2, 0, 8);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_TRUE, 0, 16, host3, 0, NULL, NULL));
  // The driver fails here.
  EXPECT(same(host3, "\x00\x00\x00\x00\x00\x00\x00\x00\x0e\xf3\x29\x99\xe7\x71\xcc\x9c", 16));
  LEAVE(0, "PASS");
}
