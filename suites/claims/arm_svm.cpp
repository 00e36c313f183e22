// What a device with cl_arm_shared_virtual_memory says of it. Its memory is tested by the twins of the cases on SVM.
#include "harness/cl/arm_svm.hpp"

#include "harness/memory/twins.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kind& arm_coarse() { return twin_of(any::coarse_svm.front()->name)->kind; }

void need_arm_svm(const Case& test) {
  need(test.device().has(cl::arm_svm::extension), "the device does not claim cl_arm_shared_virtual_memory");
}

const Rule arm_capabilities{"arm_svm.capabilities", FaultClass::query, section::arm_svm, "1.2",
                            "CL_DEVICE_SVM_CAPABILITIES_ARM can be queried, and has at least coarse-grain buffers."};

// A device with cl_arm_shared_virtual_memory claims coarse-grain buffers through it.
SCENARIO(claims, arm_svm_capabilities, arm_capabilities, once().about(arm_coarse())) {
  need_arm_svm(*this);
  const auto claimed =
      cl::query<cl_bitfield>(cl::api::clGetDeviceInfo, context().device(), CL_DEVICE_SVM_CAPABILITIES_ARM);
  expect_true((claimed & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER_ARM) != 0, FaultClass::query, "clGetDeviceInfo",
              "The device does not claim CL_DEVICE_SVM_COARSE_GRAIN_BUFFER_ARM.");
}

const Rule arm_grains{"arm_svm.alloc", FaultClass::error_code, section::arm_svm, "1.2",
                      "clSVMAllocARM gives coarse-grain, fine-grain and atomic memory where the device claims it, and "
                      "NULL elsewhere."};

// clSVMAllocARM gives each grain of memory exactly if the device claims it.
SCENARIO(claims, arm_svm_alloc, arm_grains,
         once()
             .about(arm_coarse())
             .with(Parameters<std::string_view>{
                 {"coarse", "svm_coarse"}, {"fine", "svm_fine"}, {"atomics", "svm_atomics"}})) {
  need_arm_svm(*this);
  const Kind& grain = kind_named(parameter());
  const bool claimed = grain.offered_by(device());
  void* const pointer = grain.allocate({.context = context().get(), .size = 64, .flags = CL_MEM_READ_WRITE}).value;
  grain.free(context().get(), pointer);
  if (!claimed) return expect_address(pointer, nullptr, FaultClass::error_code, "clSVMAlloc", "for an unclaimed grain");
  expect_true(pointer != nullptr, FaultClass::error_code, "clSVMAlloc",
              "clSVMAlloc of a kind that the device claims: expected an address, got NULL.");
}

}  // namespace
}  // namespace svmcheck
