// Rule:     A 1D image made from a buffer, one over SVM too, shares the buffer's bytes. (OpenCL API, "Shared Virtual Memory")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clSVMAlloc
// Driver:   rusticl 22.3.6, on llvmpipe (LLVM 15.0.6, 256 bits) (OpenCL 3.0); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: from byte 0: 37 f2 f7 4b b5 91 20 33 9a 0c 59 20 61 f3 38 49
// Got:      from byte 0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
//           After clEnqueueNDRangeKernel, in 500 x 1 x 1 pixels from 10,0,0, clEnqueueMapImage showed wrong data: 1989 of 2000
//           bytes differ, at 0..1999; they are zero.
// Case:     host_ptr.image_over_buffer.buffer of svmcheck 0.2.0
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
static cl_mem buffer1, image1;
static cl_program program1;
static size_t size1, size2;
static unsigned char *host1, *mapped1, *host2;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 15.0.6, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 4096, NULL, &err)));
  host1 = host_memory(4096, 0);
  noise(host1, 4096, 1, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 4096, host1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_ONLY, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
      &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 1024, 1, 1, 1, 0, 0, .buffer = buffer1}, NULL, &err)));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "scramble", &err)));
  OK(clSetKernelArg(kernel1, 0, 8, &buffer1));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){69}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){4096}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){4096}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(4096), SIZES(32), 0, NULL, NULL));
  memset(host1, 0, 4096);
  OK(clFinish(queue1));
  size1 = 1;
  OK(MADE(mapped1 = clEnqueueMapImage(queue1, image1, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, SIZES(10, 0, 0), SIZES(500,
      1, 1), &size2, &size1, 0, NULL, NULL, &err)));
  host2 = host_memory(2000, 0);
  memcpy(host2 + 0, mapped1, 2000);
  // The driver fails here.
  EXPECT(same(host2,
      "\x37\xf2\xf7\x4b\xb5\x91\x20\x33\x9a\x0c\x59\x20\x61\xf3\x38\x49\x8d\xbe\xc0\xe6\xea\x55\x4b\x5f", 24) &&
      checksum(host2, 2000) == 0xe601167f2496a374);
  LEAVE(0, "PASS");
}
