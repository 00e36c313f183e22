// A device does what it claims, and refuses what it does not. Each case runs either way, so that a capability
// which is gained in an upgrade does not look like a test that was lost.
#include "harness/cl/witness.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// `pointer` is to 64 bytes of coarse SVM where the device has it, and of host memory where it has not.
using SvmCall = cl::Outcome (*)(Case& test, void* pointer);

Named<SvmCall> svm_call(const std::string& name, const std::string& function, SvmCall call) {
  return {name,
          call,
          {},
          Rule{"claims." + name, FaultClass::error_code, section::optional_features, "2.0",
               function + " works on a device that claims SVM, and gives CL_INVALID_OPERATION on one that does not."}};
}

cl::Outcome map_and_unmap(Case& test, void* pointer, bool report_unmap) {
  const cl::Outcome mapped =
      cl::api::clEnqueueSVMMap(test.queue(), CL_TRUE, CL_MAP_READ, pointer, 64, 0, nullptr, nullptr);
  if (!mapped.ok() && !report_unmap) return mapped;
  const cl::Outcome unmapped = cl::api::clEnqueueSVMUnmap(test.queue(), pointer, 0, nullptr, nullptr);
  return report_unmap ? unmapped : mapped;
}

// Each SVM call works if the device claims SVM, and gives CL_INVALID_OPERATION if not.
SCENARIO(claims, svm_call, std::nullopt,
         once().with(Parameters<SvmCall>{
             svm_call("svm_memcpy", "clEnqueueSVMMemcpy",
                      [](Case& test, void* pointer) {
                        return cl::api::clEnqueueSVMMemcpy(test.queue(), CL_TRUE, pointer, test.pattern(64).data(), 64,
                                                           0, nullptr, nullptr);
                      }),
             svm_call("svm_fill", "clEnqueueSVMMemFill",
                      [](Case& test, void* pointer) {
                        return cl::api::clEnqueueSVMMemFill(test.queue(), pointer, test.keep(test.pattern(4)).data(), 4,
                                                            64, 0, nullptr, nullptr);
                      }),
             svm_call("svm_map", "clEnqueueSVMMap",
                      [](Case& test, void* pointer) { return map_and_unmap(test, pointer, false); }),
             svm_call("svm_unmap", "clEnqueueSVMUnmap",
                      [](Case& test, void* pointer) { return map_and_unmap(test, pointer, true); }),
             svm_call("svm_migrate", "clEnqueueSVMMigrateMem",
                      [](Case& test, void* pointer) {
                        return cl::api::clEnqueueSVMMigrateMem(test.queue(), 1, &test.keep<const void*>(pointer),
                                                               nullptr, 0, 0, nullptr, nullptr);
                      }),
             svm_call("svm_enqueued_free", "clEnqueueSVMFree",
                      [](Case& test, void* pointer) {
                        const auto keep_it = [](cl_command_queue /*queue*/, cl_uint /*count*/, void** /*pointers*/,
                                                void* /*data*/) {};
                        return cl::api::clEnqueueSVMFree(test.queue(), 1, &test.keep(pointer), +keep_it, nullptr, 0,
                                                         nullptr, nullptr);
                      }),
             svm_call("svm_argument", "clSetKernelArgSVMPointer",
                      [](Case& test, void* pointer) {
                        return cl::api::clSetKernelArgSVMPointer(scrambler(test).get(), 0, pointer);
                      }),
             svm_call("exec_info", "clSetKernelExecInfo with a set of SVM pointers", [](Case& test, void* pointer) {
               return scrambler(test).declare_pointers(CL_KERNEL_EXEC_INFO_SVM_PTRS, {pointer});
             })})) {
  void* const pointer =
      device().has_svm() ? allocate(kind_named("svm_coarse"), 64).address() : keep(pattern(64)).data();
  expect_error(parameter()(*this, pointer), device().has_svm() ? CL_SUCCESS : CL_INVALID_OPERATION);
}

const Rule allocates_as_claimed{"claims.svm_alloc", FaultClass::error_code, section::svm_alloc, "2.0",
                                "clSVMAlloc gives coarse-grain, fine-grain and atomic memory where the device claims "
                                "it, and NULL where it does not."};

// clSVMAlloc gives coarse-grain, fine-grain and atomics memory exactly if the device claims it.
SCENARIO(claims, svm_alloc, allocates_as_claimed,
         once().with(Parameters<std::pair<cl_svm_mem_flags, const char*>>{
             {"coarse", {0, "svm_coarse"}},
             {"fine", {CL_MEM_SVM_FINE_GRAIN_BUFFER, "svm_fine"}},
             {"atomics", {CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, "svm_atomics"}}})) {
  const bool claimed = kind_named(parameter().second).offered_by(device());
  void* const pointer = cl::api::clSVMAlloc.raw(context().get(), CL_MEM_READ_WRITE | parameter().first, 64, 0);
  if (pointer != nullptr) cl::api::clSVMFree.raw(context().get(), pointer);
  expect_true((pointer != nullptr) == claimed, FaultClass::error_code, "clSVMAlloc",
              claimed ? "clSVMAlloc of a kind that the device claims: expected an address, got NULL."
                      : "clSVMAlloc of a kind that the device does not claim: expected NULL, got an address.");
}

const Rule frees_as_claimed{"claims.svm_free", FaultClass::data, section::optional_features, "2.0",
                            "clSVMFree does nothing in a context without SVM. In one with SVM it frees what it is "
                            "given, if that is not NULL, and no other memory."};

// clSVMFree frees only its own allocation, and does nothing on a device without SVM.
SCENARIO(claims, svm_free, frees_as_claimed, once()) {
  if (!device().has_svm()) {
    const HostBlock& block = keep(pattern(64));
    const HostBlock before(block.part({0, 64}));
    cl::api::clSVMFree.raw(context().get(), block.data());
    return expect_bytes(block, before, {"clSVMFree", "host memory held"});
  }
  const Kind& svm = kind_named("svm_coarse");
  const std::array memories{&allocate(svm, 64), &allocate(svm, 64), &allocate(svm, 64)};
  cl::api::clSVMFree.raw(context().get(), nullptr);
  cl::api::clSVMFree.raw(context().get(), memories[1]->address());
  memories[1]->raw().give_up();
  // Had the driver freed the neighbours too, these could take their places.
  for (int i = 0; i < 4; ++i) allocate(svm, 64);
  for (Memory* kept : {memories[0], memories[2]}) {
    kept->changed_by("clSVMFree", {});
    kept->expect_read_gives();
  }
}

const Rule system_flag_as_claimed{"claims.system_flag", FaultClass::error_code, section::exec_info, "2.0",
                                  "The system flag can be set to CL_TRUE where the device claims system SVM, and gives "
                                  "CL_INVALID_OPERATION elsewhere."};

// The exec info for fine-grain system SVM is accepted exactly if the device claims that.
SCENARIO(claims, system_flag, system_flag_as_claimed, once()) {
  expect_error(scrambler(*this).set_flag(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_TRUE),
               device().has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) ? CL_SUCCESS : CL_INVALID_OPERATION);
  cl::witness().code_follows_claim(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
}

const Rule svm_capabilities{"claims.svm_capabilities", FaultClass::query, section::device_queries, "2.0",
                            "CL_DEVICE_SVM_CAPABILITIES can be queried from OpenCL 2.0 on, and a 2.x device claims at "
                            "least coarse-grain buffers."};

// CL_DEVICE_SVM_CAPABILITIES is consistent with itself and with the OpenCL version.
SCENARIO(claims, svm_capabilities, svm_capabilities, once()) {
  need(device().version >= 200, "CL_DEVICE_SVM_CAPABILITIES needs OpenCL 2.0");
  const auto claimed =
      cl::query<cl_device_svm_capabilities>(cl::api::clGetDeviceInfo, context().device(), CL_DEVICE_SVM_CAPABILITIES);
  expect_true(device().version >= 300 || (claimed & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0, FaultClass::query,
              "clGetDeviceInfo", "An OpenCL 2.x device does not claim CL_DEVICE_SVM_COARSE_GRAIN_BUFFER.");
}

const Rule scope_feature{"claims.atomic_scope", FaultClass::query, section::optional_features, "3.0",
                         "A device that claims atomics of all-device scope has a compiler with the feature "
                         "__opencl_c_atomic_scope_all_devices."};

// The atomic scopes that the device claims agree with its OpenCL C features.
SCENARIO(claims, atomic_scope, scope_feature, once().about(kind_named("svm_atomics"))) {
  need(device().version >= 300 && device().compiler, "the claim needs OpenCL 3.0 and a compiler");
  expect_true((device().atomics & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES) == 0 ||
                  device().has_feature("__opencl_c_atomic_scope_all_devices"),
              FaultClass::query, "clGetDeviceInfo",
              "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES has CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, but "
              "CL_DEVICE_OPENCL_C_FEATURES lacks its feature: kernels cannot use SVM atomics with the host.");
}

const Rule least_alignment{"claims.base_alignment", FaultClass::query, section::device_queries, "1.1",
                           "CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least the size of the largest built-in type."};

// CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least the size of the largest type.
SCENARIO(claims, base_alignment, least_alignment, once()) {
  need(device().type != "other", "the minimum does not hold for custom devices");
  expect_true(device().base_alignment >= device().largest_type, FaultClass::query, "clGetDeviceInfo",
              "CL_DEVICE_MEM_BASE_ADDR_ALIGN: expected at least " + std::to_string(8 * device().largest_type) +
                  " bits, got " + std::to_string(8 * device().base_alignment) + ".");
}

}  // namespace
}  // namespace svmcheck
