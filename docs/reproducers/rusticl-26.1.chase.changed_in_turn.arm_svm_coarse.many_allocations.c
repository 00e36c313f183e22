// Rule:     Host and device may relink a structure in turn, and each finds the other's latest links. (OpenCL API, "Shared
//           Virtual Memory")
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#shared-virtual-memory
// Driver:   rusticl 26.1.6-1~bpo13+1, on llvmpipe (LLVM 19.1.7, 256 bits) (OpenCL 3.0); Debian GNU/Linux 13 (trixie), x86_64
// Expected: Every call returns.
// Got:      The process was killed by SIGSEGV on a thread of the driver, with the kernel reverse_list unfinished; the host was
//           in clEnqueueSVMMapARM.
// Case:     chase.changed_in_turn.arm_svm_coarse.many_allocations of svmcheck 0.2.0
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
#define EXT(name) ((__typeof__(&name))clGetExtensionFunctionAddressForPlatform(platform, #name))
#define SIZES(...) ((size_t[]){__VA_ARGS__})

#include <sys/mman.h>
// It ends `room` bytes before an inaccessible page, and all around it is 0xa7.
static unsigned char *host_memory(size_t size, size_t room) {
  size_t page = getpagesize(), all = (size + room + 64 + page - 1) / page * page;
  unsigned char *start = mmap(NULL, all + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + all, page, PROT_NONE);
  return (unsigned char *)memset(start, 0xa7, all) + all - room - size;
}

static void store_address(unsigned char *at, size_t address) { memcpy(at, &address, sizeof address); }

static const char *source1 =
    "#ifdef __cplusplus\n"
    "#define SHARED\n"
    "namespace svmcheck::layout {\n"
    "using uchar = unsigned char;\n"
    "using uint = unsigned int;\n"
    "#else\n"
    "#define SHARED global\n"
    "#endif\n"
    "struct Node {\n"
    "  SHARED struct Node* next;\n"
    "  SHARED struct Node* other;\n"
    "  uint value;\n"
    "  uint visits;\n"
    "};\n"
    "struct Walk {\n"
    "  SHARED struct Node* start;\n"
    "  SHARED struct Node* last;\n"
    "  uint route;  // Bit i, counted round and round, makes step i follow `other`.\n"
    "  uint limit;\n"
    "  uint steps;\n"
    "  uint digest;\n"
    "};\n"
    "enum { letter_words = 64 };\n"
    "kernel void reverse_list(global struct Walk* list) {\n"
    "  if (get_global_id(0) > 0) return;\n"
    "  global struct Node* reversed = 0;\n"
    "  global struct Node* node = list->start;\n"
    "  for (uint steps = 0; node != 0 && steps < list->limit; ++steps) {\n"
    "    global struct Node* rest = node->next;\n"
    "    node->next = reversed;\n"
    "    reversed = node;\n"
    "    node = rest;\n"
    "  }\n"
    "  list->start = reversed;\n"
    "}\n";
static cl_command_queue queue1;
static cl_context context1;
static cl_kernel kernel1;
static cl_program program1;
static unsigned char *svm1, *host1, *svm2, *host2, *svm3, *host3, *svm4, *host4, *svm5, *host5, *svm6, *host6,
    *svm7, *host7, *svm8, *host8, *svm9, *host9, *svm10, *host10, *host11;

int main(int argc, char **argv) {
  open_device(argc > 1 ? argv[1] : "llvmpipe (LLVM 19.1.7, 256 bits)");
  OK(MADE(context1 = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(queue1 = clCreateCommandQueue(context1, device, 0, &err)));
  OK(!(svm1 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host1 = host_memory(168, 0);
  memset(host1, 0x00, 16);
  memcpy(host1 + 16, "\x86\xa9\x73\x5d", 4);
  memset(host1 + 20, 0x00, 20);
  memcpy(host1 + 40, "\x14\x95\x6b\x7d", 4);
  memset(host1 + 44, 0x00, 20);
  memcpy(host1 + 64, "\xeb\x92\xed\x4c", 4);
  memset(host1 + 68, 0x00, 20);
  memcpy(host1 + 88, "\x1a\x44\x89\x46", 4);
  memset(host1 + 92, 0x00, 20);
  memcpy(host1 + 112, "\x59\x4c\x4d\xc8", 4);
  memset(host1 + 116, 0x00, 20);
  memcpy(host1 + 136, "\x5a\xfd\x37\x2d", 4);
  memset(host1 + 140, 0x00, 20);
  memcpy(host1 + 160, "\x20\xeb\x94\xe0\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm1, host1, 168, 0, NULL, NULL));
  OK(!(svm2 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host2 = host_memory(168, 0);
  memset(host2, 0x00, 16);
  memcpy(host2 + 16, "\x03\x7e\xea\x9b", 4);
  memset(host2 + 20, 0x00, 20);
  memcpy(host2 + 40, "\xc0\xcc\xd8\xee", 4);
  memset(host2 + 44, 0x00, 20);
  memcpy(host2 + 64, "\x1f\xf9\xa5\xd4", 4);
  memset(host2 + 68, 0x00, 20);
  memcpy(host2 + 88, "\x5e\x16\x05\x1e", 4);
  memset(host2 + 92, 0x00, 20);
  memcpy(host2 + 112, "\x78\xaa\x8b\x97", 4);
  memset(host2 + 116, 0x00, 20);
  memcpy(host2 + 136, "\xe8\x1a\xdd\x9a", 4);
  memset(host2 + 140, 0x00, 20);
  memcpy(host2 + 160, "\x22\xcb\x3b\xc0\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm2, host2, 168, 0, NULL, NULL));
  OK(!(svm3 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host3 = host_memory(168, 0);
  memset(host3, 0x00, 16);
  memcpy(host3 + 16, "\x78\xf0\xab\x90", 4);
  memset(host3 + 20, 0x00, 20);
  memcpy(host3 + 40, "\xf1\x00\x52\x59", 4);
  memset(host3 + 44, 0x00, 20);
  memcpy(host3 + 64, "\x31\x49\xd0\x9a", 4);
  memset(host3 + 68, 0x00, 20);
  memcpy(host3 + 88, "\x64\x7f\x29\x0c", 4);
  memset(host3 + 92, 0x00, 20);
  memcpy(host3 + 112, "\x24\xaa\xa6\x15", 4);
  memset(host3 + 116, 0x00, 20);
  memcpy(host3 + 136, "\x9b\x51\xf2\xbf", 4);
  memset(host3 + 140, 0x00, 20);
  memcpy(host3 + 160, "\x09\x0f\xe4\xc2\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm3, host3, 168, 0, NULL, NULL));
  OK(!(svm4 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host4 = host_memory(168, 0);
  memset(host4, 0x00, 16);
  memcpy(host4 + 16, "\xba\xf3\xb3\x8f", 4);
  memset(host4 + 20, 0x00, 20);
  memcpy(host4 + 40, "\x98\x08\x1a\x4c", 4);
  memset(host4 + 44, 0x00, 20);
  memcpy(host4 + 64, "\xb4\xba\x1d\x33", 4);
  memset(host4 + 68, 0x00, 20);
  memcpy(host4 + 88, "\xf3\x23\xfb\xe3", 4);
  memset(host4 + 92, 0x00, 20);
  memcpy(host4 + 112, "\xc9\x7c\x84\x0f", 4);
  memset(host4 + 116, 0x00, 20);
  memcpy(host4 + 136, "\xc1\xdd\x9f\x93", 4);
  memset(host4 + 140, 0x00, 20);
  memcpy(host4 + 160, "\x6e\xca\x29\xa4\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm4, host4, 168, 0, NULL, NULL));
  OK(!(svm5 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host5 = host_memory(168, 0);
  memset(host5, 0x00, 16);
  memcpy(host5 + 16, "\xdc\xdf\x2e\xff", 4);
  memset(host5 + 20, 0x00, 20);
  memcpy(host5 + 40, "\x31\x01\xe9\x4c", 4);
  memset(host5 + 44, 0x00, 20);
  memcpy(host5 + 64, "\xcc\xc3\xeb\x37", 4);
  memset(host5 + 68, 0x00, 20);
  memcpy(host5 + 88, "\xc3\x29\xf2\x11", 4);
  memset(host5 + 92, 0x00, 20);
  memcpy(host5 + 112, "\x15\x0c\xf1\x17", 4);
  memset(host5 + 116, 0x00, 20);
  memcpy(host5 + 136, "\x1d\x60\xfe\x8b", 4);
  memset(host5 + 140, 0x00, 20);
  memcpy(host5 + 160, "\x06\x22\x1b\xa0\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm5, host5, 168, 0, NULL, NULL));
  OK(!(svm6 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host6 = host_memory(168, 0);
  memset(host6, 0x00, 16);
  memcpy(host6 + 16, "\xa2\xef\x1b\x8e", 4);
  memset(host6 + 20, 0x00, 20);
  memcpy(host6 + 40, "\x68\x35\xa2\xb9", 4);
  memset(host6 + 44, 0x00, 20);
  memcpy(host6 + 64, "\xe2\x6d\x4d\x09", 4);
  memset(host6 + 68, 0x00, 20);
  memcpy(host6 + 88, "\xf7\xda\x9f\xd0", 4);
  memset(host6 + 92, 0x00, 20);
  memcpy(host6 + 112, "\x63\x0a\x58\xbb", 4);
  memset(host6 + 116, 0x00, 20);
  memcpy(host6 + 136, "\x1b\x81\xff\x6f", 4);
  memset(host6 + 140, 0x00, 20);
  memcpy(host6 + 160, "\x4a\x1e\x15\x10\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm6, host6, 168, 0, NULL, NULL));
  OK(!(svm7 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host7 = host_memory(168, 0);
  memset(host7, 0x00, 16);
  memcpy(host7 + 16, "\x80\xb3\x38\xab", 4);
  memset(host7 + 20, 0x00, 20);
  memcpy(host7 + 40, "\x2d\xb9\x1c\x02", 4);
  memset(host7 + 44, 0x00, 20);
  memcpy(host7 + 64, "\x3b\x7c\x9e\xca", 4);
  memset(host7 + 68, 0x00, 20);
  memcpy(host7 + 88, "\x6a\x8c\x32\xe6", 4);
  memset(host7 + 92, 0x00, 20);
  memcpy(host7 + 112, "\xb1\x0b\x16\xef", 4);
  memset(host7 + 116, 0x00, 20);
  memcpy(host7 + 136, "\x65\x4e\x42\x5b", 4);
  memset(host7 + 140, 0x00, 20);
  memcpy(host7 + 160, "\x9e\x44\xd4\x49\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm7, host7, 168, 0, NULL, NULL));
  OK(!(svm8 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 168, 0)));
  host8 = host_memory(168, 0);
  memset(host8, 0x00, 16);
  memcpy(host8 + 16, "\xb0\x14\xaa\xf9", 4);
  memset(host8 + 20, 0x00, 20);
  memcpy(host8 + 40, "\xa4\xe3\x20\x45", 4);
  memset(host8 + 44, 0x00, 20);
  memcpy(host8 + 64, "\x63\xf1\xa7\xe7", 4);
  memset(host8 + 68, 0x00, 20);
  memcpy(host8 + 88, "\x86\x17\xf3\xde", 4);
  memset(host8 + 92, 0x00, 20);
  memcpy(host8 + 112, "\x63\x45\xaa\x23", 4);
  memset(host8 + 116, 0x00, 20);
  memcpy(host8 + 136, "\x12\xad\xfc\x17", 4);
  memset(host8 + 140, 0x00, 20);
  memcpy(host8 + 160, "\x46\x96\x19\x4b\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm8, host8, 168, 0, NULL, NULL));
  OK(!(svm9 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 96, 0)));
  host9 = host_memory(96, 0);
  memset(host9, 0x00, 16);
  memcpy(host9 + 16, "\xac\x69\xc6\x9e", 4);
  memset(host9 + 20, 0x00, 20);
  memcpy(host9 + 40, "\x8b\xd6\xa2\x73", 4);
  memset(host9 + 44, 0x00, 20);
  memcpy(host9 + 64, "\x09\x8b\x1d\x94", 4);
  memset(host9 + 68, 0x00, 20);
  memcpy(host9 + 88, "\xc3\xae\xbb\x31\x00\x00\x00\x00", 8);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm9, host9, 96, 0, NULL, NULL));
  memset(host9, 0, 78);
  memset(host8, 0, 150);
  memset(host7, 0, 150);
  memset(host6, 0, 150);
  memset(host5, 0, 150);
  memset(host4, 0, 150);
  memset(host3, 0, 150);
  memset(host2, 0, 150);
  memset(host1 + 24, 0, 126);
  OK(!(svm10 = EXT(clSVMAllocARM)(context1, CL_MEM_READ_WRITE, 32, 0)));
  host10 = host_memory(32, 0);
  store_address(host10, (size_t)(svm1 + 96));
  store_address(host10 + 8, (size_t)(svm1));
  memcpy(host10 + 16, "\x00\x00\x00\x00\xa0\x86\x01\x00\xff\xff\xff\xff\xff\xff\xff\xff", 16);
  OK(EXT(clEnqueueSVMMemcpyARM)(queue1, CL_TRUE, svm10, host10, 32, 0, NULL, NULL));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm1, 168, 0, NULL, NULL));
  store_address(svm1 + 24, (size_t)(svm7 + 24));
  store_address(svm1 + 48, (size_t)(svm5));
  store_address(svm1 + 72, (size_t)(svm2 + 144));
  store_address(svm1 + 96, (size_t)(svm4 + 120));
  store_address(svm1 + 120, (size_t)(svm3 + 48));
  store_address(svm1 + 144, (size_t)(svm4 + 48));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm1, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm2, 168, 0, NULL, NULL));
  store_address(svm2, (size_t)(svm5 + 120));
  store_address(svm2 + 24, (size_t)(svm7 + 144));
  store_address(svm2 + 48, (size_t)(svm6 + 120));
  store_address(svm2 + 72, (size_t)(svm4));
  store_address(svm2 + 96, (size_t)(svm2 + 120));
  store_address(svm2 + 120, (size_t)(svm4 + 144));
  store_address(svm2 + 144, (size_t)(svm4 + 72));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm2, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm3, 168, 0, NULL, NULL));
  store_address(svm3, (size_t)(svm5 + 24));
  store_address(svm3 + 24, (size_t)(svm6 + 96));
  store_address(svm3 + 48, (size_t)(svm5 + 72));
  store_address(svm3 + 72, (size_t)(svm6));
  store_address(svm3 + 96, (size_t)(svm3));
  store_address(svm3 + 120, (size_t)(svm3 + 72));
  store_address(svm3 + 144, (size_t)(svm3 + 24));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm3, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm4, 168, 0, NULL, NULL));
  store_address(svm4, (size_t)(svm4 + 96));
  store_address(svm4 + 24, (size_t)(svm8 + 48));
  store_address(svm4 + 48, (size_t)(svm8 + 24));
  store_address(svm4 + 72, (size_t)(svm8));
  store_address(svm4 + 96, (size_t)(svm1));
  store_address(svm4 + 120, (size_t)(svm9));
  store_address(svm4 + 144, (size_t)(svm1 + 144));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm4, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm5, 168, 0, NULL, NULL));
  store_address(svm5, (size_t)(svm6 + 144));
  store_address(svm5 + 24, (size_t)(svm1 + 24));
  store_address(svm5 + 48, (size_t)(svm2 + 48));
  store_address(svm5 + 72, (size_t)(svm6 + 72));
  store_address(svm5 + 96, (size_t)(svm5 + 48));
  store_address(svm5 + 120, (size_t)(svm6 + 24));
  store_address(svm5 + 144, (size_t)(svm1 + 72));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm5, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm6, 168, 0, NULL, NULL));
  store_address(svm6, (size_t)(svm1 + 48));
  store_address(svm6 + 24, (size_t)(svm2 + 24));
  store_address(svm6 + 48, (size_t)(svm3 + 144));
  store_address(svm6 + 72, (size_t)(svm8 + 96));
  store_address(svm6 + 96, (size_t)(svm3 + 120));
  store_address(svm6 + 120, (size_t)(svm2 + 96));
  store_address(svm6 + 144, (size_t)(svm9 + 48));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm6, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm7, 168, 0, NULL, NULL));
  store_address(svm7, (size_t)(svm7 + 72));
  store_address(svm7 + 24, (size_t)(svm4 + 24));
  store_address(svm7 + 48, (size_t)(svm9 + 72));
  store_address(svm7 + 72, (size_t)(svm6 + 48));
  store_address(svm7 + 96, (size_t)(svm8 + 72));
  store_address(svm7 + 120, (size_t)(svm7 + 96));
  store_address(svm7 + 144, (size_t)(svm7));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm7, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm8, 168, 0, NULL, NULL));
  store_address(svm8, (size_t)(svm8 + 144));
  store_address(svm8 + 24, (size_t)(svm2 + 72));
  store_address(svm8 + 48, (size_t)(svm5 + 144));
  store_address(svm8 + 72, (size_t)(svm1 + 120));
  store_address(svm8 + 96, (size_t)(svm2));
  store_address(svm8 + 120, (size_t)(svm9 + 24));
  store_address(svm8 + 144, (size_t)(svm5 + 96));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm8, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(EXT(clEnqueueSVMMapARM)(queue1, CL_TRUE, CL_MAP_WRITE, svm9, 96, 0, NULL, NULL));
  store_address(svm9, (size_t)(svm7 + 120));
  store_address(svm9 + 24, (size_t)(svm3 + 96));
  store_address(svm9 + 48, (size_t)(svm7 + 48));
  store_address(svm9 + 72, (size_t)(svm8 + 120));
  OK(EXT(clEnqueueSVMUnmapARM)(queue1, svm9, 0, NULL, NULL));
  OK(clFinish(queue1));
  OK(MADE(program1 = clCreateProgramWithSource(context1, 1, &source1, NULL, &err)));
  OK(clBuildProgram(program1, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
  OK(MADE(kernel1 = clCreateKernel(program1, "reverse_list", &err)));
  OK(EXT(clSetKernelArgSVMPointerARM)(kernel1, 0, svm10));
  host11 = host_memory(640, 0);
  store_address(host11, (size_t)(svm1));
  store_address(host11 + 8, (size_t)(svm2));
  store_address(host11 + 16, (size_t)(svm3));
  store_address(host11 + 24, (size_t)(svm4));
  store_address(host11 + 32, (size_t)(svm5));
  store_address(host11 + 40, (size_t)(svm6));
  store_address(host11 + 48, (size_t)(svm7));
  store_address(host11 + 56, (size_t)(svm8));
  store_address(host11 + 64, (size_t)(svm9));
  memset(host11 + 72, 0x00, 568);
  OK(EXT(clSetKernelExecInfoARM)(kernel1, CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM, 72, (void *)(host11)));
  for (size_t i = 0; i < 9; ++i) memcpy(host11 + (1 + 8 * i), "\x00\x00\x00\x00\x00", 5);
  OK(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, SIZES(64), SIZES(64), 0, NULL, NULL));
  clFinish(queue1);
  LEAVE(0, "PASS");
}
