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

extern constinit const Kind svm_coarse_kind{
    "svm_coarse", "Coarse-grain SVM", trait::of_svm, CL_KERNEL_EXEC_INFO_SVM_PTRS, missing_coarse_svm, create_coarse};

}  // namespace svmcheck
