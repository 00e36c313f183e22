#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

bool matches_by_definition(std::string_view glob, std::string_view name) {
  if (glob.empty()) return name.empty();
  if (glob[0] == '*' && matches_by_definition(glob.substr(1), name)) return true;
  if (name.empty()) return false;
  if (glob[0] == '*') return matches_by_definition(glob, name.substr(1));
  return (glob[0] == '?' || glob[0] == name[0]) && matches_by_definition(glob.substr(1), name.substr(1));
}

TEST(GlobProperty, AgreesWithTheDefinition) {
  for_seeds(5000, [](Dice& dice) {
    const std::string glob = dice.text("ab.**?", 7);
    const std::string name = dice.text("ab.", 8);
    EXPECT_EQ(glob_matches(glob, name), matches_by_definition(glob, name)) << glob << " on " << name;
  });
}

TEST(GlobProperty, ASelectionIncludesAllOfAGlobThatItCovers) {
  std::size_t tried = 0;
  for_seeds(5000, [&](Dice& dice) {
    const Selection selection{.filters = {dice.text("ab*?", 3)}};
    const std::string glob = dice.text("ab*?", 3);
    const std::string name = dice.text("ab", 4);
    if (!selection.covers(glob) || !glob_matches(glob, name)) return;
    ++tried;
    EXPECT_TRUE(selection.includes(name)) << selection.filters[0] << " " << glob << " " << name;
  });
  EXPECT_GT(tried, 100U);
}

TEST(Glob, ManyStarsDoNotTakeForever) {
  std::string glob;
  for (int i = 0; i < 200; ++i) glob += "*a";
  EXPECT_FALSE(glob_matches(glob + "b", std::string(1000, 'a')));
}

TEST(Selection, ExcludesWinAndLargeCasesNeedAsking) {
  const Selection selection{.filters = {"map.*", "large.*"}, .excludes = {"*.svm"}};
  EXPECT_TRUE(selection.includes("map.a.buffer"));
  EXPECT_FALSE(selection.includes("map.a.svm"));
  EXPECT_FALSE(selection.includes("large.a"));
  EXPECT_TRUE(Selection{.large = true}.includes("large.a"));
}

TEST(ShardProperty, EachCaseIsInExactlyOneShard) {
  for_seeds(300, [](Dice& dice) {
    const std::string name = dice.text("abc._", 20);
    const auto count = static_cast<unsigned>(1 + dice.below(9));
    int holders = 0;
    for (unsigned index = 1; index <= count; ++index) holders += Shard{index, count}.holds(name) ? 1 : 0;
    EXPECT_EQ(holders, 1);
  });
}

TEST(Shard, CountsFromOne) {
  EXPECT_EQ(parse_shard("2/3"), (Shard{2, 3}));
  for (const char* text : {"0/2", "3/2", "1/0", "1", "-1/2", "1/2/3", "a/b", ""}) {
    EXPECT_TRUE(holds(refusal([&] { parse_shard(text); }), "is not a shard"));
  }
}

TEST(Selector, ABareWordNeedsOneReading) {
  const Device card = device_with({}, "H100");
  Device processor = device_with({}, "GPU emulator");
  processor.type = "cpu";
  const auto picks = [&](const char* selector) { return select_devices(selector, {&card, &processor}); };
  using Places = std::vector<std::size_t>;
  EXPECT_EQ(picks("h100"), Places{0});
  EXPECT_EQ(picks("cpu"), Places{1});
  EXPECT_EQ(picks("index:1"), Places{1});
  EXPECT_EQ(picks("name:acme"), (Places{0, 1}));
  EXPECT_EQ(picks("index:2"), Places{});
  EXPECT_TRUE(holds(refusal([&] { picks("gpu"); }), "write type:gpu or name:gpu"));
  EXPECT_TRUE(holds(refusal([&] { picks("1"); }), "write index:1 or name:1"));
  EXPECT_TRUE(holds(refusal([&] { picks("type:fpga"); }), "is not a device selector"));
}

}  // namespace
}  // namespace svmcheck
