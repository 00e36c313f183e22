// Rule:     A kernel, a fill or a copy that waits for a user event writes nothing when that event is given a negative status.
//           (OpenCL API, "Event Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#event-objects
// Driver:   Portable Computing Language 3.1+debian, on pthread-skylake-avx512-AMD EPYC (OpenCL 3.0); Debian GNU/Linux 12
//           (bookworm), x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGABRT in clSetUserEventStatus.
// Case:     ordering.failed_event_leaves_memory.svm_fine.kernel of svmcheck 0.2.0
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
#define SIZES(...) ((size_t[]){__VA_ARGS__})

// Bytes `from` onward of an endless pattern that `seed` chooses.
static void noise(unsigned char *bytes, size_t size, cl_ulong seed, cl_ulong from) {
  for (; size > 0; --size, ++from) {
    cl_ulong word = ((seed << 32) + from / 8) * 0x9e3779b97f4a7c15;
    *bytes++ = (word ^ word >> 29) >> from % 8 * 8;
  }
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
static cl_command_queue queue1, queue2, queue3;
static cl_context context1;
static cl_event event1;
static cl_kernel kernel1;
static cl_program program1;
static unsigned char *svm1, *svm2;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "pthread-skylake-avx512-AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 8576, 0)));
  noise(svm1, 8576, 1, 0);
  OK(!(svm2 = clSVMAlloc(context1, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 8576, 0)));
  noise(svm2, 8576, 2, 0);
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "scramble", &err)));
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm1));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){185}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){8576}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){8576}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(8576), SIZES(64), 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(queue2 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(queue3 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm1));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){215}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){8576}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){8576}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(8576), SIZES(64), 1, &event1, NULL));
  // The driver does not return from this call.
  clSetUserEventStatus(event1, -1);
  LEAVE(0, "PASS");
}
