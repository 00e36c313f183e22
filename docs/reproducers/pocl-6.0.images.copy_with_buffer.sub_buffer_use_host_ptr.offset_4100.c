// Rule:     A copy between an image and a buffer packs the region's pixels tightly from the offset, whichever that is and
//           whatever the buffer's kind. (OpenCL API, "Copying Between Image and Buffer Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueCopyImageToBuffer
// Driver:   Portable Computing Language 6.0, on cpu-skylake-avx512-AMD EPYC (OpenCL 3.0); Debian GNU/Linux 12 (bookworm), x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGSEGV in clEnqueueCopyBufferToImage.
// Case:     images.copy_with_buffer.sub_buffer_use_host_ptr.offset_4100 of svmcheck 0.2.0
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
static cl_mem buffer1, buffer2, image1;
static cl_program program1;
static unsigned char *host1, *host2;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "cpu-skylake-avx512-AMD EPYC");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(9344, 2944);
  memset(host1, 0x6d, 384);
  noise(host1 + 384, 8576, 1, 0);
  memset(host1 + 8960, 0x6d, 384);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_USE_HOST_PTR, 9344, host1, &err)));
  OK(MADE(buffer2 = clCreateSubBuffer(buffer1, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){384, 8576},
      &err)));
  host2 = host_memory(2304, 1792);
  noise(host2, 2304, 2, 0);
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 21, 9, 1, 1, 256, 0, .buffer = NULL}, host2,
      &err)));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "scramble", &err)));
  OK(clSetKernelArg(kernel1, 0, 8, &buffer2));
  OK(clSetKernelArg(kernel1, 1, 4, &(cl_uint){45}));
  OK(clSetKernelArg(kernel1, 2, 4, &(cl_uint){0}));
  OK(clSetKernelArg(kernel1, 3, 4, &(cl_uint){8576}));
  OK(clSetKernelArg(kernel1, 4, 4, &(cl_uint){1}));
  OK(clSetKernelArg(kernel1, 5, 4, &(cl_uint){8576}));
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(8576), SIZES(64), 0, NULL, NULL));
  // The driver does not return from this call.
  clEnqueueCopyBufferToImage(queue1, buffer2, image1, 4100, SIZES(1, 1, 0), SIZES(19, 7, 1), 0, NULL, NULL);
  LEAVE(0, "PASS");
}
