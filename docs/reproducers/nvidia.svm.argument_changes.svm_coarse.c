// Rule:     An argument holds for every later launch, whatever has become of the memory's contents, until it is set anew.
//           (OpenCL API, "Setting Kernel Arguments")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clSetKernelArgSVMPointer
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: clEnqueueNDRangeKernel: CL_SUCCESS
// Got:      CL_INVALID_KERNEL_ARGS.
// Case:     svm.argument_changes.svm_coarse of svmcheck 0.2.0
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
#define GIVES(code, call) \
  ((err = (call)) != (code) ? LEAVE(1, "FAIL: line %d gave %d, not %s (%d)", __LINE__, err, #code, code) : (void)0)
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
static cl_kernel kernel1;
static cl_mem buffer1;
static cl_program program1;
static unsigned char *svm1, *host1, *svm2, *host2, *host3;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 512, 0)));
  host1 = host_memory(512, 0);
  noise(host1, 512, 1, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1, host1, 512, 0, NULL, NULL));
  OK(!(svm2 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 512, 0)));
  host2 = host_memory(512, 0);
  noise(host2, 512, 2, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm2, host2, 512, 0, NULL, NULL));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 512, NULL, &err)));
  host3 = host_memory(512, 0);
  noise(host3, 512, 3, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 512, host3, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "scramble", &err)));
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm1 + 40));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){7}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){256}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){256}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(256), SIZES(64), 0, NULL, NULL));
  memset(host1 + 40, 0, 256);
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm1 + 144));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){227}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){256}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){256}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(256), SIZES(64), 0, NULL, NULL));
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm2 + 74));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){205}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){256}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){256}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(256), SIZES(64), 0, NULL, NULL));
  memset(host2 + 74, 0, 256);
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm2 + 104));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){3}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){256}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){256}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(256), SIZES(64), 0, NULL, NULL));
  OK(clSetKernelArg(kernel1, 0, 8, &buffer1));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){135}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){256}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){256}));
  // The driver fails here.
  GIVES(CL_SUCCESS, clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(256), SIZES(64), 0, NULL, NULL));
  LEAVE(0, "PASS");
}
