// Rule:     Reads, maps, copies and kernels find in an image what writes, unmaps, fills, copies and kernels last put there, and
//           each of those changes its own region and nothing else. (OpenCL API, "Reading, Writing and Copying Image
//           Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueReadImage
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: from byte 44: c9 58 aa 15 a8 e0 53 fa 16 7c 4a 7f 66 d2 45 93
// Got:      from byte 44: c9 58 aa 15 69 7c b0 64 87 d2 e1 b3 70 05 c3 eb
//           After its creation, in 9 x 1 x 1 pixels from 0,0,0, clEnqueueCopyImageToBuffer gave a buffer wrong data: 36 of 180
//           bytes differ, at 48..83.
// Case:     images.read_by.use_host_ptr.1d.copy_to_buffer of svmcheck 0.2.0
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

static cl_command_queue queue1;
static cl_context context1;
static cl_mem image1, buffer1;
static unsigned char *host1, *host2, *host3, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  host1 = host_memory(256, 3840);
  noise(host1, 256, 1, 0);
  OK(MADE(image1 = clCreateImage(context1, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA,
      CL_UNSIGNED_INT8}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D, 21, 1, 1, 1, 256, 0, .buffer = NULL}, host1,
      &err)));
  host2 = host_memory(180, 0);
  noise(host2, 180, 2, 0);
  OK(MADE(buffer1 = clCreateBuffer(context1, CL_MEM_COPY_HOST_PTR, 180, host2, &err)));
  OK(clEnqueueCopyImageToBuffer(queue1, image1, buffer1, SIZES(0, 0, 0), SIZES(9, 1, 1), 48, 0, NULL, NULL));
  host3 = host_memory(180, 0);
  memset(host2 + 48, 0, 36);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 180, host3, 0, NULL, NULL));
  OK(clFinish(queue1));
  expected1 = malloc(180);
  noise(expected1, 48, 2, 0);
  noise(expected1 + 48, 36, 1, 0);
  noise(expected1 + 84, 96, 2, 84);
  // The driver fails here.
  EXPECT(same(host3, expected1, 180));
  LEAVE(0, "PASS");
}
