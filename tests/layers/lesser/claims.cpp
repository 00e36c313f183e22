// What the devices say of themselves.
#include <algorithm>
#include <array>
#include <string>

#include "checker/entry/query.hpp"
#include "tests/layers/lesser/lesser.hpp"

namespace lesser {
namespace {

cl_icd_dispatch undisguised;
const char* played = "";

bool named(std::string_view word) {
  return (" " + std::string(played) + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void* value, size_t* size) {
  const int version = version_of(platform);
  const std::string text = "OpenCL " + dotted(version) + " lesser";
  if (query == CL_PLATFORM_VERSION && version < 300)
    return layer::Query{room, value, size}.answer(text.c_str(), text.size() + 1);
  return below().clGetPlatformInfo(platform, query, room, value, size);
}

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* size) {
  const layer::Query asked{room, value, size};
  const auto number = [&](auto answer) { return asked.answer(answer); };
  const auto text = [&](const std::string& answer) { return asked.answer(answer.c_str(), answer.size() + 1); };
  const auto asks = [&](cl_device_info name, const char* word) { return query == name && is(word, device); };
  const int version = version_of(device);

  if (query == CL_DEVICE_VERSION && version < 300) return text("OpenCL " + dotted(version) + " lesser");
  if (query == CL_DEVICE_OPENCL_C_VERSION && version < 200)
    return version < 110 ? CL_INVALID_VALUE : text("OpenCL C " + dotted(version) + " lesser");
  // The queries are numbered in the order of their arrival.
  const cl_device_info first_unknown = version < 110   ? CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
                                       : version < 120 ? CL_DEVICE_LINKER_AVAILABLE
                                       : version < 200 ? CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
                                                       : CL_DEVICE_NUMERIC_VERSION;
  if (version < 300 && query >= first_unknown) return CL_INVALID_VALUE;
  if (query == CL_DEVICE_EXTENSIONS && lacks_extensions(device)) return text("cl_khr_byte_addressable_store");

  if (asks(CL_DEVICE_TYPE, "gpu")) return number(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (asks(CL_DEVICE_PROFILE, "embedded")) return text("EMBEDDED_PROFILE");
  if (asks(CL_DEVICE_OPENCL_C_FEATURES, "embedded")) {
    const cl_name_version only{CL_MAKE_VERSION(3, 0, 0), "__opencl_c_atomic_scope_all_devices"};
    return number(only);
  }
  if (query >= CL_DEVICE_IMAGE3D_MAX_WIDTH && query <= CL_DEVICE_IMAGE3D_MAX_DEPTH && is("embedded", device))
    return number(size_t{0});
  if (asks(CL_DEVICE_MAX_MEM_ALLOC_SIZE, "small")) return number(cl_ulong{small_allocation});
  if (asks(CL_DEVICE_GLOBAL_MEM_SIZE, "small")) return number(cl_ulong{4 * small_allocation});
  if (asks(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, "small")) return number(cl_ulong{1024});
  if (asks(CL_DEVICE_MAX_WORK_ITEM_SIZES, "small")) return number(std::array<size_t, 3>{small_group, 1, 1});
  if (asks(CL_DEVICE_MEM_BASE_ADDR_ALIGN, "aligned")) return number(cl_uint{8 * wide_alignment});
  if (asks(CL_DEVICE_SVM_CAPABILITIES, "coarse")) return number(cl_bitfield{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER});
  if (asks(CL_DEVICE_SVM_CAPABILITIES, "nosvm") || asks(CL_DEVICE_QUEUE_PROPERTIES, "no_out_of_order"))
    return number(cl_bitfield{0});
  if (asks(CL_DEVICE_COMPILER_AVAILABLE, "no_compiler") || asks(CL_DEVICE_IMAGE_SUPPORT, "no_images") ||
      asks(CL_DEVICE_AVAILABLE, "unavailable") || asks(CL_DEVICE_ENDIAN_LITTLE, "big_endian"))
    return number(cl_bool{CL_FALSE});
  return below().clGetDeviceInfo(device, query, room, value, size);
}

}  // namespace

const cl_icd_dispatch& below() { return undisguised; }

bool is(std::string_view word, cl_platform_id /*platform*/) { return named(word) && !named("second"); }

bool is(std::string_view word, cl_device_id device) {
  if (!named(word)) return false;
  // So that a test can leave the first device no other way to a context of two.
  if (!named("second") || word == "no_partition") return true;
  cl_platform_id platform = nullptr;
  std::array<cl_device_id, 2> devices{};
  below().clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr);
  below().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  return device == devices[1];
}

bool is(std::string_view word, cl_context context) {
  std::array<cl_device_id, 4> devices{};
  if (!named(word) || context == nullptr) return false;
  below().clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices.data(), nullptr);
  return std::ranges::any_of(devices, [&](cl_device_id each) { return each != nullptr && is(word, each); });
}

bool is(std::string_view word, cl_command_queue queue) {
  cl_device_id device = nullptr;
  if (!named(word) || queue == nullptr) return false;
  below().clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, nullptr);
  return is(word, device);
}

void play(cl_icd_dispatch& table, const char* words, Complaint complaint) {
  if (words == nullptr || *words == '\0') return;
  undisguised = table;
  played = words;
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceInfo = get_device_info;
  enforce_limits(table);
  remove_later_calls(table, complaint);
}

}  // namespace lesser
