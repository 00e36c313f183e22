// Rule:     Memory that clEnqueueSVMFree frees is still good for the commands before it, and only the memory in its list, as
//           that was at the call, is freed. (OpenCL API, "Shared Virtual Memory")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueSVMFree
// Driver:   NVIDIA CUDA 580.178.04, on NVIDIA H200 (OpenCL 3.0); Ubuntu 24.04.3 LTS, x86_64
// Expected: from byte 0: a0 82 4f e9 53 f0 29 fd 7e 2c 41 a4 09 6a 61 9b
// Got:      from byte 0: 48 63 a3 e3 6a 6c 74 7c 06 4d 15 aa 22 e6 ab 1a
//           After its creation, a kernel saw wrong data: 131072 of 131072 bytes differ, at 0..131071.
// Case:     svm.free_after_use.svm_coarse.past_1mib of svmcheck 0.2.0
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

static const char *source1 =
    "enum { letter_words = 64 };\n"
    "#define PIECE 4096u\n"
    "kernel __attribute__((vec_type_hint(uint16))) void scramble_pieces(global uchar* memory, uint key, uint offset,\n"
    "                                                                   uint size) {\n"
    "  const uint piece = offset / PIECE + get_global_id(0);\n"
    "  if (piece > (offset + size - 1) / PIECE) return;\n"
    "  uint at = max(piece * PIECE, offset);\n"
    "  const uint end = piece * PIECE + min(PIECE, offset + size - piece * PIECE);\n"
    "  for (; at < end && at % 4 != 0; ++at) memory[at] = memory[at] * 5 + key;\n"
    "  for (; end - at >= 64; at += 64) {\n"
    "    global uint* const words = (global uint*)(memory + at);\n"
    "    const uint16 old = vload16(0, words);\n"
    "    const uint16 even = (old & 0x00ff00ffu) * 5u + key * 0x00010001u;\n"
    "    const uint16 odd = (old & 0xff00ff00u) * 5u + key * 0x01000100u;\n"
    "    vstore16((even & 0x00ff00ffu) | (odd & 0xff00ff00u), 0, words);\n"
    "  }\n"
    "  for (; at < end; ++at) memory[at] = memory[at] * 5 + key;\n"
    "}\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_event event1;
static cl_kernel kernel1, kernel2, kernel3;
static cl_program program1;
static unsigned char *svm1, *host1, *svm2, *host2, *svm3, *host3, *svm4, *host4, *host5, *host6, *host7, *host8,
    *svm5;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "NVIDIA H200");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 1048577, 0)));
  host1 = host_memory(1048577, 0);
  noise(host1, 1048577, 1, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm1, host1, 1048577, 0, NULL, NULL));
  OK(!(svm2 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 1048577, 0)));
  host2 = host_memory(1048577, 0);
  noise(host2, 1048577, 2, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm2, host2, 1048577, 0, NULL, NULL));
  OK(!(svm3 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 1048577, 0)));
  host3 = host_memory(1048577, 0);
  noise(host3, 1048577, 3, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm3, host3, 1048577, 0, NULL, NULL));
  OK(!(svm4 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 1048577, 0)));
  host4 = host_memory(1048577, 0);
  noise(host4, 1048577, 4, 0);
  OK(clEnqueueSVMMemcpy(queue1, CL_TRUE, svm4, host4, 1048577, 0, NULL, NULL));
  OK(MADE(event1 = clCreateUserEvent(context1, &err)));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "scramble_pieces", &err)));
  OK(clSetKernelArgSVMPointer(kernel1, 0, svm1));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){51}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){1048577}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(320), SIZES(64), 1, &event1, NULL));
  host5 = host_memory(1048577, 0);
  memset(host1, 0, 1048577);
  OK(clEnqueueSVMMemcpy(queue1, CL_FALSE, host5, svm1, 1048577, 0, NULL, NULL));
  OK(MADE(kernel2 = clCreateKernel(program1, "scramble_pieces", &err)));
  OK(clSetKernelArgSVMPointer(kernel2, 0, svm2));
  OK(clSetKernelArg(kernel2, 1, 4, &(cl_uint){183}));
  OK(clSetKernelArg(kernel2, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel2, 3, 4, &(cl_uint){1048577}));
  OK(clEnqueueNDRangeKernel(queue1, kernel2, 1, NULL, SIZES(320), SIZES(64), 1, &event1, NULL));
  host6 = host_memory(1048577, 0);
  memset(host2, 0, 1048577);
  OK(clEnqueueSVMMemcpy(queue1, CL_FALSE, host6, svm2, 1048577, 0, NULL, NULL));
  OK(MADE(kernel3 = clCreateKernel(program1, "scramble_pieces", &err)));
  OK(clSetKernelArgSVMPointer(kernel3, 0, svm3));
  OK(clSetKernelArg(kernel3, 1, 4, &(cl_uint){203}));
  OK(clSetKernelArg(kernel3, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel3, 3, 4, &(cl_uint){1048577}));
  OK(clEnqueueNDRangeKernel(queue1, kernel3, 1, NULL, SIZES(320), SIZES(64), 1, &event1, NULL));
  host7 = host_memory(1048577, 0);
  memset(host3, 0, 1048577);
  OK(clEnqueueSVMMemcpy(queue1, CL_FALSE, host7, svm3, 1048577, 0, NULL, NULL));
  host8 = host_memory(24, 0);
  store_address(host8, (size_t)(svm1));
  store_address(host8 + 8, (size_t)(svm2));
  store_address(host8 + 16, (size_t)(svm3));
  OK(clEnqueueSVMFree(queue1, 3, (void *)(host8), NULL, NULL, 0, NULL, NULL));
  store_address(host8, (size_t)(svm4));
  memcpy(host8 + 10, "\x00\x00\x00\x00", 4);
  memcpy(host8 + 18, "\x00\x00\x00\x00", 4);
  OK(clSetUserEventStatus(event1, CL_COMPLETE));
  OK(clFinish(queue1));
  OK(!(svm5 = clSVMAlloc(context1, CL_MEM_READ_WRITE, 1048577, 0)));
  // The driver fails here.
  EXPECT(svm5 != svm4);
  LEAVE(0, "PASS");
}
