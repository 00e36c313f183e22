#include "harness/run/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

// It lasts as long as this process, so that repeats and experiments gain from it too.
std::string folder_for_binaries(const Device& device) {
  static const os::TemporaryFolder folder;
  return (folder.path() / fmt::format("{:x}-{}", stable_hash(device.icd), device.position)).string();
}

protocol::Job job_for(const Device& device, const std::vector<const CaseInfo*>& cases, std::uint64_t seed,
                      bool exit_handlers) {
  protocol::Job job{device.icd, device.position, seed, {}, exit_handlers};
  for (const CaseInfo* info : cases) job.cases.push_back(*info);
  // A layer may need a kernel's source.
  if (device.layers.empty()) job.binaries = folder_for_binaries(device);
  return job;
}

}  // namespace

Worker::Worker(const Device& device, std::vector<const CaseInfo*> cases, std::uint64_t seed, bool exit_handlers,
               Deadlines& deadlines)
    : cases_(std::move(cases)), deadlines_(deadlines), process_(job_for(device, cases_, seed, exit_handlers)) {}

bool Worker::advance(double elapsed, const Hooks& hooks, std::size_t starting) {
  age_ += elapsed / static_cast<double>(std::max<std::size_t>(starting, 1));
  const std::optional<std::string> ending = process_.ending();
  const std::vector<Json> messages = process_.receive();
  if (process_.killed()) {
    if (process_.unkillable())
      trouble_ = fmt::format("the worker with process id {} cannot be killed, and is left behind", process_.id());
    return ending || process_.unkillable();
  }
  for (const Json& message : messages) handle(message, hooks);
  // What is printed can be put down to its case only while the worker waits between cases.
  process_.progress().may_go_on = !process_.has_output() && hooks.may_go_on();
  if (!ending && is_waiting()) {
    if (hooks.may_start()) start_case(hooks);
  } else if (!ending) {
    check_deadlines(messages.empty() ? elapsed : 0, hooks);
  } else if (!excused_ && !process_.killed() && (!done_ || !process_.succeeded())) {
    blame(Status::crash, *ending, hooks);
  }
  return ending.has_value();
}

void Worker::handle(const Json& message, const Hooks& hooks) {
  const Json& event = message["event"];
  silent_ = 0;
  if (event == "ready") {
    started_ = true;
    deadlines_.saw_start_up(age_);
  } else if (event == "start") {
    waiting_ = next_ < cases_.size();
  } else if (event == "end" && current_ != nullptr) {
    auto result = message["result"].get<Result>();
    result.payload += std::exchange(payload_, {});
    excused_ = message.value("last", false);
    const bool went_on = message.value("went_on", false) && next_ < cases_.size();
    if (result.status != Status::pass && !went_on) result.output = process_.take_output();
    deadlines_.saw_case(*std::exchange(current_, nullptr), in_case_, false);
    hooks.finished(std::move(result), message["driver_seconds"]);
    waiting_ = message.value("start", false) && next_ < cases_.size();
    longest_silence_ = 0;
    gone_on_ = went_on ? gone_on_ + 1 : 0;
    if (went_on) begin_case(hooks);
  } else if (event == "payload") {
    payload_ += message["text"].get<std::string>();
  } else if (event == "leaks") {
    message["cases"].get_to(leaks_);
  } else if (event == "problem") {
    trouble_ = message["message"];
    done_ = true;
  } else if (event == "done") {
    done_ = true;
  }
}

void Worker::begin_case(const Hooks& hooks) {
  waiting_ = false;
  current_ = cases_[next_++];
  in_case_ = longest_silence_ = 0;
  hang_expected_ = hooks.starting(*current_);
}

void Worker::start_case(const Hooks& hooks) {
  process_.take_output();
  begin_case(hooks);
  process_.wake();
}

void Worker::check_deadlines(double elapsed, const Hooks& hooks) {
  const std::uint64_t steps = process_.progress().steps;
  silent_ = std::exchange(steps_, steps) == steps ? silent_ + elapsed : 0;
  const bool building = process_.call_in_flight() == "clBuildProgram";
  if (started_ && !building) longest_silence_ = std::max(longest_silence_, silent_);
  if (current_ == nullptr || building) {
    // A driver that hangs as its context is released does so in every worker, so that wait is kept short.
    if (silent_ > (is_leaving() ? deadlines_.silence(CaseInfo{}, false) : deadlines_.start_up_or_build()))
      blame(Status::timeout, fmt::format("hung for {:.1f} s", silent_), hooks);
    return;
  }
  in_case_ += elapsed;
  if (silent_ > deadlines_.silence(*current_, hang_expected_)) {
    blame(Status::timeout, fmt::format("hung for {:.1f} s", silent_), hooks);
  } else if (in_case_ > deadlines_.whole_case(*current_)) {
    blame(Status::timeout, fmt::format("was stopped after {:.1f} s", in_case_), hooks);
  }
}

void Worker::blame(Status status, const std::string& what, const Hooks& hooks) {
  const std::string in_flight = process_.call_in_flight();
  std::string call = in_flight.empty() ? process_.last_call() : in_flight;
  std::string place = call.empty() ? "before any OpenCL call" : (in_flight.empty() ? "after " : "in ") + call;
  if (const std::string kernel = process_.unfinished_kernel(); !kernel.empty() && process_.died_on_driver_thread()) {
    place = fmt::format("on a thread of the driver, with the kernel {} unfinished; the host was {}", kernel,
                        in_flight.empty() ? "in no call" : place);
    call = "clEnqueueNDRangeKernel";
  } else if (!kernel.empty() && status == Status::timeout) {
    place += fmt::format(", with the kernel {} unfinished", kernel);
  }
  if (done_) place = "in its exit handlers";
  process_.kill();
  if (current_ == nullptr) {
    const std::string when = next_ == 0 ? "before its first case" : "after the case " + cases_[next_ - 1]->name;
    const std::string output = process_.take_output();
    trouble_ = trimmed(fmt::format("a worker {} {}, {}. {}", what, place, when, output));
    if (!excused_)
      death_ = Result{.status = status,
                      .call = call,
                      .message = fmt::format("The process {} {}, {}.", what, place, when),
                      .output = output};
    return;
  }
  Result result{.name = current_->name,
                .status = status,
                .requirement = current_->requirement,
                .kind = current_->kind,
                .call = call,
                .message = fmt::format("The process {} {}.", what, place),
                .output = process_.take_output(),
                .seconds = in_case_,
                .payload = std::exchange(payload_, {}),
                .evidence = process_.progress().evidence.text()};
  deadlines_.saw_case(*std::exchange(current_, nullptr), in_case_, status == Status::timeout);
  hooks.finished(std::move(result), in_case_);
}

const CaseInfo* Worker::stop() {
  process_.kill();
  return std::exchange(current_, nullptr);
}

bool Worker::seems_hung() const { return current_ != nullptr && current_->brief && silent_ > 0.1; }

}  // namespace svmcheck
