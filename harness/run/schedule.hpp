// What each worker of one device is to run, and what becomes of its results. It knows nothing of processes.
//
// An unexpected failure is tried again alone. If it then passes, the cases that its first worker ran are replayed:
// a failure that returns stands, with those cases; one that does not is flaky. Wrong codes, and more failures of a
// fault that has shown itself alone, are many and nearly always repeat. So they first share one fresh worker, and only
// those that do not repeat there go alone.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "harness/results/model.hpp"

namespace svmcheck {

struct Batch;

// Failures that are taken for one fault.
using Fault = std::tuple<std::string, Status, FaultClass>;

struct Task {
  enum class Purpose { first, confirm, retry, replay };

  Purpose purpose = Purpose::first;
  std::vector<const CaseInfo*> cases;
  std::shared_ptr<Batch> origin;
  std::size_t finished = 0;
  unsigned false_starts = 0;
  Fault fault;                // Of a retry, like the next three.
  bool may_share = false;     // A `confirm` task may stand in for it.
  bool hung = false;          // The first attempt ran into its deadline.
  bool in_doubt = false;      // The first attempt may have failed through another worker, so this one's result counts.
  std::vector<Task> retries;  // Of a `confirm` task: the one for each of its cases.
};

class Schedule {
 public:
  struct Hooks {
    std::function<bool(const Result&)> expected;
    // A result that is not `settled` will be followed by another for the same case.
    std::function<void(const Result&, bool settled)> record;
  };

  explicit Schedule(Hooks hooks) : hooks_(std::move(hooks)) {}

  void add(std::vector<const CaseInfo*> batch);
  // The task that take() would give; null when there is none for now.
  const Task* peek();
  Task take();
  // Undoes take(), for a task of which nothing has been run.
  void put_back(Task task) { tasks_.push_front(std::move(task)); }
  // The result of the task's next case. A failure `in_doubt` may be another worker's doing, and proves nothing.
  void finish_case(Task& task, const Result& result, bool in_doubt = false);
  // The task's worker is gone. What it had not finished is taken up again, unless workers keep dying before their
  // first case: then those cases are returned.
  std::vector<const CaseInfo*> end_task(Task& task);
  // Only the failures found so far are still followed up.
  void drop_first_attempts();
  // The cases that have failed once, and are still to be run again.
  std::size_t unsettled() const { return unsettled_.size(); }

 private:
  struct Retries {
    unsigned confirmed = 0;
    unsigned passed = 0;
    unsigned under_way = 0;
  };

  bool is_confirmed(const Fault& fault);
  bool can_share(const Task& retry);
  void follow_up(Task retry);
  void queue(Task retry);
  void share_parked();
  void end_retry(const Task& retry);
  void finish_confirmation(Task retry, const Result* result);
  void finish_retry(Batch& origin, const CaseInfo& info, const Result& result);
  void replay_if_due(const std::shared_ptr<Batch>& origin);
  void settle(const std::string& case_name, const std::function<void(Result&)>& amend = {});

  Hooks hooks_;
  std::deque<Task> tasks_;
  std::map<std::string, Result> unsettled_;
  std::vector<Task> parked_;  // Retries that wait for the outcome of others, or for more to share a worker with.
  bool parked_are_due_ = false;
  std::map<Fault, Retries> retries_;
  bool dropping_ = false;
};

}  // namespace svmcheck
