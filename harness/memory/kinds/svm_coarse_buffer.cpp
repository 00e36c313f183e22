// Coarse-grain SVM that the host reaches through a cl_mem.
#include "harness/memory/buffer_allocation.hpp"
#include "harness/memory/svm_allocation.hpp"

namespace svmcheck {
namespace {

class BufferOverSvm final : public BufferAllocation {
 public:
  BufferOverSvm(const Request& request, std::unique_ptr<Allocation> svm)
      : BufferAllocation(request.kind, svm->size(), create_buffer(request, CL_MEM_USE_HOST_PTR, svm->address())),
        svm_(std::move(svm)) {}
  ~BufferOverSvm() override { release_buffer(); }

  Byte* address() const override { return svm_->address(); }
  Byte* host_pointer() const override { return svm_->address(); }
  cl::Outcome bind_pointer(cl_kernel kernel, cl_uint index, const void* pointer) const override {
    return svm_->bind_pointer(kernel, index, pointer);
  }

 private:
  std::unique_ptr<Allocation> svm_;
};

std::unique_ptr<Allocation> create_over_svm(const Request& request) {
  return std::make_unique<BufferOverSvm>(
      request, create_allocation({kind_named(request.kind.base), request.context, request.queue, request.contents}));
}

}  // namespace

extern constinit const Kind svm_coarse_buffer_kind{.name = "svm_coarse_buffer",
                                                   .title = "Coarse SVM as a cl_mem",
                                                   .traits = trait::of_buffers | trait::pointers | trait::host_ptr,
                                                   .declared_by = CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                                   .create = create_over_svm,
                                                   .claim = coarse_svm_claim,
                                                   .base = "svm_coarse"};

}  // namespace svmcheck
