#include "harness/testing/alarm.hpp"

#include <gtest/gtest.h>

#include <atomic>

namespace svmcheck {
namespace {

using namespace std::chrono_literals;

TEST(Alarm, RingsOnceAndNeverEarlyWhateverItsThreadWaitedForBefore) {
  std::atomic<int> rings = 0;
  for (const std::chrono::microseconds delay : {0us, 2000us, 150000us, 50us}) {
    {
      Alarm distant(1h, [&] { rings += 100; });
      EXPECT_FALSE(Alarm::any_within(1min));
      EXPECT_TRUE(Alarm::any_within(2h));
      distant.call_off();
    }
    const auto start = std::chrono::steady_clock::now();
    {
      const Alarm soon(delay, [&] { ++rings; });
    }
    EXPECT_GE(std::chrono::steady_clock::now() - start, delay);
  }
  EXPECT_EQ(rings, 4);
}

TEST(Alarm, RingsWhileAnotherOnesActionBlocks) {
  std::atomic<bool> released = false;
  {
    const Alarm blocking(0us, [&] { released.wait(false); });
    const Alarm releasing(1ms, [&] {
      released = true;
      released.notify_all();
    });
  }
  EXPECT_TRUE(released);
}

}  // namespace
}  // namespace svmcheck
