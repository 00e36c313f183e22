// Memory that the SVM calls work on.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck {

class SvmAllocation : public Allocation {
 public:
  // Allocates with clSVMAlloc. The contents are not set.
  SvmAllocation(const Request& request, cl_svm_mem_flags more_flags);
  ~SvmAllocation() override;

  Byte* address() const override { return address_; }
  cl::Outcome bind_pointer(cl_kernel kernel, cl_uint index, const void* pointer) const override;
  cl::Outcome read(cl::On on, Range range, void* destination) override;
  cl::Outcome write(cl::On on, Range range, const void* source) override;
  cl::Outcome copy_from(cl::On on, Range range, const Allocation& source, std::size_t source_offset) override;
  cl::Outcome fill(cl::On on, Range range, const void* pattern, std::size_t pattern_size) override;
  cl::Outcome migrate(cl::On on, cl_mem_migration_flags flags) override;
  void give_up() override { owner_ = nullptr; }

 protected:
  // Over memory that something else owns.
  SvmAllocation(const Kind& kind, std::span<Byte> memory) : Allocation(kind, memory.size()), address_(memory.data()) {}

  cl::Made<void*> enqueue_map(cl::On on, cl_map_flags flags, Range range) override;
  cl::Outcome enqueue_unmap(cl::On on, void* mapped) override;

 private:
  Byte* address_;
  cl_context owner_ = nullptr;
  int version_ = 0;
  const void* migration_list_ = nullptr;
};

inline constexpr Claim coarse_svm_claim{"svm_coarse", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER};

}  // namespace svmcheck
