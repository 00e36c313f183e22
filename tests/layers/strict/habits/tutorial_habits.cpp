// Small programs that CPU drivers forgive, each beside its legal twin: tutorial_habits HABIT legal|illegal.
// Exits with 0 if the data were right, 1 if not, and 2 if it could not tell.
#include <sys/mman.h>

#include <cstring>

#include "tests/layers/strict/habits/bench.hpp"

namespace habits {
namespace {

template <cl_map_flags flags>
void launch_on_mapped(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  int* mapped = bench.map(buffer, flags);
  if (legal) bench.unmap(buffer, mapped);
  bench.twice(buffer);
  if (!legal) bench.unmap(buffer, mapped);
  expect(bench.first_of(buffer) == 2);
  must(clReleaseMemObject(buffer));
}

void write_read_only(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer(legal ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
  bench.twice(buffer);
  expect(bench.first_of(buffer) == 2);
  must(clReleaseMemObject(buffer));
}

void read_unmapped_coarse(Bench& bench, bool legal) {
  int* memory = bench.svm();
  bench.twice(memory);
  bench.finish();
  if (legal) bench.map(memory, CL_MAP_READ);
  expect(memory[0] == 2);
  if (legal) bench.unmap(memory);
  bench.finish();
  clSVMFree(bench.context, memory);
}

void free_host_block(Bench& bench, bool legal) {
  // The allocator keeps its free list inside small blocks; a large one may be freed without a trace.
  auto* block = new int[4]{1};
  cl_mem buffer = clCreateBuffer(bench.context, CL_MEM_USE_HOST_PTR, sizeof(int[4]), block, nullptr);
  expect(bench.first_of(buffer) == 1);
  if (legal) must(clReleaseMemObject(buffer));
  delete[] block;
  if (!legal) must(clReleaseMemObject(buffer));
}

void unmap_host_block(Bench& bench, bool legal) {
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, static_cast<int*>(block));
  if (legal) must(clReleaseMemObject(buffer));
  munmap(block, bytes);
  if (!legal) must(clReleaseMemObject(buffer));
}

void read_host_block(Bench& bench, bool legal) {
  alignas(4096) static int block[count];
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  bench.twice(buffer);
  bench.finish();
  if (legal) expect(bench.map(buffer, CL_MAP_READ) == block);
  expect(block[0] == 2);
  if (legal) bench.unmap(buffer, block);
  must(clReleaseMemObject(buffer));
}

void write_past_map(Bench& bench, bool legal) {
  int* memory = bench.svm();
  bench.map(memory + 1, CL_MAP_WRITE, sizeof(int));
  memory[legal ? 1 : 0] = 1;
  bench.unmap(memory + 1);
  expect(bench.first_of(memory) == 1);
  clSVMFree(bench.context, memory);
}

void fill_mapped_coarse(Bench& bench, bool legal) {
  int* memory = bench.svm();
  const int value = 7;
  bench.map(memory + 1, CL_MAP_READ, sizeof value);
  if (legal) bench.unmap(memory + 1);
  must(clEnqueueSVMMemFill(bench.queue, memory, &value, sizeof value, sizeof value, 0, nullptr, nullptr));
  if (!legal) bench.unmap(memory + 1);
  expect(bench.first_of(memory) == value);
  clSVMFree(bench.context, memory);
}

// The wrong flag either loses the write or never brings the old value.
template <cl_map_flags wrong_flags>
void increment_through_map(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  int* mapped = bench.map(buffer, legal ? CL_MAP_WRITE : wrong_flags);
  ++mapped[0];
  bench.unmap(buffer, mapped);
  expect(bench.first_of(buffer) == 2);
  must(clReleaseMemObject(buffer));
}

void read_discarded(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  const cl_mem_migration_flags flags = legal ? 0 : CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  must(clEnqueueMigrateMemObjects(bench.queue, 1, &buffer, flags, 0, nullptr, nullptr));
  expect(bench.first_of(buffer) == 1);
  must(clReleaseMemObject(buffer));
}

void reuse_source_early(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  int source = 5;
  must(clEnqueueWriteBuffer(bench.queue, buffer, legal, 0, sizeof source, &source, 0, nullptr, nullptr));
  source = 6;
  expect(bench.first_of(buffer) == 5);
  must(clReleaseMemObject(buffer));
}

void fill(cl_command_queue queue, cl_mem buffer, int value, cl_event* event = nullptr) {
  must(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, bytes, 0, nullptr, event));
}

void assume_order(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  cl_command_queue queue = bench.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  fill(queue, buffer, 2);
  if (legal) must(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  fill(queue, buffer, 3);
  must(clFinish(queue));
  expect(bench.first_of(buffer) == 3);
  must(clReleaseCommandQueue(queue));
  must(clReleaseMemObject(buffer));
}

void forget_flush(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  cl_command_queue other = bench.new_queue();
  cl_event filled = nullptr;
  fill(other, buffer, 2, &filled);
  if (legal) must(clFlush(other));
  must(clEnqueueBarrierWithWaitList(bench.queue, 1, &filled, nullptr));
  expect(bench.first_of(buffer) == 2);
  must(clReleaseEvent(filled));
  must(clReleaseCommandQueue(other));
  must(clReleaseMemObject(buffer));
}

template <cl_svm_mem_flags flags>
void forget_declaration(Bench& bench, bool legal) {
  int* link = bench.svm();
  int* target = bench.svm(flags);
  must(clEnqueueSVMMemcpy(bench.queue, CL_TRUE, link, &target, sizeof target, 0, nullptr, nullptr));
  cl_kernel kernel = bench.kernel("twice_through");
  must(clSetKernelArgSVMPointer(kernel, 0, link));
  if (legal) must(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
  bench.launch();
  expect(bench.first_of(target) == 2);
  clSVMFree(bench.context, target);
  clSVMFree(bench.context, link);
}

void free_in_use(Bench& bench, bool legal) {
  int* memory = bench.svm();
  bench.twice(memory);
  if (legal) bench.finish();
  clSVMFree(bench.context, memory);
}

void free_under_buffer(Bench& bench, bool legal) {
  int* memory = bench.svm();
  cl_mem buffer = clCreateBuffer(bench.context, CL_MEM_USE_HOST_PTR, bytes, memory, nullptr);
  bench.twice(buffer);
  expect(bench.first_of(memory) == 2);
  if (legal) must(clReleaseMemObject(buffer));
  clSVMFree(bench.context, memory);
  if (!legal) must(clReleaseMemObject(buffer));
}

void leak_buffer(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  if (legal) must(clReleaseMemObject(buffer));
}

void leak_queue(Bench& bench, bool legal) {
  cl_command_queue queue = bench.new_queue();
  if (legal) must(clReleaseCommandQueue(queue));
}

void leak_event(Bench& bench, bool legal) {
  cl_event event = nullptr;
  must(clEnqueueMarkerWithWaitList(bench.queue, 0, nullptr, &event));
  if (legal) must(clReleaseEvent(event));
}

void leak_kernel(Bench& bench, bool legal) {
  cl_kernel kernel = bench.kernel("twice");
  if (!legal) must(clRetainKernel(kernel));
}

void leak_program(Bench& bench, bool legal) {
  const char* source = "kernel void nothing() {}";
  cl_program program = clCreateProgramWithSource(bench.context, 1, &source, nullptr, nullptr);
  if (legal) must(clReleaseProgram(program));
}

void leak_svm(Bench& bench, bool legal) {
  void* memory = bench.svm();
  if (legal) must(clEnqueueSVMFree(bench.queue, 1, &memory, nullptr, nullptr, 0, nullptr, nullptr));
}

void leak_map(Bench& bench, bool legal) {
  cl_mem buffer = bench.buffer();
  int* mapped = bench.map(buffer, CL_MAP_READ);
  if (legal) bench.unmap(buffer, mapped);
  must(clReleaseMemObject(buffer));
}

// The rest are illegal only on a device that can do less.
void assume_svm_call(Bench& bench, bool legal) {
  char version[256] = "";
  must(clGetDeviceInfo(bench.device, CL_DEVICE_VERSION, sizeof version, version, nullptr));
  if (!legal || std::strncmp(version, "OpenCL 1.", 9) != 0) clSVMFree(bench.context, bench.svm());
}

template <cl_device_svm_capabilities needed, cl_svm_mem_flags flags>
void assume_capability(Bench& bench, bool legal) {
  cl_device_svm_capabilities claimed = 0;
  must(clGetDeviceInfo(bench.device, CL_DEVICE_SVM_CAPABILITIES, sizeof claimed, &claimed, nullptr));
  if (!legal || (claimed & needed) != 0) clSVMFree(bench.context, bench.svm(flags));
}

constexpr struct {
  const char* name;
  void (*run)(Bench&, bool legal);
} all[] = {
    {"launch_on_mapped", launch_on_mapped<CL_MAP_WRITE>},
    {"launch_on_read_mapped", launch_on_mapped<CL_MAP_READ>},
    {"write_read_only", write_read_only},
    {"read_unmapped_coarse", read_unmapped_coarse},
    {"free_host_block", free_host_block},
    {"unmap_host_block", unmap_host_block},
    {"read_host_block", read_host_block},
    {"write_past_map", write_past_map},
    {"fill_mapped_coarse", fill_mapped_coarse},
    {"write_through_read_map", increment_through_map<CL_MAP_READ>},
    {"read_invalidated", increment_through_map<CL_MAP_WRITE_INVALIDATE_REGION>},
    {"read_discarded", read_discarded},
    {"reuse_source_early", reuse_source_early},
    {"assume_order", assume_order},
    {"forget_flush", forget_flush},
    {"undeclared_coarse", forget_declaration<0>},
    {"undeclared_fine", forget_declaration<CL_MEM_SVM_FINE_GRAIN_BUFFER>},
    {"free_in_use", free_in_use},
    {"free_under_buffer", free_under_buffer},
    {"leak_buffer", leak_buffer},
    {"leak_queue", leak_queue},
    {"leak_event", leak_event},
    {"leak_kernel", leak_kernel},
    {"leak_program", leak_program},
    {"leak_svm", leak_svm},
    {"leak_map", leak_map},
    {"assume_svm_call", assume_svm_call},
    {"assume_svm", assume_capability<CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 0>},
    {"assume_fine_grain", assume_capability<CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_FINE_GRAIN_BUFFER>},
};

}  // namespace
}  // namespace habits

int main(int argc, char** argv) {
  for (const auto& habit : habits::all) {
    if (argc != 3 || std::strcmp(argv[1], habit.name) != 0) continue;
    const bool legal = std::strcmp(argv[2], "legal") == 0;
    if (!legal && std::strcmp(argv[2], "illegal") != 0) break;
    habits::Bench bench;
    habit.run(bench, legal);
    return 0;
  }
  std::fputs("usage: tutorial_habits HABIT legal|illegal\n", stderr);
  for (const auto& habit : habits::all) std::fprintf(stderr, "  %s\n", habit.name);
  return 2;
}
