// STRICT_DEVICE: makes the device look, and refuse, like one that can do less.
#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "tests/layers/strict/device_address.hpp"
#include "tests/layers/strict/hooks.hpp"
#include "tests/layers/strict/query.hpp"
#include "tests/layers/strict/report.hpp"

namespace strict {
namespace {

// Each hides what the one before it hides, and more.
enum class Disguise { coarse, no_svm, version_1_2 };

Disguise disguise;
cl_icd_dispatch undisguised;

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

bool is_hidden_extension(std::string_view name) {
  if (mentions(name, "unified_shared_memory") || mentions(name, "unified_svm") || mentions(name, "device_address")) {
    return true;
  }
  // These two would bring back queries of later versions, under the same numbers.
  return disguise == Disguise::version_1_2 && (name == "cl_khr_extended_versioning" || name == "cl_khr_il_program");
}

template <class Element, class Get, class Handle>
std::vector<Element> whole_answer(Get get, Handle handle, cl_uint name) {
  size_t size = 0;
  get(handle, name, 0, nullptr, &size);
  std::vector<Element> elements(size / sizeof(Element));
  if (size > 0) get(handle, name, size, elements.data(), nullptr);
  return elements;
}

cl_int answer_text(const Query& query, const std::string& text) { return query.answer(text.c_str(), text.size() + 1); }

cl_int answer_extensions(const Query& query, const std::vector<char>& all) {
  std::string shown;
  for (std::string_view rest = all.empty() ? "" : all.data(); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (!name.empty() && !is_hidden_extension(name)) shown.append(shown.empty() ? "" : " ").append(name);
  }
  return answer_text(query, shown);
}

cl_int answer_extensions(const Query& query, std::vector<cl_name_version> all) {
  std::erase_if(all, [](const cl_name_version& entry) { return is_hidden_extension(entry.name); });
  return query.answer(all.data(), all.size() * sizeof(cl_name_version));
}

// Core queries are numbered in the order of their arrival, so the later ones form a run.
void check_query(const char* call, cl_uint name, cl_uint first_later, cl_uint last_later) {
  if (disguise != Disguise::version_1_2 || name < first_later || name > last_later) return;
  char number[16];
  std::snprintf(number, sizeof number, "0x%04X", name);
  report(call, std::string("asks for ") + number + ", which OpenCL 1.2 lacks");
}

cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                                     size_t* size_out) {
  const auto get = undisguised.clGetPlatformInfo;
  const Query query{capacity, value, size_out};
  check_query("clGetPlatformInfo", name, CL_PLATFORM_HOST_TIMER_RESOLUTION, CL_PLATFORM_EXTENSIONS_WITH_VERSION);
  size_t size = 0;
  if (const cl_int error = get(platform, name, 0, nullptr, &size); error != CL_SUCCESS) return error;
  if (name == CL_PLATFORM_EXTENSIONS) return answer_extensions(query, whole_answer<char>(get, platform, name));
  if (name == CL_PLATFORM_EXTENSIONS_WITH_VERSION) {
    return answer_extensions(query, whole_answer<cl_name_version>(get, platform, name));
  }
  if (name == CL_PLATFORM_VERSION && disguise == Disguise::version_1_2) return answer_text(query, "OpenCL 1.2 strict");
  return get(platform, name, capacity, value, size_out);
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* value,
                                   size_t* size_out) {
  const auto get = undisguised.clGetDeviceInfo;
  const Query query{capacity, value, size_out};
  check_query("clGetDeviceInfo", name, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
              CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED);
  if (name >= CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL && name <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL) {
    return CL_INVALID_VALUE;
  }
  size_t size = 0;
  if (const cl_int error = get(device, name, 0, nullptr, &size); error != CL_SUCCESS) return error;
  if (name == CL_DEVICE_EXTENSIONS) return answer_extensions(query, whole_answer<char>(get, device, name));
  if (name == CL_DEVICE_EXTENSIONS_WITH_VERSION) {
    return answer_extensions(query, whole_answer<cl_name_version>(get, device, name));
  }
  if (name == CL_DEVICE_SVM_CAPABILITIES) {
    cl_device_svm_capabilities real = 0;
    get(device, name, sizeof real, &real, nullptr);
    return query.answer(disguise == Disguise::coarse ? real & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0);
  }
  if (disguise == Disguise::version_1_2) {
    if (name == CL_DEVICE_VERSION) return answer_text(query, "OpenCL 1.2 strict");
    if (name == CL_DEVICE_OPENCL_C_VERSION) return answer_text(query, "OpenCL C 1.2 strict");
  }
  return get(device, name, capacity, value, size_out);
}

void show_coarse_only(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceInfo = get_device_info;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) -> void* {
    const std::string_view text = name != nullptr ? name : "";
    if ((text.ends_with("INTEL") && mentions(text, "Mem")) || mentions(text, "DevicePointer")) return nullptr;
    return undisguised.clGetExtensionFunctionAddressForPlatform(platform, name);
  };
  table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, auto... rest) -> void* {
    if ((flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) != 0) return nullptr;
    return undisguised.clSVMAlloc(context, flags, rest...);
  };
  table.clCreateBufferWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                          size_t size, void* host_ptr, cl_int* error) -> cl_mem {
    if (!device_address::requested(properties)) {
      return undisguised.clCreateBufferWithProperties(context, properties, flags, size, host_ptr, error);
    }
    if (error != nullptr) *error = CL_INVALID_PROPERTY;
    return nullptr;
  };
  table.clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
    const bool wants_system = name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value != nullptr &&
                              size == sizeof(cl_bool) && *static_cast<const cl_bool*>(value) != CL_FALSE;
    if (wants_system || name == device_address::pointer_set) return CL_INVALID_OPERATION;
    if (name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL && name <= CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL) {
      return CL_INVALID_VALUE;
    }
    return undisguised.clSetKernelExecInfo(kernel, name, size, value);
  };
}

void show_no_svm(cl_icd_dispatch& table) {
  const auto refuse = [](auto&... calls) { ((calls = [](auto...) -> cl_int { return CL_INVALID_OPERATION; }), ...); };
  refuse(table.clEnqueueSVMFree, table.clEnqueueSVMMemcpy, table.clEnqueueSVMMemFill, table.clEnqueueSVMMap,
         table.clEnqueueSVMUnmap, table.clEnqueueSVMMigrateMem, table.clSetKernelArgSVMPointer,
         table.clSetKernelExecInfo);
  table.clSVMAlloc = [](auto...) -> void* { return nullptr; };
  table.clSVMFree = [](auto...) {};
}

template <auto call, class Result, class... Arguments>
void forbid_call(Result(CL_API_CALL*& entry)(Arguments...), const char* name) {
  static const char* const forbidden = name;
  entry = [](Arguments...) -> Result { report(forbidden, "is a call that OpenCL 1.2 lacks"); };
}

template <auto get, cl_uint first_later, cl_uint last_later>
void forbid_queries(cl_icd_dispatch& table, const char* name) {
  static const char* const call = name;
  table.*get = [](auto handle, cl_uint query, auto... rest) {
    check_query(call, query, first_later, last_later);
    return (undisguised.*get)(handle, query, rest...);
  };
}

template <auto build>
void forbid_later_languages(cl_icd_dispatch& table, const char* name) {
  static const char* const call = name;
  table.*build = [](cl_program program, cl_uint count, const cl_device_id* devices, const char* options, auto... rest) {
    if (options != nullptr && mentions(options, "-cl-std=") && !mentions(options, "-cl-std=CL1.")) {
      report(call, "asks for a language version that OpenCL 1.2 lacks");
    }
    return (undisguised.*build)(program, count, devices, options, rest...);
  };
}

void show_version_1_2(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
#define STRICT_FORBID(call) forbid_call<&Table::call>(table.call, #call)
  STRICT_FORBID(clCreateCommandQueueWithProperties);
  STRICT_FORBID(clCreatePipe);
  STRICT_FORBID(clGetPipeInfo);
  STRICT_FORBID(clSVMAlloc);
  STRICT_FORBID(clSVMFree);
  STRICT_FORBID(clEnqueueSVMFree);
  STRICT_FORBID(clEnqueueSVMMemcpy);
  STRICT_FORBID(clEnqueueSVMMemFill);
  STRICT_FORBID(clEnqueueSVMMap);
  STRICT_FORBID(clEnqueueSVMUnmap);
  STRICT_FORBID(clEnqueueSVMMigrateMem);
  STRICT_FORBID(clCreateSamplerWithProperties);
  STRICT_FORBID(clSetKernelArgSVMPointer);
  STRICT_FORBID(clSetKernelExecInfo);
  STRICT_FORBID(clCloneKernel);
  STRICT_FORBID(clCreateProgramWithIL);
  STRICT_FORBID(clGetDeviceAndHostTimer);
  STRICT_FORBID(clGetHostTimer);
  STRICT_FORBID(clGetKernelSubGroupInfo);
  STRICT_FORBID(clSetDefaultDeviceCommandQueue);
  STRICT_FORBID(clSetProgramReleaseCallback);
  STRICT_FORBID(clSetProgramSpecializationConstant);
  STRICT_FORBID(clCreateBufferWithProperties);
  STRICT_FORBID(clCreateImageWithProperties);
  STRICT_FORBID(clSetContextDestructorCallback);
#undef STRICT_FORBID
  forbid_queries<&Table::clGetMemObjectInfo, CL_MEM_USES_SVM_POINTER, CL_MEM_PROPERTIES>(table, "clGetMemObjectInfo");
  forbid_queries<&Table::clGetCommandQueueInfo, CL_QUEUE_SIZE, CL_QUEUE_PROPERTIES_ARRAY>(table,
                                                                                          "clGetCommandQueueInfo");
  forbid_queries<&Table::clGetProgramInfo, CL_PROGRAM_IL, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT>(table,
                                                                                                 "clGetProgramInfo");
  forbid_queries<&Table::clGetSamplerInfo, CL_SAMPLER_PROPERTIES, CL_SAMPLER_PROPERTIES>(table, "clGetSamplerInfo");
  forbid_queries<&Table::clGetEventProfilingInfo, CL_PROFILING_COMMAND_COMPLETE, CL_PROFILING_COMMAND_COMPLETE>(
      table, "clGetEventProfilingInfo");
  forbid_later_languages<&Table::clBuildProgram>(table, "clBuildProgram");
  forbid_later_languages<&Table::clCompileProgram>(table, "clCompileProgram");
}

}  // namespace

void hook_disguise(cl_icd_dispatch& table) {
  const char* setting = std::getenv("STRICT_DEVICE");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name.empty()) return;
  if (name != "coarse" && name != "nosvm" && name != "1.2") report("STRICT_DEVICE", "must be coarse, nosvm or 1.2");
  disguise = name == "coarse" ? Disguise::coarse : name == "nosvm" ? Disguise::no_svm : Disguise::version_1_2;
  undisguised = table;
  show_coarse_only(table);
  if (disguise >= Disguise::no_svm) show_no_svm(table);
  if (disguise == Disguise::version_1_2) show_version_1_2(table);
}

}  // namespace strict
