// The changes to how kernels are set up.
#include <map>

#include "harness/worker/remedies/tap.hpp"

namespace svmcheck::remedies {
namespace {

class KernelTap final : public Tap {
 public:
  using Tap::Tap;

  void before(cl::Call& call) override {
    if (is(Change::fresh_kernels, call) && call.signature.enqueues && call[cl::Role::kernel] != 0) replace_kernel(call);
  }

  void after(cl::Call& call) override {
    if (is(Change::indirect_access, call) && call[cl::Role::constant] == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
      allow_indirect_access(given<cl_kernel>(call, cl::Role::kernel));
    if (!is(Change::fresh_kernels, call) || call.code() != CL_SUCCESS) return;
    const std::lock_guard lock(mutex_);
    const std::uint64_t kernel = call[cl::Role::kernel];
    if (call.signature.result == cl::Role::kernel)
      settings_[call.returned] = kernel != 0 ? settings_[kernel] : Settings();
    if (call.signature.name.starts_with("clSetKernel")) settings_[kernel][call.arguments[1]] = setter_like(call);
  }

 private:
  using Setter = std::function<void(cl_kernel)>;
  // By the index of an argument, or the name of a piece of information; those names are far above any index.
  using Settings = std::map<std::uint64_t, Setter>;

  static Setter setter_like(const cl::Call& call) {
    const auto* const first = given<const char*>(call, cl::Role::bytes);
    const auto which = static_cast<cl_uint>(call.arguments[1]);
    return [name = call.signature.name, which, value = call.arguments[2],
            bytes = first != nullptr ? std::optional(std::vector(first, first + call["value_size"]))
                                     : std::nullopt](cl_kernel kernel) {
      const void* const data = bytes ? bytes->data() : nullptr;
      void* const address = cl::from_number<void*>(value);
      if (name == "clSetKernelArg") cl::api::clSetKernelArg(kernel, which, value, data);
      if (name == "clSetKernelExecInfo") cl::api::clSetKernelExecInfo(kernel, which, value, data);
      if (name == "clSetKernelArgSVMPointer") cl::api::clSetKernelArgSVMPointer(kernel, which, address);
      if (name == "clSetKernelArgMemPointerINTEL") cl::api::clSetKernelArgMemPointerINTEL(kernel, which, address);
      if (name == "clSetKernelArgDevicePointerEXT") cl::api::clSetKernelArgDevicePointerEXT(kernel, which, value);
    };
  }

  void replace_kernel(cl::Call& launch) {
    auto* const old = given<cl_kernel>(launch, cl::Role::kernel);
    std::array<char, 128> name{};
    cl_program program = nullptr;
    cl::api::clGetKernelInfo(old, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
    if (!cl::api::clGetKernelInfo(old, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr).ok()) return;
    cl_kernel fresh = cl::api::clCreateKernel(program, name.data()).value;
    if (fresh == nullptr) return;
    at_the_end([fresh] { cl::api::clReleaseKernel(fresh); });
    const std::lock_guard lock(mutex_);
    for (const auto& [which, set] : settings_[cl::to_number(old)]) set(fresh);
    launch.at(cl::Role::kernel) = cl::to_number(fresh);
    note_applied();
  }

  void allow_indirect_access(cl_kernel kernel) {
    const cl_bool yes = CL_TRUE;
    for (const cl_kernel_exec_info flag :
         {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
          CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
      cl::api::clSetKernelExecInfo(kernel, flag, sizeof yes, &yes);
    note_applied();
  }

  std::mutex mutex_;
  std::map<std::uint64_t, Settings> settings_;  // By kernel.
};

}  // namespace

std::unique_ptr<Tap> make_kernel_tap(const protocol::Remedy& remedy) { return std::make_unique<KernelTap>(remedy); }

}  // namespace svmcheck::remedies
