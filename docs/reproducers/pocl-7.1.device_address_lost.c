// Rule:     The device address of a live buffer is valid in CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT.
//           https://registry.khronos.org/OpenCL/specs/3.0-unified/html/OpenCL_API.html#cl_ext_buffer_device_address
// Driver:   Portable Computing Language 7.1, on a busy machine. A thread of its own destroys a buffer that has a
//           callback: it frees the memory, and only then forgets the address, which a new buffer may have by then.
// Expected: CL_SUCCESS
// Got:      CL_INVALID_VALUE in 5 of 5 runs; without the callbacks, in 0 of 3.
// To run:   cc FILE.c -lOpenCL && ./a.out; it takes the first device, and exits 0 if no address is refused.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <unistd.h>

enum { private_address = 0x5000, device_address = 0x5001, device_pointers = 0x5002, count = 64, rounds = 20000 };

#define LEAVE(code, ...) (printf(__VA_ARGS__), puts(""), fflush(stdout), _exit(code))
#define OK(call) ((err = (call)) ? LEAVE(2, "Line %d gave %d.", __LINE__, err) : (void)0)
#define MADE(call) (err = 1, (call), err)

static void CL_CALLBACK ignore(cl_mem buffer, void *data) { (void)buffer, (void)data; }

int main(void) {
  cl_int err;
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_program program;
  cl_kernel kernel;
  const char *source = "kernel void nothing(void) {}";
  const cl_mem_properties with_an_address[] = {private_address, CL_TRUE, 0};
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  OK(MADE(context = clCreateContext(NULL, 1, &device, NULL, NULL, &err)));
  OK(MADE(program = clCreateProgramWithSource(context, 1, &source, NULL, &err)));
  OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
  OK(MADE(kernel = clCreateKernel(program, "nothing", &err)));

  for (int round = 0; round < rounds; ++round) {
    cl_mem buffers[count];
    for (int i = 0; i < count; ++i)
      OK(MADE(buffers[i] = clCreateBufferWithProperties(context, with_an_address, 0, 64, NULL, &err)));
    for (int i = 0; i < count; ++i) {
      cl_ulong address;
      OK(clGetMemObjectInfo(buffers[i], device_address, sizeof address, &address, NULL));
      // The driver fails here.
      err = clSetKernelExecInfo(kernel, device_pointers, sizeof address, &address);
      if (err) LEAVE(1, "FAIL: in round %d, the address of a live buffer gave %d.", round, err);
    }
    for (int i = 0; i < count; ++i) {
      OK(clSetMemObjectDestructorCallback(buffers[i], ignore, NULL));
      OK(clReleaseMemObject(buffers[i]));
    }
  }
  LEAVE(0, "PASS");
}
