// The changes that do one sort of command by other means.
#include <algorithm>
#include <list>
#include <map>
#include <span>

#include "harness/worker/extents.hpp"
#include "harness/worker/remedies/scratch.hpp"

namespace svmcheck::remedies {
namespace {

// Tells a write from a read or a copy, for which SVM and USM have one call.
class Allocations {
 public:
  void before(const cl::Call& call) {
    if (call.signature.name.find("Free") == std::string_view::npos) return;
    sizes_.erase(call[cl::Role::address]);
    for (void* each : std::span(cl::from_number<void* const*>(call[cl::Role::addresses]), call["count"]))
      sizes_.erase(cl::to_number(each));
  }

  void after(const cl::Call& call) {
    if (call.signature.result == cl::Role::address && !call.signature.enqueues && call.returned != 0)
      sizes_[call.returned] = call["size"];
  }

  // Whether it is in a buffer or an allocation, rather than in the program's own memory.
  bool hold(Place place) const { return place.buffer != nullptr || extent_holding(sizes_, place.at) != nullptr; }

 private:
  std::map<std::uint64_t, std::uint64_t> sizes_;  // By address.
};

class RouteTap final : public Tap {
 public:
  using Tap::Tap;

  void before(cl::Call& call) override {
    std::unique_lock lock(mutex_);
    scratch_.see(call);
    allocations_.before(call);
    if (!call.signature.enqueues) return;
    const cl::On on = on_of(call);
    if (is(Change::no_migration, call)) return leave_out_migration(call, on);
    // In any other queue the parts would race with each other, and a barrier would hold back other commands.
    if (!is_in_order(on.queue)) return;
    if (is(Change::waits_apart, call)) return wait_apart(call, on);
    const std::vector<Move> parts = parts_of(call, on.queue);
    lock.unlock();  // They may block until another thread has made a call.
    if (!parts.empty()) answer(call, enqueue(parts, on));
  }

  void after(cl::Call& call) override {
    const std::lock_guard lock(mutex_);
    allocations_.after(call);
  }

 private:
  void leave_out_migration(cl::Call& call, const cl::On& on) {
    if (call.signature.name.find("Migrate") == std::string_view::npos) return;
    const bool is_needed = on.event != nullptr || on.wait_count > 0;
    answer(call, is_needed ? cl::api::clEnqueueMarkerWithWaitList(on.queue, SVMCHECK_EVENTS(on)) : cl::Outcome{});
  }

  void wait_apart(cl::Call& call, const cl::On& on) {
    if (on.wait_count == 0) return;
    for (const cl_event& event : std::span(on.waits, on.wait_count)) {
      if (!cl::api::clEnqueueBarrierWithWaitList(on.queue, 1, &event, nullptr).ok()) return;
    }
    call.at("waits") = call.at(cl::Role::events) = 0;
    note_applied();
  }

  void answer(cl::Call& call, cl::Outcome outcome) {
    call.answered = true;
    call.returned = cl::to_number(outcome.code);
    note_applied();
  }

  static cl::Outcome enqueue(const std::vector<Move>& parts, const cl::On& on) {
    for (const Move& part : parts) {
      cl::On own = cl::On{on.queue}.signalling(&part == &parts.back() ? on.event : nullptr);
      if (&part == &parts.front()) own = own.behind(on.waits, on.wait_count);
      if (const cl::Outcome outcome = part.enqueue(own); !outcome.ok()) return outcome;
    }
    return on.blocking != 0 ? cl::api::clFinish(on.queue) : cl::Outcome{};
  }

  // None for a command that is left as it is.
  std::vector<Move> parts_of(const cl::Call& call, cl_command_queue queue) {
    const std::optional<Move> move = is(Change::relay_fills, call) ? move_for_fill(call) : move_of(call);
    if (!move || move->size == 0) return {};
    if (is(Change::pieces, call)) return pieces_of(*move);
    const Change relay = !allocations_.hold(move->from) ? Change::relay_writes
                         : allocations_.hold(move->to)  ? Change::relay_copies
                                                        : Change::relay_reads;
    if (!is(relay, call) && !is(Change::relay_fills, call)) return {};
    const std::optional<Place> between = scratch_.of(queue, move->calls, move->size);
    if (!between) return {};
    return {{move->calls, move->from, *between, move->size}, {move->calls, *between, move->to, move->size}};
  }

  // The last first, so that none continues the one before it.
  static std::vector<Move> pieces_of(const Move& move) {
    constexpr std::size_t most_pieces = 160;
    const std::size_t length = std::min<std::size_t>(protocol::longest_piece, (move.size + 2) / 3);
    std::vector<Move> pieces;
    for (std::size_t end = move.size; end > 0 && move.size <= most_pieces * length;) {
      const std::size_t start = (end - 1) / length * length;
      pieces.push_back({move.calls, move.from + start, move.to + start, end - start});
      end = start;
    }
    return pieces;
  }

  std::optional<Move> move_for_fill(const cl::Call& call) {
    const std::span pattern(cl::from_number<const char*>(call["pattern"]), call["value_size"]);
    const std::size_t size = call["size"];
    if (pattern.empty() || size > Scratch::largest || (bytes_expanded_ += size) > 8 * Scratch::largest)
      return std::nullopt;
    if (expanded_.empty()) at_the_end([this] { expanded_.clear(); });
    std::vector<char>& bytes = expanded_.emplace_back(size);
    for (std::size_t i = 0; i < size; ++i) bytes[i] = pattern[i % pattern.size()];
    const Place from{nullptr, cl::to_number(bytes.data())};
    if (auto* const buffer = given<cl_mem>(call, cl::Role::mem))
      return Move{Calls::buffer, from, {buffer, call["offset"]}, size};
    return Move{call.signature.extension ? Calls::usm : Calls::svm, from, {nullptr, call[cl::Role::address]}, size};
  }

  std::mutex mutex_;
  Allocations allocations_;
  Scratch scratch_{*this};
  std::list<std::vector<char>> expanded_;
  std::size_t bytes_expanded_ = 0;
};

}  // namespace

std::unique_ptr<Tap> make_route_tap(const protocol::Remedy& remedy) { return std::make_unique<RouteTap>(remedy); }

}  // namespace svmcheck::remedies
