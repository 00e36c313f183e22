#include "harness/verdict/pairing.hpp"

#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

using Partners = std::vector<std::optional<std::size_t>>;

std::vector<Device> devices_named(const Lines& names, const std::string& version) {
  std::vector<Device> devices;
  for (const std::string& name : names) devices.emplace_back(device_with({}, name)).driver_version = version;
  return devices;
}

Pairing upgraded(const Lines& old_names, const Lines& new_names, const Lines& pairs = {}) {
  return pair_devices(baseline_of(run_on(devices_named(old_names, "1")), "old"), devices_named(new_names, "2"), pairs);
}

TEST(Pairing, FollowsNamesWhenTheOrderChanges) {
  EXPECT_EQ(upgraded({"a", "b"}, {"b", "a"}).old_of_new, (Partners{1, 0}));
}

TEST(Pairing, MatchesTheOneRenamedDevice) {
  EXPECT_EQ(upgraded({"pthread-haswell", "b"}, {"b", "cpu-haswell"}).old_of_new, (Partners{1, 0}));
}

TEST(Pairing, TakesTwinsInOrderAndMissesALostOne) {
  const Pairing pairing = upgraded({"a", "a", "a"}, {"a", "a"});
  EXPECT_EQ(pairing.old_of_new, (Partners{0, 1}));
  EXPECT_EQ(pairing.missing, std::vector<std::size_t>{2});
}

TEST(Pairing, NeverTakesACpuForAGpu) {
  std::vector<Device> now = devices_named({"a"}, "1");
  now[0].type = "cpu";
  const Pairing pairing = pair_devices(baseline_of(run_on(devices_named({"a"}, "1")), "old"), now, {});
  EXPECT_EQ(pairing.old_of_new, Partners{std::nullopt});
  EXPECT_EQ(pairing.missing, std::vector<std::size_t>{0});
}

TEST(Pairing, SaysWhenItIsAmbiguousAndOnePairSettlesIt) {
  const Pairing open = upgraded({"old1", "old2"}, {"new1", "new2"});
  ASSERT_EQ(open.ambiguous.size(), 1U);
  EXPECT_TRUE(holds(open.ambiguous[0], "--pair index:0=index:0"));
  EXPECT_EQ(open.old_of_new, Partners(2));
  EXPECT_EQ(upgraded({"old1", "old2"}, {"new1", "new2"}, {"old1=new2"}).old_of_new, (Partners{1, 0}));
}

TEST(Pairing, RefusesAPairThatDoesNotPickOneOfEach) {
  const auto refused = [](const Lines& pairs) { return refusal([&] { upgraded({"o1", "o2"}, {"n1", "n2"}, pairs); }); };
  EXPECT_TRUE(holds(refused({"o1"}), "write OLD=NEW"));
  EXPECT_TRUE(holds(refused({"o1=type:gpu"}), "picks 2 of the new devices"));
  EXPECT_TRUE(holds(refused({"o3=n1"}), "picks 0 of the old devices"));
  EXPECT_TRUE(holds(refused({"o1=n1", "o2=n1"}), "paired already"));
}

}  // namespace
}  // namespace svmcheck
