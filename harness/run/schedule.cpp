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
};

namespace {

constexpr std::size_t most_cases_named = 100;

void make_flaky(Result& result) {
  result.first_status = result.status;
  result.status = Status::flaky;
  result.message += "\nIt passed when it was run again.";
}

// The wrong codes of isolated cases count as one fault for each scenario, since each retry of those takes a process.
std::tuple<std::string, Status, FaultClass> fault_of(const CaseInfo& info, const Result& result) {
  const bool by_scenario = info.alone && result.severity() == Severity::wrong_code;
  const std::string scenario(scenario_of(info.name));
  return {by_scenario ? scenario : result.requirement, result.status, result.fault_class};
}

}  // namespace

void Schedule::add(std::vector<const CaseInfo*> batch) {
  tasks_.push_back({Task::Purpose::first, std::move(batch), std::make_shared<Batch>()});
}

// One fault can fail hundreds of cases. Once it has shown itself in fresh workers, more of them would only cost time.
bool Schedule::needs_retry(const CaseInfo& info, const Result& result) const {
  const auto seen = confirmed_.find(fault_of(info, result));
  return seen == confirmed_.end() ||
         seen->second < (severity_of(Status::fail, result.fault_class) == Severity::wrong_code ? 1U : 3U);
}

const Task* Schedule::peek() {
  while (!tasks_.empty() && tasks_.front().purpose == Task::Purpose::retry &&
         !needs_retry(*tasks_.front().cases[0], unsettled_.at(tasks_.front().cases[0]->name))) {
    const Task spared = pop();
    settle(spared.cases[0]->name);
    --spared.origin->retries_left;
    replay_if_due(spared.origin);
  }
  return tasks_.empty() ? nullptr : &tasks_.front();
}

Task Schedule::pop() {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

Task Schedule::take() {
  const auto may_share = [](const Task& task) { return task.may_share; };
  if (!tasks_.front().may_share || std::count_if(tasks_.begin(), tasks_.end(), may_share) < 2) return pop();
  // Backwards, so that a failure which needs the case before it does not find that case there again.
  Task shared{Task::Purpose::confirm};
  std::copy_if(tasks_.rbegin(), tasks_.rend(), std::back_inserter(shared.retries), may_share);
  std::erase_if(tasks_, may_share);
  for (const Task& retry : shared.retries) shared.cases.push_back(retry.cases[0]);
  return shared;
}

// `result` is null for a case that the shared worker did not reach.
void Schedule::finish_confirmation(Task retry, const Result* result) {
  const Result& first = unsettled_.at(retry.cases[0]->name);
  if (result != nullptr && result->status == first.status && result->fault_class == first.fault_class) {
    finish_retry(*retry.origin, *retry.cases[0], *result);
    --retry.origin->retries_left;
    replay_if_due(retry.origin);
  } else {
    retry.may_share = false;
    tasks_.push_back(std::move(retry));
  }
}

void Schedule::finish_case(Task& task, const Result& result) {
  const CaseInfo* info = task.cases.at(task.finished++);
  if (task.purpose == Task::Purpose::confirm) return finish_confirmation(task.retries[task.finished - 1], &result);
  Batch& origin = *task.origin;
  if (task.purpose == Task::Purpose::retry) return finish_retry(origin, *info, result);
  if (task.purpose == Task::Purpose::replay) {
    if (!is_failure(result.status) || origin.passed_alone.erase(result.name) == 0) return;
    const std::size_t earlier = task.finished - 1;
    return settle(result.name, [&](Result& first) {
      first.message += fmt::format("\nIt passes alone, and fails again after the {} before it in its worker.",
                                   counted(earlier, "case"));
      for (std::size_t i = earlier - std::min(earlier, most_cases_named); i < earlier; ++i)
        first.after.push_back(task.cases[i]->name);
    });
  }

  origin.ran.push_back(info);
  const bool retry = is_failure(result.status) && !hooks_.expected(result) && needs_retry(*info, result);
  hooks_.record(result, !retry);
  if (!retry) return;
  unsettled_[result.name] = result;
  ++origin.retries_left;
  // A hang is cheap to wait for beside other work, so it goes first.
  Task again{Task::Purpose::retry, {info}, task.origin};
  again.may_share = result.severity() == Severity::wrong_code && !info->alone;
  again.hung = result.status == Status::timeout;
  if (again.hung) {
    tasks_.push_front(std::move(again));
  } else {
    tasks_.push_back(std::move(again));
  }
}

void Schedule::finish_retry(Batch& origin, const CaseInfo& info, const Result& result) {
  if (result.status == Status::notrun) return settle(result.name);
  if (!is_failure(result.status)) {
    if (origin.ran.front()->name == result.name) return settle(result.name, make_flaky);
    origin.passed_alone.insert(result.name);
    return;
  }
  ++confirmed_[fault_of(info, result)];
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
  std::vector<const CaseInfo*> left(task.cases.begin() + task.finished, task.cases.end());
  if (task.purpose == Task::Purpose::confirm) {
    for (std::size_t i = task.finished; i < task.retries.size(); ++i) finish_confirmation(task.retries[i], nullptr);
    return {};
  }
  if (task.purpose == Task::Purpose::replay) {
    for (const std::string& name : std::exchange(task.origin->passed_alone, {})) settle(name, make_flaky);
    return {};
  }
  if (task.purpose == Task::Purpose::retry) {
    if (!left.empty()) settle(left[0]->name);
    --task.origin->retries_left;
    replay_if_due(task.origin);
    return {};
  }
  task.origin->ended = true;
  replay_if_due(task.origin);
  if (left.empty() || dropping_) return {};
  const unsigned false_starts = task.finished == 0 ? task.false_starts + 1 : 0;
  if (false_starts >= 2) return left;
  tasks_.push_front({Task::Purpose::first, std::move(left), std::make_shared<Batch>(), 0, false_starts});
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
  dropping_ = true;
  std::erase_if(tasks_, [](const Task& task) { return task.purpose == Task::Purpose::first; });
}

std::vector<std::vector<const CaseInfo*>> make_batches(const std::vector<const CaseInfo*>& cases,
                                                       const Catalog& catalog, unsigned workers, std::size_t least) {
  // A driver that accepts an invalid call may damage its own state, so those cases stay apart from the rest.
  std::vector<std::vector<const CaseInfo*>> batches;
  std::vector<const CaseInfo*> invalid_calls;
  std::vector<const CaseInfo*> programs;
  for (const CaseInfo* info : cases) {
    if (info->alone) {
      batches.push_back({info});
    } else {
      (catalog.requirements.at(info->requirement).fault_class == FaultClass::error_code ? invalid_calls : programs)
          .push_back(info);
    }
  }
  // They go first: theirs is the longest of the small batches, and what it builds may spare the others a build.
  if (!invalid_calls.empty()) batches.insert(batches.begin(), std::move(invalid_calls));
  if (programs.empty()) return batches;

  // Neighbours use the same kernels, and each worker must build those that it uses.
  const std::size_t count = std::clamp<std::size_t>(programs.size() / least, 1, workers);
  const std::size_t first = batches.size();
  batches.resize(first + count);
  for (std::size_t i = 0; i < programs.size(); ++i) batches[first + i * count / programs.size()].push_back(programs[i]);
  return batches;
}

}  // namespace svmcheck
