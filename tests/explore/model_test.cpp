#include "harness/explore/model.hpp"

#include <gtest/gtest.h>

#include "harness/text/text.hpp"

namespace svmcheck::explore {
namespace {

// The steps are separated by semicolons, and follow four allocations of 256 bytes.
std::string objection(const std::string& steps, const Features& features = {}) {
  std::string text = "svmcheck-sequence 1\n";
  Id id = 0;
  for (const char* kind : {"buffer", "svm_coarse", "svm_fine", "host"})
    text += std::to_string(++id) + " alloc size=256 kind=" + kind + "\n";
  for (const std::string& step : words_of(steps, ";")) text += std::to_string(++id) + " " + step + "\n";
  return objection_to(parse_sequence(text + "end", "test"), features);
}

TEST(Model, RefusesIllegalProgramsAndAllowsTheirNeighbours) {
  struct Pair {
    const char *illegal, *cause, *legal;
  };
  const Pair pairs[] = {
      {"look memory=2 size=1", "only through a map", "look memory=3 size=1"},
      {"check memory=1 offset=1 size=256", "out of bounds", "check memory=1 offset=1 size=255"},
      {"map memory=2 mode=write size=1;mix memory=2 offset=200 size=8", "is mapped",
       "map memory=2 mode=read size=1;mix memory=1 source=2 size=8"},
      {"map memory=1 mode=write size=8;map memory=1 mode=write offset=7 size=8", "mapped already",
       "map memory=1 mode=write size=8;map memory=1 mode=write offset=8 size=8"},
      {"map memory=1 mode=read size=8;look memory=5 size=8", "not waited",
       "map memory=1 mode=read size=8;wait after=5;look memory=5 size=8"},
      {"map memory=1 mode=invalidate size=8 blocking=1;store memory=5 size=7", "overwritten whole",
       "map memory=1 mode=invalidate size=8 blocking=1;store memory=5 size=8"},
      {"mix memory=1 size=8;check memory=1 size=8 queue=1", "races",
       "mix memory=1 size=8;check memory=1 size=8 queue=1 after=5"},
      {"mix memory=1 size=8 queue=2;mix memory=1 size=8 queue=2", "races",
       "mix memory=1 size=8 queue=2;barrier queue=2;mix memory=1 size=8 queue=2"},
      {"mix memory=3 size=8;store memory=3 offset=7 size=8", "not waited",
       "mix memory=3 size=8;store memory=3 offset=8 size=8"},
      {"copy memory=1 source=4 size=8 gated=1;store memory=4 size=8", "not waited",
       "mix memory=3 size=8 gated=1;store memory=3 size=8"},
      {"copy memory=4 source=2 size=8;copy memory=1 source=4 size=8", "not waited",
       "copy memory=4 source=2 size=8 blocking=1;copy memory=1 source=4 size=8"},
      {"marker gated=1;free memory=1", "latch", "marker gated=1;open;free memory=1"},
      {"mix memory=2 size=8;free memory=2", "not waited", "mix memory=1 size=8;free memory=1"},
      {"view memory=2 size=256;free memory=2", "lies over", "view memory=2 size=256;free memory=5;free memory=2"},
      {"fill memory=2 offset=2 size=8 pattern=4", "pattern", "fill memory=2 offset=4 size=8 pattern=4"},
      {"alloc kind=svm_system size=8;fill memory=5 size=8 pattern=1", "not settled",
       "alloc kind=svm_system size=8;mix memory=5 size=8"},
      {"alloc kind=buffer mode=read_only size=8;mix memory=5 size=8", "flags",
       "alloc kind=buffer mode=read_only size=8;mix memory=1 source=5 size=8"},
      {"link memory=3 source=2;chase memory=3 hops=1 size=8", "not declared",
       "link memory=3 source=2;declare list=2;chase memory=3 hops=1 size=8"},
      {"link memory=3 source=3 source_offset=64;store memory=3 offset=15 size=1;chase memory=3 hops=1 size=8", "links",
       "link memory=3 source=3 source_offset=64;store memory=3 offset=16 size=1;chase memory=3 hops=1 size=8"},
      {"view memory=2 size=256;view memory=5 size=8;free memory=5;free memory=2", "lies over",
       "view memory=2 size=256;view memory=5 size=8;free memory=5;free memory=6;free memory=2"},
      {"alloc kind=host mode=read_only size=8;copy memory=5 source=1 size=8", "cannot be written",
       "alloc kind=host mode=read_only size=8;copy memory=1 source=5 size=8"},
      {"copy memory=1 source=4 size=9 pieces=2", "equal size", "copy memory=1 source=4 size=9 pieces=3"},
      {"fill memory=1 size=8 pattern=1 pieces=2 queue=2", "would race", "fill memory=1 size=8 pattern=1 pieces=2"},
      {"map memory=1 mode=write size=8 blocking=1;copy memory=5 source=2 size=8;unmap memory=5", "not waited",
       "map memory=1 mode=write size=8 blocking=1;copy memory=5 source=2 size=8 blocking=1;unmap memory=5"},
      {"map memory=1 mode=read size=8 blocking=1;copy memory=5 source=2 size=8", "for reading",
       "map memory=1 mode=read size=8 blocking=1;copy memory=2 source=5 size=8"},
      {"view memory=1 size=8;migrate list=1 mode=discard", "no view", "migrate list=1 mode=discard"},
      {"alloc kind=use_host_ptr size=8;mix memory=5 size=8;check memory=5 mode=in_place size=8", "not waited",
       "alloc kind=use_host_ptr size=8;mix memory=5 size=8;finish;check memory=5 mode=in_place size=8"},
      {"marker queue=3", "no second device", "context mode=two_devices;marker queue=3"},
      {"context;check memory=1 size=8", "is freed", "context;look memory=4 size=8"},
      {"context mode=two_devices;alloc kind=usm_device size=8", "one device",
       "context mode=two_devices;alloc kind=usm_host size=8"},
      {"context mode=two_devices;alloc kind=buffer size=8;map memory=6 mode=read size=8 blocking=1;unmap memory=7 "
       "queue=3",
       "other device",
       "context mode=two_devices;alloc kind=buffer size=8;map memory=6 mode=read size=8 blocking=1;unmap memory=7 "
       "queue=1"},
      {"image memory=1 size=8 rows=1 slices=1;free memory=1", "lies over",
       "image memory=1 size=8 rows=1 slices=1;free memory=5;free memory=1"},
      {"image kind=use_host_ptr size=4 rows=2 slices=1;image_map memory=5 mode=read y=1 size=4 rows=2 slices=1",
       "out of bounds",
       "image kind=use_host_ptr size=4 rows=2 slices=1;image_map memory=5 mode=read y=1 size=4 rows=1 slices=1"},
      {"image kind=copy_host_ptr size=4 rows=1 slices=1;image_copy memory=5 source=4 source_offset=2 size=4 rows=1 "
       "slices=1",
       "aligned to a pixel",
       "image kind=copy_host_ptr size=4 rows=1 slices=1;image_copy memory=5 source=4 source_offset=4 size=4 rows=1 "
       "slices=1"},
      {"alloc kind=svm_system size=64;link memory=3 source=5;forbid kind=svm_system;chase memory=3 hops=1 size=8",
       "not declared",
       "alloc kind=svm_system size=64;link memory=3 source=5;forbid kind=svm_system;allow kind=svm_system;chase "
       "memory=3 hops=1 size=8"}};
  for (const Pair& pair : pairs) {
    EXPECT_NE(objection(pair.illegal).find(pair.cause), std::string::npos)
        << pair.illegal << ": " << objection(pair.illegal);
    EXPECT_EQ(objection(pair.legal), "") << pair.legal;
  }
}

TEST(Model, AllowsNoGateAmongThreadsThatRunAtOnce) {
  const auto among_threads = [](const std::string& step) {
    return objection_to(parse_sequence("svmcheck-sequence 1\nthreads 2\n1 " + step + "\nend", "test"), {});
  };
  EXPECT_EQ(among_threads("marker"), "");
  EXPECT_NE(among_threads("marker gated=1"), "");
  EXPECT_NE(among_threads("alloc kind=buffer size=50000000"), "");
}

TEST(Model, AsksOnlyWhatTheDevicePromises) {
  const char* const write_then_read = "copy memory=1 source=4 size=8 blocking=1;check memory=1 size=8 queue=1";
  EXPECT_EQ(objection(write_then_read), "");
  EXPECT_NE(objection(write_then_read, {.blocking_writes_complete = false}), "");
  EXPECT_NE(objection("view memory=1 offset=64 size=8", {.base_alignment = 128}), "");
  EXPECT_NE(objection("", {.lacking = {"svm_fine"}}), "");
  EXPECT_NE(objection("context mode=two_devices", {.second_device = false}), "");
  EXPECT_NE(objection("image memory=1 size=8 rows=1 slices=1", {.images = false}), "");
}

}  // namespace
}  // namespace svmcheck::explore
