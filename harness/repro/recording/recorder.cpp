#include "harness/repro/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "harness/cl/witness.hpp"
#include "harness/repro/c_text.hpp"
#include "harness/repro/recording/call_writer.hpp"
#include "harness/repro/recording/constants.hpp"
#include "harness/repro/recording/pacer.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::repro {
namespace {

// A recording is slow, and so is a program that has just started.
constexpr std::chrono::milliseconds shortest_delay(100);
// Expected bytes that take more are given by a checksum, and by a few at the first that was wrong.
constexpr std::size_t most_expected_pieces = 6;
constexpr std::size_t shown_bytes = 24;

// This thread is the case's own, and its next call sets a timed latch.
thread_local bool sets_latch = false;

class Recorder final : public cl::Tap, public cl::Witness {
 public:
  void begin(const cl::Context& context, Script::Sink sink) {
    const Lock lock(mutex_);
    script_.begin(std::move(sink));
    if (!std::exchange(introduced_, true)) calls_.introduce(context);
    places_.forget_names();
    latches_.clear();
    in_flight_.clear();
    broken_ = nullptr;
  }

  void before(cl::Call& call) override {
    const Lock lock(mutex_);
    pacer_.before(call);
    if (is_passed_over(call)) return;
    if (!in_flight_.empty()) script_.add({.obstacle = "it makes calls from several threads at once, or in a callback"});
    in_flight_[&call] = calls_.write(call);
    forget_freed(call);
    broken_ = nullptr;
  }

  void after(cl::Call& call) override {
    std::unique_lock lock(mutex_);
    if (auto written = in_flight_.extract(&call); !written.empty()) {
      if (call.signature.name == "clCreateUserEvent") latches_.erase(call.returned);
      calls_.learn(call, written.mapped());
    } else if (!std::exchange(sets_latch, false)) {
      return;
    }
    lock.unlock();
    pacer_.after(call);
    lock.lock();
    places_.accept_changes();
    places_.set_device_idle(pacer_.device_is_idle());
  }

  bool listens() const override { return true; }
  void made_block(Bytes block) override { with_lock()->places_.add_block(block); }
  void sealed_block(Bytes block) override { with_lock()->places_.seal_block(block); }
  void dropped_block(Bytes block) override { with_lock()->places_.drop_block(block); }
  void copied(Bytes to, const void* from) override { with_lock()->places_.note_copy(to, cl::to_number(from)); }
  void paused(std::chrono::microseconds time) override {
    with_lock()->script_.act(fmt::format("usleep({})", time.count()), "");
  }
  void runs_sequence(const std::string& text) override {
    with_lock()->script_.add({.form = Form::sequence, .text = text, .feeds = "nothing"});
  }
  void cannot_follow(const char* why) override { with_lock()->script_.add({.obstacle = why}); }
  void counts_next_callback(const void* log) override { with_lock()->calls_.count_next_callback(log); }

  std::chrono::microseconds will_set(cl_event event, cl_int status, std::chrono::microseconds delay) override {
    const Lock lock(mutex_);
    const auto wait = std::max(std::chrono::ceil<std::chrono::milliseconds>(delay), shortest_delay);
    Timer& timer = latches_[cl::to_number(event)];
    if (timer.name.empty()) {
      places_.note_host_writes();
      timer.name = script_.new_variable("latch");
      timer.statement = &script_.add({});
    }
    // C sets one delay for a latch: the last, from the first time on.
    timer.statement->text = fmt::format("{} = set_after({}, {}, {})", timer.name, calls_.name_of(cl::to_number(event)),
                                        status_text(status), wait.count());
    script_.resend(*timer.statement);
    return wait;
  }

  void sets_now(cl_event event, cl_int status) override {
    const Lock lock(mutex_);
    const auto timer = latches_.find(cl::to_number(event));
    if (timer == latches_.end() || std::exchange(timer->second.set, true)) return;
    places_.note_host_writes();
    script_.act(fmt::format("set_now({}, {})", timer->second.name, status_text(status)), "");
    sets_latch = true;
  }

  void checked_code(cl::Outcome got, cl_int expected) override {
    const Lock lock(mutex_);
    demand(got.call, expected, got.code != expected);
  }

  void code_follows_claim(cl_device_svm_capabilities claim) override {
    const Lock lock(mutex_);
    Statement* const demanded = script_.last(&Statement::is_test);
    if (demanded == nullptr) return;
    demanded->expected = fmt::format("(claims_svm({:#x}) ? CL_SUCCESS : CL_INVALID_OPERATION)", claim);
    script_.resend(*demanded);
  }

  void checked_bytes(Bytes got, Bytes expected) override {
    const Lock lock(mutex_);
    const std::string place = got.empty() ? "" : places_.name_of_bytes(got);
    places_.note_host_writes();
    const std::size_t wrong = std::ranges::mismatch(got, expected).in1 - got.begin();
    add_check(place.empty() ? "" : same_as(place, cl::to_number(got.data()), expected, wrong), wrong == got.size());
  }

  void checked_value(std::uint64_t got, std::uint64_t expected) override {
    const Lock lock(mutex_);
    // Only a wrong value tells surely which answer was meant.
    if (got == expected) return;
    const std::string condition = calls_.answer_is(got, expected);
    // A call that should have given NULL need not succeed.
    const std::string made = expected == 0 && !condition.empty() ? std::string(variables_in(condition)[0]) + " = " : "";
    Statement* const maker = script_.last([&](const Statement& each) {
      return each.form == Form::pointer && !made.empty() && each.text.starts_with(made);
    });
    if (maker != nullptr) {
      maker->succeeded = false;
      script_.resend(*maker);
    }
    add_check(condition, false);
  }

  void checked_freed_list(const void* log, Bytes expected, bool holds) override {
    const Lock lock(mutex_);
    const std::string name = script_.new_variable("expected");
    write_expected(name, expected.size(), pieces_of(expected, 0, expected.size(), 0, places_.namer(), expected.size()));
    add_check(
        fmt::format("comes_to(&{}, 1) && same(freed_list, {}, {})", calls_.counter_of(log), name, expected.size()),
        holds);
  }

  void checked_guards(bool intact) override {
    const Lock lock(mutex_);
    if (!intact) add_check(places_.damaged_guards(), false);
  }

  void checked_set(cl_event event, bool set) override {
    const Lock lock(mutex_);
    add_check(is_set(event), set);
  }

  void checked_held(cl_event event, cl_event held, bool holds) override {
    const Lock lock(mutex_);
    const std::string set = is_set(event);
    add_check(set.empty() ? "" : fmt::format("!complete({}) || {}", calls_.name_of(cl::to_number(held)), set), holds);
  }

  void checked_callbacks(const void* log, std::size_t got, std::size_t expected) override {
    const Lock lock(mutex_);
    const std::string condition = fmt::format("comes_to(&{}, {})", calls_.counter_of(log), expected);
    // What follows may be legal only after this wait, so it stays in a file that has no other checks.
    if (got == expected && expected > 0) return script_.act(condition, "");
    add_check(condition, got == expected);
  }

  void found(const std::string& message, const std::string& refused_call) override {
    const Lock lock(mutex_);
    if (script_.is_closed()) return;
    if (!refused_call.empty()) demand(refused_call, CL_SUCCESS, true);
    if (broken_ == nullptr) add_check("", false);
    broken_->finding = message;
    if (broken_->text.empty()) broken_->obstacle += ": " + message.substr(0, message.find_first_of(".\n"));
    script_.resend(*std::exchange(broken_, nullptr));
  }

 private:
  using Lock = std::lock_guard<std::recursive_mutex>;

  struct Timer {
    std::string name;
    Statement* statement = nullptr;
    bool set = false;
  };

  struct Locked {
    Lock lock;
    Recorder* recorder;
    Recorder* operator->() const { return recorder; }
  };

  Locked with_lock() { return {Lock(mutex_), this}; }

  static std::string status_text(cl_int status) {
    return status == CL_COMPLETE ? "CL_COMPLETE" : std::to_string(status);
  }

  // What a timed latch does is told by the latch itself.
  bool is_passed_over(const cl::Call& call) const {
    const std::string_view name = call.signature.name;
    return script_.is_closed() || name == "clGetExtensionFunctionAddressForPlatform" ||
           (name == "clSetUserEventStatus" && latches_.contains(call.arguments[0]));
  }

  void forget_freed(const cl::Call& call) {
    const std::string_view name = call.signature.name;
    const std::uintptr_t address = call[cl::Role::address];
    if (name == "clEnqueueUnmapMemObject" || name == "clEnqueueSVMUnmap")
      places_.end(Place::Sort::mapping, address, call[cl::Role::mem]);
    if (name.find("Free") == std::string_view::npos) return;
    places_.end(Place::Sort::allocation, address);
    const auto* const list = cl::from_number<const std::uintptr_t*>(call[cl::Role::addresses]);
    for (std::size_t i = 0; list != nullptr && i < call["count"]; ++i) places_.end(Place::Sort::allocation, list[i]);
  }

  std::string is_set(cl_event event) const {
    const auto timer = latches_.find(cl::to_number(event));
    return timer == latches_.end() ? "" : timer->second.name + "->set";
  }

  // An empty condition is one that C cannot say.
  void add_check(const std::string& condition, bool holds) {
    if (holds && condition.empty()) return;
    const char* const obstacle = condition.empty() ? "what it checks is not among the things that are recorded" : "";
    Statement& check = script_.add({.form = Form::check, .text = condition, .broken = !holds, .obstacle = obstacle});
    if (!holds) broken_ = &check;
  }

  void demand(std::string_view call, cl_int expected, bool broken) {
    const bool refusal = broken && expected == CL_SUCCESS;
    Statement* const statement = script_.last([&](const Statement& each) {
      return each.returned && !(refusal && each.succeeded) && mentions(each.text, call);
    });
    if (statement == nullptr) return;
    statement->expected = code_text(expected);
    statement->broken = broken;
    script_.resend(*statement);
    if (broken) broken_ = statement;
  }

  void write_expected(const std::string& name, std::size_t size, const std::vector<Piece>& pieces) {
    script_.act(fmt::format("{} = malloc({})", name, size), name);
    places_.write(
        pieces, [&](std::size_t at) { return at == 0 ? name : fmt::format("{} + {}", name, at); }, name);
  }

  std::string same_as(const std::string& place, std::uintptr_t address, Bytes expected, std::size_t wrong) {
    const auto compared = [&](std::size_t from, std::size_t size, const std::vector<Piece>& pieces) {
      const std::string start = from == 0 ? place : fmt::format("{} + {}", place, from);
      if (pieces.size() == 1 && pieces[0].sort == Piece::Sort::literal)
        return fmt::format("same({}, {}, {})", start, pieces[0].arguments, size);
      const std::string name = script_.new_variable("expected");
      write_expected(name, size, pieces);
      return fmt::format("same({}, {}, {})", start, name, size);
    };
    const auto pieces = [&](std::size_t from, std::size_t size, std::size_t most_literal) {
      return pieces_of(expected.subspan(from, size), 0, size, (address + from) % sizeof(void*), places_.namer(),
                       most_literal);
    };
    const std::vector<Piece> all = pieces(0, expected.size(), 4 * shown_bytes);
    if (!all.empty() && all.size() <= most_expected_pieces) return compared(0, expected.size(), all);
    std::string condition;
    if (wrong < expected.size()) {
      const std::size_t from = wrong - std::min(wrong, (address + wrong) % sizeof(void*));
      const std::size_t size = std::min(shown_bytes, expected.size() - from);
      condition = compared(from, size, pieces(from, size, size));
    }
    if (holds_address(expected, address % sizeof(void*), places_.namer())) return condition;
    const std::uint64_t sum = stable_hash({reinterpret_cast<const char*>(expected.data()), expected.size()});
    return fmt::format("{}{}checksum({}, {}) == {:#x}", condition, condition.empty() ? "" : " && ", place,
                       expected.size(), sum);
  }

  std::recursive_mutex mutex_;
  Script script_;
  Places places_{script_, [this](std::uintptr_t handle) { return calls_.name_of(handle); }};
  CallWriter calls_{script_, places_};
  Pacer pacer_;
  bool introduced_ = false;
  std::map<const cl::Call*, Written> in_flight_;
  std::map<std::uint64_t, Timer> latches_;
  Statement* broken_ = nullptr;  // The test that the next finding is about.
};

Recorder& recorder() {
  static auto* const only = new Recorder;
  return *only;
}

}  // namespace

void begin_recording(const cl::Context& context, std::function<void(const std::string& line)> sink) {
  recorder().begin(context, std::move(sink));
  cl::use_witness(&recorder());
  cl::add_tap(recorder());
}

void end_recording() {
  cl::remove_tap(recorder());
  cl::use_witness(nullptr);
}

}  // namespace svmcheck::repro
