#include "harness/os/side_by_side.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

namespace svmcheck {
namespace {

TEST(SideBySide, DoesEachJobOnce) {
  for (const std::size_t count : {0, 1, 1000}) {
    std::vector<int> times(count);
    os::side_by_side(count, [&](std::size_t i) { ++times.at(i); });
    EXPECT_EQ(times, std::vector<int>(count, 1));
  }
}

TEST(SideBySide, ThrowsWhatAJobThrew) {
  const auto job = [](std::size_t i) {
    if (i == 57) throw std::range_error("57");
  };
  EXPECT_THROW(os::side_by_side(100, job), std::range_error);
}

}  // namespace
}  // namespace svmcheck
