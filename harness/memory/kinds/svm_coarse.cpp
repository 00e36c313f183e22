// Coarse-grain SVM.
#include "harness/memory/svm_allocation.hpp"

namespace svmcheck {
namespace {

std::unique_ptr<Allocation> create_coarse(const Request& request) {
  auto allocation = std::make_unique<SvmAllocation>(request, 0);
  check(allocation->write({request.queue, CL_TRUE}, {0, allocation->size()}, request.contents.data()));
  return allocation;
}

}  // namespace

extern constinit const Kind svm_coarse_kind{.name = "svm_coarse",
                                            .title = "Coarse-grain SVM",
                                            .traits = trait::of_svm | trait::described,
                                            .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                            .missing = missing_coarse_svm,
                                            .create = create_coarse,
                                            .claim = coarse_svm_claim};

}  // namespace svmcheck
