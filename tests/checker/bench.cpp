#include "tests/checker/bench.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace habits {
namespace {

constexpr const char* source = R"(
typedef struct { ulong scale; ulong data; } Job;
void double_one(global int* data) { *data *= 2; }

kernel void twice(global int* data) { data[get_global_id(0)] *= 2; }
kernel void twice_in_helper(global int* data) { double_one(data + get_global_id(0)); }
kernel void twice_by_four(global int4* data) { data[get_global_id(0)] *= 2; }
kernel void twice_through(global ulong* link) { ((global int*)*link)[get_global_id(0)] *= 2; }
kernel void twice_by_job(Job job) { ((global int*)job.data)[get_global_id(0)] *= (int)job.scale; }
kernel void fetch_through(global ulong* link, int follow) { if (follow) link[1] = *(global int*)*link; }
kernel void copy(global int* from, global int* to) { size_t i = get_global_id(0); to[i] = from[i]; }
kernel void maybe_clear(global int* data, int clear) { if (clear) data[get_global_id(0)] = 0; }
)";

std::atomic<bool> data_were_right = true;

}  // namespace

void must(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "an OpenCL call failed with %d\n", status);
  // Commands may be in flight, which a driver's exit handlers can trip over.
  std::_Exit(2);
}

void need(bool claimed) {
  if (!claimed) throw Unsupported();
}

void expect(bool right) {
  if (right) return;
  std::fputs("wrong data\n", stderr);
  data_were_right = false;
}

bool all_data_were_right() { return data_were_right; }

int* new_pages() {
  auto* const pages = static_cast<int*>(std::aligned_alloc(bytes, bytes));
  std::fill_n(pages, count, 1);
  return pages;
}

Bench::Bench() {
  must(clGetPlatformIDs(1, &platform_, nullptr));
  must(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = checked(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status_));
  queue = new_queue();
}

// The context goes first, which is legal.
Bench::~Bench() {
  finish();
  must(clReleaseContext(context));
  for (const auto& [name, each] : kernels_) must(clReleaseKernel(each));
  if (program_ != nullptr) must(clReleaseProgram(program_));
  must(clReleaseCommandQueue(queue));
}

cl_command_queue Bench::new_queue(cl_command_queue_properties properties) {
  need((claim<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES) & properties) == properties);
  return checked(clCreateCommandQueue(context, device, properties, &status_));
}

cl_mem Bench::buffer(cl_mem_flags flags, int* host_block) {
  std::vector<int> ones(count, 1);
  flags |= host_block != nullptr ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
  return checked(clCreateBuffer(context, flags, bytes, host_block != nullptr ? host_block : ones.data(), &status_));
}

cl_mem Bench::image(int* host_block) {
  need(claim<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE);
  std::vector<int> ones(count, 1);
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, side, side};
  return checked(clCreateImage(context, host_block != nullptr ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, &format,
                               &description, host_block != nullptr ? host_block : ones.data(), &status_));
}

int* Bench::svm(cl_svm_mem_flags flags) {
  need(claims_svm(flags != 0 ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
  auto* const memory = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE | flags, bytes, 0));
  const int one = 1;
  must(clEnqueueSVMMemFill(queue, memory, &one, sizeof one, bytes, 0, nullptr, nullptr));
  finish();
  return memory;
}

int* Bench::device_usm() {
  void* const memory =
      checked(usm<clDeviceMemAllocINTEL_fn>("clDeviceMemAllocINTEL")(context, device, nullptr, bytes, 0, &status_));
  const int one = 1;
  must(usm<clEnqueueMemFillINTEL_fn>("clEnqueueMemFillINTEL")(queue, memory, &one, sizeof one, bytes, 0, nullptr,
                                                              nullptr));
  finish();
  return static_cast<int*>(memory);
}

cl_mem Bench::part_of(cl_mem buffer, size_t offset, size_t size) {
  const cl_buffer_region region{offset, size};
  return checked(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status_));
}

int* Bench::map(cl_mem memory, cl_map_flags flags, size_t size) {
  return static_cast<int*>(
      checked(clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, size, 0, nullptr, nullptr, &status_)));
}

void Bench::map(int* memory, cl_map_flags flags, size_t size) const {
  must(clEnqueueSVMMap(queue, CL_TRUE, flags, memory, size, 0, nullptr, nullptr));
}

void Bench::unmap(cl_mem memory, int* mapped) const {
  must(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr));
}

void Bench::unmap(int* memory) const { must(clEnqueueSVMUnmap(queue, memory, 0, nullptr, nullptr)); }
void Bench::finish() const { must(clFinish(queue)); }

void Bench::free(void* memory) const {
  finish();
  clSVMFree(context, memory);
}

int Bench::first_of(cl_mem memory) const {
  int value = 0;
  must(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  return value;
}

int Bench::first_of(const int* memory) const {
  int value = 0;
  must(clEnqueueSVMMemcpy(queue, CL_TRUE, &value, memory, sizeof value, 0, nullptr, nullptr));
  return value;
}

cl_kernel Bench::kernel(const char* name) {
  if (const char* text = source; program_ == nullptr) {
    program_ = checked(clCreateProgramWithSource(context, 1, &text, nullptr, &status_));
    must(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
  }
  // A new one, with no exec info from an earlier habit.
  if (kernels_.contains(name)) must(clReleaseKernel(kernels_[name]));
  return kernels_[name] = checked(clCreateKernel(program_, name, &status_));
}

void Bench::launch(cl_kernel kernel, size_t size) const {
  must(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
}

void Bench::launch(const char* name, cl_mem memory) {
  cl_kernel made = kernel(name);
  must(clSetKernelArg(made, 0, sizeof memory, &memory));
  launch(made);
}

void Bench::launch(const char* name, int* memory, size_t size) {
  cl_kernel made = kernel(name);
  must(clSetKernelArgSVMPointer(made, 0, memory));
  launch(made, size);
}

void fill(cl_command_queue queue, cl_mem buffer, int value, cl_event* event) {
  must(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, bytes, 0, nullptr, event));
}

}  // namespace habits
