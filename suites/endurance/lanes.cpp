#include "suites/endurance/lanes.hpp"

#include <algorithm>

namespace svmcheck::endurance {
namespace {

// The time that a command gets to run too early. Like the next, it decides only how surely a fault shows.
constexpr std::chrono::microseconds chance_to_overtake{50};
// For a driver that blocks where it need not.
constexpr std::chrono::milliseconds longest_hold{20};

}  // namespace

Memory small_buffer(Case& test, std::size_t size, cl_mem_flags flags) {
  HostBlock contents = test.pattern(size);
  auto allocation = create_allocation({kind_named("copy_host_ptr"), test.context(), test.queue(), contents, flags});
  return {test, std::move(allocation), std::move(contents)};
}

Lanes::Lanes(Case& test, bool out_of_order) : test_(test), scratch_(small_buffer(test, 64)) {
  for (std::size_t i = 0; i < live_lanes; ++i) {
    const bool unordered = out_of_order && i == 1 && test.device().out_of_order_queues;
    open_lane(live_.at(i) = i, unordered ? cl::Order::out_of_order : cl::Order::in_order);
  }
}

void Lanes::merge(Clock& clock, const Clock& other) {
  for (std::size_t i = 0; i < clock.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

std::size_t& Lanes::lane_of(const Step& step) {
  Lots lots = step.lots(Dimension::queue);
  return live_.at(lots.below(lots.one_in(4) ? live_lanes : 3));
}

void Lanes::open_lane(std::size_t lane, cl::Order order) {
  lanes_[lane].queue = test_.context().make_queue(order);
  lanes_[lane].in_order = order != cl::Order::out_of_order;
}

void Lanes::flush(std::size_t lane) {
  lanes_[lane].all_sent = true;
  if (std::exchange(lanes_[lane].flushed, last_of(lane).count) < last_of(lane).count && !done(last_of(lane)))
    check(cl::api::clFlush(lanes_[lane].queue.get()));
}

void Lanes::flush_all() {
  for (const std::size_t lane : live_) flush(lane);
}

void Lanes::expect_to_block() {
  if (!latch_) return;
  flush_all();
  // On a busy machine, time alone gives the device no turn.
  if (!latch_->opened()) {
    check(scratch_.raw().fill(test_.later(), scratch_.whole(), scratch_.expected().data(), 4));
    test_.finish();
  }
  latch_->open_within(chance_to_overtake);
}

void Lanes::let_go() {
  if (!latch_) return;
  latch_->open();
  latch_.reset();
}

void Lanes::block_in(const std::function<void()>& call) {
  flush_all();
  expect_to_block();
  call();
  let_go();
}

Mark Lanes::count(std::size_t lane, cl::Event event) {
  Lane& own = lanes_[lane];
  merge(own.clock, host_);
  ++own.clock[lane];
  own.all_sent = false;
  if (event.get() != nullptr) own.signals.push_back({std::move(event), last_of(lane), own.clock});
  return last_of(lane);
}

// In an out-of-order queue each command has an event, and a marker or barrier always names the latest.
void Lanes::join(std::size_t lane, bool barrier, std::vector<cl_event> waits, bool signalling) {
  Lane& own = lanes_[lane];
  if (!own.in_order && !own.signals.empty()) waits.push_back(own.signals.back().event.get());
  cl::Event event;
  check((barrier ? cl::api::clEnqueueBarrierWithWaitList : cl::api::clEnqueueMarkerWithWaitList)(
      own.queue.get(), waits.size(), waits.empty() ? nullptr : waits.data(),
      signalling || !own.in_order ? event.address() : nullptr));
  count(lane, std::move(event));
}

// Most often a recent one, which may still be pending.
const Lanes::Signal* Lanes::some_signal(Lots& lots) const {
  const std::deque<Signal>& signals = lanes_[live_.at(lots.below(lots.one_in(4) ? live_lanes : 3))].signals;
  return signals.empty() ? nullptr : &signals[signals.size() - lots.size_up_to(signals.size())];
}

// The event of the command itself, of a later one, or of a new marker.
const Lanes::Signal& Lanes::signal_for(Mark mark, Lots& lots) {
  const Lane& lane = lanes_[mark.lane];
  const auto first =
      std::ranges::partition_point(lane.signals, [&](const Signal& signal) { return signal.mark.count < mark.count; });
  if (first != lane.signals.end()) return lots.one_in(3) ? lane.signals.back() : *first;
  join(mark.lane, lots.one_in(4), {}, true);
  return lane.signals.back();
}

void Lanes::list(std::size_t lane, const Signal& signal, std::vector<cl_event>& waits) {
  if (signal.mark.lane != lane && lanes_[signal.mark.lane].flushed < signal.mark.count) flush(signal.mark.lane);
  if (std::ranges::count(waits, signal.event.get()) == 0) waits.push_back(signal.event.get());
  merge(lanes_[lane].clock, signal.clock);
}

cl::On Lanes::begin(const Step& step, const Marks& earlier, bool may_block) {
  const std::size_t lane = lane_of(step);
  Lane& own = lanes_[lane];
  Lots lots = step.lots(Dimension::join);
  const bool plain = step.is_plain(Dimension::join);
  const std::size_t way = plain ? 3 : lots.below(6), needless = plain || lots.one_in(2) ? 0 : 1 + lots.below(3);
  const bool reversed = lots.one_in(2), by_barrier = lots.one_in(2);

  waits_.clear();
  for (const Mark mark : earlier) {
    if (done(mark) || own.clock[mark.lane] >= mark.count) continue;
    way == 0 ? await(mark, lots) : list(lane, signal_for(mark, lots), waits_);
  }
  for (std::size_t i = 0; i < needless; ++i) {
    if (const Signal* signal = some_signal(lots)) list(lane, *signal, waits_);
  }
  if (step.one_in(2, Dimension::held)) {
    if (!latch_) latch_.emplace(test_.context().get()).open_within(longest_hold);
    waits_.push_back(*latch_->event());
  }
  if (reversed) std::ranges::reverse(waits_);
  manner_ = {lane, waits_.size(), may_block && step.one_in(2, Dimension::blocking), latch_.has_value()};
  if (way <= 2 && !waits_.empty()) join(lane, by_barrier, std::exchange(waits_, {}), false);
  if (!own.in_order && by_barrier) check(cl::api::clEnqueueBarrierWithWaitList(own.queue.get(), 0, nullptr, nullptr));
  if (!own.in_order && !by_barrier && !own.signals.empty()) list(lane, own.signals.back(), waits_);

  if (manner_.blocking) expect_to_block();
  const bool signalling = (!step.is_plain(Dimension::event) && !step.one_in(4, Dimension::event)) || !own.in_order;
  return {own.queue.get(), manner_.blocking, static_cast<cl_uint>(waits_.size()),
          waits_.empty() ? nullptr : waits_.data(), signalling ? event_.address() : nullptr};
}

Mark Lanes::end(bool trusted) {
  const Mark mark = count(manner_.queue, std::exchange(event_, {}));
  if (!manner_.blocking) return mark;
  lanes_[mark.lane].all_sent = true;
  let_go();
  if (trusted) merge(host_, lanes_[mark.lane].clock);
  return mark;
}

void Lanes::await(Mark mark, Lots way) {
  if (done(mark)) return;
  Lane& lane = lanes_[mark.lane];
  const std::size_t choice = way.below(6);
  if (choice < 2 && lane.queue.get() != nullptr) {
    expect_to_block();
    // A clFinish that overlooks flushed commands is another case's finding, and would be a race here.
    if (lane.all_sent) join(mark.lane, false, {}, false);
    check(cl::api::clFinish(lane.queue.get()));
    merge(host_, lane.clock);
    return let_go();
  }
  const Signal& signal = signal_for(mark, way);
  cl_event event = signal.event.get();
  expect_to_block();
  const auto complete = [&] {
    flush(mark.lane);
    for (int i = 0; i < 100; ++i, std::this_thread::yield()) {
      if (cl::query<cl_int>(cl::api::clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE) return;
    }
  };
  // A query is no synchronization point, so a wait follows it.
  if (choice == 2) complete();
  check(cl::api::clWaitForEvents(1, &event));
  lane.all_sent = true;
  merge(host_, signal.clock);
  let_go();
}

void Lanes::finish() noexcept {
  try {
    let_go();
    flush_all();
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) await(last_of(lane), Lots(lane));
  } catch (const std::exception&) {
    for (const std::size_t lane : live_) cl::api::clFinish(lanes_[lane].queue.get());
  }
}

void Lanes::tidy() {
  if (latch_) return;
  for (Lane& lane : lanes_) {
    const std::size_t kept = lane.queue.get() != nullptr ? 4 : 0;
    while (lane.signals.size() > kept && done(lane.signals.front().mark)) lane.signals.pop_front();
  }
}

void Lanes::mark(const Step& step) {
  Lots lots = step.lots(Dimension::shape);
  const std::size_t lane = lane_of(step);
  std::vector<cl_event> waits;
  for (std::size_t i = lots.below(3); i > 0; --i) {
    if (const Signal* signal = some_signal(lots)) list(lane, *signal, waits);
  }
  join(lane, lots.one_in(2), waits, !step.one_in(4, Dimension::event));
}

void Lanes::wait(const Step& step) {
  Lots lots = step.lots(Dimension::shape);
  if (lots.one_in(4)) return flush(lane_of(step));
  const Signal* signal = lots.one_in(3) ? some_signal(lots) : nullptr;
  await(signal != nullptr ? signal->mark : last_of(lane_of(step)), step.lots(Dimension::join));
}

void Lanes::retain(const Step& step) {
  Lane& lane = lanes_[lane_of(step)];
  check(cl::api::clRetainCommandQueue(lane.queue.get()));
  check(cl::api::clReleaseCommandQueue(lane.queue.get()));
  // Each release of a queue flushes it.
  lane.all_sent = true;
}

// The queue goes with its commands pending, and its last event stands for it.
void Lanes::renew(const Step& step) {
  let_go();
  Lots lots = step.lots(Dimension::shape);
  std::size_t& lane = lane_of(step);
  std::size_t next = lots.below(lanes_.size());
  while (lanes_[next].queue.get() != nullptr) next = (next + 1) % lanes_.size();
  await(last_of(next), lots);
  if (!done(last_of(lane))) signal_for(last_of(lane), lots);
  check(lanes_[lane].queue.reset());
  lanes_[lane].flushed = last_of(lane).count;
  const cl::Order in_order = lots.one_in(4) ? cl::Order::in_order_profiled : cl::Order::in_order;
  open_lane(next, lanes_[lane].in_order ? in_order : cl::Order::out_of_order);
  lane = next;
}

}  // namespace svmcheck::endurance
