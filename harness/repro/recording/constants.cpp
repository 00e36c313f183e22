#include "harness/repro/recording/constants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/cl/names.hpp"

namespace svmcheck::repro {
namespace {

using Names = std::vector<std::pair<std::uint64_t, std::string>>;

#define N(name) std::pair<std::uint64_t, std::string>(name, #name)
#define NEW(name) std::pair<std::uint64_t, std::string>(name, fmt::format("{:#x} /* " #name " */", name))

const Names& constant_names() {
  // clang-format off
  static const Names names{
      N(CL_BUFFER_CREATE_TYPE_REGION), N(CL_CONTEXT_PLATFORM), N(CL_CONTEXT_REFERENCE_COUNT),
      N(CL_QUEUE_REFERENCE_COUNT), N(CL_DEVICE_PARTITION_EQUALLY), N(CL_DEVICE_SVM_CAPABILITIES),
      N(CL_EVENT_COMMAND_EXECUTION_STATUS), N(CL_EVENT_COMMAND_QUEUE), N(CL_EVENT_COMMAND_TYPE), N(CL_EVENT_CONTEXT),
      N(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM), N(CL_KERNEL_EXEC_INFO_SVM_PTRS),
      N(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL), N(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL),
      N(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL), N(CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL),
      N(CL_MEM_ALLOC_BASE_PTR_INTEL), N(CL_MEM_ALLOC_DEVICE_INTEL), N(CL_MEM_ALLOC_FLAGS_INTEL),
      N(CL_MEM_ALLOC_SIZE_INTEL), N(CL_MEM_ALLOC_TYPE_INTEL), N(CL_MEM_TYPE_DEVICE_INTEL), N(CL_MEM_TYPE_HOST_INTEL),
      N(CL_MEM_TYPE_SHARED_INTEL), N(CL_MEM_TYPE_UNKNOWN_INTEL),
      N(CL_MEM_ASSOCIATED_MEMOBJECT), N(CL_MEM_CONTEXT), N(CL_MEM_FLAGS), N(CL_MEM_HOST_PTR), N(CL_MEM_MAP_COUNT),
      N(CL_MEM_OFFSET), N(CL_MEM_PROPERTIES), N(CL_MEM_REFERENCE_COUNT), N(CL_MEM_SIZE), N(CL_MEM_TYPE),
      N(CL_MEM_USES_SVM_POINTER), N(CL_MEM_OBJECT_BUFFER), N(CL_MEM_OBJECT_IMAGE1D), N(CL_MEM_OBJECT_IMAGE1D_ARRAY),
      N(CL_MEM_OBJECT_IMAGE1D_BUFFER), N(CL_MEM_OBJECT_IMAGE2D), N(CL_MEM_OBJECT_IMAGE2D_ARRAY),
      N(CL_MEM_OBJECT_IMAGE3D), N(CL_R), N(CL_RG), N(CL_RGBA), N(CL_FLOAT), N(CL_HALF_FLOAT), N(CL_SIGNED_INT16),
      N(CL_UNORM_INT16), N(CL_UNORM_INT8), N(CL_UNSIGNED_INT16), N(CL_UNSIGNED_INT32), N(CL_UNSIGNED_INT8),
      N(CL_DEVICE_SVM_CAPABILITIES_ARM), N(CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM),
      N(CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM), N(CL_MEM_USES_SVM_POINTER_ARM),
      NEW(CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT), NEW(CL_MEM_DEVICE_ADDRESS_EXT), NEW(CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT)};
  // clang-format on
  return names;
}

Names flag_names(cl::Role role) {
  switch (role) {
    case cl::Role::map_flags:
      return {N(CL_MAP_READ), N(CL_MAP_WRITE), N(CL_MAP_WRITE_INVALIDATE_REGION)};
    case cl::Role::migration_flags:
      return {N(CL_MIGRATE_MEM_OBJECT_HOST), N(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)};
    case cl::Role::queue_flags:
      return {N(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), N(CL_QUEUE_PROFILING_ENABLE)};
    default:
      return {N(CL_MEM_READ_WRITE),      N(CL_MEM_WRITE_ONLY),
              N(CL_MEM_READ_ONLY),       N(CL_MEM_USE_HOST_PTR),
              N(CL_MEM_ALLOC_HOST_PTR),  N(CL_MEM_COPY_HOST_PTR),
              N(CL_MEM_HOST_WRITE_ONLY), N(CL_MEM_HOST_READ_ONLY),
              N(CL_MEM_HOST_NO_ACCESS),  N(CL_MEM_SVM_FINE_GRAIN_BUFFER),
              N(CL_MEM_SVM_ATOMICS),     NEW(CL_MEM_IMMUTABLE_EXT)};
  }
}

#undef N
#undef NEW

}  // namespace

std::string number_text(std::uint64_t number) {
  if (number > ~std::uint64_t{0xffffff}) return fmt::format("(size_t)-{}", 0 - number);
  return number > INT32_MAX ? fmt::format("{:#x}", number) : std::to_string(number);
}

std::string code_text(std::int32_t code) {
  const std::string name = cl::error_name(code);
  return name.starts_with("CL_") ? name : std::to_string(code);
}

std::string constant_text(std::uint64_t constant) {
  const auto found = std::ranges::find(constant_names(), constant, &Names::value_type::first);
  if (found != constant_names().end()) return found->second;
  const std::string command = constant <= UINT16_MAX ? cl::command_name(constant) : "";
  return command.starts_with("CL_") ? command : number_text(constant);
}

std::string flags_text(cl::Role role, std::uint64_t flags) {
  std::vector<std::string> parts;
  for (const auto& [flag, name] : flag_names(role)) {
    if ((flags & flag) != 0) parts.push_back(name);
    flags &= ~flag;
  }
  if (flags != 0 || parts.empty()) parts.push_back(flags == 0 ? "0" : fmt::format("{:#x}", flags));
  return fmt::format("{}", fmt::join(parts, " | "));
}

}  // namespace svmcheck::repro
