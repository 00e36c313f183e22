#include "harness/results/responses.hpp"
#include "harness/worker/evidence/call_log.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck::evidence {
namespace {

LoggedCall logged(std::string_view call, std::array<std::uint64_t, 4> storages, std::uint64_t host = 0) {
  return {{command_index(call).value(), bit(Manner::made)}, storages, 0, host, host != 0 ? 64U : 0U};
}

Lines calls_on(const Trail& trail) {
  Lines calls;
  for (const Step& step : trail) calls.emplace_back(commands.at(step.command).call);
  return calls;
}

CallLog two_memories_read_late() {
  CallLog log;
  log.add(logged("clEnqueueFillBuffer", {1}));
  log.add(logged("clEnqueueWriteBuffer", {3}, 500));
  log.add({.step = {.settings = bit(Setting::retain)}, .storages = {1}});
  log.add(logged("clEnqueueCopyBuffer", {1, 2}));
  log.add(logged("clEnqueueReadBuffer", {2}, 1000));
  log.add(logged("clEnqueueReadBufferRect", {3}, 2000));
  return log;
}

TEST(Trail, FollowsTheWrongBytesBackThroughACopy) {
  const Trail trail = two_memories_read_late().trail_to(1063, 0);
  ASSERT_EQ(calls_on(trail), (Lines{"clEnqueueReadBuffer", "clEnqueueCopyBuffer", "clEnqueueFillBuffer"}));
  EXPECT_EQ(trail[1].settings, bit(Setting::retain));
}

TEST(Trail, BeginsAtSharedMemoryOrElseAtTheLatestCommand) {
  EXPECT_EQ(calls_on(two_memories_read_late().trail_to(7, 1)), (Lines{"clEnqueueCopyBuffer", "clEnqueueFillBuffer"}));
  EXPECT_EQ(calls_on(two_memories_read_late().trail_to(1064, 0)),
            (Lines{"clEnqueueReadBufferRect", "clEnqueueWriteBuffer"}));
  EXPECT_EQ(CallLog().trail_to(0, 0), Trail());
}

TEST(Trail, IsShortHoweverLongTheCase) {
  CallLog log;
  for (int i = 0; i < 5000; ++i) log.add(logged("clEnqueueFillBuffer", {1}));
  log.add(logged("clEnqueueMapBuffer", {1}, 1));
  log.mapped_at(4096);
  log.add(logged("clEnqueueFillImage", {2}));
  const Lines calls = calls_on(log.trail_to(4096, 0));
  ASSERT_EQ(calls.size(), longest_trail);
  EXPECT_EQ(calls.front(), "clEnqueueMapBuffer");
}

TEST(Evidence, KeepsRecordTrailAndResponsesApartInOneText) {
  const Record record{bit(Setting::image)};
  const Trail steps{{3, bit(Manner::made) | bit(Manner::often), bit(Setting::later_context)}, {30, bit(Manner::made)}};
  const Responses responses{Response::passes, Response::unknown, Response::fails};
  for (const Trail& trail : {steps, Trail()}) {
    std::string text = record.text() + text_of(trail);
    EXPECT_EQ(responses_in(text), Responses{});
    set_responses(text, {Response::fails});
    set_responses(text, responses);
    EXPECT_EQ(Record::parse(text), record);
    EXPECT_EQ(trail_in(text), trail);
    EXPECT_EQ(responses_in(text), responses);
  }
  EXPECT_EQ(trail_in("~_<>"), Trail());
  EXPECT_EQ(responses_in("^x" + std::string(99, '?')), Responses{});
}

}  // namespace
}  // namespace svmcheck::evidence
