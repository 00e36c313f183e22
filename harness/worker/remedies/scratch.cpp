#include "harness/worker/remedies/scratch.hpp"

#include <algorithm>
#include <bit>

namespace svmcheck::remedies {

std::optional<Place> Scratch::of(cl_command_queue queue, Calls calls, std::size_t size) {
  if (size > largest) return std::nullopt;
  Block& block = blocks_[queue][calls];
  if (block.size >= size && block.size > 0) return block.place;
  size = std::bit_ceil(std::max<std::size_t>(size, 2048));
  const std::optional<Place> place = allocate(queue, calls, size);
  if (place) block = {*place, size};
  return place;
}

void Scratch::see(const cl::Call& call) {
  if (call.signature.name == "clReleaseCommandQueue")
    blocks_.erase(cl::from_number<cl_command_queue>(call[cl::Role::queue]));
}

std::optional<Place> Scratch::allocate(cl_command_queue queue, Calls calls, std::size_t size) {
  cl_context context = context_of(queue);
  if (calls == Calls::buffer) {
    cl_mem buffer = cl::api::clCreateBuffer(context, 0, size, nullptr).value;
    if (buffer == nullptr) return std::nullopt;
    owner_.at_the_end([buffer] { cl::api::clReleaseMemObject(buffer); });
    return Place{buffer};
  }
  void* const address = calls == Calls::svm
                            ? cl::api::clSVMAlloc.raw(context, CL_MEM_READ_WRITE, size, 0)
                            : cl::api::clDeviceMemAllocINTEL(context, device_of(queue), nullptr, size, 0).value;
  if (address == nullptr) return std::nullopt;
  owner_.free_at_the_end(context, address, calls == Calls::svm);
  return Place{nullptr, cl::to_number(address)};
}

}  // namespace svmcheck::remedies
