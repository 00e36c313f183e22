// What SVM and USM allocations have in common.
#pragma once

#include "checker/perturb/block.hpp"

namespace perturb {

// Takes charge of what the driver has just allocated, if it has. Returns `pointer`.
void* adopt_allocation(cl_context context, Nature nature, void* pointer, size_t size);

// Call before the driver frees it.
void retire_allocation(const void* pointer);

// SVM and USM copy and fill through calls of the same shape.
cl_int copy_by_pointer(decltype(cl_icd_dispatch::clEnqueueSVMMemcpy) copy, cl_command_queue queue, cl_bool blocking,
                       void* to, const void* from, size_t size, cl_uint count, const cl_event* list, cl_event* event);
cl_int fill_by_pointer(decltype(cl_icd_dispatch::clEnqueueSVMMemFill) fill, cl_command_queue queue, void* to,
                       const void* pattern, size_t pattern_size, size_t size, cl_uint count, const cl_event* list,
                       cl_event* event);

}  // namespace perturb
