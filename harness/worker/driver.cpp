#include "harness/worker/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "harness/cl/context.hpp"
#include "harness/cl/driver_choice.hpp"
#include "harness/cl/library.hpp"
#include "harness/memory/twins.hpp"
#include "harness/os/libraries.hpp"
#include "harness/os/machine.hpp"

namespace svmcheck {
namespace {

// A loader may ignore the choice of a driver, or add others to it. So the driver is asked which platforms are its own,
// in the way that the loader asks it.
std::vector<cl_platform_id> own_platforms(const std::string& library, std::vector<cl_platform_id> offered) {
  using Lister = cl_int(CL_API_CALL*)(cl_uint, cl_platform_id*, cl_uint*);
  const auto list = reinterpret_cast<Lister>(cl::platform_lister_of(os::loaded_library(library)));
  cl_uint count = 0;
  if (list != nullptr) list(0, nullptr, &count);
  std::vector<cl_platform_id> own(count);
  if (count > 0) list(count, own.data(), nullptr);
  const std::string other = cl::platform_name(offered.front());
  std::erase_if(offered, [&](cl_platform_id platform) { return std::ranges::count(own, platform) == 0; });
  if (!offered.empty()) return offered;
  os::open_library(library);
  throw std::runtime_error(
      fmt::format("the loader, {}, gives none of its platforms but another driver's, {}. It may be "
                  "ignoring OCL_ICD_VENDORS, as loaders do in a setuid process",
                  cl::loader_path(), other));
}

std::vector<cl_platform_id> platforms_through_loader(const std::string& library) {
  cl::loader_path();
  std::vector<cl_platform_id> platforms;
  {
    const cl::DriverChoice choice(library);
    for (const auto& [name, value] : choice.environment()) os::set_environment(name.c_str(), value);
    platforms = cl::platforms();
  }
  if (!platforms.empty()) return own_platforms(library, platforms);
  // The loaders keep the reason to themselves.
  os::open_library(library);
  throw std::runtime_error("the library opens, but gives the loader no OpenCL platform");
}

std::string digest_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string chunk(1 << 16, '\0');
  std::uint64_t digest = 0;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0)
    digest =
        digest * 0x100000001b3 + std::hash<std::string_view>()({chunk.data(), static_cast<std::size_t>(file.gcount())});
  return fmt::format("{:016x}", digest);
}

std::string dotted(int version) { return fmt::format("{}.{}", version / 100, version / 10 % 10); }

bool concerns_memory(std::string_view extension) {
  for (const std::string_view word :
       {"svm", "mem", "buffer_device_address", "host_ptr", "int64_base_atomics", "int64_extended_atomics"}) {
    if (extension.find(word) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

std::vector<cl_device_id> load_driver(const std::string& library) {
  const std::vector<cl_platform_id> platforms =
      cl::call_directly(library) ? cl::platforms() : platforms_through_loader(library);
  if (platforms.empty()) throw std::runtime_error("the library is the OpenCL API itself, but has no platform");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id device : cl::devices_of(platform)) devices.push_back(device);
  }
  return devices;
}

void describe_libraries(const std::string& library, std::vector<Device>& devices) {
  const std::string path = os::path_of(os::loaded_library(library));
  const std::string digest = digest_of(path);
  // The loader has many ways to find a layer, and drops some without a word: only what it has loaded counts.
  std::vector<std::string> layers = os::libraries_defining("clInitLayer");
  const std::string preloaded = os::library_at(cl::find_core_function("clGetPlatformIDs"));
  if (!cl::is_direct() && preloaded != cl::loader_path()) layers.push_back(preloaded);
  for (Device& device : devices) {
    device.library = path;
    device.library_digest = digest;
    device.layers = layers;
  }
}

std::string shortfall_of_library(const std::vector<cl_device_id>& devices) {
  if (!std::ranges::any_of(devices, cl::is_ahead_of_library)) return "";
  return fmt::format(
      "the {} has only the functions of OpenCL 1.2, so its devices are tested as such, though they claim more",
      cl::is_direct() ? "library" : "loader");
}

Device describe_device(cl_device_id device) {
  const cl::Capabilities found = cl::read_capabilities(device);
  std::vector<std::string> c_versions;
  c_versions.reserve(found.c_versions.size());
  for (const int version : found.c_versions) c_versions.push_back(dotted(version));
  std::vector<std::string> extensions;
  for (const auto& [name, version] : found.extensions) {
    if (concerns_memory(name)) extensions.push_back(name);
  }
  Device described{
      .name = found.name,
      .platform = found.platform,
      .vendor = found.vendor,
      .type = found.type,
      .driver_version = found.driver_version,
      .loader = cl::loader_path(),
      // The gate compares the truth values, so none of them may depend on the machine that the driver runs on.
      .capabilities = {
          {"opencl_version", dotted(found.version)},
          {"opencl_c_versions", c_versions},
          {"opencl_c_features", std::vector(found.c_features.begin(), found.c_features.end())},
          {"memory_extensions", extensions},
          {"unified_svm", found.has("cl_khr_unified_svm")},
          {"unified_memory", found.unified_memory},
          {"images", found.images},
          {"out_of_order_queues", found.out_of_order_queues},
          {"base_alignment", std::uint64_t{found.base_alignment}},
          {"max_allocation", std::uint64_t{found.max_allocation}},
          {"global_memory", std::uint64_t{found.global_memory}},
          {"address_bits", std::uint64_t{found.address_bits}},
          {"compute_units", std::uint64_t{found.compute_units}},
          {"devices_in_context", std::uint64_t{cl::can_pair(device, found) ? 2U : 1U}},
      }};
  std::vector<std::string> offered;
  const auto describe = [&](const Kind& kind, const cl::Capabilities& claims) {
    if (kind.offered_by(claims)) offered.emplace_back(kind.name);
    if (!kind.claim.key.empty()) described.capabilities[std::string(kind.claim.key)] = kind.claim.made_by(claims);
  };
  for (const Kind* kind : all_kinds()) describe(*kind, found);
  for (const Twin& twin : twins()) describe(twin.kind, cl::through_arm_svm(found));
  described.capabilities["memory_kinds"] = offered;
  return described;
}

}  // namespace svmcheck
