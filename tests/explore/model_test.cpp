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

TEST(Model, KeepsToWhatAnImageViewCanDo) {
  const std::string view = "view mode=image memory=1 size=256;";
  EXPECT_EQ(objection(view + "fill memory=5 size=8 pattern=4;mix mode=overwrite memory=5 size=8"), "");
  for (const char* step : {"fill memory=5 size=8 pattern=8", "mix memory=5 size=8", "check memory=5 offset=2 size=8",
                           "copy memory=5 source=1 size=8 source_offset=128", "migrate list=5", "view memory=5 size=8",
                           "image memory=5 size=8 rows=1 slices=1", "free memory=1"})
    EXPECT_NE(objection(view + step), "") << step;
}

TEST(Model, RefusesTheStepsOfAHazardOnlyWhenAsked) {
  const std::pair<Hazard, const char*> hazards[] = {
      {Hazard::late_write, "copy memory=1 source=4 size=8 blocking=1;check memory=1 size=8 queue=1"},
      {Hazard::early_source, "alloc kind=svm_system size=8;mix memory=5 size=8;check memory=5 size=8"},
      {Hazard::join_behind_barrier, "barrier queue=2"},
      {Hazard::rectangle_of_sub_buffer,
       "view memory=1 size=64;alloc kind=buffer size=64;rect memory=6 source=5 size=4 rows=2 slices=1"},
      {Hazard::rectangle_at_end, "rect memory=1 source=4 size=128 rows=2 slices=1"},
      {Hazard::inner_svm_map, "map mode=read memory=2 offset=8 size=8"},
      {Hazard::usm_list, "alloc kind=usm_host size=8;declare list=5"},
      {Hazard::usm_migration, "alloc kind=usm_shared size=8;migrate mode=to_host list=5 size=8"},
      {Hazard::unaligned_sub_buffer,
       "alloc kind=use_host_ptr size=8 skew=64;view memory=5 size=8;fill memory=6 size=8 pattern=1"},
      {Hazard::sub_buffer_in_use, "view memory=1 size=8;migrate list=5;free memory=5"},
      {Hazard::sub_buffer_migration, "view memory=1 size=8;migrate list=5"},
      {Hazard::two_devices, "context mode=two_devices;alloc kind=buffer size=8;map mode=read memory=6 size=8"},
      {Hazard::enqueued_free, "free mode=enqueued memory=2"},
      {Hazard::pointer_then_buffer, "mix memory=2 size=8;mix memory=1 size=8"},
      {Hazard::image_view, "view mode=image memory=1 size=8"},
      {Hazard::slice_pitch, "image kind=use_host_ptr size=2 rows=2 slices=2 slice_pitch=24"},
      {Hazard::image_over_host_memory, "alloc kind=use_host_ptr size=8 align=4096;view mode=image memory=5 size=8"}};
  for (const auto& [hazard, steps] : hazards) {
    Features careful;
    careful.avoid(hazard);
    EXPECT_EQ(objection(steps), "") << steps;
    EXPECT_NE(objection(steps, careful), "") << steps;
  }
}

}  // namespace
}  // namespace svmcheck::explore
