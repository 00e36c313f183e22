// The helpers of a reproducer; interpreter/executor.cpp has the worker's own. A reproducer takes the marked parts
// whose names it mentions.
//@ HEADERS
#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

//@ open_device
#define FAIL(...) (printf("FAIL: " __VA_ARGS__), puts(""), fflush(stdout), _exit(1))
#define CANNOT_RUN(...) (printf("Cannot run: " __VA_ARGS__), puts(""), exit(77))

// Arrays are zeroed once the call that took them has returned, as a program may do.
#define CHECK(call) check(call, #call)
#define MAKE(call) (call, check(status, #call))
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_program program;
static _Thread_local cl_int status;
static _Thread_local struct {
  void* bytes;
  size_t size;
} lent[16];
static _Thread_local int lent_count;
static void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) FAIL("error %d from %s", code, call);
  for (; lent_count > 0; --lent_count) memset(lent[lent_count - 1].bytes, 0, lent[lent_count - 1].size);
  alarm(30);
}

static void report_hang(int signal_number) {
  static const char message[] = "FAIL: a call hangs\n";
  _exit(write(STDOUT_FILENO, message, sizeof message - 1) > 0 ? 1 : signal_number);
}

// The first device with `wanted` in its name; unless `insist`, failing that, the first of all.
static void open_device(const char* wanted, int insist) {
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  int found = 0;
  clGetPlatformIDs(16, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 16 && !found; ++p) {
    cl_device_id devices[16];
    cl_uint count = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count);
    for (cl_uint d = 0; d < count && d < 16 && !found; ++d) {
      char name[1024] = "";
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      found = strstr(name, wanted) != NULL;
      if (found || device == NULL) platform = platforms[p], device = devices[d];
    }
  }
  if (device == NULL || (insist && !found)) CANNOT_RUN("there is no such OpenCL device");
  signal(SIGALRM, report_hang);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
  MAKE(context = clCreateContext(properties, 1, &device, NULL, NULL, &status));
}

//@ lend
static void* lend(const void* bytes, size_t size) {
  lent[lent_count].size = size;
  return lent[lent_count++].bytes = memcpy(malloc(size), bytes, size);
}

//@ LIST
#define LIST(type, ...) ((type*)lend((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

//@ LASTING
#define LASTING(type, ...) \
  ((type*)memcpy(malloc(sizeof((type[]){__VA_ARGS__})), (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

//@ lend_pattern
static void* lend_pattern(size_t size, unsigned key, unsigned variant) {
  unsigned char pattern[128];
  write_fill_pattern(pattern, size, key, variant);
  return lend(pattern, size);
}

//@ use_context
// 0 is the first context, 1 another on the same device, and 2 one with two devices: a peer, or else two halves.
static cl_device_id second_device;
static void use_context(int which) {
  static struct {
    cl_context context;
    cl_program program;
    cl_device_id devices[16];
  } all[3];
  static int current;
  all[current].context = context, all[current].program = program, all[current].devices[0] = device;
  cl_device_id* devices = all[current = which].devices;
  if (!all[which].context) {
    cl_uint count = 1, units = 0;
    if (which == 2) CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, &count));
    if (count > 1 && devices[0] != device) devices[1] = devices[0];
    devices[0] = device;
    if (which == 2 && count == 1) {
      CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
      const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, units / 2, 0};
      if (units < 2 || clCreateSubDevices(device, halves, 16, devices, NULL) != CL_SUCCESS)
        CANNOT_RUN("there is no second device");
    }
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    MAKE(all[which].context = clCreateContext(properties, which, devices, NULL, NULL, &status));
  }
  context = all[which].context, program = all[which].program, device = devices[0], second_device = devices[1];
}

//@ need_svm
static void need_svm(cl_device_svm_capabilities wanted) {
  cl_device_svm_capabilities claimed = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof claimed, &claimed, NULL);
  if (!(claimed & wanted)) CANNOT_RUN("the device lacks this kind of SVM");
}

//@ need_extension
static void need_extension(const char* name) {
  static char names[65536];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof names, names, NULL));
  if (!strstr(names, name)) CANNOT_RUN("the device lacks %s", name);
}

//@ need_out_of_order_queues
static void need_out_of_order_queues(void) {
  cl_command_queue_properties claimed = 0;
  CHECK(clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof claimed, &claimed, NULL));
  if (!(claimed & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) CANNOT_RUN("the device lacks out-of-order queues");
}

//@ need_images
static void need_images(void) {
  cl_bool claimed = CL_FALSE;
  CHECK(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof claimed, &claimed, NULL));
  if (!claimed) CANNOT_RUN("the device lacks images");
}

//@ extension
static __attribute__((unused)) void* extension(const char* name) {
  void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
  if (!function) FAIL("the driver claims the extension, but has no %s", name);
  return function;
}

//@ cl_intel_unified_shared_memory
#define clHostMemAllocINTEL ((void* (*)(cl_context, void*, size_t, cl_uint, cl_int*))extension("clHostMemAllocINTEL"))
#define clDeviceMemAllocINTEL \
  ((void* (*)(cl_context, cl_device_id, void*, size_t, cl_uint, cl_int*))extension("clDeviceMemAllocINTEL"))
#define clSharedMemAllocINTEL \
  ((void* (*)(cl_context, cl_device_id, void*, size_t, cl_uint, cl_int*))extension("clSharedMemAllocINTEL"))
#define clMemBlockingFreeINTEL ((cl_int(*)(cl_context, void*))extension("clMemBlockingFreeINTEL"))
#define clSetKernelArgMemPointerINTEL ((cl_int(*)(cl_kernel, cl_uint, void*))extension("clSetKernelArgMemPointerINTEL"))
#define clEnqueueMemcpyINTEL                                                                             \
  ((cl_int(*)(cl_command_queue, cl_bool, void*, void*, size_t, cl_uint, cl_event*, cl_event*))extension( \
      "clEnqueueMemcpyINTEL"))
#define clEnqueueMemFillINTEL                                                                           \
  ((cl_int(*)(cl_command_queue, void*, void*, size_t, size_t, cl_uint, cl_event*, cl_event*))extension( \
      "clEnqueueMemFillINTEL"))
#define clEnqueueMigrateMemINTEL                                                                      \
  ((cl_int(*)(cl_command_queue, void*, size_t, cl_bitfield, cl_uint, cl_event*, cl_event*))extension( \
      "clEnqueueMigrateMemINTEL"))
#define CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL 0x4200
#define CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL 0x4201
#define CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL 0x4202
#define CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL 0x4203

//@ cl_ext_buffer_device_address
#define clSetKernelArgDevicePointerEXT(kernel, index, address)                                          \
  ((cl_int(*)(cl_kernel, cl_uint, cl_ulong))extension("clSetKernelArgDevicePointerEXT"))(kernel, index, \
                                                                                         (cl_ulong)(address))
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002

//@ make_kind
// To be written: memory that holds `contents`. It returns the address or host pointer, and sets `buffer`, if any.
static void* make_kind(const char* kind, cl_command_queue queue, const void* contents, size_t size, cl_mem* buffer) {
  (void)queue, (void)contents, (void)size, (void)buffer;
  CANNOT_RUN("make_kind() does not yet make memory of the kind %s", kind);
}

//@ make_kernel
static cl_kernel make_kernel(const char* name) {
  static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&building);
  if (!program) {
    char version[1024] = "";
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    MAKE(program = clCreateProgramWithSource(context, 1, &kernel_source, NULL, &status));
    const char* options = version[7] >= '3' ? "-cl-std=CL3.0" : version[7] == '2' ? "-cl-std=CL2.0" : "";
    alarm(300);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
      if (!strstr(kernel_source, "memory_scope_device")) FAIL("the kernels do not build");
      CANNOT_RUN("the compiler lacks atomics with device scope");
    }
  }
  pthread_mutex_unlock(&building);
  cl_kernel kernel;
  MAKE(kernel = clCreateKernel(program, name, &status));
  return kernel;
}

//@ group_size
static size_t group_size(cl_kernel kernel) {
  size_t most = 1, size = 64;
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL));
  while (size > most) size /= 2;
  return size;
}

//@ make_image
static cl_mem make_image(cl_context owner, cl_mem_flags flags, size_t width, size_t rows, size_t slices,
                         size_t row_pitch, size_t slice_pitch, cl_mem buffer, void* host) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {.image_width = width, .image_height = rows, .image_depth = slices};
  shape.image_type = buffer       ? CL_MEM_OBJECT_IMAGE1D_BUFFER
                     : slices > 1 ? CL_MEM_OBJECT_IMAGE3D
                     : rows > 1   ? CL_MEM_OBJECT_IMAGE2D
                                  : CL_MEM_OBJECT_IMAGE1D;
  shape.image_row_pitch = row_pitch, shape.image_slice_pitch = slice_pitch, shape.buffer = buffer;
  cl_mem image;
  MAKE(image = clCreateImage(owner, flags, &format, &shape, host, &status));
  return image;
}

//@ plain_memory
static unsigned char* plain_memory(size_t size) {
  unsigned char* bytes = malloc(size);
  if (!bytes) CANNOT_RUN("out of memory");
  return bytes;
}

//@ MOST_BLOCKS
// Memory from host_memory() has guard bytes on both sides. The list of it is PER_RUN of the steps.
#define MOST_BLOCKS 1024
PER_RUN struct { unsigned char *pages, *begin, *end, *limit; } blocks[MOST_BLOCKS];
PER_RUN int block_count;

//@ host_memory
// It starts `skew` bytes past a multiple of `alignment`, and ends as near to an inaccessible page as that allows.
// An alignment of 4096 stands for a page.
static unsigned char* host_memory(size_t size, size_t alignment, size_t skew) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  if (alignment == 4096) alignment = page;
  const size_t capacity = (size + alignment + 64 + page) / page * page;
  unsigned char* pages = mmap(NULL, capacity + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || block_count == MOST_BLOCKS) CANNOT_RUN("out of memory");
  mprotect(pages + capacity, page, PROT_NONE);
  memset(pages, 0xa7, capacity);
  unsigned char* begin = pages + (capacity - size - skew) / alignment * alignment + skew;
  blocks[block_count].pages = pages, blocks[block_count].limit = pages + capacity;
  blocks[block_count].begin = begin, blocks[block_count++].end = begin + size;
  return begin;
}

//@ seal
// Makes the pages of a block read-only.
static void seal(unsigned char* bytes, size_t size) {
  const size_t lead = (uintptr_t)bytes % (size_t)sysconf(_SC_PAGESIZE);
  mprotect(bytes - lead, lead + size, PROT_READ);
}

//@ expect_no_stray_writes
static void expect_no_stray_writes(void) {
  for (int i = 0; i < block_count && i < MOST_BLOCKS; ++i) {
    for (const unsigned char* at = blocks[i].pages; at < blocks[i].limit; ++at) {
      if (at == blocks[i].begin && (at = blocks[i].end) == blocks[i].limit) break;
      if (*at != 0xa7)
        FAIL("byte %td of a host block of %td bytes was written", at - blocks[i].begin,
             blocks[i].end - blocks[i].begin);
    }
  }
  block_count = 0;
}

//@ expect_bytes
#define expect_bytes(got, expected, size) compare(got, expected, size, #got)
static void compare(const unsigned char* got, const unsigned char* expected, size_t size, const char* name) {
  if (memcmp(got, expected, size) == 0) return;
  size_t first = 0;
  while (first + 1 < size && got[first] == expected[first]) ++first;
  FAIL("byte %zu of %s is 0x%02x, and should be 0x%02x", first, name, got[first], expected[first]);
}

//@ expect_aligned
static void expect_aligned(const void* pointer, size_t alignment) {
  if (!pointer || (uintptr_t)pointer % alignment != 0)
    FAIL("the allocation %p should be aligned to %zu", pointer, alignment);
}

//@ expect_pointer
static void expect_pointer(const void* got, const void* expected) {
  if (got != expected) FAIL("the map returned %p, and should return the host pointer %p", got, expected);
}

//@ give_time
// Lets a command that does not wait for the user event run ahead.
static void give_time(void) { usleep(50000); }

//@ expect_waiting
static void expect_waiting(cl_event event) {
  cl_int state = CL_QUEUED;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  if (state == CL_COMPLETE) FAIL("a command is complete before the user event that it depends on");
}

//@ release_latch
#define release_latch(event) CHECK(clReleaseEvent(event))

//@ expect_offer
static void* expect_offer(size_t count, void** pointers) {
  return memcpy(calloc(count + 1, sizeof(void*)), pointers, count * sizeof(void*));
}

//@ take_over
// With this callback, freeing the allocations stays the program's job, and it goes on using them.
static void CL_CALLBACK take_over(cl_command_queue queue, cl_uint count, void** pointers, void* offer) {
  void** expected = offer;
  cl_uint same = 0;
  while (same < count && expected[same] && pointers[same] == expected[same]) ++same;
  if (same != count || expected[same])
    FAIL("the callback of clEnqueueSVMFree on queue %p got other pointers", (void*)queue);
}

//@ map_and_unmap
static void map_and_unmap(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  void* mapped;
  MAKE(mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL, &status));
  CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

//@ svm_map_and_unmap
static void svm_map_and_unmap(cl_command_queue queue, void* pointer, cl_map_flags flags, size_t size) {
  CHECK(clEnqueueSVMMap(queue, CL_TRUE, flags, pointer, size, 0, NULL, NULL));
  CHECK(clEnqueueSVMUnmap(queue, pointer, 0, NULL, NULL));
}

//@ on_other_thread
static void on_other_thread(void* (*step)(void*)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, step, NULL) != 0) CANNOT_RUN("there is no second thread");
  pthread_join(thread, NULL);
}

//@ on_threads
#define MOST_THREADS 8
static void run_steps(void);
static pthread_barrier_t starting_line;
static void* run_twin(void* number) {
  set_twin((unsigned)(uintptr_t)number);
  pthread_barrier_wait(&starting_line);
  run_steps();
  return NULL;
}

static void on_threads(unsigned count) {
  pthread_t threads[MOST_THREADS];
  pthread_barrier_init(&starting_line, NULL, count);
  for (uintptr_t i = 0; i < count; ++i) {
    if (pthread_create(&threads[i], NULL, run_twin, (void*)i) != 0) CANNOT_RUN("there are too few threads");
  }
  while (count > 0) pthread_join(threads[--count], NULL);
  pthread_barrier_destroy(&starting_line);
}
