// Memory from clSVMAlloc: coarse-grain, and fine-grain without and with atomics.
#include <algorithm>

#include "harness/memory/svm_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_svm(const Request& request) {
  auto allocation = std::make_unique<SvmAllocation>(request, request.kind.flags);
  if (request.kind.has(trait::direct)) {
    std::copy(request.contents.begin(), request.contents.end(), allocation->address());
  } else {
    check(allocation->write({request.queue, CL_TRUE}, {0, allocation->size()}, request.contents.data()));
  }
  return allocation;
}

const char* missing_atomics(const cl::Capabilities& device) {
  return device.has_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS) ? nullptr : "SVM atomics";
}

}  // namespace

extern constinit const Kind svm_coarse_kind{.name = "svm_coarse",
                                            .title = "Coarse-grain SVM",
                                            .traits = trait::of_svm | trait::described,
                                            .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                            .create = create_svm,
                                            .claim = coarse_svm_claim};
extern constinit const Kind svm_fine_kind{.name = "svm_fine",
                                          .title = "Fine-grain buffer SVM",
                                          .traits = trait::of_svm | trait::direct | trait::described,
                                          .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                          .create = create_svm,
                                          .claim = {"svm_fine", CL_DEVICE_SVM_FINE_GRAIN_BUFFER},
                                          .flags = CL_MEM_SVM_FINE_GRAIN_BUFFER};
extern constinit const Kind svm_atomics_kind{
    .name = "svm_atomics",
    .title = "SVM atomics",
    .traits = trait::of_svm | trait::direct | trait::atomics | trait::described,
    .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
    .missing = missing_atomics,
    .create = create_svm,
    .claim = {"svm_atomics", CL_DEVICE_SVM_ATOMICS},
    .flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS};

}  // namespace svmcheck
