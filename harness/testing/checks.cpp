#include "harness/testing/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "harness/cl/names.hpp"
#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

std::mutex findings_mutex;
std::vector<Finding> findings_so_far;
std::string attached_payload;
std::string why_not_tested;
std::string history_so_far;

std::string hex_pairs(std::span<const Byte> bytes) { return fmt::format("{:02x}", fmt::join(bytes, " ")); }

// What the wrong bytes have in common, which often names the bug.
const char* diagnose(std::span<const Byte> got, std::span<const Byte> expected, std::span<const Byte> old) {
  bool unwritten = true;
  bool stale = old.size() == got.size();
  bool zero = true;
  for (std::size_t i = 0; i < got.size() && (unwritten || stale || zero); ++i) {
    if (got[i] == expected[i]) continue;
    unwritten = unwritten && got[i] == static_cast<Byte>(~expected[i]);
    stale = stale && got[i] == old[i];
    zero = zero && got[i] == 0;
  }
  if (stale) return "; they still hold the old contents";
  return unwritten ? "; they were never written" : zero ? "; they are zero" : "";
}

}  // namespace

void report(const Finding& finding) {
  const std::lock_guard lock(findings_mutex);
  cl::witness().found(finding.message, finding.refused ? finding.call : "");
  findings_so_far.push_back(finding);
  if (!history_so_far.empty()) findings_so_far.back().message += "\nHistory: " + history_so_far;
  ADD_FAILURE() << finding.message;
}

void put_refusal_under(const std::string& requirement) {
  const std::lock_guard lock(findings_mutex);
  for (Finding& finding : findings_so_far) {
    if (!finding.refused || !finding.requirement.empty()) continue;
    finding.requirement = requirement;
    finding.message += "\nThe simplest use of the call is refused in the same way.";
  }
}

std::vector<Finding> take_findings() {
  const std::lock_guard lock(findings_mutex);
  history_so_far.clear();
  return std::exchange(findings_so_far, {});
}

std::string& history() { return history_so_far; }

void attach_payload(std::string payload) { attached_payload = std::move(payload); }

std::string take_payload() { return std::exchange(attached_payload, {}); }

void not_tested(const std::string& reason) { why_not_tested = reason; }

std::string take_why_not_tested() { return std::exchange(why_not_tested, {}); }

void need(bool offered, const std::string& otherwise) {
  if (!offered) throw cl::Unsupported(otherwise);
}

void expect_bytes(std::span<const Byte> got, std::span<const Byte> expected, const Observation& observation) {
  if (got.size() != expected.size()) throw std::logic_error("expect_bytes was given two sizes");
  cl::witness().checked_bytes(got, expected);
  if (got.empty() || std::memcmp(got.data(), expected.data(), got.size()) == 0) return;
  // A faulty driver may still be writing; the message must describe one state.
  const HostBlock seen(got);
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (seen[i] == expected[i]) continue;
    if (count++ == 0) first = i;
    last = i;
  }
  const auto place = [&](std::size_t i) { return observation.offset + i * observation.stride; };
  Finding finding{FaultClass::data, observation.call};
  finding.message = fmt::format("After {}, {} wrong data: ", observation.call, observation.how);
  if (count == 0) {
    finding.message += "it became right only while it was being compared.";
  } else {
    finding.message += fmt::format("{} of {} {}bytes differ, at {}..{}{}.", count, seen.size(),
                                   observation.stride > 1 ? "sampled " : "", place(first), place(last),
                                   diagnose(seen, expected, observation.old));
    const std::size_t start = observation.stride > 1 ? first : first - std::min<std::size_t>(first, 4);
    const std::size_t length = std::min<std::size_t>(observation.stride > 1 ? 1 : 16, seen.size() - start);
    finding.bytes = {place(start), hex_pairs(expected.subspan(start, length)), hex_pairs(seen.part({start, length}))};
  }
  report(finding);
  throw CaseOver();
}

void expect_guards(const std::string& damage, const char* call) {
  cl::witness().checked_guards(damage.empty());
  expect_true(damage.empty(), FaultClass::data, call, "Memory outside the range was written: " + damage + ".");
}

void expect_error(cl::Outcome outcome, cl_int expected) {
  cl::witness().checked_code(outcome, expected);
  if (outcome.code == expected) return;
  report(
      {FaultClass::error_code, outcome.call,
       fmt::format("{}: expected {}, got {}.", outcome.call, cl::error_name(expected), cl::error_name(outcome.code))});
}

void expect_true(bool holds, FaultClass fault_class, const char* call, const std::string& otherwise) {
  if (!holds) report({fault_class, call, otherwise});
}

void expect_value(std::uint64_t got, std::uint64_t expected, FaultClass fault_class, const char* call,
                  const std::string& what) {
  cl::witness().checked_value(got, expected);
  if (got == expected) return;
  report({fault_class, call,
          fmt::format("{0}, {1}: expected {2} ({2:#x}), got {3} ({3:#x}).", call, what, expected, got)});
}

void expect_address(const void* got, const void* expected, FaultClass fault_class, const char* call,
                    const std::string& what) {
  cl::witness().checked_value(cl::to_number(got), cl::to_number(expected));
  if (got != expected)
    report({fault_class, call, fmt::format("{}, {}: expected {}, got {}.", call, what, expected, got)});
}

}  // namespace svmcheck
