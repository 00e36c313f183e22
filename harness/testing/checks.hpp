// Checks whose failures say enough to file a driver bug. GoogleTest's own EXPECT and ASSERT work beside them.
#pragma once

#include <span>

#include "harness/cl/api.hpp"
#include "harness/memory/host_block.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

struct Finding {
  FaultClass fault_class = FaultClass::data;
  std::string call;
  std::string message;
  std::optional<ByteDifference> bytes;
  bool refused = false;
  std::string requirement;  // The id of the rule that it breaks, where that is not the case's.
};

// Fails the running case, which goes on.
void report(const Finding& finding);
// The refusal that ended the running case breaks this other rule.
void put_refusal_under(const std::string& requirement);
// The findings since the last call.
std::vector<Finding> take_findings();

// What the running case has done that its name does not say. A finding ends with it, as it stands then.
std::string& history();

// Hands `payload` to the command that made the running case, as Result::payload.
void attach_payload(std::string payload);
std::string take_payload();

// Thrown once a finding is reported after which the case cannot go on.
struct CaseOver : std::exception {};

// The case ran, but did not meet the conditions in which it could fail. Unless it fails, it ends as a warning.
void not_tested(const std::string& reason);
// That reason, or nothing.
std::string take_why_not_tested();

// Ends the case as unsupported unless `offered`.
void need(bool offered, const std::string& otherwise);

struct Observation {
  const char* call = "";      // The call whose effect is checked.
  std::string how;            // Such as "a kernel saw".
  std::size_t offset = 0;     // Of the first byte, in its allocation.
  std::size_t stride = 1;     // Above 1 where only some bytes were looked at.
  std::span<const Byte> old;  // What the same bytes held before, if that is known.
};

// Wrong data ends the case: the next step might follow a wrong pointer.
void expect_bytes(std::span<const Byte> got, std::span<const Byte> expected, const Observation& observation);
void expect_guards(const std::string& damage, const char* call);
void expect_error(cl::Outcome outcome, cl_int expected);
void expect_true(bool holds, FaultClass fault_class, const char* call, const std::string& otherwise);
// `what` is the name of the value, such as "CL_MEM_SIZE".
void expect_value(std::uint64_t got, std::uint64_t expected, FaultClass fault_class, const char* call,
                  const std::string& what);
void expect_address(const void* got, const void* expected, FaultClass fault_class, const char* call,
                    const std::string& what);

template <class T>
std::span<const Byte> bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const Byte*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace svmcheck
