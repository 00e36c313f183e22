// How one case failed, without what differs from one run or size to the next.
#pragma once

#include <algorithm>
#include <tuple>

#include "harness/results/model.hpp"

namespace svmcheck::causes {

// The worst first. The last two are for invalid calls.
enum class How { crash, hang, wrong_data, early_return, wrong_order, refused, wrong_answer, accepted, wrong_code };

struct Symptom {
  How how = How::wrong_data;
  std::string call;    // Empty where no OpenCL call is blamed.
  std::string detail;  // The code that was given, or the thing that was asked for.
  std::string wanted;  // The code that was due.

  bool operator<(const Symptom& other) const {
    return std::tie(how, call, detail, wanted) < std::tie(other.how, other.call, other.detail, other.wanted);
  }
};

Symptom symptom_of(const Result& failure);
// Symptoms that one fault often shows side by side have the same.
How harm_of(How how);
// Such a symptom names its fault wherever it shows.
bool is_telling(const Symptom& symptom);
// The first line of its message, with a sign in place of each number.
std::string wording_of(const Result& failure);
// What the message says of the wrong bytes, such as "are zero"; often nothing.
std::string_view state_of_wrong_bytes(const Result& failure);
// False where the case got as far as a call that the driver must turn down.
bool fails_as_valid_program(const Run& run, const Result& failure);

// A failing case. It points into its device's results.
struct Failure {
  const Result* result = nullptr;
  Symptom symptom;
};

using Failures = std::vector<Failure>;

template <class Key>
std::vector<Failures> split_by(const Failures& failures, Key key_of) {
  std::map<decltype(key_of(failures.front())), Failures> parts;
  for (const Failure& failure : failures) parts[key_of(failure)].push_back(failure);
  std::vector<Failures> groups;
  groups.reserve(parts.size());
  for (auto& [key, part] : parts) groups.push_back(std::move(part));
  return groups;
}

template <class T>
bool overlap(const std::set<T>& some, const std::set<T>& others) {
  if (others.size() < some.size()) return overlap(others, some);
  return std::ranges::any_of(some, [&](const T& each) { return others.contains(each); });
}

}  // namespace svmcheck::causes
