#include <gtest/gtest.h>

#include "harness/os/machine.hpp"
#include "tests/os/helper.hpp"

namespace svmcheck::os {
namespace {

constexpr std::chrono::seconds a_minute(60);

TEST(Child, PassesEveryByteOfALongJobAndItsAnswer) {
  std::string job(5 << 20, '\0');
  for (std::size_t i = 0; i < job.size(); ++i) job[i] = static_cast<char>(i + i / 251);
  Helper helper("echo", job);
  EXPECT_EQ(helper.finish(), "exited with code 0");
  EXPECT_TRUE(helper.succeeded());
  EXPECT_TRUE(helper.sent == job);
}

TEST(Child, WaitsUntilItIsWoken) {
  Helper helper("wait");
  ASSERT_TRUE(helper.until([&] { return !helper.sent.empty(); }));
  int rounds = 0;
  helper.until([&] { return ++rounds == 5; });
  EXPECT_EQ(helper.sent, "before");
  helper.wake();
  EXPECT_EQ(helper.finish(), "exited with code 0");
  EXPECT_EQ(helper.sent, "before after");
}

TEST(Child, AnExitIsNoCrash) {
  Helper helper("exit", "3");
  EXPECT_EQ(helper.finish(), "exited with code 3");
  EXPECT_EQ(helper.notes().crashed, 0);
}

TEST(Child, AnAbortIsACrashAndLeavesItsLastWords) {
  Helper helper("abort");
  EXPECT_TRUE(helper.finish().starts_with("was killed by ")) << helper.finish();
  EXPECT_TRUE(helper.printed.starts_with("last words")) << helper.printed;
  EXPECT_EQ(helper.notes().crashed, 1);
}

TEST(Child, AGuardPageStopsAnOverrun) {
  for (const char* deed : {"overrun", "overrun_read_only", "overrun_on_thread"}) {
    Helper helper(deed);
    EXPECT_TRUE(helper.finish().starts_with("was killed by ")) << deed << " " << helper.finish();
    EXPECT_EQ(helper.notes().crashed, 1) << deed;
  }
  EXPECT_EQ(Helper("overrun_open").finish(), "exited with code 0");
}

TEST(Child, OneThatFloodsAndHangsIsReadAndKilled) {
  Helper helper("flood");
  ASSERT_TRUE(helper.until([&] { return helper.printed.size() > (7 << 20); }));
  EXPECT_FALSE(helper.ending());
  helper.kill();
  EXPECT_TRUE(helper.finish().starts_with("was killed by ")) << helper.finish();
  EXPECT_FALSE(helper.unkillable());
}

TEST(Child, EndsWithItsParent) {
  const TemporaryFolder folder;
  const std::string path = (folder.path() / "lock").string();
  Helper middle("start_lock_holder", path);
  ASSERT_TRUE(middle.until([&] { return middle.notes().begun == 1; }));
  EXPECT_FALSE(LogFile(path).lock());
  middle.kill();
  EXPECT_TRUE(eventually([&] { return LogFile(path).lock(); }));
}

TEST(Child, InheritsOnlyWhatItMay) {
  set_environment("OS_TEST_KEPT", "kept");
  set_environment("OS_TEST_HIDDEN", "hidden");
  Helper helper("show");
  helper.finish();
  EXPECT_EQ(helper.printed, "kept,");
  set_environment("OS_TEST_KEPT", "");
  EXPECT_EQ(environment("OS_TEST_KEPT"), "");
}

TEST(Program, GetsItsArgumentsAndSettingsAsTheyAre) {
  set_environment("OS_TEST_HIDDEN", "hidden");
  std::vector<std::string> line{own_executable(), "show"};
  std::string expected;
  for (const char* word : {"", "two words", "*", R"(a\"b)", R"(C:\end with\)", "%PATH% $HOME", "größe 日本"}) {
    line.emplace_back(word);
    expected += "[" + line.back() + "]\n";
  }
  const Ended ended = run_program(line, {{"OS_TEST_KEPT", "größe"}, {"OS_TEST_HIDDEN", ""}}, a_minute);
  EXPECT_EQ(ended.how, "exited with code 0");
  EXPECT_EQ(ended.output, expected + "größe,");
}

TEST(Program, OneThatIsMissingOrLateIsToldApart) {
  EXPECT_EQ(run_program({"svmcheck-no-such-program"}, {}, a_minute).how,
            "exited with code " + std::to_string(cannot_execute));
  EXPECT_EQ(run_program({own_executable(), "flood"}, {}, std::chrono::seconds(0)).how, "was stopped");
}

}  // namespace
}  // namespace svmcheck::os
