#include "reports/porting.hpp"

#include <gtest/gtest.h>

namespace svmcheck {
namespace {

Result ported(const std::string& call, const std::string& kind, Status status = Status::pass) {
  return {.name = "managed.cuda_" + call + "." + kind + ".1d", .status = status, .kind = kind};
}

Result other_failure(const char* kind, const char* call, FaultClass fault_class = FaultClass::ordering) {
  return {.name = "ordering.other", .status = Status::fail, .fault_class = fault_class, .kind = kind, .call = call};
}

PortingRow row_of(std::string_view cuda, std::vector<Result> results) {
  for (const PortingRow& row : porting_table({.results = std::move(results)})) {
    if (row.cuda == cuda) return row;
  }
  throw std::logic_error("no such row");
}

TEST(Porting, AFailureBreaksAWayAndAWarningDoesNot) {
  EXPECT_EQ(row_of("cudaMemAdvise", {ported("advise", "usm_shared")}).state, "direct");
  EXPECT_EQ(row_of("cudaMemAdvise", {ported("advise", "usm_shared", Status::crash)}).state, "broken");
  const Result warning = ported("advise", "usm_shared", Status::warn);
  EXPECT_EQ(row_of("cudaMemAdvise", {warning}).state, "not tested");
  EXPECT_TRUE(row_of("cudaMemAdvise", {warning}).broken.empty());
  EXPECT_EQ(row_of("cudaMemAdvise", {warning, ported("advise", "usm_shared")}).state, "with care");
}

TEST(Porting, OneContextDoesNotShowThatMemoryIsPortable) {
  EXPECT_EQ(row_of("cudaHostAlloc, portable", {ported("host_alloc_portable", "usm_host")}).state, "with care");
}

TEST(Porting, AWayIsNotGreenWhereItsKindFailsElsewhere) {
  std::vector results{ported("host_register", "svm_system"), other_failure("svm_system", "clEnqueueSVMMemcpy")};
  EXPECT_EQ(row_of("cudaHostRegister", results).state, "with care");
  results.push_back(ported("host_register", "use_host_ptr"));
  const PortingRow row = row_of("cudaHostRegister", results);
  EXPECT_EQ(row.state, "needs maps");
  EXPECT_EQ(row.cautions, std::vector<std::string>{"malloc, as system SVM: its memory or calls fail 1 other case"});
}

TEST(Porting, AWayIsNotGreenWhereItsCallFailsElsewhere) {
  const auto state_beside = [](const Result& other) {
    return row_of("cudaMallocPitch", {ported("malloc_pitch", "buffer"), other}).state;
  };
  EXPECT_EQ(state_beside(other_failure("sub_buffer", "clEnqueueWriteBufferRect")), "with care");
  EXPECT_EQ(state_beside(other_failure("sub_buffer", "clEnqueueWriteBuffer")), "direct");
  EXPECT_EQ(state_beside(other_failure("buffer", "clEnqueueWriteBufferRect", FaultClass::error_code)), "direct");
}

TEST(Porting, WhatDidNotRunIsNotGreen) {
  EXPECT_EQ(row_of("cudaMalloc3D", {}).state, "not tested");
  EXPECT_EQ(row_of("cudaMalloc3D", {ported("malloc_3d", "buffer", Status::unsupported)}).state, "missing");
  const Result cut_off{.name = "transfer.other", .status = Status::notrun, .kind = "buffer"};
  EXPECT_EQ(row_of("cudaMalloc3D", {ported("malloc_3d", "buffer"), cut_off}).state, "not tested");
}

}  // namespace
}  // namespace svmcheck
