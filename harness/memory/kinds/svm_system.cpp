// The program's own memory, as fine-grain system SVM. The specification leaves open whether it may be mapped or
// filled, and allows no migration.
#include "harness/memory/svm_allocation.hpp"

namespace svmcheck {
namespace {

class SystemMemory final : public SvmAllocation {
 public:
  SystemMemory(const Kind& kind, HostBlock block) : SvmAllocation(kind, block), block_(std::move(block)) {}

  std::string damage(cl_command_queue /*queue*/) override { return block_.damage(); }

 private:
  HostBlock block_;
};

std::unique_ptr<Allocation> create_system(const Request& request) {
  return std::make_unique<SystemMemory>(request.kind, HostBlock(request.contents, Placement{16}));
}

}  // namespace

extern constinit const Kind svm_system_kind{
    .name = "svm_system",
    .title = "System SVM",
    .traits = trait::svm_calls | trait::pointers | trait::direct | trait::atomics | trait::described,
    .create = create_system,
    .claim = {"svm_system", CL_DEVICE_SVM_FINE_GRAIN_SYSTEM},
    .reached_by = CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM};

}  // namespace svmcheck
