// A context with one queue and two kernels, on which each habit is tried.
#pragma once

#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>

namespace habits {

constexpr size_t count = 1024;
constexpr size_t bytes = count * sizeof(int);

[[noreturn]] inline void quit(const char* why, int code) {
  std::fprintf(stderr, "%s\n", why);
  std::fflush(stderr);
  // Commands may be in flight, which a driver's exit handlers can trip over.
  std::_Exit(code);
}

inline void must(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "error %d\n", status);
  quit("an OpenCL call failed", 2);
}

inline void expect(bool right) {
  if (!right) quit("wrong data", 1);
}

class Bench {
 public:
  Bench() {
    cl_platform_id platform = nullptr;
    must(clGetPlatformIDs(1, &platform, nullptr));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status_);
    must(status_);
    queue = new_queue();
  }

  ~Bench() {
    must(clFinish(queue));
    if (kernel_ != nullptr) must(clReleaseKernel(kernel_));
    must(clReleaseCommandQueue(queue));
    must(clReleaseContext(context));
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0) {
    return checked(clCreateCommandQueue(context, device, properties, &status_));
  }

  // It holds ones.
  cl_mem buffer(cl_mem_flags flags = CL_MEM_READ_WRITE, int* host_block = nullptr) {
    int ones[count];
    int* source = host_block != nullptr ? host_block : ones;
    for (size_t i = 0; i < count; ++i) source[i] = 1;
    flags |= host_block != nullptr ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    return checked(clCreateBuffer(context, flags, bytes, source, &status_));
  }

  // So does this.
  int* svm(cl_svm_mem_flags flags = 0) {
    auto* memory = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE | flags, bytes, 0));
    if (memory == nullptr) quit("no such SVM", 2);
    const int one = 1;
    must(clEnqueueSVMMemFill(queue, memory, &one, sizeof one, bytes, 0, nullptr, nullptr));
    must(clFinish(queue));
    return memory;
  }

  int* map(cl_mem memory, cl_map_flags flags, size_t size = bytes) {
    return static_cast<int*>(
        checked(clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, size, 0, nullptr, nullptr, &status_)));
  }
  void map(int* memory, cl_map_flags flags, size_t size = bytes) const {
    must(clEnqueueSVMMap(queue, CL_TRUE, flags, memory, size, 0, nullptr, nullptr));
  }
  void unmap(cl_mem memory, int* mapped) const {
    must(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr));
  }
  void unmap(int* memory) const { must(clEnqueueSVMUnmap(queue, memory, 0, nullptr, nullptr)); }
  void finish() const { must(clFinish(queue)); }

  int first_of(cl_mem memory) const {
    int value = 0;
    must(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
    return value;
  }
  int first_of(const int* memory) const {
    int value = 0;
    must(clEnqueueSVMMemcpy(queue, CL_TRUE, &value, memory, sizeof value, 0, nullptr, nullptr));
    return value;
  }

  // "twice" doubles its argument's elements; "twice_through" those that its argument's first word points to.
  cl_kernel kernel(const char* name) {
    const char* source =
        "kernel void twice(global int* data) { data[get_global_id(0)] *= 2; }\n"
        "kernel void twice_through(global ulong* link) { ((global int*)*link)[get_global_id(0)] *= 2; }\n";
    cl_program program = checked(clCreateProgramWithSource(context, 1, &source, nullptr, &status_));
    must(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    kernel_ = checked(clCreateKernel(program, name, &status_));
    must(clReleaseProgram(program));
    return kernel_;
  }
  void launch() const {
    must(clEnqueueNDRangeKernel(queue, kernel_, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
  }
  void twice(cl_mem memory) {
    must(clSetKernelArg(kernel("twice"), 0, sizeof memory, &memory));
    launch();
  }
  void twice(int* memory) {
    must(clSetKernelArgSVMPointer(kernel("twice"), 0, memory));
    launch();
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  template <class Result>
  Result checked(Result result) const {
    must(status_);
    return result;
  }

  cl_int status_ = CL_SUCCESS;
  cl_kernel kernel_ = nullptr;
};

}  // namespace habits
