// A million OpenCL calls with next to no work between them, for benchmarks/check-memory. It prints its resident memory
// in MiB after a tenth, half and all of them, and the seconds. With "illegal", each round also stores with no map.
// With "warm", it only fills the driver's cache of kernels.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { count = 1024, bytes = count * sizeof(int), calls_per_round = 16, rounds = 1000000 / calls_per_round };

static void must(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", status);
  exit(2);
}

static double resident_mebibytes(void) {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  if (file == NULL || fscanf(file, "%*d %ld", &pages) != 1) exit(2);
  fclose(file);
  return (double)pages * sysconf(_SC_PAGESIZE) / (1 << 20);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

// Everything is made anew, so that a record which is never dropped shows.
static void run_round(cl_context context, cl_command_queue queue, cl_kernel add, int value, int illegal) {
  static _Alignas(4096) int block[count];
  const size_t size = count;
  cl_event done = NULL;
  int got = 0;
  block[0] = 1;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, block, NULL);
  int* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
  must(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, bytes, 0, NULL, NULL));
  for (int i = 0; i < count; ++i) shared[i] = value;
  must(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
  must(clSetKernelArgSVMPointer(add, 0, shared));
  must(clSetKernelArg(add, 1, sizeof buffer, &buffer));
  must(clEnqueueNDRangeKernel(queue, add, 1, NULL, &size, NULL, 0, NULL, NULL));
  must(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof got, &got, 0, NULL, &done));
  must(clFlush(queue));
  must(clWaitForEvents(1, &done));
  must(clReleaseEvent(done));
  int* mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
  if (got != value + 1 || mapped[0] != got) exit(2);
  must(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
  must(clFinish(queue));
  if (illegal) shared[0] = -1;
  clSVMFree(context, shared);
  must(clReleaseMemObject(buffer));
}

int main(int words, char** word) {
  const int illegal = words > 1 && strcmp(word[1], "illegal") == 0;
  const char* source = "kernel void add(global int* a, global int* b) { b[get_global_id(0)] += a[get_global_id(0)]; }";
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  must(clGetPlatformIDs(1, &platform, NULL));
  must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  must(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel add = clCreateKernel(program, "add", NULL);
  run_round(context, queue, add, 0, 0);
  if (words > 1 && strcmp(word[1], "warm") == 0) return 0;

  const double start = seconds();
  for (int round = 1; round <= rounds; ++round) {
    run_round(context, queue, add, round, illegal);
    if (round == rounds / 10 || round == rounds / 2 || round == rounds) printf("%.1f | ", resident_mebibytes());
  }
  printf("%.1f", seconds() - start);
  must(clReleaseKernel(add));
  must(clReleaseProgram(program));
  must(clReleaseCommandQueue(queue));
  must(clReleaseContext(context));
  return 0;
}
