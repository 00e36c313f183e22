#include "harness/run/schedule.hpp"

#include "harness/run/batches.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

// Plays the workers of one batch. A crash ends its worker.
struct Rehearsal {
  // How a case ends, given those that its process ran before it.
  using Driver = std::function<Result(const std::string& name, const Lines& earlier)>;

  Rehearsal(const Lines& names, const Driver& driver, std::optional<Status> expected = {}) {
    std::deque<CaseInfo> cases;
    std::vector<const CaseInfo*> batch;
    for (const std::string& name : names)
      batch.push_back(&cases.emplace_back(CaseInfo{.name = name, .alone = name.starts_with("alone.")}));
    Schedule schedule({[&](const Result& result) { return result.status == expected; },
                       [&](const Result& result, bool final) {
                         EXPECT_TRUE(!final || settled.emplace(result.name, result).second) << result.name;
                       }});
    schedule.add(batch);
    while (schedule.peek() != nullptr) {
      Task task = schedule.take();
      Lines& ran = workers.emplace_back();
      for (const CaseInfo* info : task.cases) {
        const Result result = driver(info->name, ran);
        ran.push_back(info->name);
        schedule.finish_case(task, result);
        if (result.status == crash) break;
      }
      schedule.end_task(task);
    }
  }

  std::map<std::string, Result> settled;
  std::vector<Lines> workers;
};

Rehearsal::Driver failing_in_b(Status status) {
  return [=](const std::string& name, const Lines&) { return outcome(name, name == "b" ? status : pass); };
}

TEST(Schedule, ACrashCostsOneCaseAndIsTriedAgainAlone) {
  const Rehearsal played({"a", "b", "c"}, failing_in_b(crash));
  EXPECT_EQ(played.workers, (std::vector<Lines>{{"a", "b"}, {"c"}, {"b"}}));
  EXPECT_EQ(played.settled.at("b").status, crash);
  EXPECT_EQ(played.settled.at("c").status, pass);
}

TEST(Schedule, DoesNotRetryWhatIsExpected) {
  EXPECT_EQ(Rehearsal({"a", "b"}, failing_in_b(fail), fail).workers.size(), 1U);
}

TEST(Schedule, AKnownWrongCodeStandsWhenItsCallCrashesOnlyAfterOthers) {
  const auto settled = [](FaultClass fault_class, std::optional<Status> expected) {
    const auto driver = [&](const std::string& name, const Lines& earlier) {
      Result result = outcome(name, name == "a" ? pass : earlier.empty() ? fail : crash);
      result.fault_class = fault_class;
      return result;
    };
    return Rehearsal({"a", "b"}, driver, expected).settled.at("b");
  };
  EXPECT_EQ(settled(FaultClass::error_code, fail).status, fail);
  EXPECT_TRUE(holds(settled(FaultClass::error_code, fail).message, "it also crashed"));
  EXPECT_EQ(settled(FaultClass::error_code, std::nullopt).status, crash);
  EXPECT_EQ(settled(FaultClass::data, fail).status, crash);
}

TEST(Schedule, AFailureThatNeedsEarlierCasesNamesThem) {
  const Rehearsal played({"a", "b", "c"}, [](const std::string& name, const Lines& earlier) {
    return outcome(name, name == "b" && !earlier.empty() ? fail : pass);
  });
  EXPECT_EQ(played.workers, (std::vector<Lines>{{"a", "b", "c"}, {"b"}, {"a", "b"}}));
  EXPECT_EQ(played.settled.at("b").status, fail);
  EXPECT_EQ(played.settled.at("b").after, Lines{"a"});
}

TEST(Schedule, AFailureThatNeverReturnsIsFlakyWithItsFirstEvidence) {
  int tries = 0;
  const Rehearsal played({"a", "b"}, [&](const std::string& name, const Lines&) {
    Result result = outcome(name, name == "b" && ++tries == 1 ? crash : pass);
    result.message = "try " + std::to_string(tries);
    return result;
  });
  const Result& result = played.settled.at("b");
  EXPECT_EQ(result.status, flaky);
  EXPECT_EQ(result.first_status, crash);
  EXPECT_TRUE(holds(result.message, "try 1"));
}

TEST(Schedule, StopsRetryingAFaultOnceItIsConfirmed) {
  const auto retries = [](FaultClass fault_class) {
    const Rehearsal played({"s.a.1", "s.a.2", "s.a.3", "s.a.4", "s.a.5"},
                           [&](const std::string& name, const Lines&) { return outcome(name, fail, fault_class); });
    EXPECT_EQ(played.settled.size(), 5U);
    return played.workers.size() - 1;
  };
  EXPECT_EQ(retries(error_code), 1U);
  EXPECT_EQ(retries(data), 2U);
}

TEST(Schedule, AFaultIsConfirmedAloneAndThenTwiceInASharedWorker) {
  const Lines batch{"s.a.1", "s.a.2", "s.a.3", "s.a.4"};
  const Rehearsal played(batch, [](const std::string& name, const Lines&) { return outcome(name, fail, data); });
  EXPECT_EQ(played.workers, (std::vector<Lines>{batch, {"s.a.1"}, {"s.a.4", "s.a.3"}}));
  EXPECT_EQ(played.settled.size(), 4U);
}

TEST(Schedule, FailuresThatNeedEarlierCasesNeverShareARetry) {
  const Rehearsal played({"s.a.1", "s.a.2", "s.a.3", "s.a.4"}, [](const std::string& name, const Lines& earlier) {
    return outcome(name, earlier.empty() ? pass : fail, data);
  });
  for (const char* name : {"s.a.2", "s.a.3", "s.a.4"}) EXPECT_FALSE(played.settled.at(name).after.empty()) << name;
}

TEST(Schedule, AFailureInDoubtGivesWayToItsRetry) {
  const CaseInfo info{"a"};
  std::vector<std::pair<Status, bool>> recorded;
  Schedule schedule({[](const Result&) { return true; },
                     [&](const Result& result, bool settled) { recorded.emplace_back(result.status, settled); }});
  schedule.add({&info});
  for (const bool first : {true, false}) {
    ASSERT_NE(schedule.peek(), nullptr);
    Task task = schedule.take();
    EXPECT_EQ(task.in_doubt, !first);
    EXPECT_EQ(schedule.unsettled(), first ? 0U : 1U);
    schedule.finish_case(task, outcome("a", first ? Status::timeout : pass), first);
    schedule.end_task(task);
  }
  EXPECT_EQ(recorded, (std::vector<std::pair<Status, bool>>{{Status::notrun, false}, {pass, true}}));
  EXPECT_EQ(schedule.peek(), nullptr);
}

TEST(Schedule, RetriesOneWrongCodeOfAnIsolatedScenario) {
  const Rehearsal played({"alone.a.1", "alone.a.2", "alone.b.1"}, [](const std::string& name, const Lines&) {
    Result result = outcome(name, fail, error_code);
    result.requirement = name;
    return result;
  });
  EXPECT_EQ(played.workers,
            (std::vector<Lines>{{"alone.a.1", "alone.a.2", "alone.b.1"}, {"alone.a.1"}, {"alone.b.1"}}));
}

TEST(Schedule, WrongCodesShareARetryAndOnlyTheDoubtfulGoAlone) {
  // s.c fails only when s.b has run before it.
  const Rehearsal played({"s.a", "s.b", "s.c"}, [](const std::string& name, const Lines& earlier) {
    return outcome(name, name != "s.c" || !earlier.empty() ? fail : pass, error_code);
  });
  const Lines batch{"s.a", "s.b", "s.c"};
  EXPECT_EQ(played.workers, (std::vector<Lines>{batch, {"s.c", "s.b", "s.a"}, {"s.c"}, batch}));
  EXPECT_EQ(played.settled.at("s.a").after, Lines{});
  EXPECT_EQ(played.settled.at("s.c").after, (Lines{"s.a", "s.b"}));
}

TEST(Schedule, ASlowWrongCodeIsRetriedOnlyWhereNoQuickOneConfirmsItsFault) {
  const auto retried = [](const Lines& batch) {
    const Rehearsal played(batch, [](const std::string& name, const Lines&) {
      Result result = outcome(name, fail, error_code);
      result.seconds = name.starts_with("s.a.slow") ? 1 : 0;
      return result;
    });
    EXPECT_EQ(played.settled.size(), batch.size());
    return std::vector(played.workers.begin() + 1, played.workers.end());
  };
  EXPECT_EQ(retried({"s.a.quick", "s.a.slow"}), std::vector<Lines>{{"s.a.quick"}});
  EXPECT_EQ(retried({"s.a.slow_1", "s.a.slow_2"}), std::vector<Lines>{{"s.a.slow_2"}});
}

TEST(Schedule, GivesUpWhenWorkersKeepDyingBeforeTheirFirstCase) {
  const CaseInfo info{"a"};
  Schedule schedule({});
  schedule.add({&info});
  for (const std::size_t given_up : {0, 1}) {
    ASSERT_NE(schedule.peek(), nullptr);
    Task task = schedule.take();
    EXPECT_EQ(schedule.end_task(task).size(), given_up);
  }
  EXPECT_EQ(schedule.peek(), nullptr);
}

TEST(ScheduleProperty, EveryCaseSettlesOnceAndAFirstFailureNeverBecomesAPass) {
  for_seeds(500, [](Dice& dice) {
    const Lines names{"s.a.1", "s.a.2", "s.a.3", "s.b.1", "s.b.2", "s.c.1"};
    std::map<std::string, Status> first;
    const Rehearsal played(names, [&](const std::string& name, const Lines&) {
      const Status status = std::array{pass, pass, pass, fail, crash, unsupported}.at(dice.below(6));
      first.emplace(name, status);
      return outcome(name, status, dice.below(2) == 0 ? data : error_code);
    });
    ASSERT_EQ(played.settled.size(), names.size());
    for (const auto& [name, result] : played.settled) EXPECT_EQ(is_failure(result.status), is_failure(first.at(name)));
  });
}

TEST(Batches, KeepLonersAndInvalidCallsApartFromTheRest) {
  const Catalog catalog{.requirements = {{"bytes", {}}, {"code", {.fault_class = error_code}}}};
  const CaseInfo loner{.requirement = "bytes", .alone = true};
  const CaseInfo invalid{.requirement = "code"};
  const CaseInfo plain{.requirement = "bytes"};
  using Batches = std::vector<std::vector<const CaseInfo*>>;
  const Device cpu{.type = "cpu", .capabilities = {{"memory_kinds", Lines{"buffer"}}}};
  EXPECT_EQ(make_batches({&plain, &invalid, &loner, &plain}, catalog, cpu, 4, 2),
            (Batches{{&invalid}, {&plain, &plain}, {&loner}}));
  EXPECT_EQ(make_batches({&plain, &plain, &plain}, catalog, cpu, 2, 1), (Batches{{&plain, &plain}, {&plain}}));
  const CaseInfo lengthy{.requirement = "bytes", .lengthy = true};
  EXPECT_EQ(make_batches({&lengthy, &plain, &plain}, catalog, cpu, 3, 1), (Batches{{&lengthy}, {&plain, &plain}}));
  const CaseInfo image{.requirement = "bytes", .uses = {"images"}};
  EXPECT_EQ(make_batches({&plain, &image, &plain, &plain, &image, &plain}, catalog, cpu, 2, 1),
            (Batches{{&plain, &image, &image}, {&plain, &plain, &plain}}));
  const CaseInfo unsupported{.requirement = "bytes", .kind = "svm_fine", .alone = true};
  EXPECT_EQ(make_batches({&plain, &unsupported}, catalog, cpu, 1, 1), (Batches{{&plain, &unsupported}}));
}

TEST(Schedule, WhatASharedWorkerDoesNotReachSharesTheNext) {
  const Lines batch{"s.a", "s.b", "s.c", "s.d"};
  const Rehearsal played(batch, [](const std::string& name, const Lines& earlier) {
    return outcome(name, name == "s.c" && earlier == Lines{"s.d"} ? crash : fail, error_code);
  });
  EXPECT_EQ(played.workers, (std::vector<Lines>{batch, {"s.d", "s.c"}, {"s.c"}, {"s.b", "s.a"}}));
}

}  // namespace
}  // namespace svmcheck
