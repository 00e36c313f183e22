#include "harness/run/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <list>
#include <thread>
#include <unordered_map>

#include "harness/os/machine.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/run/arm_svm_cases.hpp"
#include "harness/run/batches.hpp"
#include "harness/run/company.hpp"
#include "harness/run/deadlines.hpp"
#include "harness/run/deaths.hpp"
#include "harness/run/schedule.hpp"
#include "harness/run/worker.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/pairing.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t most_workers_waiting = 16;

// Whether the device has only a preview of an extension that the case rests on.
bool has_only_preview(const Device& device, const CaseInfo& info) {
  return std::ranges::any_of(info.extensions, [&](const std::string& extension) {
    return device.lists("memory_extensions", extension) == false &&
           device.lists("memory_extensions", extension + "_preview") == true;
  });
}

// All that concerns one device.
struct Lane {
  std::size_t index;
  Device& device;
  const BaselineDevice* expected;
  Deadlines deadlines;
  Schedule schedule;
  std::vector<bool> recorded;
  Deaths deaths;
  Company company;
  unsigned width = usual_workers(device);  // Workers at once. The CPU devices have that many between them.
  bool started = false;                    // A worker has got a context on it.

  bool is_cpu() const { return device.type == "cpu"; }
};

struct Assignment {
  Assignment(Lane& its_lane, Task its_task, std::uint64_t seed, bool invalid, bool exits)
      : lane(its_lane),
        task(std::move(its_task)),
        invalid_calls(invalid),
        exit_handlers(exits),
        worker(lane.device, task.cases, seed, exit_handlers, lane.deadlines),
        crowded(lane.company.size() > 0) {
    lane.company.join(worker);
  }
  Assignment(const Assignment&) = delete;
  Assignment& operator=(const Assignment&) = delete;
  ~Assignment() { lane.company.leave(worker); }

  Lane& lane;
  Task task;
  bool invalid_calls;
  bool exit_handlers;
  Worker worker;
  bool crowded;  // Others had the device when it started.
};

// On a device that is no CPU: what is likely to hang it, or needs its memory, or is to show a case's own doing.
bool needs_whole_device(const Task& task) { return task.hung || task.in_doubt || needs_large(task.cases[0]->name); }

// A case that runs alone spends half of its time waiting.
std::size_t halves_of_a_core(const Task& task) { return task.cases[0]->alone ? 1 : 2; }

class Supervisor {
 public:
  Supervisor(Run& run, const Catalog& catalog, const SupervisorOptions& options)
      : run_(run), catalog_(catalog), options_(options) {
    for (std::size_t i = 0; i < catalog.cases.size(); ++i) places_[catalog.cases[i].name] = i;
    const Pairing pairing =
        options.baseline != nullptr ? pair_devices(*options.baseline, run.devices, options.gate.pairs) : Pairing{};
    for (Device& device : run.devices) {
      const std::size_t index = lanes_.size();
      const Schedule::Hooks hooks{
          [this, index](const Result& result) { return !options_.retry || expects(lanes_[index], result); },
          [this, index](const Result& result, bool settled) { record(lanes_[index], result, settled); }};
      lanes_.push_back({index, device,
                        options.baseline != nullptr ? pairing.partner(*options.baseline, index) : nullptr,
                        Deadlines(options.timeout), Schedule(hooks), std::vector<bool>(catalog.cases.size())});
      device.results.clear();
      for (const CaseInfo& info : catalog.cases)
        device.results.push_back(blank(info, Status::notrun, "The run stopped before this case."));
    }
  }

  void run() {
    if (options_.resumed != nullptr) resume(*options_.resumed);
    for (Lane& lane : lanes_) {
      for (const CaseInfo& info : catalog_.cases) {
        if (lacks_arm_svm_for(lane.device, info)) store(lane, blank(info, Status::unsupported, no_arm_svm));
      }
      lane.width = options_.jobs.value_or(lane.width);
      // Where workers take turns, half of the places are kept for those that start meanwhile.
      const unsigned workers =
          takes_turns(lane) ? (lane.width + 1) / 2 : (lane.width + lanes_.size() - 1) / lanes_.size();
      for (auto& batch : make_batches(cases_left(lane), catalog_, lane.device, workers, options_.least_per_worker))
        lane.schedule.add(std::move(batch));
    }
    work(options_.jobs);
    for (Lane& lane : lanes_) {
      for (const Result& warning : lane.company.unexplained(lane.device.results)) record(lane, warning, true);
      // A device that never starts has no verdict, and its cases say why.
      for (const Result& death : lane.deaths.results()) {
        if (lane.started || death.name != process::start) process::add_death(run_, lane.device, death);
      }
    }
    if (os::interrupted()) note("The run was interrupted.");
    if (failed_fast_) note("--fail-fast stopped the run.");
    run_.complete = std::all_of(run_.devices.begin(), run_.devices.end(), [](const Device& device) {
      return std::none_of(device.results.begin(), device.results.end(),
                          [](const Result& result) { return result.status == Status::notrun; });
    });
  }

  std::vector<unsigned> widths() const {
    std::vector<unsigned> widths;
    for (const Lane& lane : lanes_) widths.push_back(lane.width);
    return widths;
  }

 private:
  Result blank(const CaseInfo& info, Status status, const std::string& message) const {
    return {info.name, status, catalog_.requirements.at(info.requirement).fault_class, info.requirement, info.kind,
            "",        message};
  }

  std::vector<const CaseInfo*> cases_left(const Lane& lane) const {
    std::vector<const CaseInfo*> cases;
    for (std::size_t i = 0; i < catalog_.cases.size(); ++i) {
      if (!lane.recorded[i]) cases.push_back(&catalog_.cases[i]);
    }
    if (!run_.selection.shuffle) return cases;
    std::vector<std::pair<std::uint64_t, const CaseInfo*>> keyed;
    keyed.reserve(cases.size());
    for (const CaseInfo* info : cases)
      keyed.emplace_back(stable_hash(fmt::format("{0} {1} {0} shuffled", run_.seed, info->name)), info);
    std::sort(keyed.begin(), keyed.end());
    std::transform(keyed.begin(), keyed.end(), cases.begin(), [](const auto& entry) { return entry.second; });
    return cases;
  }

  // Whatever was running when the run died gets one more try, with nothing beside it, so that the blame is clear.
  void resume(const JournalContents& earlier) {
    for (Lane& lane : lanes_) {
      for (const CaseInfo& info : catalog_.cases) {
        const auto finished = earlier.results.find({lane.index, info.name});
        if (finished != earlier.results.end() && finished->second.status != Status::notrun)
          store(lane, finished->second);
      }
      for (const CaseInfo& info : process::catalog().cases) {
        const auto death = earlier.results.find({lane.index, info.name});
        if (death != earlier.results.end()) lane.deaths.died(death->second);
      }
    }
    for (Lane& lane : lanes_) {
      for (const CaseInfo* info : cases_left(lane)) {
        const auto times = earlier.cut_off.find({lane.index, info->name});
        if (times == earlier.cut_off.end()) continue;
        if (times->second >= 2) {
          record(lane, judged(lane, blank(*info, Status::crash, went_down_twice)), true);
        } else {
          lane.schedule.add({info});
          work(1);
        }
      }
    }
  }

  void work(std::optional<unsigned> jobs) {
    auto last = std::chrono::steady_clock::now();
    while (true) {
      if (os::interrupted()) stop_workers([](const Task& /*task*/) { return true; });
      if (failed_fast_) {
        for (Lane& lane : lanes_) lane.schedule.drop_first_attempts();
        stop_workers([](const Task& task) { return task.purpose == Task::Purpose::first; });
      }
      if (!os::interrupted()) start_workers(jobs);
      if (running_.empty()) return;

      // Each time that the supervisor wakes, it takes a core from a worker.
      if (std::ranges::all_of(running_, &Worker::is_under_way, &Assignment::worker))
        std::this_thread::sleep_for(std::chrono::milliseconds(4));
      std::vector<const os::Child*> processes;
      for (const Assignment& each : running_) processes.push_back(&each.worker.process());
      os::Child::wait_for_any(processes);
      // Time in which the supervisor itself did not run, as after Ctrl-Z, is not held against a worker.
      const auto now = std::chrono::steady_clock::now();
      const double elapsed = std::min(std::chrono::duration<double>(now - std::exchange(last, now)).count(), 0.25);
      running_.remove_if([&](Assignment& each) { return advance(each, elapsed); });
      if (options_.journal != nullptr) options_.journal->sync_now_and_then();
      Advance so_far{done_, lanes_.size() * catalog_.cases.size()};
      for (const Lane& lane : lanes_) so_far.to_retry += lane.schedule.unsettled();
      so_far.done -= so_far.to_retry;
      if (options_.on_progress) options_.on_progress(so_far);
    }
  }

  void start_workers(std::optional<unsigned> jobs) {
    for (bool started = true; started;) {
      started = false;
      for (Lane& lane : lanes_) {
        const Task* task = lane.schedule.peek();
        if (task == nullptr || !has_room(lane, *task, jobs)) continue;
        Task next = lane.schedule.take();
        const CaseInfo& first = *next.cases.front();
        const bool invalid = first.alone || catalog_.requirements.at(first.requirement).about_invalid_call();
        const bool exits = !invalid && next.purpose == Task::Purpose::first && run_.kind == "run";
        running_.emplace_back(lane, std::move(next), run_.seed, invalid, exits);
        started = true;
      }
    }
  }

  // A GPU shares its time out between processes, which changes how a driver's races end.
  bool takes_turns(const Lane& lane) const { return !lane.is_cpu() && !options_.jobs; }

  bool may_start_case(const Assignment& each) const {
    if (!each.lane.is_cpu()) return !takes_turns(each.lane) || each.lane.company.is_turn_of(each.worker);
    const auto needs_this_core = [](const Assignment& other) {
      return other.lane.is_cpu() && needs_two_cores(other.worker);
    };
    return running_.size() < cores_ || std::ranges::none_of(running_, needs_this_core);
  }

  // A resumed run must have a case on the disk before it starts.
  bool may_go_on(const Assignment& each) const {
    return each.lane.is_cpu() && each.task.cases.size() >= protocol::long_batch && options_.resumed == nullptr &&
           may_start_case(each);
  }

  bool has_room(const Lane& lane, const Task& task, std::optional<unsigned> jobs) const {
    if (jobs && running_.size() >= *jobs) return false;
    if (!lane.is_cpu()) {
      const auto keeps_it = [&](const Assignment& each) {
        return &each.lane == &lane && needs_whole_device(each.task);
      };
      return lane.company.size() < (needs_whole_device(task) ? 1 : lane.width) &&
             std::ranges::none_of(running_, keeps_it);
    }
    // A worker that only waits for its deadline, or for late destructors, leaves its core to another.
    const bool will_wait = task.hung && task.cases[0]->brief;
    const auto on_cpu = [](const Assignment& each) { return each.lane.is_cpu(); };
    std::size_t halves = halves_of_a_core(task);
    for (const Assignment& each : running_) {
      if (on_cpu(each) && !each.worker.seems_hung() && !each.worker.is_leaving()) halves += halves_of_a_core(each.task);
    }
    const std::size_t all = std::ranges::count_if(running_, on_cpu);
    return (halves <= 2 * lane.width || will_wait) && all < lane.width + most_workers_waiting;
  }

  template <class Predicate>
  void stop_workers(Predicate which) {
    for (Assignment& each : running_) {
      if (!which(each.task)) continue;
      const CaseInfo* cut = each.worker.stop();
      if (cut != nullptr && journals(each)) options_.journal->stopped(each.lane.index, cut->name);
    }
  }

  bool journals(const Assignment& each) const {
    return options_.journal != nullptr && each.task.purpose == Task::Purpose::first;
  }

  // Returns whether the case is expected to hang. A baseline cannot say how a warning came about; in a brief case it
  // may be a hang.
  bool start_case(const Assignment& each, const CaseInfo& info) {
    if (journals(each)) options_.journal->started(each.lane.index, info.name);
    const Status expected = expectation(each.lane, info.name).value_or(Expectation{}).status;
    return expected == Status::timeout || (expected == Status::warn && info.brief);
  }

  void finish_case(Assignment& each, Result result, double driver_seconds) {
    run_.worker_seconds += result.seconds;
    run_.driver_seconds += driver_seconds;
    if (result.status == Status::crash || result.status == Status::timeout) {
      result.fault_class = catalog_.requirements.at(result.requirement).fault_class;
    }
    const bool failed = is_failure(result.status);
    result = judged(each.lane, std::move(result));
    const bool doubt = failed && in_doubt(each, result) && !expects(each.lane, result);
    if (each.task.in_doubt) each.lane.company.retried(result.name);
    each.lane.schedule.finish_case(each.task, result, doubt);
    // Its context may be lost.
    if (doubt) each.worker.stop();
  }

  static bool in_doubt(Assignment& each, const Result& failure) {
    return !each.lane.is_cpu() && each.lane.company.may_explain(each.worker, failure);
  }

  // True when the worker is gone.
  bool advance(Assignment& each, double elapsed) {
    Lane& lane = each.lane;
    const Worker::Hooks hooks{[&](const CaseInfo& info) { return start_case(each, info); },
                              [&](Result result, double seconds) { finish_case(each, std::move(result), seconds); },
                              [&] { return may_start_case(each); }, [&] { return may_go_on(each); }};
    if (!each.worker.advance(elapsed, hooks, lane.is_cpu() ? 1 : lane.company.starting())) return false;

    // A device may be set up to serve one process at a time.
    if (!lane.is_cpu() && !each.worker.started() && !each.worker.trouble().empty() && !each.worker.death() &&
        (each.crowded || lane.company.size() > 1)) {
      lane.width = 1;
      lane.schedule.put_back(std::move(each.task));
      return true;
    }
    if (!each.worker.trouble().empty()) note(lane.device.title() + ": " + each.worker.trouble());
    if (!each.worker.death() || !in_doubt(each, *each.worker.death())) count_ending(each);
    if (each.task.purpose == Task::Purpose::first) warn_of_leaks(lane, each.worker.leaks());
    if (os::interrupted()) return true;
    for (const CaseInfo* info : lane.schedule.end_task(each.task)) {
      record(lane, blank(*info, Status::notrun, "No worker could run it: " + each.worker.trouble()), true);
    }
    return true;
  }

  void warn_of_leaks(Lane& lane, const std::vector<std::string>& cases) {
    for (const std::string& name : cases) {
      Result result = lane.device.results[places_.at(name)];
      if (result.status != Status::pass) continue;
      result.status = Status::warn;
      result.call = "clReleaseMemObject";
      result.message =
          "A leak: the case passed, but a buffer or image that it released was still alive after its context's release."
          "\nOnly a warning: the specification sets no time for that. Later cases of this scenario may leak too.";
      record(lane, result, true);
    }
  }

  void count_ending(const Assignment& each) {
    Lane& lane = each.lane;
    const CaseInfo& first = *each.task.cases.front();
    const char* name = process::start;
    const auto survived = [&](const char* next) { lane.deaths.survived(std::exchange(name, next)); };
    if (each.worker.started()) survived(each.invalid_calls ? process::end_after_invalid_calls : process::end);
    if (each.worker.wound_up() && each.exit_handlers) survived(process::exit);
    if (each.worker.wound_up() && !each.worker.death()) survived(nullptr);
    lane.started = lane.started || each.worker.started();
    const std::optional<Result>& seen = each.worker.death();
    if (!seen) return;
    Result death = *seen;
    // What follows the only case of a process is no firmer than that case's rule.
    if (each.worker.started() && each.task.cases.size() == 1) {
      death = judged(lane, [&] {
        Result as_case = *seen;
        as_case.name = first.name;
        as_case.requirement = first.requirement;
        as_case.kind = first.kind;
        return as_case;
      }());
      death.kind.clear();
    }
    death.name = name;
    death.requirement = std::ranges::find(process::catalog().cases, name, &CaseInfo::name)->requirement;
    death.fault_class = FaultClass::error_code;
    if (run_.kind == "run") {
      Result last{.name = each.task.cases.at(std::max<std::size_t>(each.task.finished, 1) - 1)->name};
      death.repeat = repeat_command(run_, lane.device, last);
    }
    lane.deaths.died(death);
    if (options_.journal != nullptr) options_.journal->finished(lane.index, death);
    failed_fast_ = failed_fast_ || (options_.fail_fast && lane.started && is_failure(death.status) &&
                                    !expects(lane, death) && expectation(lane, name));
  }

  // Breaking a rule that does not bind the device is at most a warning, even by a crash.
  Result judged(const Lane& lane, Result result) const {
    if (!is_failure(result.status)) return result;
    const Requirement& requirement = catalog_.requirements.at(result.requirement);
    const CaseInfo& info = catalog_.cases[places_.at(result.name)];
    const bool preview = has_only_preview(lane.device, info);
    if (requirement.binds(version_for(lane.device, info)) && !preview) return result;
    result.first_status = std::exchange(result.status, Status::warn);
    if (preview) {
      result.message += "\nOnly a warning: the device has a preview of the extension, older than its specification.";
      return result;
    }
    result.message += requirement.since.empty()
                          ? "\nOnly a warning: the specification leaves this open."
                          : fmt::format("\nOnly a warning: the rule is firm from OpenCL {}, and the device has {}.",
                                        requirement.since, lane.device.opencl_version());
    return result;
  }

  std::optional<Expectation> expectation(const Lane& lane, const std::string& case_name) const {
    return options_.baseline != nullptr ? options_.baseline->expectation(lane.expected, case_name, run_, lane.device)
                                        : Expectation{};
  }

  bool expects(const Lane& lane, const Result& result) const {
    const std::optional<Expectation> expected = expectation(lane, result.name);
    return expected && is_expected(*expected, result);
  }

  void store(Lane& lane, const Result& result) {
    const std::size_t place = places_.at(result.name);
    if (!lane.recorded[place]) ++done_;
    lane.recorded[place] = true;
    lane.device.results[place] = result;
    lane.device.results[place].loader =
        !lane.device.loader.empty() && catalog_.requirements.at(catalog_.cases[place].requirement).loader;
  }

  void record(Lane& lane, const Result& result, bool settled) {
    store(lane, result);
    if (options_.journal != nullptr) options_.journal->finished(lane.index, result);
    const bool expected = expects(lane, result);
    if (settled && options_.on_result) options_.on_result(lane.device, result, expected);
    const bool stops_gate = is_failure(result.status) && !expected &&
                            (options_.gate.strict || expectation(lane, result.name)) &&
                            counts_for_gate(result, catalog_.requirements.at(result.requirement), options_.gate);
    failed_fast_ = failed_fast_ || (options_.fail_fast && stops_gate);
  }

  void note(const std::string& text) {
    if (run_.notes.size() < 100 && std::find(run_.notes.begin(), run_.notes.end(), text) == run_.notes.end())
      run_.notes.push_back(text);
  }

  Run& run_;
  const Catalog& catalog_;
  const SupervisorOptions& options_;
  std::unordered_map<std::string_view, std::size_t> places_;
  std::deque<Lane> lanes_;
  std::list<Assignment> running_;
  const unsigned cores_ = os::usable_cores();
  std::size_t done_ = 0;
  bool failed_fast_ = false;
};

}  // namespace

std::vector<unsigned> supervise(Run& run, const Catalog& catalog, const SupervisorOptions& options) {
  Supervisor supervisor(run, catalog, options);
  supervisor.run();
  return supervisor.widths();
}

}  // namespace svmcheck
