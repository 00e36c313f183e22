// The changes that add commands, and no waits.
#include <map>

#include "harness/worker/remedies/tap.hpp"

namespace svmcheck::remedies {
namespace {

class TrafficTap final : public Tap {
 public:
  using Tap::Tap;

  void before(cl::Call& call) override {
    if (call.signature.name == "clReleaseCommandQueue") {
      const std::lock_guard lock(mutex_);
      scratches_.erase(queue_of(call));
    }
    if (!call.signature.enqueues) return;
    const std::lock_guard lock(mutex_);
    // In any other queue the added commands would race with each other.
    if (!is_in_order(queue_of(call))) return;
    remedy().change == Change::twice ? enqueue_twin(call) : interpose(queue_of(call));
  }

 private:
  static constexpr std::size_t piece = 320;

  // For one queue.
  struct Scratch {
    cl_mem buffer = nullptr;
    char* host = nullptr;
  };

  static bool is_in_order(cl_command_queue queue) {
    cl_command_queue_properties flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl::api::clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr);
    return (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }

  const Scratch& scratch_of(cl_command_queue queue) {
    Scratch& scratch = scratches_[queue];
    if (scratch.buffer != nullptr) return scratch;
    cl_context context = nullptr;
    cl::api::clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    scratch = {cl::api::clCreateBuffer(context, 0, 4 * piece, nullptr).value, hosts_.emplace_back(2 * piece).data()};
    if (scratch.buffer != nullptr) at_the_end([buffer = scratch.buffer] { cl::api::clReleaseMemObject(buffer); });
    return scratch;
  }

  void interpose(cl_command_queue queue) {
    const auto [buffer, host] = scratch_of(queue);
    if (buffer == nullptr) return;
    if (remedy().call == "clEnqueueFillBuffer") {
      cl::api::clEnqueueFillBuffer(queue, buffer, host, 4, 0, piece, 0, nullptr, nullptr);
    } else if (remedy().call == "clEnqueueCopyBuffer") {
      cl::api::clEnqueueCopyBuffer(queue, buffer, buffer, 0, 2 * piece, piece, 0, nullptr, nullptr);
    } else {
      cl::api::clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, piece, host, 0, nullptr, nullptr);
      cl::api::clEnqueueReadBuffer(queue, buffer, CL_FALSE, 2 * piece, piece, host + piece, 0, nullptr, nullptr);
    }
    note_applied();
  }

  // Of a linear transfer or copy. It waits and blocks as the call does, but has no event.
  void enqueue_twin(const cl::Call& call) {
    const std::string_view name = call.signature.name;
    const std::size_t last = call.arguments.size() - 1;
    const cl::On on = cl::On{queue_of(call), given<cl_bool>(call, cl::Role::blocking)}.behind(
        given<const cl_event*>(call, cl::Role::events), static_cast<cl_uint>(call.arguments[last - 2]));
    auto* const buffer = cl::from_number<cl_mem>(call["mem"]);
    void* const address = given<void*>(call, cl::Role::address);
    const std::size_t offset = call["offset"], size = call["size"];
    const std::uint64_t source = call["source"];
    if (name == "clEnqueueWriteBuffer") {
      cl::api::clEnqueueWriteBuffer(on.queue, buffer, on.blocking, offset, size, address, SVMCHECK_EVENTS(on));
    } else if (name == "clEnqueueReadBuffer") {
      cl::api::clEnqueueReadBuffer(on.queue, buffer, on.blocking, offset, size, address, SVMCHECK_EVENTS(on));
    } else if (name == "clEnqueueCopyBuffer") {
      cl::api::clEnqueueCopyBuffer(on.queue, cl::from_number<cl_mem>(source), buffer, call["source_offset"], offset,
                                   size, SVMCHECK_EVENTS(on));
    } else if (name == "clEnqueueSVMMemcpy") {
      cl::api::clEnqueueSVMMemcpy(on.queue, on.blocking, address, cl::from_number<void*>(source), size,
                                  SVMCHECK_EVENTS(on));
    } else if (name == "clEnqueueMemcpyINTEL") {
      cl::api::clEnqueueMemcpyINTEL(on.queue, on.blocking, address, cl::from_number<void*>(source), size,
                                    SVMCHECK_EVENTS(on));
    } else {
      return;
    }
    note_applied();
  }

  std::mutex mutex_;
  std::map<cl_command_queue, Scratch> scratches_;
  std::vector<std::vector<char>> hosts_;
};

}  // namespace

std::unique_ptr<Tap> make_traffic_tap(const protocol::Remedy& remedy) { return std::make_unique<TrafficTap>(remedy); }

}  // namespace svmcheck::remedies
