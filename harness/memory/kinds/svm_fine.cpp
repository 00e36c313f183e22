// Fine-grain buffer SVM, without and with atomics.
#include <algorithm>

#include "harness/memory/svm_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_fine(const Request& request) {
  auto allocation = std::make_unique<SvmAllocation>(request, request.kind.flags);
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

extern constinit const Kind svm_fine_kind{.name = "svm_fine",
                                          .title = "Fine-grain buffer SVM",
                                          .traits = trait::of_svm | trait::direct | trait::described,
                                          .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                          .missing = missing_fine,
                                          .create = create_fine,
                                          .claim = {"svm_fine", CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
                                          .flags = CL_MEM_SVM_FINE_GRAIN_BUFFER};
extern constinit const Kind svm_atomics_kind{
    .name = "svm_atomics",
    .title = "SVM atomics",
    .traits = trait::of_svm | trait::direct | trait::atomics | trait::described,
    .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
    .missing = missing_atomics,
    .create = create_fine,
    .claim = {"svm_atomics", CL_DEVICE_SVM_ATOMICS},
    .flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS};

}  // namespace svmcheck
