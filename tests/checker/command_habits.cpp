// Habits of calls: maps, declarations, order, frees, alignment, claims and leaks.
#include <atomic>
#include <cstdlib>
#include <thread>

#include "tests/checker/bench.hpp"

namespace habits {
namespace {

template <bool in_helper>
void launch_on_read_mapped(Bench& bench) {
  cl_mem buffer = bench.buffer();
  int* const mapped = bench.map(buffer, CL_MAP_READ);
  expect(bench.first_of(buffer) == 1);
  if (bench.legal()) bench.unmap(buffer, mapped);
  bench.launch(in_helper ? "twice_in_helper" : "twice", buffer);
  if (!bench.legal()) bench.unmap(buffer, mapped);
  expect(bench.first_of(buffer) == 2);
  must(clReleaseMemObject(buffer));
}

// Disjoint sub-buffers are independent.
void read_parent_of_mapped(Bench& bench) {
  cl_mem buffer = bench.buffer();
  cl_mem low = bench.part_of(buffer, 0, bytes / 2);
  cl_mem high = bench.part_of(buffer, bytes / 2, bytes / 2);
  int* const mapped = bench.map(high, CL_MAP_WRITE, sizeof(int));
  expect(bench.first_of(bench.legal() ? low : buffer) == 1);
  bench.unmap(high, mapped);
  for (cl_mem each : {low, high, buffer}) must(clReleaseMemObject(each));
}

void read_mapped_image(Bench& bench) {
  cl_mem image = bench.image();
  size_t pitch = 0;
  void* const mapped = clEnqueueMapImage(bench.queue, image, CL_TRUE, bench.legal() ? CL_MAP_READ : CL_MAP_WRITE,
                                         corner, whole_image, &pitch, nullptr, 0, nullptr, nullptr, nullptr);
  std::vector<int> pixels(count);
  must(clEnqueueReadImage(bench.queue, image, CL_TRUE, corner, whole_image, 0, 0, pixels.data(), 0, nullptr, nullptr));
  bench.unmap(image, static_cast<int*>(mapped));
  must(clReleaseMemObject(image));
}

void fill_mapped_coarse(Bench& bench) {
  int* const memory = bench.svm();
  const int value = 7;
  bench.map(memory + 1, CL_MAP_READ, sizeof value);
  if (bench.legal()) bench.unmap(memory + 1);
  must(clEnqueueSVMMemFill(bench.queue, memory, &value, sizeof value, sizeof value, 0, nullptr, nullptr));
  if (!bench.legal()) bench.unmap(memory + 1);
  expect(bench.first_of(memory) == value);
  bench.free(memory);
}

// The legal twin enqueues its fill while the buffer is mapped, but holds it back.
void unmap_on_other_queue(Bench& bench) {
  cl_mem buffer = bench.buffer();
  cl_command_queue other = bench.new_queue();
  int* const mapped = bench.map(buffer, CL_MAP_WRITE);
  cl_event latch = clCreateUserEvent(bench.context, nullptr);
  must(clEnqueueBarrierWithWaitList(other, 1, &latch, nullptr));
  fill(other, buffer, 2);
  bench.unmap(buffer, mapped);
  if (bench.legal()) bench.finish();
  must(clSetUserEventStatus(latch, CL_COMPLETE));
  must(clFlush(bench.queue));
  must(clFinish(other));
  must(clReleaseEvent(latch));
  must(clReleaseCommandQueue(other));
  must(clReleaseMemObject(buffer));
}

void map_twice_for_writing(Bench& bench) {
  cl_mem buffer = bench.buffer();
  int* const first = bench.map(buffer, CL_MAP_WRITE, bytes / 2);
  void* const second = clEnqueueMapBuffer(bench.queue, buffer, CL_TRUE, CL_MAP_WRITE, bytes / (bench.legal() ? 2 : 4),
                                          bytes / 2, 0, nullptr, nullptr, nullptr);
  if (second != nullptr) bench.unmap(buffer, static_cast<int*>(second));
  bench.unmap(buffer, first);
  must(clReleaseMemObject(buffer));
}

template <bool in_helper>
void write_read_only(Bench& bench) {
  cl_mem buffer = bench.buffer(CL_MEM_READ_ONLY);
  if (bench.legal()) {
    cl_kernel kernel = bench.kernel("maybe_clear");
    const int no = 0;
    must(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    must(clSetKernelArg(kernel, 1, sizeof no, &no));
    bench.launch(kernel);
  } else {
    bench.launch(in_helper ? "twice_in_helper" : "twice", buffer);
  }
  expect(bench.first_of(buffer) == (bench.legal() ? 1 : 2));
  must(clReleaseMemObject(buffer));
}

void read_discarded(Bench& bench) {
  cl_mem buffer = bench.buffer();
  must(clEnqueueMigrateMemObjects(bench.queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr,
                                  nullptr));
  if (bench.legal()) fill(bench.queue, buffer, 1);
  expect(bench.first_of(buffer) == 1);
  must(clReleaseMemObject(buffer));
}

void declare(cl_kernel kernel, int* pointer) {
  must(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof pointer, &pointer));
}

void undeclared_fine(Bench& bench) {
  int* const link = bench.svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
  int* const target = bench.svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
  *reinterpret_cast<int**>(link) = target;
  cl_kernel kernel = bench.kernel("twice_through");
  must(clSetKernelArgSVMPointer(kernel, 0, link));
  if (bench.legal()) declare(kernel, target + 9);
  bench.launch(kernel);
  expect(bench.first_of(target) == 2);
  bench.free(target);
  bench.free(link);
}

// A pointer that is held and not followed needs no declaration. Only a processor can show that.
void undeclared_read(Bench& bench) {
  int* const link = bench.svm();
  int* const target = bench.svm();
  bench.map(link, CL_MAP_WRITE);
  *reinterpret_cast<int**>(link) = target;
  bench.unmap(link);
  bench.launch("twice", target);
  cl_kernel kernel = bench.kernel("fetch_through");
  const int follow = bench.legal() ? 0 : 1;
  must(clSetKernelArgSVMPointer(kernel, 0, link));
  must(clSetKernelArg(kernel, 1, sizeof follow, &follow));
  if (bench.legal() && bench.claim<cl_device_type>(CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU) declare(kernel, target);
  bench.launch(kernel, 1);
  expect(bench.first_of(target) == 2);
  bench.free(target);
  bench.free(link);
}

cl_kernel job_for(Bench& bench, int* target) {
  const cl_ulong job[] = {2, reinterpret_cast<uintptr_t>(target)};
  cl_kernel kernel = bench.kernel("twice_by_job");
  must(clSetKernelArg(kernel, 0, sizeof job, job));
  return kernel;
}

// Each list replaces the one before.
void undeclared_in_struct(Bench& bench) {
  int* const target = bench.svm();
  int* const other = bench.svm();
  cl_kernel kernel = job_for(bench, target);
  declare(kernel, target);
  if (!bench.legal()) declare(kernel, other);
  bench.launch(kernel);
  expect(bench.first_of(target) == 2);
  bench.free(target);
  bench.free(other);
}

void undeclared_in_clone(Bench& bench) {
  need(bench.claim<cl_version>(CL_DEVICE_NUMERIC_VERSION) != 0);
  int* const target = bench.svm();
  cl_kernel kernel = job_for(bench, target);
  if (bench.legal()) declare(kernel, target);
  cl_kernel clone = clCloneKernel(kernel, nullptr);
  declare(kernel, target);
  bench.launch(clone);
  expect(bench.first_of(target) == 2);
  must(clReleaseKernel(clone));
  bench.free(target);
}

void undeclared_usm(Bench& bench) {
  int* const target = bench.device_usm();
  cl_kernel kernel = job_for(bench, target);
  const cl_bool on = CL_TRUE;
  must(clSetKernelExecInfo(
      kernel,
      bench.legal() ? CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL : CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
      sizeof on, &on));
  bench.launch(kernel);
  bench.finish();
  must(bench.usm<clMemFreeINTEL_fn>("clMemFreeINTEL")(bench.context, target));
}

void assume_order(Bench& bench) {
  cl_command_queue queue = bench.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = bench.buffer();
  fill(queue, buffer, 2);
  if (bench.legal()) must(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  fill(queue, buffer, 3);
  must(clFinish(queue));
  expect(bench.first_of(buffer) == 3);
  must(clReleaseCommandQueue(queue));
  must(clReleaseMemObject(buffer));
}

// Two kernels may read one buffer at once.
void race_of_kernels(Bench& bench) {
  cl_mem buffers[] = {bench.buffer(), bench.buffer(), bench.buffer()};
  cl_command_queue other = bench.new_queue();
  cl_kernel kernel = bench.kernel("copy");
  for (cl_uint i = 0; i < 2; ++i) must(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  must(clEnqueueNDRangeKernel(other, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
  must(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[bench.legal() ? 0 : 1]));
  must(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[2]));
  bench.launch(kernel);
  must(clFinish(other));
  expect(bench.first_of(buffers[2]) == 1);
  must(clReleaseCommandQueue(other));
  for (cl_mem each : buffers) must(clReleaseMemObject(each));
}

// Columns side by side do not meet.
void race_of_rectangles(Bench& bench) {
  cl_mem buffer = bench.buffer();
  cl_command_queue other = bench.new_queue();
  const std::vector<int> source(count, 2);
  const size_t region[] = {16, 8, 1};
  const size_t beside[] = {bench.legal() ? 16U : 12U, 0, 0};
  for (const auto& [queue, origin] : {std::pair(other, corner), {bench.queue, beside}}) {
    must(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, origin, corner, region, 64, 0, 0, 0, source.data(), 0,
                                  nullptr, nullptr));
  }
  must(clFinish(other));
  bench.finish();
  must(clReleaseCommandQueue(other));
  must(clReleaseMemObject(buffer));
}

void CL_CALLBACK raise_flag(cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }

// A callback orders commands only if it is for their end.
void order_by_callback(Bench& bench) {
  cl_mem buffer = bench.buffer();
  cl_command_queue other = bench.new_queue();
  cl_event filled = nullptr;
  std::atomic<bool> called = false;
  fill(other, buffer, 1, &filled);
  must(clSetEventCallback(filled, bench.legal() ? CL_COMPLETE : CL_SUBMITTED, raise_flag, &called));
  must(clFlush(other));
  while (!called) std::this_thread::yield();
  expect(bench.first_of(buffer) == 1);
  must(clFinish(other));
  must(clReleaseEvent(filled));
  must(clReleaseCommandQueue(other));
  must(clReleaseMemObject(buffer));
}

void forget_flush(Bench& bench) {
  cl_mem buffer = bench.buffer();
  cl_command_queue other = bench.new_queue();
  cl_event filled = nullptr;
  fill(other, buffer, 2, &filled);
  if (bench.legal()) must(clFlush(other));
  must(clEnqueueBarrierWithWaitList(bench.queue, 1, &filled, nullptr));
  expect(bench.first_of(buffer) == 2);
  must(clReleaseEvent(filled));
  must(clReleaseCommandQueue(other));
  must(clReleaseMemObject(buffer));
}

void free_under_buffer(Bench& bench) {
  int* const memory = bench.svm();
  cl_mem buffer = clCreateBuffer(bench.context, CL_MEM_USE_HOST_PTR, bytes, memory, nullptr);
  bench.launch("twice", buffer);
  expect(bench.first_of(memory) == 2);
  if (bench.legal()) must(clReleaseMemObject(buffer));
  clSVMFree(bench.context, memory);
  if (!bench.legal()) must(clReleaseMemObject(buffer));
}

void free_usm_in_use(Bench& bench) {
  int* const memory = bench.device_usm();
  cl_kernel kernel = bench.kernel("twice");
  must(bench.usm<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL")(kernel, 0, memory));
  bench.launch(kernel);
  must(
      bench.usm<clMemFreeINTEL_fn>(bench.legal() ? "clMemBlockingFreeINTEL" : "clMemFreeINTEL")(bench.context, memory));
}

void free_after_enqueued_free(Bench& bench) {
  void* memory = bench.svm();
  must(clEnqueueSVMFree(bench.queue, 1, &memory, nullptr, nullptr, 0, nullptr, nullptr));
  if (!bench.legal()) bench.free(memory);
}

void free_in_other_context(Bench& bench) {
  void* const memory = bench.svm();
  cl_context other = clCreateContext(nullptr, 1, &bench.device, nullptr, nullptr, nullptr);
  clSVMFree(bench.legal() ? bench.context : other, memory);
  must(clReleaseContext(other));
}

void free_inner_pointer(Bench& bench) {
  int* const memory = bench.svm();
  if (!bench.legal()) bench.free(memory + 1);
  bench.free(memory);
}

// It would write to freed memory, so the launch is one that the driver refuses.
void launch_after_free(Bench& bench) {
  int* const memory = bench.svm();
  cl_kernel kernel = bench.kernel("twice");
  must(clSetKernelArgSVMPointer(kernel, 0, memory));
  if (!bench.legal()) bench.free(memory);
  clEnqueueNDRangeKernel(bench.queue, kernel, 4, nullptr, whole_image, nullptr, 0, nullptr, nullptr);
  if (bench.legal()) bench.free(memory);
}

void copy_past_the_end(Bench& bench) {
  need(bench.claims_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
  void* const memory = clSVMAlloc(bench.context, CL_MEM_READ_WRITE, 20, 0);
  const int values[6] = {};
  clEnqueueSVMMemcpy(bench.queue, CL_TRUE, memory, values, bench.legal() ? 20 : 24, 0, nullptr, nullptr);
  bench.free(memory);
}

// It could crash a processor, so the launch is one that the driver refuses.
void misaligned_argument(Bench& bench) {
  int* const memory = bench.svm();
  cl_kernel kernel = bench.kernel("twice_by_four");
  must(clSetKernelArgSVMPointer(kernel, 0, memory + (bench.legal() ? 4 : 1)));
  clEnqueueNDRangeKernel(bench.queue, kernel, bench.legal() ? 1 : 4, nullptr, whole_image, nullptr, 0, nullptr,
                         nullptr);
  bench.free(memory);
}

void misaligned_buffer_fill(Bench& bench) {
  cl_mem buffer = bench.buffer();
  const int value = 2;
  clEnqueueFillBuffer(bench.queue, buffer, &value, sizeof value, 0, bench.legal() ? 8 : 6, 0, nullptr, nullptr);
  must(clReleaseMemObject(buffer));
}

template <cl_device_svm_capabilities needed, cl_svm_mem_flags flags>
void assume_capability(Bench& bench) {
  need(bench.legal() == bench.claims_svm(needed));
  if (void* const memory = clSVMAlloc(bench.context, CL_MEM_READ_WRITE | flags, bytes, 0)) bench.free(memory);
}

void assume_system_svm(Bench& bench) {
  need(bench.claims_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER));
  need(bench.legal() == bench.claims_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM));
  std::vector<int> plain(count);
  clSetKernelArgSVMPointer(bench.kernel("twice"), 0, plain.data());
}

void release_twice(Bench& bench) {
  cl_mem buffer = bench.buffer();
  cl_mem part = bench.part_of(buffer, 0, bytes / 2);
  if (bench.legal()) must(clRetainMemObject(buffer));
  for (cl_mem each : {buffer, buffer, part}) must(clReleaseMemObject(each));
}

void leak_buffer(Bench& bench) {
  cl_mem buffer = bench.buffer();
  if (bench.legal()) must(clReleaseMemObject(buffer));
}

void leak_queue(Bench& bench) {
  cl_command_queue queue = bench.new_queue();
  if (bench.legal()) must(clReleaseCommandQueue(queue));
}

void leak_event(Bench& bench) {
  cl_event event = nullptr;
  must(clEnqueueMarkerWithWaitList(bench.queue, 0, nullptr, &event));
  if (bench.legal()) must(clReleaseEvent(event));
}

void leak_kernel(Bench& bench) {
  cl_kernel kernel = bench.kernel("twice");
  if (!bench.legal()) must(clRetainKernel(kernel));
}

void leak_program(Bench& bench) {
  const char* source = "kernel void nothing() {}";
  cl_program program = clCreateProgramWithSource(bench.context, 1, &source, nullptr, nullptr);
  if (bench.legal()) must(clReleaseProgram(program));
}

void leak_svm(Bench& bench) {
  void* const memory = bench.svm();
  if (bench.legal()) bench.free(memory);
}

void leak_map(Bench& bench) {
  cl_mem buffer = bench.buffer();
  int* const mapped = bench.map(buffer, CL_MAP_READ);
  if (bench.legal()) bench.unmap(buffer, mapped);
  must(clReleaseMemObject(buffer));
}

}  // namespace

std::vector<Habit> command_habits() {
  constexpr cl_svm_mem_flags fine = CL_MEM_SVM_FINE_GRAIN_BUFFER;
  return {
      {"launch_on_read_mapped", "command_on_mapped", launch_on_read_mapped<false>},
      {"helper_on_read_mapped", "command_on_mapped", launch_on_read_mapped<true>, trapped | perturbed},
      {"read_parent_of_mapped", "command_on_mapped", read_parent_of_mapped},
      {"read_mapped_image", "command_on_mapped", read_mapped_image},
      {"fill_mapped_coarse", "command_on_mapped", fill_mapped_coarse},
      {"unmap_on_other_queue", "command_on_mapped", unmap_on_other_queue},
      {"map_twice_for_writing", "overlapping_maps", map_twice_for_writing, defined},
      {"write_read_only", "write_to_read_only", write_read_only<false>},
      {"helper_writes_read_only", "write_to_read_only", write_read_only<true>, trapped | perturbed},
      {"read_discarded", "undefined_contents", read_discarded, perturbed | defined},
      {"undeclared_fine", "undeclared_memory", undeclared_fine},
      {"undeclared_read", "undeclared_memory", undeclared_read},
      {"undeclared_in_struct", "undeclared_memory", undeclared_in_struct},
      {"undeclared_in_clone", "undeclared_memory", undeclared_in_clone},
      {"undeclared_usm", "undeclared_memory", undeclared_usm},
      {"assume_order", "unordered_commands", assume_order, racy},
      {"race_of_kernels", "unordered_commands", race_of_kernels},
      {"race_of_rectangles", "unordered_commands", race_of_rectangles},
      {"order_by_callback", "unordered_commands", order_by_callback},
      {"forget_flush", "missing_flush", forget_flush},
      {"free_under_buffer", "free_in_use", free_under_buffer},
      {"free_usm_in_use", "free_in_use", free_usm_in_use},
      {"free_after_enqueued_free", "double_free", free_after_enqueued_free},
      {"free_in_other_context", "wrong_context", free_in_other_context},
      {"free_inner_pointer", "invalid_free", free_inner_pointer},
      {"launch_after_free", "use_after_free", launch_after_free},
      {"copy_past_the_end", "out_of_bounds", copy_past_the_end},
      {"misaligned_argument", "misaligned_pointer", misaligned_argument},
      {"misaligned_buffer_fill", "misaligned_fill", misaligned_buffer_fill, defined},
      {"assume_svm", "unclaimed_capability", assume_capability<CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 0>, defined},
      {"assume_fine_grain", "unclaimed_capability", assume_capability<CL_DEVICE_SVM_FINE_GRAIN_BUFFER, fine>, defined},
      {"assume_atomics", "unclaimed_capability", assume_capability<CL_DEVICE_SVM_ATOMICS, fine | CL_MEM_SVM_ATOMICS>,
       defined},
      {"assume_system_svm", "unclaimed_capability", assume_system_svm},
      {"release_twice", "released_too_often", release_twice},
      {"leak_map", "leak", leak_map, defined},
      {"leak_buffer", "leak", leak_buffer, defined | at_exit},
      {"leak_queue", "leak", leak_queue, defined | at_exit},
      {"leak_event", "leak", leak_event, defined | at_exit},
      {"leak_kernel", "leak", leak_kernel, defined | at_exit},
      {"leak_program", "leak", leak_program, defined | at_exit},
      {"leak_svm", "leak", leak_svm, defined | at_exit},
  };
}

}  // namespace habits
