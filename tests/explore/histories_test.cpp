#include "harness/explore/histories.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "harness/explore/coverage.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

using Programs = std::vector<std::pair<std::string, Sequence>>;

// By series. Making one that is not legal throws.
const std::map<std::string_view, Programs>& all_programs() {
  static const auto programs = [] {
    std::map<std::string_view, Programs> made;
    for (const Series& series : all_series()) {
      for (const History& history : series.histories()) {
        for (const Kind* kind : history.kinds)
          made[series.name].emplace_back(fmt::format("{}.{}", kind->name, history.name),
                                         history.script(kind, stage_page).sequence);
      }
    }
    return made;
  }();
  return programs;
}

// Users' baselines hold these cases' outcomes. A hash must never change: new histories go in a new series.
TEST(Histories, StayTheSame) {
  const std::map<std::string_view, std::uint64_t> pinned{
      {"each_write", 13029648439608635286U},       {"in_between", 840414652876291573U},
      {"kernel_arguments", 14694107186682055947U}, {"kernel_exec_info", 2335077112780376890U},
      {"long_run", 128468439696943266U},           {"one_change", 16022669605838893872U},
      {"queued_pair", 6657465265845497772U},       {"two_reads", 9037858219903224541U},
      {"two_writes", 16239335044908074005U}};
  std::map<std::string_view, std::uint64_t> hashes;
  for (const auto& [series, programs] : all_programs()) {
    std::string text;
    for (const auto& [name, sequence] : programs) text += name + to_text(sequence);
    hashes[series] = stable_hash(text);
  }
  EXPECT_EQ(hashes, pinned);
}

TEST(Histories, AreLegalOnTheLargestPagesAndSpanAsManyOfThem) {
  for (const Series& series : all_series()) {
    const History history = series.histories().front();
    const auto largest_allocation = [&](Number page) {
      const std::vector<Step> steps = history.script(history.kinds.front(), page).sequence.steps;
      return std::ranges::max(steps, {}, [](const Step& step) { return step.op == Op::alloc ? step.size : 0; }).size;
    };
    EXPECT_EQ(largest_allocation(largest_page), 16 * largest_allocation(stage_page)) << series.name;
  }
}

TEST(Histories, ReadAgainInEveryWayAfterEveryWrite) {
  // The other end of its copies is of another kind, and so is not counted.
  const std::string kind = "use_host_ptr";
  std::set<std::string> writes;
  std::set<std::string> reads;
  std::set<std::string> both;
  for (const auto& [name, sequence] : all_programs().at("each_write")) {
    if (!name.starts_with(kind + ".") || name.find("_of_") == std::string::npos ||
        name.find("sibling") != std::string::npos)
      continue;
    for (const auto& [aspect, text] : combinations_in(sequence)) {
      const std::vector<std::string> parts = words_of(text, ">");
      if (aspect != Aspect::reread || trimmed(parts[0]) != kind) continue;
      writes.insert(parts[1]);
      reads.insert(parts[2]);
      both.insert(text);
    }
  }
  EXPECT_EQ(writes.size(), 25U);
  EXPECT_EQ(reads.size(), 23U);
  EXPECT_EQ(both.size(), writes.size() * reads.size());
}

TEST(Histories, EachCoverWhatNoEarlierOneDoes) {
  Coverage coverage;
  std::size_t steps = 0;
  for (const Series& series : all_series()) {
    for (const auto& [name, sequence] : all_programs().at(series.name)) {
      const Combinations combinations = combinations_in(sequence);
      EXPECT_GT(coverage.new_among(combinations), 0U) << series.name << "." << name;
      coverage.add(combinations);
      steps += sequence.steps.size();
    }
  }
  fmt::print("{} steps cover {}.\n", steps, coverage.summary());
}

TEST(Histories, AreFoundByTheirCasesName) {
  const std::string name = "explore.two_writes.buffer.fill_of_whole.then_each_of_sub_buffer";
  const Script script = script_of_case(name).value_or(Script{});
  EXPECT_NE(script.acts_up_to(6).find("fill of whole, bytes 0..12543\n  from step 6: write of sub_buffer"),
            std::string::npos)
      << script.acts_up_to(6);
  EXPECT_FALSE(script_of_case("explore.two_writes.buffer"));
}

}  // namespace
}  // namespace svmcheck::explore
