// What each worker of one device is to run, and what becomes of its results. It knows nothing of processes.
//
// An unexpected failure is tried again alone. If it then passes, the cases that its first worker ran are replayed:
// a failure that returns stands, with those cases; one that does not is flaky. Wrong codes and wrong answers
// are many and nearly always repeat, so they first share one fresh worker, and only the doubtful ones go alone.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "harness/results/model.hpp"

namespace svmcheck {

struct Batch;

struct Task {
  enum class Purpose { first, confirm, retry, replay };

  Purpose purpose = Purpose::first;
  std::vector<const CaseInfo*> cases;
  std::shared_ptr<Batch> origin;
  std::size_t finished = 0;
  unsigned false_starts = 0;
  bool may_share = false;     // Of a retry: a `confirm` task may stand in for it.
  bool hung = false;          // Of a retry: the first attempt ran into its deadline.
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
  // The result of the task's next case.
  void finish_case(Task& task, const Result& result);
  // The task's worker is gone. What it had not finished is taken up again, unless workers keep dying before their
  // first case: then those cases are returned.
  std::vector<const CaseInfo*> end_task(Task& task);
  // Only the failures found so far are still followed up.
  void drop_first_attempts();

 private:
  bool needs_retry(const CaseInfo& info, const Result& result) const;
  Task pop();
  void finish_confirmation(Task retry, const Result* result);
  void finish_retry(Batch& origin, const CaseInfo& info, const Result& result);
  void replay_if_due(const std::shared_ptr<Batch>& origin);
  void settle(const std::string& case_name, const std::function<void(Result&)>& amend = {});

  Hooks hooks_;
  std::deque<Task> tasks_;
  std::map<std::string, Result> unsettled_;
  std::map<std::tuple<std::string, Status, FaultClass>, unsigned> confirmed_;
  bool dropping_ = false;
};

// Splits cases into batches for `workers` workers, a worker getting at least `least` of them.
std::vector<std::vector<const CaseInfo*>> make_batches(const std::vector<const CaseInfo*>& cases,
                                                       const Catalog& catalog, unsigned workers, std::size_t least);

}  // namespace svmcheck
