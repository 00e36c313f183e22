// Queues, and what is known of the order of their commands. Each command gets no more order than it needs, in a way
// that its step chooses.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "harness/testing/scenario.hpp"
#include "suites/endurance/step.hpp"

namespace svmcheck::endurance {

// The nth command of a lane.
struct Mark {
  std::size_t lane = 0;
  std::uint32_t count = 0;
};
using Marks = std::vector<Mark>;

// Not the case's own, which would live to its end.
Memory small_buffer(Case& test, std::size_t size, cl_mem_flags flags = 0);

class Lanes {
 public:
  Lanes(Case& test, bool out_of_order);

  // Where and how to enqueue a command that must follow `earlier`. Call end() once it is enqueued.
  cl::On begin(const Step& step, const Marks& earlier, bool may_block);
  // With `trusted`, a call that has blocked counts as complete.
  Mark end(bool trusted = true);
  // How the latest command was enqueued, for a failure's message.
  struct Manner {
    std::size_t queue = 0;
    std::size_t waits = 0;
    bool blocking = false;
    bool held = false;
  };
  Manner manner() const { return manner_; }

  // Whether the host knows that it has completed.
  bool done(Mark mark) const { return host_[mark.lane] >= mark.count; }
  void await(Mark mark, Lots way);
  // Waits for all. A driver's refusal is left to the calls that follow.
  void finish() noexcept;
  // Lets go what a latch holds. Nothing may be released before.
  void let_go();
  // For a call that waits for commands, and is none itself.
  void block_in(const std::function<void()>& call);
  // Releases most events of completed commands.
  void tidy();

  // The acts of those names.
  void mark(const Step& step);
  void wait(const Step& step);
  void renew(const Step& step);
  void retain(const Step& step);

 private:
  static constexpr std::size_t live_lanes = 6;
  // For each lane, how many of its commands come before.
  using Clock = std::array<std::uint32_t, live_lanes + 4>;

  struct Signal {
    cl::Event event;
    Mark mark;
    Clock clock;
  };
  // Its queue is null once it is released, and a later queue may go on with its count.
  struct Lane {
    cl::Queue queue;
    bool in_order = true;
    Clock clock{};
    std::uint32_t flushed = 0;
    bool all_sent = true;  // A flush or a wait has followed its latest command.
    std::deque<Signal> signals;
  };

  static void merge(Clock& clock, const Clock& other);
  std::size_t& lane_of(const Step& step);
  Mark last_of(std::size_t lane) const { return {lane, lanes_[lane].clock[lane]}; }
  void open_lane(std::size_t lane, cl::Order order);
  void flush(std::size_t lane);
  void flush_all();
  void expect_to_block();
  const Signal* some_signal(Lots& lots) const;
  const Signal& signal_for(Mark mark, Lots& lots);
  void list(std::size_t lane, const Signal& signal, std::vector<cl_event>& waits);
  void join(std::size_t lane, bool barrier, std::vector<cl_event> waits, bool signalling);
  Mark count(std::size_t lane, cl::Event event);

  Case& test_;
  Memory scratch_;
  std::array<Lane, std::tuple_size_v<Clock>> lanes_;
  std::array<std::size_t, live_lanes> live_{};
  Clock host_{};
  std::optional<Latch> latch_;
  // Of the command between begin() and end().
  Manner manner_;
  std::vector<cl_event> waits_;
  cl::Event event_;
};

}  // namespace svmcheck::endurance
