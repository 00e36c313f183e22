// Rule:     A command moves every byte of its range and no other, whatever the size, offset, shape and pattern. (OpenCL API,
//           "Reading, Writing and Copying Buffer Objects")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#clEnqueueReadBuffer
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: from byte 1106: b6 d7 15 90 32 46 0f c1 3d 26 ce 93 69 67 48 b7
// Got:      from byte 1106: b6 d7 15 90 c6 c9 0f c1 3d 26 ce 93 69 67 48 b7
//           After clEnqueueWriteBufferRect, clEnqueueReadBuffer gave wrong data: 2 of 604 bytes differ, at 1110..1111.
// Case:     staging.thresholds.buffer.write_rect of svmcheck 0.2.0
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
static cl_mem buffer1;
static unsigned char *host1, *host2, *host3, *host4, *host5, *host6, *expected1;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(MADE(buffer1 = clCreateBuffer(context1, 0, 401408, NULL, &err)));
  host1 = host_memory(401408, 0);
  noise(host1, 401408, 1, 0);
  OK(clEnqueueWriteBuffer(queue1, buffer1, CL_TRUE, 0, 401408, host1, 0, NULL, NULL));
  OK(clFinish(queue1));
  host2 = host_memory(24576, 0);
  memset(host2, 0xa7, 54);
  memcpy(host2 + 54, "\x50\xc1", 2);
  memset(host2 + 56, 0xa7, 24520);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 0, 2048), SIZES(0, 0, 0), SIZES(1, 2, 1), 1, 2, 1, 2,
      host2 + 54, 0, NULL, NULL));
  host3 = host_memory(24576, 0);
  memset(host2 + 54, 0, 2);
  memset(host1 + 4096, 0, 2);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 602, host3, 0, NULL, NULL));
  memcpy(host2 + 54, "\xf8\xa1", 2);
  memcpy(host2 + 117, "\xa0\x82", 2);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(1, 0, 69), SIZES(0, 0, 0), SIZES(1, 1, 1), 2, 2, 2, 2,
      host2 + 117, 0, NULL, NULL));
  memset(host2 + 117, 0, 2);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 441, host3 + 602, 0, NULL, NULL));
  memcpy(host2 + 117, "\x48\x63\xf0", 3);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 556), SIZES(0, 0, 0), SIZES(1, 1, 1), 1, 1, 1, 1,
      host2 + 119, 0, NULL, NULL));
  memset(host3 + 1043, 0x3c, 35);
  memset(host3 + 1679, 0x3c, 35);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 256, 601, host3 + 1078, 0, NULL, NULL));
  memcpy(host2 + 4096, "\x98\x24\x4b", 3);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(1, 2, 1), 1, 2, 1, 2,
      host2 + 4096, 0, NULL, NULL));
  memset(host3 + 4096, 0x3c, 4096);
  memset(host3 + 8495, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 303, host3 + 8192, 0, NULL, NULL));
  memcpy(host2 + 4127, "\x40\x05\x9f", 3);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 141, 0), SIZES(0, 0, 0), SIZES(1, 2, 1), 1, 2, 1, 2,
      host2 + 4127, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 444, host3 + 12591, 0, NULL, NULL));
  memcpy(host2 + 8192, "\xe8\xe5\xf2\xcc", 4);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 1024), SIZES(0, 0, 0), SIZES(1, 4, 1), 1, 4, 1,
      4, host2 + 8192, 0, NULL, NULL));
  host4 = host_memory(122880, 0);
  memset(host4, 0x3c, 4096);
  memset(host4 + 4096, 0xa7, 604);
  memset(host4 + 4700, 0x3c, 4096);
  memset(host4 + 8796, 0xa7, 114084);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 604, host4 + 4096, 0, NULL, NULL));
  memcpy(host2 + 8199, "\x90\xc6\x46\xc7", 4);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(1, 0, 277), SIZES(0, 0, 0), SIZES(1, 2, 1), 2, 4, 2, 4,
      host2 + 8199, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 809, 604, host4 + 8796, 0, NULL, NULL));
  memcpy(host2 + 8203, "\x38\xa7\x9a", 3);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(340, 0, 0), SIZES(0, 0, 0), SIZES(3, 1, 1), 3, 3, 3, 3,
      host2 + 8203, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 40, 603, host4 + 9400, 0, NULL, NULL));
  memcpy(host2 + 12288, "\xe0\x87\xee\xbb\xfb", 5);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(2, 2, 1), 2, 4, 2, 4,
      host2 + 12288, 0, NULL, NULL));
  memset(host4 + 12288, 0x3c, 4096);
  memset(host4 + 16689, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 305, host4 + 16384, 0, NULL, NULL));
  memcpy(host2 + 12352, "\x88\x68\x42\xb6\x12\x4d\xc8\x76\x46", 9);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 1111, 0), SIZES(0, 0, 0), SIZES(1, 6, 1), 1, 6, 1, 6,
      host2 + 12352, 0, NULL, NULL));
  memcpy(host2 + 12352, "\x30\x49\x96\xb0\x21\xc9\x12\xf6\xee", 9);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 811, 609, host4 + 20785, 0, NULL, NULL));
  memcpy(host2 + 16384, "\xd8\x29\xea\xaa\x38\x45\x5d\x75", 8);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 0, 512), SIZES(0, 0, 0), SIZES(7, 1, 1), 8, 8, 8, 8,
      host2 + 16384, 0, NULL, NULL));
  memset(host4 + 24576, 0x3c, 4096);
  memset(host4 + 29280, 0x3c, 4096);
  memcpy(host2 + 16384, "\x80\x0a\x3e\xa5\x57\xc1\xa7\xf4", 8);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 608, host4 + 28672, 0, NULL, NULL));
  memcpy(host2 + 16430, "\x28\xeb\x91\x9f\x66\x3d\xf2\x73", 8);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(1, 0, 30), SIZES(0, 0, 0), SIZES(1, 4, 1), 2, 8, 2, 8,
      host2 + 16430, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 549, host4 + 33376, 0, NULL, NULL));
  memcpy(host2 + 16439, "\xd0\xcb\xe5\x99\x7d\xb9\x3c", 7);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 241), SIZES(0, 0, 0), SIZES(1, 4, 1), 1, 4, 1, 4,
      host2 + 16439, 0, NULL, NULL));
  memset(host4 + 33925, 0x3c, 47);
  memset(host4 + 34579, 0x3c, 47);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 664, 607, host4 + 33972, 0, NULL, NULL));
  memcpy(host2 + 20480, "\x78\xac\x39\x94\x8c\x35\x87\x72\x56", 9);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(1, 3, 1), 3, 9, 3, 9,
      host2 + 20480, 0, NULL, NULL));
  memset(host4 + 36864, 0x3c, 4096);
  memset(host4 + 41269, 0x3c, 4096);
  memcpy(host2 + 20480, "\x20\x8d\x8d\x8e\xa3\xb1\xd1\xf1\xfe", 9);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 309, host4 + 40960, 0, NULL, NULL));
  memcpy(host2 + 20523, "\xc8\x6d\xe1\x88\xba\x2d\x1c\x71\x86\x47\xd7\x05", 12);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(243, 0, 0), SIZES(0, 0, 0), SIZES(6, 2, 1), 6, 12, 6,
      12, host2 + 20523, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 555, host4 + 45365, 0, NULL, NULL));
  host5 = host_memory(122880, 0);
  noise(host5, 16, 22, 0);
  memset(host5 + 16, 0xa7, 122864);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 256), SIZES(0, 0, 0), SIZES(13, 1, 1), 16, 16,
      16, 16, host5, 0, NULL, NULL));
  memset(host4 + 49152, 0x3c, 4096);
  memset(host4 + 53864, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 616, host4 + 53248, 0, NULL, NULL));
  noise(host5 + 16, 16, 23, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(3, 0, 149), SIZES(0, 0, 0), SIZES(1, 2, 1), 8, 16, 8,
      16, host5 + 16, 0, NULL, NULL));
  memset(host4 + 57960, 0x3c, 32);
  memset(host4 + 58608, 0x3c, 32);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 2087, 616, host4 + 57992, 0, NULL, NULL));
  memcpy(host5 + 32, "\xc0\x0f\xdd\x77\xff\xa1\xfb\xee\x9e\xa1\xd2\x16\xb5\x1b\x33", 15);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 113), SIZES(0, 0, 0), SIZES(3, 4, 1), 3, 12, 3,
      12, host5 + 32, 0, NULL, NULL));
  memset(host4 + 58640, 0x3c, 57);
  memset(host4 + 59312, 0x3c, 57);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 1056, 615, host4 + 58697, 0, NULL, NULL));
  noise(host5 + 47, 17, 25, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(1, 7, 1), 2, 14, 2, 14,
      host5 + 47, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 317, host4 + 59369, 0, NULL, NULL));
  noise(host5 + 64, 24, 26, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(2389, 0, 0), SIZES(0, 0, 0), SIZES(6, 3, 1), 8, 24, 8,
      24, host5 + 64, 0, NULL, NULL));
  noise(host5 + 64, 24, 27, 0);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 2089, 624, host4 + 59686, 0, NULL, NULL));
  noise(host5 + 4096, 32, 28, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 0, 256), SIZES(0, 0, 0), SIZES(15, 1, 2), 16, 16, 16,
      16, host5 + 4096, 0, NULL, NULL));
  noise(host5 + 4096, 32, 29, 0);
  memset(host4 + 61440, 0x3c, 4096);
  memset(host4 + 66168, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 632, host4 + 65536, 0, NULL, NULL));
  noise(host5 + 4128, 32, 30, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(525, 0, 0), SIZES(0, 0, 0), SIZES(5, 4, 1), 8, 32, 8,
      32, host5 + 4128, 0, NULL, NULL));
  noise(host5 + 4128, 32, 31, 0);
  memset(host4 + 70264, 0x3c, 67);
  memset(host4 + 70963, 0x3c, 67);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 225, 632, host4 + 70331, 0, NULL, NULL));
  noise(host5 + 4160, 31, 32, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 70), SIZES(0, 0, 0), SIZES(4, 5, 1), 6, 30, 6,
      30, host5 + 4160, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 1800, 631, host4 + 71030, 0, NULL, NULL));
  noise(host5 + 4191, 33, 33, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(3, 7, 1), 4, 28, 4, 28,
      host5 + 4191, 0, NULL, NULL));
  memcpy(host4 + 71661, "\x3c", 1);
  memcpy(host4 + 71995, "\x3c", 1);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 333, host4 + 71662, 0, NULL, NULL));
  noise(host5 + 4234, 48, 34, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(527, 0, 0), SIZES(0, 0, 0), SIZES(5, 1, 1), 48, 48, 48,
      48, host5 + 4234, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 227, 648, host4 + 71996, 0, NULL, NULL));
  noise(host5 + 4299, 64, 35, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(4096, 0, 0), SIZES(0, 0, 0), SIZES(10, 2, 2), 10, 30,
      10, 30, host5 + 4299, 0, NULL, NULL));
  memset(host4 + 72644, 0x3c, 18);
  memset(host4 + 73326, 0x3c, 18);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 664, host4 + 72662, 0, NULL, NULL));
  noise(host5 + 4363, 64, 36, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(16, 0, 39), SIZES(0, 0, 0), SIZES(4, 3, 1), 21, 63, 21,
      63, host5 + 4363, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 2173, 664, host4 + 73344, 0, NULL, NULL));
  noise(host5 + 4468, 63, 37, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 170, 0), SIZES(0, 0, 0), SIZES(8, 2, 2), 10, 30, 10,
      30, host5 + 4468, 0, NULL, NULL));
  noise(host5 + 4468, 63, 38, 0);
  memset(host4 + 74008, 0x3c, 52);
  memset(host4 + 74723, 0x3c, 52);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 1400, 663, host4 + 74060, 0, NULL, NULL));
  noise(host5 + 8192, 65, 39, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(16, 2, 2), 16, 32, 16,
      32, host5 + 8192, 0, NULL, NULL));
  memset(host4 + 77824, 0x3c, 4096);
  memset(host4 + 82285, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 365, host4 + 81920, 0, NULL, NULL));
  noise(host5 + 8257, 96, 40, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(2475, 0, 0), SIZES(0, 0, 0), SIZES(30, 3, 1), 32, 96,
      32, 96, host5 + 8257, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 2175, 696, host4 + 86381, 0, NULL, NULL));
  noise(host5 + 12288, 128, 41, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(1, 0, 65), SIZES(0, 0, 0), SIZES(19, 2, 2), 21, 63, 21,
      63, host5 + 12288, 0, NULL, NULL));
  noise(host5 + 12288, 128, 42, 0);
  memset(host4 + 90112, 0x3c, 4096);
  memset(host4 + 94936, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 728, host4 + 94208, 0, NULL, NULL));
  noise(host5 + 12416, 129, 43, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(2, 0, 29), SIZES(0, 0, 0), SIZES(18, 3, 2), 21, 63, 21,
      63, host5 + 12416, 0, NULL, NULL));
  memset(host4 + 99032, 0x3c, 17);
  memset(host4 + 99777, 0x3c, 17);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 1529, 728, host4 + 99049, 0, NULL, NULL));
  noise(host5 + 12544, 127, 44, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(3220, 0, 0), SIZES(0, 0, 0), SIZES(31, 4, 1), 31, 124,
      31, 124, host5 + 12544, 0, NULL, NULL));
  noise(host5 + 12544, 127, 45, 0);
  memset(host4 + 99794, 0x3c, 47);
  memset(host4 + 100568, 0x3c, 47);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 2920, 727, host4 + 99841, 0, NULL, NULL));
  noise(host5 + 16384, 129, 46, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(30, 2, 2), 32, 64, 32,
      64, host5 + 16384, 0, NULL, NULL));
  memset(host4 + 102400, 0x3c, 4096);
  memset(host4 + 106925, 0x3c, 4096);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 429, host4 + 106496, 0, NULL, NULL));
  noise(host5 + 16536, 192, 47, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(1831, 0, 0), SIZES(0, 0, 0), SIZES(22, 3, 2), 24, 96,
      24, 96, host5 + 16536, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 1531, 792, host4 + 111021, 0, NULL, NULL));
  noise(host5 + 16728, 256, 48, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(0, 0, 32), SIZES(0, 0, 0), SIZES(9, 4, 2), 32, 128, 32,
      128, host5 + 16728, 0, NULL, NULL));
  noise(host5 + 16728, 256, 49, 0);
  memset(host4 + 111813, 0x3c, 30);
  memset(host4 + 112699, 0x3c, 30);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 856, host4 + 111843, 0, NULL, NULL));
  noise(host5 + 17026, 256, 50, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(4031, 0, 0), SIZES(0, 0, 0), SIZES(127, 1, 2), 128, 128,
      128, 128, host5 + 17026, 0, NULL, NULL));
  noise(host5 + 17026, 256, 51, 0);
  memset(host4 + 112729, 0x3c, 26);
  memset(host4 + 113611, 0x3c, 26);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3731, 856, host4 + 112755, 0, NULL, NULL));
  noise(host5 + 17324, 255, 52, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(14, 1, 30), SIZES(0, 0, 0), SIZES(8, 2, 2), 42, 126, 42,
      126, host5 + 17324, 0, NULL, NULL));
  noise(host5 + 17324, 255, 53, 0);
  memset(host4 + 113637, 0x3c, 31);
  memset(host4 + 114523, 0x3c, 31);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3536, 855, host4 + 113668, 0, NULL, NULL));
  noise(host5 + 20480, 257, 54, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(18, 6, 2), 21, 126, 21,
      126, host5 + 20480, 0, NULL, NULL));
  host6 = host_memory(516096, 0);
  memset(host6, 0x3c, 4096);
  memset(host6 + 4096, 0xa7, 557);
  memset(host6 + 4653, 0x3c, 4096);
  memset(host6 + 8749, 0xa7, 507347);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 557, host6 + 4096, 0, NULL, NULL));
  noise(host5 + 20737, 384, 55, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(1, 21, 0), SIZES(0, 0, 0), SIZES(189, 2, 1), 192, 384,
      192, 384, host5 + 20737, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3733, 984, host6 + 8749, 0, NULL, NULL));
  noise(host5 + 21121, 512, 56, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 16), SIZES(0, 0, 0), SIZES(63, 4, 2), 64, 256,
      64, 256, host5 + 21121, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3796, 1112, host6 + 9733, 0, NULL, NULL));
  noise(host5 + 21633, 512, 57, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(3869, 0, 0), SIZES(0, 0, 0), SIZES(84, 2, 2), 85, 255,
      85, 255, host5 + 21633, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 3569, 1112, host6 + 10845, 0, NULL, NULL));
  noise(host5 + 22150, 511, 58, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_TRUE, SIZES(3188, 0, 0), SIZES(0, 0, 0), SIZES(49, 4, 2), 51, 255,
      51, 255, host5 + 22150, 0, NULL, NULL));
  noise(host5 + 22150, 511, 59, 0);
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 2888, 1111, host6 + 11957, 0, NULL, NULL));
  noise(host5 + 22661, 513, 60, 0);
  OK(clEnqueueWriteBufferRect(queue1, buffer1, CL_FALSE, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(64, 3, 2), 64, 256, 64,
      256, host5 + 22661, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue1, buffer1, CL_FALSE, 0, 813, host6 + 13068, 0, NULL, NULL));
  OK(clFinish(queue1));
  expected1 = malloc(604);
  noise(expected1, 300, 1, 809);
  memcpy(expected1 + 300, "\x90\x32\x46", 3);
  noise(expected1 + 303, 301, 1, 1112);
  // The driver fails here.
  EXPECT(same(host4 + 8796, expected1, 604));
  LEAVE(0, "PASS");
}
