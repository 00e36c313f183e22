#include "harness/results/merge.hpp"

#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

std::string why_not_merged(const std::function<void(Results&)>& spoil_second) {
  std::vector<NamedRun> shards = shards_of(Dice(1).run(), 2);
  spoil_second(shards[1].run);
  return refusal([&] { merge_runs(shards); });
}

TEST(MergeProperty, ShardsInAnyOrderGiveTheWholeRun) {
  for_seeds(100, [](Dice& dice) {
    const Results whole = dice.run();
    std::vector<NamedRun> shards = shards_of(whole, 1 + dice.below(6));
    std::reverse(shards.begin() + dice.below(shards.size()), shards.end());
    const Results merged = merge_runs(shards);
    EXPECT_TRUE(merged.complete);
    EXPECT_EQ(merged.selection, whole.selection);
    EXPECT_EQ(baseline_text(merged), baseline_text(whole));
  });
}

TEST(Merge, AMissingShardLeavesTheRunIncomplete) {
  std::vector<NamedRun> shards = shards_of(Dice(1).run(), 3);
  shards.erase(shards.begin() + 1);
  const Results merged = merge_runs(shards);
  EXPECT_FALSE(merged.complete);
  EXPECT_EQ(merged.notes, Lines{"1 shard missing: 2/3"});
}

TEST(Merge, RefusesShardsOfDifferentRuns) {
  EXPECT_TRUE(holds(why_not_merged([](Results& run) { run.selection.shard.index = 1; }), "shard 1/2 is there twice"));
  EXPECT_TRUE(holds(why_not_merged([](Results& run) { run.selection.shard.count = 3; }), "numbers of shards differ"));
  EXPECT_TRUE(holds(why_not_merged([](Results& run) { run.devices[0].driver_version = "2"; }), "mixed drivers"));
  EXPECT_TRUE(holds(why_not_merged([](Results& run) { run.selection.filters = {"a*"}; }), "filters differ"));
  EXPECT_TRUE(holds(why_not_merged([](Results& run) { run.seed = 2; }), "seeds differ"));
  EXPECT_TRUE(holds(why_not_merged([](Results& run) { run.version = "9"; }), "versions of svmcheck differ"));
}

TEST(Merge, PutsOtherDevicesSideBySideAndRefusesADoubledCase) {
  const NamedRun left{"left", run_on({device_with({outcome("map.a")}, "left")})};
  const NamedRun right{"right", run_on({device_with({outcome("map.a")}, "right")})};
  EXPECT_EQ(merge_runs({left, right}).devices.size(), 2U);
  EXPECT_TRUE(holds(refusal([&] { merge_runs({left, left}); }), "map.a on left (Acme CL 1.0) is there twice"));
}

}  // namespace
}  // namespace svmcheck
