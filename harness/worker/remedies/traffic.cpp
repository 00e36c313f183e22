// The changes that add commands, and no waits.
#include <array>
#include <map>

#include "harness/worker/remedies/scratch.hpp"

namespace svmcheck::remedies {
namespace {

class TrafficTap final : public Tap {
 public:
  using Tap::Tap;

  void before(cl::Call& call) override {
    std::unique_lock lock(mutex_);
    scratch_.see(call);
    // In any other queue the added commands would race with each other.
    if (!call.signature.enqueues || !is_in_order(queue_of(call))) return;
    if (remedy().change == Change::interpose) return interpose(queue_of(call));
    lock.unlock();  // The twin may block until another thread has made a call.
    if (const std::optional<Move> twin = move_of(call)) {
      twin->enqueue(on_of(call).signalling(nullptr));
      note_applied();
    }
  }

 private:
  static constexpr std::size_t piece = 320;

  void interpose(cl_command_queue queue) {
    const std::optional<Place> scratch = scratch_.of(queue, Calls::buffer, 4 * piece);
    if (!scratch) return;
    const Place host{nullptr, cl::to_number(hosts_[scratch->buffer].data())};
    if (remedy().call == "clEnqueueFillBuffer") {
      cl::api::clEnqueueFillBuffer(queue, scratch->buffer, host.address(), 4, 0, piece, 0, nullptr, nullptr);
    } else if (remedy().call == "clEnqueueCopyBuffer") {
      Move{Calls::buffer, *scratch, *scratch + 2 * piece, piece}.enqueue({queue});
    } else {
      Move{Calls::buffer, host, *scratch, piece}.enqueue({queue});
      Move{Calls::buffer, *scratch + 2 * piece, host + piece, piece}.enqueue({queue});
    }
    note_applied();
  }

  std::mutex mutex_;
  Scratch scratch_{*this};
  std::map<cl_mem, std::array<char, 2 * piece>> hosts_;
};

}  // namespace

std::unique_ptr<Tap> make_traffic_tap(const protocol::Remedy& remedy) { return std::make_unique<TrafficTap>(remedy); }

}  // namespace svmcheck::remedies
