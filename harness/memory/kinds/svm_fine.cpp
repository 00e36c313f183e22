// Fine-grain buffer SVM, without and with atomics.
#include <algorithm>

#include "harness/memory/svm_allocation.hpp"

namespace svmcheck {
namespace {

template <cl_svm_mem_flags flags>
std::unique_ptr<Allocation> create_fine(const Request& request) {
  auto allocation = std::make_unique<SvmAllocation>(request, CL_MEM_SVM_FINE_GRAIN_BUFFER | flags);
  std::copy(request.contents.begin(), request.contents.end(), allocation->address());
  return allocation;
}

const char* missing_fine(const cl::Capabilities& device) {
  return device.has_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER) ? nullptr : "fine-grain buffer SVM";
}

const char* missing_atomics(const cl::Capabilities& device) {
  return device.has_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS) ? nullptr : "SVM atomics";
}

}  // namespace

extern constinit const Kind svm_fine_kind{
    "svm_fine",   "Fine-grain buffer SVM", trait::of_svm | trait::direct, CL_KERNEL_EXEC_INFO_SVM_PTRS,
    missing_fine, create_fine<0>};
extern constinit const Kind svm_atomics_kind{
    "svm_atomics",   "Fine-grain SVM with atomics",  trait::of_svm | trait::direct, CL_KERNEL_EXEC_INFO_SVM_PTRS,
    missing_atomics, create_fine<CL_MEM_SVM_ATOMICS>};

}  // namespace svmcheck
