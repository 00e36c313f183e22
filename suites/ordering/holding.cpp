#include "suites/ordering/holding.hpp"

namespace svmcheck {

HoldCheck::HoldCheck(Case& test) : idle_(test.make_queue()), scratch_(test.allocate(kind_named("copy_host_ptr"), 64)) {}

void HoldCheck::expect_held(Latch& latch, const std::vector<cl_command_queue>& queues, cl_event held, const char* call,
                            const std::function<bool()>& early) {
  // Nothing promises that a flush returns, or that another queue moves, while a command waits.
  // A short delay would also run out on a busy machine and hide the fault, so only a driver that stalls gets one.
  static std::atomic<bool> stalls = false;
  latch.open_within(std::chrono::milliseconds(stalls ? 30 : 500));
  for (cl_command_queue queue : queues) check(cl::api::clFlush(queue));
  for (int round = 0; round < 4; ++round) {
    std::this_thread::yield();
    scratch_.fill({idle_}, scratch_.whole(), 4);
    check(cl::api::clFinish(idle_));
  }
  expect_true(latch.holds_back(held) && (!(early && early()) || latch.opened()), FaultClass::ordering, call,
              std::string(call) + " completed while a user event that it had to wait for was still unset.");
  stalls = latch.opened();
  latch.open();
}

void expect_waited(const Latch& latch, const char* call, const std::string& wait) {
  if (latch.was_waited_for()) return;
  report({FaultClass::ordering, call, wait + " returned while a user event in front of a command was still unset."});
  throw CaseOver();
}

}  // namespace svmcheck
