#include "tests/layers/faulty/witnesses/bench.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <thread>
#include <utility>

#define WITNESS_USM(function) extension<function##_fn>(#function)
#define WITNESS_EVENTS wait_count_, waits_, event_

namespace witness {
namespace {

constexpr size_t pixel = 4;

// One work-item each, so that a driver compiles each kernel once.
const char* const kernel_source = R"(
kernel void bump(global uchar* bytes, uint size) {
  for (uint i = 0; i < size; ++i) ++bytes[i];
}
kernel void bump_at(ulong address, uint size) {
  for (uint i = 0; i < size; ++i) ++((global uchar*)address)[i];
}
kernel void copy(global const uchar* from, global uchar* to, uint size) {
  for (uint i = 0; i < size; ++i) to[i] = from[i];
}
kernel void copy_image(read_only image2d_t from, global uchar4* to, uint size) {
  const int width = get_image_width(from);
  for (int i = 0; i < size / 4; ++i) to[i] = convert_uchar4(read_imageui(from, (int2)(i % width, i / width)));
}
kernel void copy_line(read_only image1d_buffer_t from, global uchar4* to, uint size) {
  for (int i = 0; i < size / 4; ++i) to[i] = convert_uchar4(read_imageui(from, i));
})";

[[noreturn]] void quit(const std::string& why, int code) {
  std::printf("%s\n", why.c_str());
  std::fflush(stdout);
  // Commands may be in flight, which a driver's exit handlers can trip over.
  std::_Exit(code);
}

// A range as OpenCL wants it.
struct Box {
  Box(const Memory& memory, const Range& range)
      : origin{range.offset / (memory.is_image() ? pixel : 1), range.row, 0},
        region{range.size / (memory.is_image() ? pixel : 1), range.rows, 1} {}
  size_t origin[3], region[3];
};
constexpr size_t corner[3] = {};

void note(const Memory& memory, const Range& range, const unsigned char* bytes, size_t pitch) {
  for (size_t row = 0; row < range.rows; ++row)
    std::memcpy(memory.expected(range, row), bytes + row * pitch, range.size);
}

void compare(const Memory& memory, const Range& range, const unsigned char* bytes, size_t pitch) {
  for (size_t row = 0; row < range.rows; ++row) {
    expect(std::memcmp(memory.expected(range, row), bytes + row * pitch, range.size) == 0, "wrong data");
  }
}

void note_copy(const Memory& from, const Range& source, const Memory& to, const Range& target) {
  Bytes carried;
  for (size_t row = 0; row < source.rows; ++row) {
    carried.insert(carried.end(), from.expected(source, row), from.expected(source, row) + source.size);
  }
  note(to, target, carried.data(), target.size);
}

size_t resident_bytes() {
  size_t all = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * page;
}

}  // namespace

void must(cl_int status) {
  if (status != CL_SUCCESS) quit("an OpenCL call failed with " + std::to_string(status), 2);
}

void expect(bool right, const char* otherwise) {
  if (!right) quit(otherwise, 1);
}

void scramble(unsigned char* bytes, size_t size) {
  static std::mt19937_64 random;
  for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
    const uint64_t word = random() | 0x8080808080808080;  // Lost bytes are zeros, so none of these is.
    std::memcpy(bytes + i, &word, std::min(sizeof word, size - i));
  }
}

unsigned char* host_block(size_t size) {
  static auto& blocks = *new std::deque<Bytes>;
  unsigned char* bytes = blocks.emplace_back(size + page).data();
  bytes += -reinterpret_cast<uintptr_t>(bytes) % page;
  scramble(bytes, size);
  return bytes;
}

bool soon(const std::function<bool()>& condition) {
  for (int turn = 0; turn < 500 && !condition(); ++turn) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return condition();
}

void expect_no_growth(const std::function<void()>& action) {
  action();
  const size_t before = resident_bytes();
  for (int round = 0; round < 64; ++round) action();
  expect(resident_bytes() < before + 32 * MiB, "the process grew");
}

Bench::Bench() {
  must(clGetPlatformIDs(1, &platform_, nullptr));
  must(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr));
  context = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status_);
  must(status_);
  new_queue();
}

Bench::~Bench() {
  for (cl_command_queue each : queues_) must(clFinish(each));
  for (cl_event event : events_) must(clReleaseEvent(event));
  for (Kernel& each : kernels_) release(each);
  for (auto each = memory_.rbegin(); each != memory_.rend(); ++each) release(*each);
  if (program_ != nullptr) must(clReleaseProgram(program_));
  for (cl_command_queue each : queues_) must(clReleaseCommandQueue(each));
  must(clReleaseContext(context));
}

Memory& Bench::keep(Memory memory) {
  must(status_);
  return memory_.emplace_back(std::move(memory));
}

Memory& Bench::buffer(size_t size, cl_mem_flags flags) {
  const auto record = std::make_shared<Bytes>(size);
  scramble(record->data(), size);
  return keep({Memory::buffer, clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, size, record->data(), &status_),
               nullptr, record, 0, size});
}

Memory& Bench::buffer_over(unsigned char* host, size_t size, cl_mem_flags flags) {
  const auto record = std::make_shared<Bytes>(host, host + size);
  return keep({Memory::buffer, clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, size, host, &status_), nullptr,
               record, 0, size});
}

Memory& Bench::buffer_over(Memory& svm) {
  cl_mem handle = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, svm.size, svm.pointer, &status_);
  return keep({Memory::buffer, handle, nullptr, svm.record, 0, svm.size});
}

Memory& Bench::sub_buffer(Memory& parent, size_t origin, size_t size) {
  const cl_buffer_region region{origin, size};
  cl_mem handle = clCreateSubBuffer(parent.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status_);
  return keep({Memory::buffer, handle, nullptr, parent.record, origin, size});
}

cl_mem Bench::new_image(cl_mem_flags flags, const cl_image_desc& shape, void* host) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  return clCreateImage(context, flags, &format, &shape, host, &status_);
}

Memory& Bench::host_image(size_t row_size, size_t rows, size_t pitch) {
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = row_size / pixel;
  shape.image_height = rows;
  shape.image_row_pitch = pitch;
  unsigned char* host = host_block(rows * pitch);
  const auto record = std::make_shared<Bytes>(host, host + rows * pitch);
  return keep({Memory::image, new_image(CL_MEM_USE_HOST_PTR, shape, host), nullptr, record, 0, row_size, rows, pitch});
}

Memory& Bench::image_over(Memory& buffer, size_t size) {
  if (size == 0) size = buffer.size;
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  shape.image_width = size / pixel;
  shape.buffer = buffer.handle;
  return keep({Memory::line_image, new_image(0, shape, nullptr), nullptr, buffer.record, buffer.origin, size});
}

Memory& Bench::allocated(Memory::Kind kind, void* pointer, size_t size) {
  if (pointer == nullptr) must(CL_OUT_OF_RESOURCES);
  Memory& memory = keep({kind, nullptr, static_cast<unsigned char*>(pointer), std::make_shared<Bytes>(size), 0, size});
  Bytes contents(size);
  scramble(contents.data(), size);
  write(memory, {}, false, contents.data());
  finish();
  return memory;
}

Memory& Bench::svm(size_t size, cl_svm_mem_flags flags) {
  return allocated(Memory::svm, clSVMAlloc(context, flags, size, 0), size);
}

Memory& Bench::usm(Usm kind, size_t size) {
  if (kind == Usm::host)
    return allocated(Memory::usm, WITNESS_USM(clHostMemAllocINTEL)(context, nullptr, size, 0, &status_), size);
  const auto allocate = kind == Usm::device ? WITNESS_USM(clDeviceMemAllocINTEL) : WITNESS_USM(clSharedMemAllocINTEL);
  return allocated(Memory::usm, allocate(context, device_, nullptr, size, 0, &status_), size);
}

void Bench::release(Memory& memory) {
  if (memory.handle != nullptr) must(clReleaseMemObject(std::exchange(memory.handle, nullptr)));
  void* pointer = std::exchange(memory.pointer, nullptr);
  if (pointer != nullptr && memory.kind == Memory::svm) clSVMFree(context, pointer);
  if (pointer != nullptr && memory.kind == Memory::usm) must(WITNESS_USM(clMemBlockingFreeINTEL)(context, pointer));
}

void Bench::expect_destroyed(Memory& memory, const std::function<void()>& release_the_rest) {
  static std::atomic<bool> destroyed;
  destroyed = false;
  must(clSetMemObjectDestructorCallback(
      memory.handle, [](cl_mem, void*) { destroyed = true; }, nullptr));
  if (release_the_rest) release_the_rest();
  release(memory);
  finish();
  expect(soon([] { return destroyed.load(); }), "the memory object was not destroyed");
}

void Bench::write(Memory& memory, Range range, bool blocking, const unsigned char* from, size_t host_pitch) {
  range = memory.resolve(range);
  if (host_pitch == 0) host_pitch = range.size;
  if (from == nullptr) from = host_block(range.rows * host_pitch);
  note(memory, range, from, host_pitch);
  const Box box(memory, range);
  if (memory.is_image()) {
    must(clEnqueueWriteImage(queue, memory.handle, blocking, box.origin, box.region, host_pitch, 0, from,
                             WITNESS_EVENTS));
  } else if (range.rows > 1) {
    must(clEnqueueWriteBufferRect(queue, memory.handle, blocking, box.origin, corner, box.region, memory.pitch, 0,
                                  host_pitch, 0, from, WITNESS_EVENTS));
  } else if (memory.kind == Memory::buffer) {
    must(clEnqueueWriteBuffer(queue, memory.handle, blocking, range.offset, range.size, from, WITNESS_EVENTS));
  } else {
    const auto move = memory.kind == Memory::svm ? clEnqueueSVMMemcpy : WITNESS_USM(clEnqueueMemcpyINTEL);
    must(move(queue, blocking, memory.pointer + range.offset, from, range.size, WITNESS_EVENTS));
  }
}

void Bench::read(Memory& memory, Range range, unsigned char* into, bool blocking) {
  range = memory.resolve(range);
  const Box box(memory, range);
  if (memory.is_image()) {
    must(clEnqueueReadImage(queue, memory.handle, blocking, box.origin, box.region, 0, 0, into, WITNESS_EVENTS));
  } else if (range.rows > 1) {
    must(clEnqueueReadBufferRect(queue, memory.handle, blocking, box.origin, corner, box.region, memory.pitch, 0, 0, 0,
                                 into, WITNESS_EVENTS));
  } else if (memory.kind == Memory::buffer) {
    must(clEnqueueReadBuffer(queue, memory.handle, blocking, range.offset, range.size, into, WITNESS_EVENTS));
  } else {
    const auto move = memory.kind == Memory::svm ? clEnqueueSVMMemcpy : WITNESS_USM(clEnqueueMemcpyINTEL);
    must(move(queue, false, into, memory.pointer + range.offset, range.size, WITNESS_EVENTS));
    // Intel's blocking copy by pointers may go ahead of a kernel.
    if (blocking) finish();
  }
}

void Bench::fill(Memory& memory, Range range, unsigned char value) {
  range = memory.resolve(range);
  note(memory, range, Bytes(range.size, value).data(), 0);
  const Box box(memory, range);
  if (memory.is_image()) {
    const cl_uint colour[] = {value, value, value, value};
    must(clEnqueueFillImage(queue, memory.handle, colour, box.origin, box.region, WITNESS_EVENTS));
  } else if (memory.kind == Memory::buffer) {
    must(clEnqueueFillBuffer(queue, memory.handle, &value, 1, range.offset, range.size, WITNESS_EVENTS));
  } else {
    const auto paint = memory.kind == Memory::svm ? clEnqueueSVMMemFill : WITNESS_USM(clEnqueueMemFillINTEL);
    must(paint(queue, memory.pointer + range.offset, &value, 1, range.size, WITNESS_EVENTS));
  }
}

void Bench::copy(Memory& from, Range source, Memory& to, Range target) {
  source = from.resolve(source);
  target = to.resolve(target);
  note_copy(from, source, to, target);
  const Box out(from, source), in(to, target);
  if (from.is_image() && to.is_image()) {
    must(clEnqueueCopyImage(queue, from.handle, to.handle, out.origin, in.origin, in.region, WITNESS_EVENTS));
  } else if (from.is_image()) {
    must(clEnqueueCopyImageToBuffer(queue, from.handle, to.handle, out.origin, out.region, target.offset,
                                    WITNESS_EVENTS));
  } else if (to.is_image()) {
    must(
        clEnqueueCopyBufferToImage(queue, from.handle, to.handle, source.offset, in.origin, in.region, WITNESS_EVENTS));
  } else if (from.kind == Memory::buffer) {
    must(clEnqueueCopyBuffer(queue, from.handle, to.handle, source.offset, target.offset, target.size, WITNESS_EVENTS));
  } else {
    const auto move = from.kind == Memory::svm ? clEnqueueSVMMemcpy : WITNESS_USM(clEnqueueMemcpyINTEL);
    must(move(queue, false, to.pointer + target.offset, from.pointer + source.offset, target.size, WITNESS_EVENTS));
  }
}

void Bench::migrate(Memory& memory, cl_mem_migration_flags flags) {
  must(clEnqueueMigrateMemObjects(queue, 1, &memory.handle, flags, WITNESS_EVENTS));
}

Mapped Bench::map(Memory& memory, cl_map_flags flags, Range range) {
  range = memory.resolve(range);
  const Box box(memory, range);
  size_t pitch = 0;
  void* bytes = nullptr;
  if (memory.is_image()) {
    bytes = clEnqueueMapImage(queue, memory.handle, true, flags, box.origin, box.region, &pitch, nullptr,
                              WITNESS_EVENTS, &status_);
  } else if (memory.kind == Memory::buffer) {
    bytes = clEnqueueMapBuffer(queue, memory.handle, true, flags, range.offset, range.size, WITNESS_EVENTS, &status_);
  } else {
    bytes = memory.pointer + range.offset;
    status_ = clEnqueueSVMMap(queue, true, flags, bytes, range.size, WITNESS_EVENTS);
  }
  must(status_);
  const Mapped mapped{&memory, range, static_cast<unsigned char*>(bytes), pitch};
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION) compare(memory, range, mapped.bytes, pitch);
  return mapped;
}

void Bench::scribble(const Mapped& mapped) {
  for (size_t row = 0; row < mapped.range.rows; ++row) scramble(mapped.bytes + row * mapped.pitch, mapped.range.size);
  note(*mapped.memory, mapped.range, mapped.bytes, mapped.pitch);
}

void Bench::unmap(const Mapped& mapped) {
  cl_mem handle = mapped.memory->handle;
  must(handle != nullptr ? clEnqueueUnmapMemObject(queue, handle, mapped.bytes, WITNESS_EVENTS)
                         : clEnqueueSVMUnmap(queue, mapped.bytes, WITNESS_EVENTS));
}

void Bench::write_by_map(Memory& memory, Range range, cl_map_flags flags) {
  const Mapped mapped = map(memory, flags, range);
  scribble(mapped);
  unmap(mapped);
}

Kernel& Bench::kernel(const char* name) {
  if (program_ == nullptr) {
    const char* source = kernel_source;
    program_ = clCreateProgramWithSource(context, 1, &source, nullptr, &status_);
    must(status_);
    must(clBuildProgram(program_, 1, &device_, "", nullptr, nullptr));
  }
  kernels_.push_back({clCreateKernel(program_, name, &status_), name});
  must(status_);
  return kernels_.back();
}

Kernel& Bench::bumper(Memory& memory) {
  Kernel& made = kernel("bump");
  set(made, 0, memory);
  return made;
}

Kernel& Bench::bumper_by_list(Memory& svm) {
  Kernel& made = kernel("bump_at");
  set(made, 0, svm);
  declare(made, {&svm});
  return made;
}

Kernel& Bench::clone(const Kernel& original) {
  kernels_.push_back({clCloneKernel(original.handle, &status_), original.name, original.arguments});
  must(status_);
  return kernels_.back();
}

void Bench::release(Kernel& kernel) {
  if (kernel.handle != nullptr) must(clReleaseKernel(std::exchange(kernel.handle, nullptr)));
}

void Bench::set(Kernel& kernel, cl_uint index, Memory& memory) {
  kernel.arguments[index] = &memory;
  if (kernel.name == "bump_at") {
    const cl_ulong address = reinterpret_cast<uintptr_t>(memory.pointer);
    must(clSetKernelArg(kernel.handle, index, sizeof address, &address));
  } else if (memory.handle != nullptr) {
    must(clSetKernelArg(kernel.handle, index, sizeof(cl_mem), &memory.handle));
  } else {
    const auto pass =
        memory.kind == Memory::svm ? clSetKernelArgSVMPointer : WITNESS_USM(clSetKernelArgMemPointerINTEL);
    must(pass(kernel.handle, index, memory.pointer));
  }
}

void Bench::declare(Kernel& kernel, const std::vector<Memory*>& svm) {
  std::vector<void*> list(svm.size());
  std::ranges::transform(svm, list.begin(), &Memory::pointer);
  must(clSetKernelExecInfo(kernel.handle, CL_KERNEL_EXEC_INFO_SVM_PTRS, list.size() * sizeof(void*), list.data()));
}

void Bench::launch(Kernel& kernel) {
  const Memory& first = *kernel.arguments.at(0);
  const cl_uint size = first.size * first.rows;
  if (kernel.arguments.size() == 1) {
    std::for_each_n(first.expected({}), size, [](unsigned char& byte) { ++byte; });
  } else {
    note_copy(first, first.resolve({}), *kernel.arguments.at(1), {0, size});
  }
  must(clSetKernelArg(kernel.handle, kernel.arguments.size(), sizeof size, &size));
  const size_t one = 1;
  must(clEnqueueNDRangeKernel(queue, kernel.handle, 1, nullptr, &one, &one, WITNESS_EVENTS));
}

void Bench::check(Memory& memory, Range range) {
  range = memory.resolve(range);
  Bytes got(range.size * range.rows);
  read(memory, range, got.data(), true);
  compare(memory, range, got.data(), range.size);
}

void Bench::check_by_kernel(Memory& memory) {
  Kernel& copier = kernel(memory.kind == Memory::image ? "copy_image" : memory.is_image() ? "copy_line" : "copy");
  Memory& seen = buffer(memory.size * memory.rows);
  set(copier, 0, memory);
  set(copier, 1, seen);
  launch(copier);
  check(seen);
}

cl_command_queue Bench::new_queue(cl_command_queue_properties properties) {
  queue = queues_.emplace_back(clCreateCommandQueue(context, device_, properties, &status_));
  must(status_);
  return queue;
}

void Bench::release(cl_command_queue doomed) {
  must(clReleaseCommandQueue(doomed));
  std::erase(queues_, doomed);
  queue = queues_.front();
}

cl_event Bench::user_event() {
  events_.push_back(clCreateUserEvent(context, &status_));
  must(status_);
  return events_.back();
}

cl_event Bench::after(const std::vector<cl_event>& waits, const std::function<void()>& enqueue) {
  cl_event event = nullptr;
  wait_count_ = waits.size();
  waits_ = waits.empty() ? nullptr : waits.data();
  event_ = &event;
  enqueue();
  wait_count_ = 0;
  waits_ = event_ = nullptr;
  must(clFlush(queue));
  return events_.emplace_back(event);
}

void Bench::open_late(cl_event gate, cl_event command) {
  soon([command] {
    cl_int state = CL_QUEUED;
    must(clGetEventInfo(command, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
    return state == CL_COMPLETE;
  });
  must(clSetUserEventStatus(gate, CL_COMPLETE));
  for (cl_command_queue each : queues_) must(clFinish(each));
}

void expect_context_destroyed(void (*play)(Bench&)) {
  static std::atomic<bool> destroyed;
  destroyed = false;
  {
    Bench own;
    must(clSetContextDestructorCallback(
        own.context, [](cl_context, void*) { destroyed = true; }, nullptr));
    play(own);
  }
  expect(soon([] { return destroyed.load(); }), "the context was not destroyed");
}

}  // namespace witness
