#include "harness/run/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck {

// One worker's first attempts, and the follow-up of their failures.
struct Batch {
  std::vector<const CaseInfo*> ran;
  std::set<std::string> passed_alone;
  unsigned retries_left = 0;
  bool ended = false;
  // This worker or one that took over from it has cases left.
  std::shared_ptr<bool> goes_on = std::make_shared<bool>(true);
};

namespace {

constexpr std::size_t most_cases_named = 100;
constexpr double seconds_of_a_quick_case = 0.005;

void make_flaky(Result& result) {
  result.first_status = result.status;
  result.status = Status::flaky;
  result.message += "\nIt passed when it was run again.";
}

// The wrong codes of isolated cases count as one fault for each scenario, since each retry of those takes a process.
Fault fault_of(const CaseInfo& info, const Result& result) {
  const bool by_scenario = info.alone && result.severity() == Severity::wrong_code;
  const std::string scenario(scenario_of(info.name));
  return {by_scenario ? scenario : result.requirement, result.status, result.fault_class};
}

bool is_wrong_code(const Fault& fault) {
  return severity_of(Status::fail, std::get<FaultClass>(fault)) == Severity::wrong_code;
}

// One fault can fail hundreds of cases. Once it has shown itself in fresh workers, more of them would only cost time.
unsigned confirmations_for(const Fault& fault) { return is_wrong_code(fault) ? 1 : 3; }

Result not_yet_run(const Result& result) {
  return {result.name,
          Status::notrun,
          result.fault_class,
          result.requirement,
          result.kind,
          "",
          "Another worker may have held the device up, and the run stopped before this case was tried again."};
}

}  // namespace

void Schedule::add(std::vector<const CaseInfo*> batch) {
  tasks_.push_back({Task::Purpose::first, std::move(batch), std::make_shared<Batch>()});
}

bool Schedule::is_confirmed(const Fault& fault) { return retries_[fault].confirmed >= confirmations_for(fault); }

bool Schedule::can_share(const Task& retry) {
  return retry.may_share && (is_wrong_code(retry.fault) || retries_[retry.fault].confirmed > 0);
}

// Spares the retry, queues it or parks it. The more of a fault's retries pass, the more of them run at once.
void Schedule::follow_up(Task retry) {
  const Retries& so_far = retries_[retry.fault];
  const unsigned at_once = retry.may_share ? 1 : confirmations_for(retry.fault) - so_far.confirmed;
  if (is_confirmed(retry.fault)) {
    settle(retry.cases[0]->name);
    --retry.origin->retries_left;
    replay_if_due(retry.origin);
  } else if (can_share(retry) || so_far.under_way >= at_once + so_far.passed) {
    parked_.push_back(std::move(retry));
  } else {
    queue(std::move(retry));
  }
}

void Schedule::queue(Task retry) {
  ++retries_[retry.fault].under_way;
  // A hang is cheap to wait for beside other work, so it goes first.
  if (retry.hung) {
    tasks_.push_front(std::move(retry));
  } else {
    tasks_.push_back(std::move(retry));
  }
}

void Schedule::share_parked() {
  std::vector<Task> waiting = std::exchange(parked_, {});
  // Backwards, so that a failure which needs the case before it does not find that case there again.
  std::ranges::reverse(waiting);
  // All quick wrong codes go. A slow one goes only if none of those can confirm its fault.
  const auto costs_little = [&](const Task& retry) {
    return is_wrong_code(retry.fault) && unsettled_.at(retry.cases[0]->name).seconds < seconds_of_a_quick_case;
  };
  std::stable_partition(waiting.begin(), waiting.end(), costs_little);
  Task shared{Task::Purpose::confirm};
  for (Task& retry : waiting) {
    Retries& so_far = retries_[retry.fault];
    const bool wanted = costs_little(retry) || so_far.confirmed + so_far.under_way < confirmations_for(retry.fault);
    const bool goes = wanted && can_share(retry) && !*retry.origin->goes_on;
    so_far.under_way += goes ? 1 : 0;
    (goes ? shared.retries : parked_).push_back(std::move(retry));
  }
  std::ranges::reverse(parked_);
  // An invalid call may damage the process for what follows.
  std::stable_partition(shared.retries.begin(), shared.retries.end(),
                        [](const Task& retry) { return !is_wrong_code(retry.fault); });
  for (const Task& retry : shared.retries) shared.cases.push_back(retry.cases[0]);
  if (!shared.cases.empty()) tasks_.push_back(shared.cases.size() == 1 ? shared.retries[0] : shared);
}

const Task* Schedule::peek() {
  if (tasks_.empty() && std::exchange(parked_are_due_, false)) {
    for (Task& retry : std::exchange(parked_, {})) follow_up(std::move(retry));
    share_parked();
  }
  return tasks_.empty() ? nullptr : &tasks_.front();
}

Task Schedule::take() {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

void Schedule::end_retry(const Task& retry) {
  --retries_[retry.fault].under_way;
  --retry.origin->retries_left;
  replay_if_due(retry.origin);
}

// Without a `result`, or with another than the first, the case is left to go alone.
void Schedule::finish_confirmation(Task retry, const Result* result) {
  const Result& first = unsettled_.at(retry.cases[0]->name);
  if (result != nullptr && result->status == first.status && result->fault_class == first.fault_class) {
    finish_retry(*retry.origin, *retry.cases[0], *result);
    end_retry(retry);
  } else {
    --retries_[retry.fault].under_way;
    retry.may_share = false;
    parked_.push_back(std::move(retry));
  }
}

void Schedule::finish_case(Task& task, const Result& result, bool in_doubt) {
  const CaseInfo* info = task.cases.at(task.finished++);
  if (task.purpose == Task::Purpose::confirm)
    return finish_confirmation(task.retries[task.finished - 1], in_doubt ? nullptr : &result);
  Batch& origin = *task.origin;
  if (task.in_doubt) return settle(result.name, [&](Result& first) { first = result; });
  if (task.purpose == Task::Purpose::retry) {
    retries_[task.fault].passed += is_failure(result.status) ? 0 : 1;
    return in_doubt ? settle(result.name) : finish_retry(origin, *info, result);
  }
  if (task.purpose == Task::Purpose::replay) {
    if (!is_failure(result.status) || in_doubt || origin.passed_alone.erase(result.name) == 0) return;
    const std::size_t earlier = task.finished - 1;
    return settle(result.name, [&](Result& first) {
      first.message += fmt::format("\nIt passes alone, and fails again after the {} before it in its worker.",
                                   counted(earlier, "case"));
      for (std::size_t i = earlier - std::min(earlier, most_cases_named); i < earlier; ++i)
        first.after.push_back(task.cases[i]->name);
    });
  }

  // The retries need not wait for the worker's end.
  if (task.finished == task.cases.size()) {
    *origin.goes_on = false;
    parked_are_due_ = true;
  }
  // A replay is to spare the device what may have held it up.
  if (!in_doubt) origin.ran.push_back(info);
  const bool retry =
      in_doubt || (is_failure(result.status) && !hooks_.expected(result) && !is_confirmed(fault_of(*info, result)));
  hooks_.record(in_doubt ? not_yet_run(result) : result, !retry);
  if (!retry) return;
  unsettled_[result.name] = in_doubt ? not_yet_run(result) : result;
  ++origin.retries_left;
  Task again{Task::Purpose::retry, {info}, task.origin};
  again.fault = fault_of(*info, result);
  again.may_share = result.status == Status::fail && !info->alone;
  again.hung = result.status == Status::timeout && !in_doubt;
  again.in_doubt = in_doubt;
  in_doubt ? queue(std::move(again)) : follow_up(std::move(again));
}

void Schedule::finish_retry(Batch& origin, const CaseInfo& info, const Result& result) {
  if (result.status == Status::notrun) return settle(result.name);
  if (!is_failure(result.status)) {
    if (origin.ran.front()->name == result.name) return settle(result.name, make_flaky);
    origin.passed_alone.insert(result.name);
    return;
  }
  ++retries_[fault_of(info, result)].confirmed;
  // What it does alone is what the command in the report will show; but worse evidence is never dropped.
  settle(result.name, [&](Result& first) {
    // Whether a known mishandling of an invalid call also kills the process can turn on what lay in memory before.
    const bool by_chance = first.status == Status::crash && first.fault_class == FaultClass::error_code &&
                           !result.refused && result.severity() == Severity::wrong_code && hooks_.expected(result);
    const std::string note = by_chance ? "\nAfter other cases, and not alone, it also crashed: " + first.message : "";
    if (by_chance || result.severity() >= first.severity()) first = result;
    first.message += note;
  });
}

std::vector<const CaseInfo*> Schedule::end_task(Task& task) {
  parked_are_due_ = true;
  std::vector<const CaseInfo*> left(task.cases.begin() + task.finished, task.cases.end());
  if (task.purpose == Task::Purpose::confirm) {
    // What it has not reached may share the next worker, unless workers die before their first case.
    for (std::size_t i = task.retries.size(); i-- > task.finished;) {
      finish_confirmation(task.retries[i], nullptr);
      parked_.back().may_share = task.finished > 0;
    }
    return {};
  }
  if (task.purpose == Task::Purpose::replay) {
    for (const std::string& name : std::exchange(task.origin->passed_alone, {})) settle(name, make_flaky);
    return {};
  }
  if (task.purpose == Task::Purpose::retry) {
    if (!left.empty()) settle(left[0]->name);
    end_retry(task);
    return {};
  }
  task.origin->ended = true;
  replay_if_due(task.origin);
  const unsigned false_starts = task.finished == 0 ? task.false_starts + 1 : 0;
  *task.origin->goes_on = !left.empty() && !dropping_ && false_starts < 2;
  if (!*task.origin->goes_on) return dropping_ ? std::vector<const CaseInfo*>() : left;
  const auto rest = std::make_shared<Batch>(Batch{.goes_on = task.origin->goes_on});
  tasks_.push_front({Task::Purpose::first, std::move(left), rest, 0, false_starts});
  return {};
}

// One replay serves all the failures of a worker that passed alone.
void Schedule::replay_if_due(const std::shared_ptr<Batch>& origin) {
  if (!origin->ended || origin->retries_left > 0 || origin->passed_alone.empty()) return;
  std::vector<const CaseInfo*> cases = origin->ran;
  while (!origin->passed_alone.contains(cases.back()->name)) cases.pop_back();
  tasks_.push_back({Task::Purpose::replay, std::move(cases), origin});
}

void Schedule::settle(const std::string& case_name, const std::function<void(Result&)>& amend) {
  Result result = std::move(unsettled_.extract(case_name).mapped());
  if (amend) amend(result);
  hooks_.record(result, true);
}

void Schedule::drop_first_attempts() {
  dropping_ = parked_are_due_ = true;
  for (const Task& task : tasks_) {
    if (task.purpose == Task::Purpose::first) *task.origin->goes_on = false;
  }
  std::erase_if(tasks_, [](const Task& task) { return task.purpose == Task::Purpose::first; });
}

}  // namespace svmcheck
