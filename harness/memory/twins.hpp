// The memory kinds of cl_arm_shared_virtual_memory. Each is the twin of a kind of SVM: the same memory, made and used
// while cl::arm_svm is in use. No scenario lists them, and all_kinds() leaves them out; see harness/testing/twin_cases.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck {

struct Twin {
  const Kind* original;
  Kind kind;
};

std::span<const Twin> twins();
// Both are null where there is none.
const Twin* twin_of(std::string_view original_name);
const Twin* twin_named(std::string_view name);

}  // namespace svmcheck
