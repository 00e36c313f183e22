// How one case failed, without what differs from one run or size to the next.
#pragma once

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
// False where the case got as far as a call that the driver must turn down.
bool fails_as_valid_program(const Run& run, const Result& failure);

// A failing case. It points into its device's results.
struct Failure {
  const Result* result = nullptr;
  Symptom symptom;
};

using Failures = std::vector<Failure>;

}  // namespace svmcheck::causes
