// Habits of the host's own loads, stores and frees.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "tests/checker/bench.hpp"

namespace habits {
namespace {

// One coarse allocation from its first store to its free.
void coarse_life(Bench& bench) {
  int* const link = bench.svm();
  int* data = bench.svm();
  must(clEnqueueSVMMemcpy(bench.queue, CL_TRUE, link, &data, sizeof data, 0, nullptr, nullptr));
  const long long wide = 0x100000001;
  clEnqueueSVMMemFill(bench.queue, data + (bench.has("misaligned_svm_fill") ? 3 : 2), &wide, sizeof wide, sizeof wide,
                      0, nullptr, nullptr);
  int source = 1;
  must(clEnqueueSVMMemcpy(bench.queue, CL_FALSE, data + 8, &source, sizeof source, 0, nullptr, nullptr));
  if (bench.has("reuse_svm_source")) store(&source, 7);
  bench.finish();

  if (!bench.has("write_unmapped_coarse")) bench.map(data, CL_MAP_WRITE);
  store(data, 3);
  if (!bench.has("write_unmapped_coarse")) bench.unmap(data);

  bench.map(data, bench.has("write_through_svm_read_map") ? CL_MAP_READ : CL_MAP_WRITE);
  store(data + 1, 4);
  bench.unmap(data);
  if (bench.has("write_after_svm_unmap")) store(data + 2, 4);
  if (bench.has("unmap_svm_twice")) clEnqueueSVMUnmap(bench.queue, data, 0, nullptr, nullptr);

  cl_kernel kernel = bench.kernel("twice_through");
  must(clSetKernelArgSVMPointer(kernel, 0, link));
  if (!bench.has("undeclared_coarse"))
    must(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof data, &data));
  bench.launch(kernel);

  bench.map(data, CL_MAP_WRITE);
  if (!bench.has("launch_on_mapped_svm")) bench.unmap(data);
  bench.launch("twice", data);
  if (bench.has("launch_on_mapped_svm")) bench.unmap(data);
  bench.finish();
  bench.launch("twice", data);

  cl_command_queue other = bench.new_queue();
  if (!bench.has("race_on_svm")) bench.finish();
  must(clEnqueueSVMMemcpy(other, CL_TRUE, &source, data + 9, sizeof source, 0, nullptr, nullptr));
  must(clReleaseCommandQueue(other));
  expect(bench.first_of(data) == 24);

  if (!bench.has("read_unmapped_coarse")) bench.map(data, CL_MAP_READ);
  expect(load(data) == 24);
  if (!bench.has("read_unmapped_coarse")) bench.unmap(data);

  bench.launch("twice", data);
  if (!bench.has("free_in_use")) bench.finish();
  clSVMFree(bench.context, data);
  if (bench.has("free_twice")) clSVMFree(bench.context, data);
  bench.free(link);
}

// The same for one USE_HOST_PTR buffer.
void host_ptr_life(Bench& bench) {
  int* const block = new_pages();
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  expect(load(block) == 1);
  store(block, 3);
  if (!bench.has("write_host_block"))
    must(clEnqueueWriteBuffer(bench.queue, buffer, CL_TRUE, 0, bytes, block, 0, nullptr, nullptr));
  bench.launch("twice", buffer);
  bench.finish();
  if (!bench.has("read_host_block"))
    must(clEnqueueReadBuffer(bench.queue, buffer, CL_TRUE, 0, bytes, block, 0, nullptr, nullptr));
  expect(load(block) == 6);

  int* mapped = bench.map(buffer, bench.has("write_through_read_map") ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE);
  store(mapped, 7);
  bench.unmap(buffer, mapped);
  bench.finish();
  if (bench.has("read_after_unmap")) expect(load(mapped) == 7);
  if (bench.has("unmap_never_mapped")) clEnqueueUnmapMemObject(bench.queue, buffer, block + 5, 0, nullptr, nullptr);

  mapped = bench.map(buffer, CL_MAP_WRITE);
  if (!bench.has("launch_on_mapped")) bench.unmap(buffer, mapped);
  bench.launch("twice", buffer);
  if (bench.has("launch_on_mapped")) bench.unmap(buffer, mapped);
  expect(bench.first_of(buffer) == 14);

  if (!bench.has("free_host_block")) must(clReleaseMemObject(buffer));
  std::free(block);
  if (bench.has("free_host_block")) must(clReleaseMemObject(buffer));
}

void read_behind_helper(Bench& bench) {
  int* const block = new_pages();
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  bench.launch("twice_in_helper", buffer);
  bench.finish();
  if (bench.legal()) bench.map(buffer, CL_MAP_READ);
  expect(load(block) == 2);
  if (bench.legal()) bench.unmap(buffer, block);
  bench.finish();
  must(clReleaseMemObject(buffer));
  std::free(block);
}

// A kernel's input stays the host's to read.
void read_host_sub_buffer(Bench& bench) {
  int* const block = new_pages();
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  cl_mem halves[] = {bench.part_of(buffer, 0, bytes / 2), bench.part_of(buffer, bytes / 2, bytes / 2)};
  cl_kernel kernel = bench.kernel("copy");
  for (cl_uint i = 0; i < 2; ++i) must(clSetKernelArg(kernel, i, sizeof(cl_mem), &halves[i]));
  bench.launch(kernel, count / 2);
  bench.finish();
  expect(load(block + (bench.legal() ? 0 : count - 1)) == 1);
  for (cl_mem each : {halves[0], halves[1], buffer}) must(clReleaseMemObject(each));
  std::free(block);
}

void read_host_image(Bench& bench) {
  int* const block = new_pages();
  cl_mem image = bench.image(block);
  const cl_uint colour[4] = {1, 0, 0, 0};
  must(clEnqueueFillImage(bench.queue, image, colour, corner, whole_image, 0, nullptr, nullptr));
  bench.finish();
  if (bench.legal())
    must(clEnqueueReadImage(bench.queue, image, CL_TRUE, corner, whole_image, 0, 0, block, 0, nullptr, nullptr));
  expect(load(block) == 1);
  must(clReleaseMemObject(image));
  std::free(block);
}

// No page is its own, so only the change can be seen.
void write_small_host_block(Bench& bench) {
  std::vector<int> block(4, 1);
  cl_mem buffer = clCreateBuffer(bench.context, CL_MEM_USE_HOST_PTR, sizeof(int[4]), block.data(), nullptr);
  if (bench.legal()) bench.map(buffer, CL_MAP_WRITE, sizeof(int));
  store(block.data(), 5);
  if (bench.legal()) bench.unmap(buffer, block.data());
  expect(bench.first_of(buffer) == 5);
  must(clReleaseMemObject(buffer));
}

void unmap_host_block(Bench& bench) {
  void* const block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, static_cast<int*>(block));
  if (bench.legal()) must(clReleaseMemObject(buffer));
  munmap(block, bytes);
  if (!bench.legal()) must(clReleaseMemObject(buffer));
}

void free_host_block_in_use(Bench& bench) {
  int* const block = new_pages();
  cl_mem buffer = bench.buffer(CL_MEM_READ_WRITE, block);
  if (bench.legal())
    must(clSetMemObjectDestructorCallback(
        buffer, [](cl_mem, void* pages) { std::free(pages); }, block));
  bench.launch("twice", buffer);
  must(clReleaseMemObject(buffer));
  if (!bench.legal()) std::free(block);
}

void write_past_map(Bench& bench) {
  int* const memory = bench.svm();
  bench.map(memory + 1, CL_MAP_WRITE, sizeof(int));
  store(memory + (bench.legal() ? 1 : 0), 5);
  bench.unmap(memory + 1);
  expect(bench.first_of(memory + (bench.legal() ? 1 : 0)) == 5);
  bench.free(memory);
}

void read_small_coarse(Bench& bench) {
  need(bench.claims_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
  auto* const memory = static_cast<int*>(clSVMAlloc(bench.context, CL_MEM_READ_WRITE, sizeof(int), 0));
  const int five = 5;
  must(clEnqueueSVMMemcpy(bench.queue, CL_TRUE, memory, &five, sizeof five, 0, nullptr, nullptr));
  expect((bench.legal() ? bench.first_of(memory) : load(memory)) == 5);
  bench.free(memory);
}

void read_before_map_ends(Bench& bench) {
  int* const memory = bench.svm();
  must(clEnqueueSVMMap(bench.queue, CL_FALSE, CL_MAP_READ, memory, bytes, 0, nullptr, nullptr));
  if (bench.legal()) bench.finish();
  expect(load(memory) == 1);
  bench.unmap(memory);
  bench.free(memory);
}

void write_through_plain_read_map(Bench& bench) {
  cl_mem buffer = bench.buffer();
  int* const mapped = bench.map(buffer, bench.legal() ? CL_MAP_WRITE : CL_MAP_READ);
  store(mapped, 2);
  bench.unmap(buffer, mapped);
  expect(bench.first_of(buffer) == 2);
  must(clReleaseMemObject(buffer));
}

void keep_mapped_pointer(Bench& bench) {
  cl_mem buffer = bench.buffer(CL_MEM_ALLOC_HOST_PTR);
  int* mapped = bench.map(buffer, CL_MAP_WRITE);
  bench.unmap(buffer, mapped);
  bench.launch("twice", buffer);
  bench.finish();
  if (bench.legal()) mapped = bench.map(buffer, CL_MAP_READ);
  expect(load(mapped + count / 2) == 2);
  if (bench.legal()) bench.unmap(buffer, mapped);
  must(clReleaseMemObject(buffer));
}

void read_invalidated(Bench& bench) {
  int* const memory = bench.svm();
  bench.map(memory, CL_MAP_WRITE_INVALIDATE_REGION);
  if (bench.legal()) std::fill_n(memory, count, 1);
  expect(load(memory) == 1);
  bench.unmap(memory);
  bench.free(memory);
}

void read_device_usm(Bench& bench) {
  int* const memory = bench.device_usm();
  int value = 0;
  const auto copy = bench.usm<clEnqueueMemcpyINTEL_fn>("clEnqueueMemcpyINTEL");
  bench.legal() ? must(copy(bench.queue, CL_TRUE, &value, memory, sizeof value, 0, nullptr, nullptr))
                : store(&value, load(memory));
  expect(value == 1);
  must(bench.usm<clMemBlockingFreeINTEL_fn>("clMemBlockingFreeINTEL")(bench.context, memory));
}

void reuse_source_early(Bench& bench) {
  cl_mem buffer = bench.buffer();
  int source = 5;
  must(clEnqueueWriteBuffer(bench.queue, buffer, bench.legal(), 0, sizeof source, &source, 0, nullptr, nullptr));
  store(&source, 6);
  expect(bench.first_of(buffer) == 5);
  must(clReleaseMemObject(buffer));
}

// The gaps between a rectangle's rows stay the host's.
void reuse_rectangle_early(Bench& bench) {
  cl_mem buffer = bench.buffer();
  std::vector<int> source(8, 5);
  const size_t region[] = {2 * sizeof(int), 2, 1};
  must(clEnqueueWriteBufferRect(bench.queue, buffer, CL_FALSE, corner, corner, region, 0, 0, 4 * sizeof(int), 0,
                                source.data(), 0, nullptr, nullptr));
  store(&source[bench.legal() ? 2 : 4], 6);
  expect(bench.first_of(buffer) == 5);
  must(clReleaseMemObject(buffer));
}

void free_source_early(Bench& bench) {
  cl_mem buffer = bench.buffer();
  {
    const std::vector<int> source(8, 5);
    must(clEnqueueWriteBuffer(bench.queue, buffer, bench.legal(), 0, sizeof(int[8]), source.data(), 0, nullptr,
                              nullptr));
  }
  expect(bench.first_of(buffer) == 5);
  must(clReleaseMemObject(buffer));
}

// Polling is a way to wait.
void read_target_early(Bench& bench) {
  cl_mem buffer = bench.buffer();
  int* const target = new_pages();
  cl_event read = nullptr;
  fill(bench.queue, buffer, 2);
  must(clEnqueueReadBuffer(bench.queue, buffer, CL_FALSE, 0, bytes, target, 0, nullptr, &read));
  must(clFlush(bench.queue));
  for (cl_int status = CL_QUEUED; bench.legal() && status != CL_COMPLETE;)
    must(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  expect(load(target) == 2);
  bench.finish();
  must(clReleaseEvent(read));
  must(clReleaseMemObject(buffer));
  std::free(target);
}

// A large block from malloc starts within a page, but shares it with nothing.
void read_image_target_early(Bench& bench) {
  cl_mem image = bench.image();
  auto* const target = static_cast<int*>(std::calloc(64 << 20, 1));
  must(clEnqueueReadImage(bench.queue, image, bench.legal(), corner, whole_image, 0, 0, target, 0, nullptr, nullptr));
  expect(load(target) == 1);
  bench.finish();
  std::free(target);
  must(clReleaseMemObject(image));
}

}  // namespace

std::vector<Habit> host_habits() {
  return {
      {"write_unmapped_coarse", "svm_without_map", coarse_life, trapped},
      {"read_unmapped_coarse", "svm_without_map", coarse_life, trapped},
      {"write_after_svm_unmap", "access_after_unmap", coarse_life, trapped},
      {"write_through_svm_read_map", "write_through_read_map", coarse_life},
      {"undeclared_coarse", "undeclared_memory", coarse_life},
      {"launch_on_mapped_svm", "command_on_mapped", coarse_life},
      {"unmap_svm_twice", "unmap_not_mapped", coarse_life},
      {"misaligned_svm_fill", "misaligned_fill", coarse_life, defined},
      {"reuse_svm_source", "host_memory_in_use", coarse_life},
      {"race_on_svm", "unordered_commands", coarse_life},
      {"free_in_use", "free_in_use", coarse_life},
      {"free_twice", "double_free", coarse_life},

      {"write_host_block", "host_ptr_without_map", host_ptr_life},
      {"read_host_block", "host_ptr_without_map", host_ptr_life, trapped},
      {"write_through_read_map", "write_through_read_map", host_ptr_life},
      {"read_after_unmap", "access_after_unmap", host_ptr_life, trapped},
      {"unmap_never_mapped", "unmap_not_mapped", host_ptr_life, defined},
      {"launch_on_mapped", "command_on_mapped", host_ptr_life},
      {"free_host_block", "host_ptr_freed", host_ptr_life},

      {"read_behind_helper", "host_ptr_without_map", read_behind_helper, trapped},
      {"read_host_sub_buffer", "host_ptr_without_map", read_host_sub_buffer, trapped},
      {"read_host_image", "host_ptr_without_map", read_host_image, trapped},
      {"write_small_host_block", "host_ptr_without_map", write_small_host_block, racy},
      {"unmap_host_block", "host_ptr_freed", unmap_host_block},
      {"free_host_block_in_use", "host_ptr_freed", free_host_block_in_use},
      {"write_past_map", "svm_without_map", write_past_map, trapped},
      {"read_small_coarse", "svm_without_map", read_small_coarse, trapped},
      {"read_before_map_ends", "host_memory_in_use", read_before_map_ends, trapped},
      {"write_through_plain_read_map", "write_through_read_map", write_through_plain_read_map},
      {"keep_mapped_pointer", "access_after_unmap", keep_mapped_pointer, trapped},
      {"read_invalidated", "undefined_contents", read_invalidated, trapped | perturbed | defined},
      {"read_device_usm", "device_memory_on_host", read_device_usm, trapped},
      {"reuse_source_early", "host_memory_in_use", reuse_source_early, racy},
      {"reuse_rectangle_early", "host_memory_in_use", reuse_rectangle_early},
      {"free_source_early", "host_memory_in_use", free_source_early},
      {"read_target_early", "host_memory_in_use", read_target_early, trapped | racy},
      {"read_image_target_early", "host_memory_in_use", read_image_target_early, trapped | racy},
  };
}

}  // namespace habits
