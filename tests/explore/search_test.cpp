#include "harness/explore/search.hpp"

#include <gtest/gtest.h>

#include "harness/explore/model.hpp"

namespace svmcheck::explore {
namespace {

// Stands for a device on which a sequence ends as `outcome` says.
Search searched(const std::function<Result(const Sequence&)>& outcome, const Limits& limits = {.sequences = 150}) {
  Search search({}, 1, [outcome](const Batch& batch) {
    std::vector<Result> results;
    for (const Sequence& sequence : batch.sequences) {
      EXPECT_EQ(objection_to(sequence, {}), "");
      results.push_back(outcome(sequence));
      if (batch.stop_at_failure && is_failure(results.back().status)) break;
    }
    return results;
  });
  search.run(limits, [](const Discovery& /*found*/) {});
  return search;
}

Result two_faults(const Sequence& sequence) {
  for (const Step& step : sequence.steps) {
    if (step.op == Op::fill && step.size > 4096) return {.status = Status::fail, .call = "fill"};
    if (step.op == Op::unmap && step.queue != 0) return {.status = Status::crash, .call = "unmap"};
  }
  return {.status = Status::pass};
}

TEST(Search, ShrinksEachFaultAndReportsItOnce) {
  const Search search = searched(two_faults);
  ASSERT_EQ(search.discoveries().size(), 2U);
  for (const Discovery& found : search.discoveries()) {
    EXPECT_LE(found.sequence.steps.size(), 4U) << to_text(found.sequence);
    EXPECT_GT(found.sightings, 1U);
    EXPECT_EQ(two_faults(found.sequence).status, found.result.status);
  }
}

TEST(Search, TakesCrashesWithTheSameLastWordsForOneFault) {
  const Search search = searched([](const Sequence& sequence) {
    for (const Step& step : sequence.steps) {
      if (step.op == Op::fill || step.op == Op::unmap)
        return Result{.status = Status::crash, .call = std::string(name_of(step.op)), .output = "lock.c:668 failed"};
    }
    return Result{.status = Status::pass};
  });
  EXPECT_EQ(search.discoveries().size(), 1U);
}

// Every plain buffer is filled by the call that the first fault is about.
TEST(Search, HidesNoFaultBehindTheCallsThatMakeMemory) {
  bool first_seen = false;
  const Search search = searched(
      [&](const Sequence& sequence) {
        const auto kind_of = [&](Id id) { return sequence.steps.at(id - 1).kind; };
        for (const Step& step : sequence.steps) {
          if (step.op == Op::copy && kind_of(step.memory) == &kind_named("buffer") &&
              kind_of(step.source) == &host_kind) {
            // The second fault shows only once the first is shrunk.
            first_seen = first_seen || sequence.steps.size() <= 4;
            return Result{.status = Status::fail, .call = "write"};
          }
          if (first_seen && step.op == Op::fill && kind_of(step.memory) == &kind_named("buffer"))
            return Result{.status = Status::fail, .call = "fill"};
        }
        return Result{.status = Status::pass};
      },
      {.sequences = 500});
  EXPECT_EQ(search.discoveries().size(), 2U);
}

TEST(Search, RepeatsASequenceWhoseFaultNeedsManyRuns) {
  Number runs = 0;
  const Search search = searched([&](const Sequence& sequence) {
    return Result{.status = ++runs == 1 || sequence.rounds >= 50 ? Status::fail : Status::pass};
  });
  ASSERT_EQ(search.discoveries().size(), 1U);
  EXPECT_EQ(search.discoveries()[0].sequence.rounds, 64U);
}

TEST(Search, KeepsAFailureThatNeverReturnsAsFlaky) {
  Number runs = 0;
  const Search search =
      searched([&](const Sequence&) { return Result{.status = ++runs == 3 ? Status::crash : Status::pass}; });
  ASSERT_EQ(search.discoveries().size(), 1U);
  EXPECT_EQ(search.discoveries()[0].result.status, Status::flaky);
  EXPECT_EQ(search.passed(), 149U);
}

TEST(Search, CountsNothingThatDidNotRun) {
  const Search search = searched([](const Sequence&) { return Result{.status = Status::notrun}; });
  EXPECT_EQ(search.tried(), 0U);
  EXPECT_TRUE(search.untested());
}

}  // namespace
}  // namespace svmcheck::explore
