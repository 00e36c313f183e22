#include "harness/explore/coverage.hpp"

#include <gtest/gtest.h>

#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

using Texts = std::set<std::string>;

// The steps are separated by semicolons, and follow a buffer and a sub-buffer of its second half.
Combinations combinations_of(const std::string& steps) {
  std::string text = "svmcheck-sequence 1\n1 alloc kind=buffer size=256\n2 view memory=1 offset=128 size=128\n";
  Id id = 2;
  for (const std::string& step : words_of(steps, ";")) text += std::to_string(++id) + " " + step + "\n";
  return combinations_in(parse_sequence(text + "end", "test"));
}

Texts found(Aspect aspect, const std::string& steps) {
  Texts texts;
  for (const auto& [its_aspect, text] : combinations_of(steps)) {
    if (its_aspect == aspect) texts.insert(text);
  }
  return texts;
}

TEST(Coverage, CountsAWriteOnlyWhereItIsRead) {
  const Texts through_alias{"buffer > mix of sub-buffer > check of whole"};
  EXPECT_EQ(found(Aspect::write_read, "mix memory=2 size=8;check memory=1 size=129"), through_alias);
  EXPECT_EQ(found(Aspect::write_read, "mix memory=2 size=8;check memory=1 size=128"), Texts{});
  EXPECT_EQ(found(Aspect::reread, "mix memory=2 size=8;check memory=1 size=256"), Texts{});
  EXPECT_EQ(found(Aspect::reread, "check memory=1 size=256;mix memory=2 size=8;check memory=1 size=256"),
            through_alias);
}

TEST(Coverage, CountsACallAgainWithOneChange) {
  const std::string fill = "fill memory=1 size=8 pattern=1;";
  EXPECT_EQ(found(Aspect::change, fill + fill), Texts{"buffer > fill > nothing"});
  EXPECT_EQ(found(Aspect::change, fill + "fill memory=1 size=8 pattern=2"), Texts{"buffer > fill > pattern"});
  EXPECT_EQ(found(Aspect::change, fill + "fill memory=1 size=16 pattern=2"), Texts{});
}

TEST(Coverage, KeepsKernelObjectsApart) {
  EXPECT_EQ(found(Aspect::kernel, "mix memory=1 size=8;mix memory=1 size=8").size(), 1U);
  EXPECT_EQ(found(Aspect::kernel, "mix memory=1 size=8;mix memory=1 size=8 kernel=1").size(), 0U);
}

TEST(Coverage, EndsARunWhereTheHostWaits) {
  const std::string ten = "mix memory=1 size=8 again=9;";
  EXPECT_EQ(found(Aspect::run, ten + ten), Texts{"mix buffer > in order > 16"});
  EXPECT_EQ(found(Aspect::run, ten + "finish;" + ten), Texts{});
}

TEST(Coverage, FindsNothingNewInOtherSizesAndData) {
  Coverage coverage;
  coverage.add(combinations_of("mix memory=1 size=8;check memory=1 size=8"));
  EXPECT_EQ(coverage.new_among(combinations_of("mix memory=1 size=99 key=1;check memory=1 size=5")), 0U);
  EXPECT_GT(coverage.new_among(combinations_of("mix memory=1 size=8 queue=1;check memory=1 size=8 after=3")), 0U);
}

}  // namespace
}  // namespace svmcheck::explore
