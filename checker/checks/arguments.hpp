// Judges the arguments of one call: alignment, bounds, and what the device claims. All of these need the lock.
#pragma once

#include "checker/tracking/records.hpp"

namespace checker {

void judge_pointer_range(const Command& command, Block& block, Span range);
void judge_fill(const Command& command, uintptr_t start, size_t size, size_t pattern_size);
void judge_argument(const Command& launch, const Parameter& parameter, const Use& use);
void judge_alignment(const Command& launch, const Parameter& parameter, uintptr_t address, Block* block);

void judge_svm_flags(const Call& call, const Context& context, cl_svm_mem_flags flags);
// For a call that takes SVM only. A null pointer asks just whether the device has any.
void judge_svm_pointer(const Origin& origin, cl_device_svm_capabilities claimed, const void* pointer);
void judge_system_flag(const Call& call, const Kernel& kernel);

}  // namespace checker
