#include "harness/results/causes.hpp"

#include <algorithm>
#include <pugixml.hpp>

#include "harness/results/evidence.hpp"
#include "harness/results/json.hpp"
#include "harness/results/responses.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

using evidence::Manner;

Result making(const std::string& name, const char* call, std::initializer_list<Manner> manners, Status status = pass) {
  evidence::Record record;
  evidence::Manners& seen = record.manners.at(evidence::command_index(call).value());
  seen = bit(Manner::made);
  for (const Manner manner : manners) seen |= bit(manner);
  Result result = outcome(name, status, ordering);
  result.evidence = record.text();
  if (status != pass) result.call = call;
  return result;
}

Result invalid_call(const std::string& name, const std::string& call, Status status = fail) {
  Result result = outcome(name, status, error_code);
  result.call = call;
  result.message = call + ": expected CL_INVALID_VALUE, got CL_SUCCESS.";
  return result;
}

// One bug in three scenarios and two calls, another under a rule of the first, and invalid calls.
Results two_bugs() {
  std::vector<Result> results;
  for (int i = 0; i < 200; ++i) {
    const std::string number = std::to_string(i);
    results.push_back(making("write.whole." + number, "clEnqueueWriteBuffer", {Manner::blocking}));
    results.push_back(making("queue.order." + number, "clEnqueueMarkerWithWaitList", {Manner::waits}));
  }
  for (const char* name : {"write.blocks.a", "write.blocks.b", "queue.order.write", "rect.blocks.a"}) {
    const char* call = name[0] == 'r' ? "clEnqueueWriteBufferRect" : "clEnqueueWriteBuffer";
    results.push_back(making(name, call, {Manner::blocking, Manner::part}, fail));
    results.back().message = std::string("A blocking ") + call + " returned early.";
  }
  results.push_back(
      making("queue.order.marker", "clEnqueueMarkerWithWaitList", {Manner::waits, Manner::out_of_order}, fail));
  results.push_back(invalid_call("map.unknown_flag.x", "clEnqueueMapBuffer"));
  results.push_back(invalid_call("svm_map.unknown_flag.x", "clEnqueueSVMMap"));
  results.push_back(invalid_call("fill.null_pattern.x", "clEnqueueFillBuffer", crash));
  Results run = run_with(std::move(results));
  for (const char* id : {"map.unknown_flag", "svm_map.unknown_flag", "fill.null_pattern"})
    run.requirements[id] = {.id = id, .fault_class = error_code};
  return run;
}

Lines titles_in(const Results& run) {
  Lines titles;
  for (const Cause& cause : causes_of(run, run.devices[0])) titles.push_back(cause.title);
  return titles;
}

std::string terminal_of(const Results& run, const Verdict& verdict) { return verdict_text(run, verdict, Palette()); }

TEST(Evidence, SurvivesItsTextAndIgnoresWhatItCannotRead) {
  evidence::Record record{bit(evidence::Setting::sub_buffer) | bit(evidence::Setting::large_memory)};
  record.manners.back() = bit(Manner::made) | bit(Manner::out_of_order);
  EXPECT_EQ(record.text().size(), 10U);
  EXPECT_EQ(evidence::Record::parse(record.text()), record);
  EXPECT_EQ(evidence::Record::parse(record.text() + "_zzz"), record);
  const std::string basics = record.text();
  record.settings |= bit(evidence::Setting::later_context);
  record.manners.back() |= bit(Manner::often);
  EXPECT_EQ(evidence::Record::parse(record.text()), record);
  EXPECT_TRUE(record.text().starts_with(basics + "."));
  EXPECT_EQ(evidence::Record::parse("<&> \xff"), evidence::Record{});
}

TEST(Causes, JoinOneBugAndPartTwoUnderOneRule) {
  const Results run = two_bugs();
  EXPECT_EQ(titles_in(run), (Lines{"A blocking write to part of a buffer returns before it has run",
                                   "A marker in an out-of-order queue does not keep its turn (queue.order)",
                                   "clEnqueueFillBuffer crashes on invalid input: null pattern",
                                   "clEnqueueMapBuffer and clEnqueueSVMMap succeed on invalid input: unknown flag"}));
  EXPECT_EQ(causes_of(run, run.devices[0])[0].cases.size(), 4U);
}

// Wrong data in so many cases that make one write, and one failing case of an invalid call.
std::vector<Cause> causes_beside_wrong_writes(int count, Result invalid, const char* write = "clEnqueueWriteImage") {
  Results run = two_bugs();
  std::vector<Result>& results = run.devices[0].results;
  std::erase_if(results, [](const Result& each) { return each.status != pass; });
  for (int i = 0; i < count; ++i)
    results.push_back(making("write.part." + std::to_string(i), write, {Manner::part}, fail));
  run.requirements[invalid.requirement] = {.id = invalid.requirement, .fault_class = error_code};
  results.push_back(std::move(invalid));
  return causes_of(run, run.devices[0]);
}

TEST(Causes, TakeInTheInvalidCallsThatAWideFaultOfDataExplains) {
  const Result accepted = invalid_call("errors.no_access.x", "clEnqueueWriteImage");
  Result spoilt = invalid_call("errors.no_access.x", "clEnqueueMapBuffer");
  spoilt.fault_class = FaultClass::data;
  for (const Result& invalid : {accepted, spoilt}) {
    const std::vector<Cause> found = causes_beside_wrong_writes(20, invalid);
    ASSERT_EQ(found.size(), 1U);
    EXPECT_TRUE(found[0].valid_program);
    EXPECT_EQ(found[0].id, "write.part.0");
    EXPECT_EQ(found[0].cases.back(), "errors.no_access.x");
    EXPECT_EQ(causes_beside_wrong_writes(19, invalid).size(), 2U);
  }
}

TEST(Causes, LeaveOutAnotherCallsMissingCheckAndACrashOnInvalidInput) {
  EXPECT_EQ(causes_beside_wrong_writes(20, invalid_call("errors.no_access.x", "clEnqueueMapBuffer")).size(), 2U);
  EXPECT_EQ(causes_beside_wrong_writes(20, invalid_call("errors.no_access.x", "clEnqueueWriteImage", crash)).size(),
            2U);
}

TEST(Causes, LeaveOutTheMissingCheckOfACommandThatManyPassingCasesMake) {
  const char* common = "clEnqueueWriteBuffer";
  EXPECT_EQ(causes_beside_wrong_writes(20, invalid_call("errors.no_access.x", common), common).size(), 2U);
}

TEST(Causes, TakeInTheBadEventsOfACallThatIgnoresItsWaitList) {
  const auto count = [](const char* invalid, const char* call) {
    Results run = run_with({making("copy.waits.a", "clEnqueueCopyBuffer", {Manner::waits}, fail),
                            invalid_call(std::string(invalid) + ".x", call)});
    run.requirements[invalid] = {.id = invalid, .fault_class = error_code};
    return titles_in(run).size();
  };
  EXPECT_EQ(count("copy.foreign_event", "clEnqueueCopyBuffer"), 1U);
  EXPECT_EQ(count("copy.overlap", "clEnqueueCopyBuffer"), 2U);
  EXPECT_EQ(count("fill.foreign_event", "clEnqueueFillBuffer"), 2U);
}

TEST(Causes, TakeInTheInvalidCallsThatGetTheCodeOfARefusal) {
  const auto count = [](const std::string& call, const std::string& code) {
    Result refusal = making("copy.apart.a", "clEnqueueCopyBuffer", {}, fail);
    refusal.refused = true;
    refusal.message = "clEnqueueCopyBuffer: expected CL_SUCCESS, got CL_MEM_COPY_OVERLAP.";
    Result invalid = invalid_call("copy.past_the_end.x", call);
    invalid.message = call + ": expected CL_INVALID_VALUE, got " + code + ".";
    Results run = run_with({refusal, invalid});
    run.requirements["copy.past_the_end"] = {.id = "copy.past_the_end", .fault_class = error_code};
    return titles_in(run).size();
  };
  EXPECT_EQ(count("clEnqueueCopyBuffer", "CL_MEM_COPY_OVERLAP"), 1U);
  EXPECT_EQ(count("clEnqueueCopyBuffer", "CL_INVALID_OPERATION"), 2U);
  EXPECT_EQ(count("clEnqueueCopyBuffer", "CL_SUCCESS"), 2U);
  EXPECT_EQ(count("clEnqueueCopyImage", "CL_MEM_COPY_OVERLAP"), 2U);
}

TEST(Causes, JoinTheMistakesThatOneCallAcceptsWhateverCodeWasDue) {
  Results run = run_with(
      {invalid_call("map.foreign_event.x", "clEnqueueSVMMap"), invalid_call("map.size_zero.x", "clEnqueueSVMMap")});
  run.devices[0].results[0].message = "clEnqueueSVMMap: expected CL_INVALID_CONTEXT, got CL_SUCCESS.";
  for (const char* id : {"map.foreign_event", "map.size_zero"})
    run.requirements[id] = {.id = id, .fault_class = error_code};
  EXPECT_EQ(titles_in(run), Lines{"clEnqueueSVMMap succeeds on invalid input: foreign event or size zero"});
}

// Beside 4,096 passing cases, in which each of three commands is rare.
std::vector<Cause> causes_of_failures(std::vector<Result> results) {
  const std::array rare{"clEnqueueCopyBuffer", "clEnqueueFillImage", "clEnqueueSVMMemFill"};
  for (std::size_t i = 0; i < 4096; ++i)
    results.push_back(making("fine.rule." + std::to_string(i), i % 64 < 3 ? rare.at(i % 64) : "clEnqueueTask", {}));
  const Results run = run_with(std::move(results));
  return causes_of(run, run.devices[0]);
}

TEST(Causes, JoinWhatSharesARareCommand) {
  const auto count = [](const char* second_command) {
    return causes_of_failures({making("one.first.a", "clEnqueueCopyBuffer", {}, fail),
                               making("two.second.b", second_command, {}, fail)})
        .size();
  };
  EXPECT_EQ(count("clEnqueueCopyBuffer"), 1U);
  EXPECT_EQ(count("clEnqueueFillImage"), 2U);
}

TEST(Causes, GoByWhichProbesMendTheFailures) {
  using evidence::Probe;
  const auto mended_by = [](Probe probe, const std::string& name, const char* call) {
    Result result = making(name, call, {}, fail);
    evidence::Responses responses{};
    responses.fill(evidence::Response::fails);
    responses.at(static_cast<std::size_t>(probe)) = evidence::Response::passes;
    result.evidence += text_of(evidence::Trail{{evidence::command_index(call).value(), bit(Manner::made)}});
    set_responses(result.evidence, responses);
    return result;
  };
  // Of pairs that are otherwise alike in several degrees.
  const auto joined = [&](Probe second) {
    int count = 0;
    for (const char* call : {"clEnqueueTask", "clEnqueueNDRangeKernel", "clEnqueueCopyBuffer"}) {
      for (const char* name : {"two.second.b", "one.second.b", "two.first.a", "two.second.a"}) {
        const Result first = mended_by(Probe::fresh_kernels, "one.first.a", "clEnqueueTask");
        count += causes_of_failures({first, mended_by(second, name, call)}).size() == 1 ? 1 : 0;
      }
    }
    return count;
  };
  EXPECT_GT(joined(Probe::fresh_kernels), joined(Probe::padding));
}

// It makes every command but those of images, in every manner.
Result long_program(const std::string& name, Status status = fail) {
  evidence::Record record;
  for (std::size_t i = 0; i < evidence::commands.size(); ++i) {
    if (evidence::commands.at(i).call.find("Image") == std::string_view::npos)
      record.manners.at(i) = (evidence::Manners{1} << evidence::basic_manners) - 1;
  }
  Result result = making(name, "clEnqueueCopyBuffer", {}, status);
  result.evidence = record.text();
  return result;
}

TEST(Causes, GiveALongProgramToTheCauseWhoseCallsItMakes) {
  const std::vector<Cause> found =
      causes_of_failures({making("copy.part.a", "clEnqueueCopyBuffer", {Manner::odd}, fail),
                          making("image.fill.b", "clEnqueueFillImage", {}, fail), long_program("any.thing.a")});
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].cases, (Lines{"copy.part.a", "any.thing.a"}));
  EXPECT_EQ(found[0].title, "An unaligned copy of a buffer does not keep its turn (copy.part)");
}

TEST(Causes, LetNoLongProgramJoinTwoFaults) {
  Result fill = making("svm.fill.b", "clEnqueueSVMMemFill", {Manner::empty}, fail);
  fill.message = "Another message.";
  EXPECT_EQ(causes_of_failures({making("copy.part.a", "clEnqueueCopyBuffer", {Manner::odd}, fail), fill,
                                long_program("any.thing.a"), long_program("any.thing.b")})
                .size(),
            2U);
}

TEST(Causes, ShareOutLongProgramsOnlyWhereSeveralSpeakForIt) {
  const auto sizes_with = [](std::size_t blaming_the_fill) {
    Result fill = making("svm.fill.b", "clEnqueueSVMMemFill", {Manner::empty}, fail);
    fill.message = "Another message.";
    std::vector results{making("copy.part.a", "clEnqueueCopyBuffer", {Manner::odd}, fail), fill};
    for (std::size_t i = 0; i < 6 + blaming_the_fill; ++i) {
      results.push_back(long_program("any.thing." + std::to_string(i)));
      if (i >= 6) results.back().call = fill.call;
    }
    std::vector<std::size_t> sizes;
    for (const Cause& cause : causes_of_failures(results)) sizes.push_back(cause.cases.size());
    return sizes;
  };
  EXPECT_EQ(sizes_with(1), (std::vector<std::size_t>{8, 1}));
  EXPECT_EQ(sizes_with(5), (std::vector<std::size_t>{7, 6}));
}

TEST(Causes, HideNoCrashOfALongProgramAmongRefusals) {
  Result refusal = making("copy.part.a", "clEnqueueCopyBuffer", {Manner::odd}, fail);
  refusal.refused = true;
  const std::vector<Cause> found =
      causes_of_failures({refusal, long_program("any.thing.a", crash), long_program("other.thing.b", crash)});
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].cases, (Lines{"any.thing.a", "other.thing.b"}));
}

TEST(Causes, GoBySymptomsWithoutEvidence) {
  Results run = two_bugs();
  for (Result& result : run.devices[0].results) result.evidence.clear();
  const Cause first = causes_of(run, run.devices[0]).at(0);
  EXPECT_EQ(first.title, "A blocking write to a buffer returns before it has run");
  EXPECT_EQ(first.cases, (Lines{"write.blocks.a", "queue.order.write", "rect.blocks.a", "write.blocks.b"}));
}

TEST(Causes, KeepWhatExperimentsShowedThroughAMerge) {
  const Results whole = two_bugs();
  std::vector<NamedRun> shards = shards_of(whole, 3);
  for (NamedRun& shard : shards) {
    find_causes(shard.run);
    for (Cause& cause : shard.run.devices[0].causes) {
      if (std::ranges::count(cause.cases, "rect.blocks.a") > 0)
        cause = {.cases = {"rect.blocks.a"}, .workaround = "Wait.", .reproducer = "int main;"};
    }
  }
  const Results merged = merge_runs(shards);
  const Cause& cause = merged.devices[0].causes.at(0);
  EXPECT_EQ(titles_in(merged), titles_in(whole));
  EXPECT_EQ((Lines{cause.id, cause.workaround, cause.reproducer}), (Lines{"rect.blocks.a", "Wait.", "int main;"}));

  const Results without = selected(merged, {.excludes = {"rect.*"}});
  EXPECT_EQ(causes_of(without, without.devices[0])[0].workaround, "");
}

TEST(Causes, NameAKindOnlyWhereTwoCasesPassOnItAndNoneFails) {
  const auto workaround = [](Status second_on_fine) {
    Results run = run_with({outcome("map.a.coarse.x", fail), outcome("map.a.coarse.y", fail), outcome("map.a.fine.x"),
                            outcome("map.a.fine.y", second_on_fine)});
    for (Result& result : run.devices[0].results) result.kind = result.name.substr(6, result.name.size() - 8);
    find_causes(run);
    find_causes(run);
    return run.devices[0].causes.at(0).workaround;
  };
  EXPECT_EQ(workaround(pass), "The same programs pass on fine memory.");
  EXPECT_EQ(workaround(unsupported), "");
  EXPECT_EQ(workaround(fail), "");
}

TEST(CausesProperty, HoldEachFailureOnceWhateverTheOrder) {
  for_seeds(50, [](Dice& dice) {
    Results run = dice.run();
    find_causes(run);
    Device& device = run.devices[0];
    std::multiset<std::string> failing;
    std::multiset<std::string> held;
    for (const Result& result : device.results) {
      if (is_failure(result.status)) failing.insert(result.name);
    }
    for (const Cause& cause : device.causes) held.insert(cause.cases.begin(), cause.cases.end());
    EXPECT_EQ(held, failing);

    const std::string before = results_json(run);
    std::ranges::reverse(device.results);
    find_causes(run);
    std::ranges::reverse(device.results);
    EXPECT_EQ(results_json(run), before);
  });
}

TEST(CauseList, LeadsEveryFormatAndCallsNothingNewWithoutABaseline) {
  Results run = two_bugs();
  find_causes(run);
  run.devices[0].causes[0].workaround = "Wait <here>.";
  const Verdict verdict = judge(run, nullptr, {});
  const std::string junit = junit_report(run, verdict);
  for (const std::string& text : {terminal_of(run, verdict), markdown_report(run, verdict), junit}) {
    EXPECT_LT(text.find("A blocking write to part"), text.find("A marker"));
    EXPECT_LT(text.find("A marker"), text.find("crashes on invalid input"));
    EXPECT_TRUE(holds(text, "Avoid it: Wait "));
    EXPECT_TRUE(holds(text, "svmcheck repro write.blocks.a --icd libacme.so --out bug.c"));
    EXPECT_FALSE(holds(text, "new failure"));
  }
  EXPECT_TRUE(holds(terminal_of(run, verdict), "FAIL: 2 causes in valid programs, 2 in invalid calls\n"));
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(junit.c_str()));
  EXPECT_EQ(pugi::xpath_query("count(/*/testsuite[1][@name='causes']//failure)").evaluate_string(document), "4");
}

TEST(CauseList, CountsEachSymptom) {
  Results run = two_bugs();
  for (const char* name : {"a", "b", "c"}) {
    run.devices[0].results.push_back(
        making(std::string("unmap.waits.") + name, "clEnqueueSVMUnmap", {}, name[0] == 'a' ? crash : fail));
  }
  EXPECT_TRUE(holds(terminal_of(run, judge(run, nullptr, {})), "unmap.waits, 2 wrong order and 1 crash, 3 cases"));
}

TEST(CauseList, ShowsAnUpgradesFixesAsCausesAndCutsNoValidProgram) {
  Results old_run = two_bugs();
  Results run = old_run;
  for (Result& result : run.devices[0].results) result.status = result.name == "write.blocks.a" ? fail : pass;
  for (int i = 0; i < 60; ++i) {
    old_run.devices[0].results.push_back(outcome("rule" + std::to_string(i) + ".holds", crash));
    run.devices[0].results.push_back(outcome(old_run.devices[0].results.back().name));
  }
  EXPECT_TRUE(holds(terminal_of(run, judged_by(baseline_text(old_run), run)), "fixed: rule59.holds, 1 case"));
  find_causes(old_run);
  const std::string text = terminal_of(run, compared(old_run, run));
  EXPECT_TRUE(holds(text, "Fixed:\n"));
  EXPECT_TRUE(holds(text, "has run\n        fixed: queue.order and 2 more rules, 3 of 4 cases"));
}

}  // namespace
}  // namespace svmcheck
