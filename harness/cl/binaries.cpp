#include "harness/cl/binaries.hpp"

#include <algorithm>
#include <ctime>
#include <mutex>
#include <vector>

#include "harness/text/text.hpp"

namespace svmcheck::cl {
namespace {

struct SharedBinaries {
  cl_device_id device = nullptr;
  Binaries known;
  std::function<void(const std::string&, const std::string&)> tell;
  std::clock_t slow_build = 0;
  bool may_probe = false;
  std::mutex mutex;
} shared_binaries;

Program from_binary(cl_context context, std::span<const cl_device_id> devices, const std::string& binary,
                    const std::string& options) {
  const std::vector<std::size_t> sizes(devices.size(), binary.size());
  std::vector<const unsigned char*> each(devices.size(), reinterpret_cast<const unsigned char*>(binary.data()));
  Program program(
      api::clCreateProgramWithBinary(context, devices.size(), devices.data(), sizes.data(), each.data(), nullptr)
          .value);
  const bool built = program.get() != nullptr &&
                     api::clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr).ok();
  return built ? std::move(program) : Program();
}

// Empty where the driver gives none.
std::string binary_of(cl_program program) {
  std::size_t size = 0;
  api::clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size <= (std::size_t{4} << 20) ? size : 0, '\0');
  char* place = binary.data();
  const bool got =
      !binary.empty() && api::clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr).ok();
  return got ? binary : "";
}

}  // namespace

void share_binaries(cl_device_id device, Binaries known, bool may_probe,
                    std::function<void(const std::string& key, const std::string& binary)> tell) {
  shared_binaries.device = device;
  shared_binaries.known = std::move(known);
  shared_binaries.may_probe = may_probe;
  shared_binaries.tell = std::move(tell);
  // Processor time, against that of this process's start, says the same on a slow machine and on a busy one.
  shared_binaries.slow_build = 3 * std::clock();
}

Program load_or_build(cl_context context, cl_device_id whole, std::span<const cl_device_id> devices,
                      std::string_view source, const std::string& options,
                      const std::function<Program()>& from_source) {
  SharedBinaries& shared = shared_binaries;
  if (whole == nullptr || whole != shared.device) return from_source();
  const std::lock_guard lock(shared.mutex);
  const auto [entry, first_build] =
      shared.known.try_emplace(std::to_string(stable_hash(options + std::string(source))));
  if (!entry->second.empty()) {
    if (Program program = from_binary(context, devices, entry->second, options); program.get() != nullptr)
      return program;
  }
  if (devices.size() > 1) return from_source();
  const auto any_binary = [](const auto& other) { return !other.second.empty(); };
  bool sharing = std::ranges::any_of(shared.known, any_binary);
  Program program;
  const auto timed_build = [&] {
    const std::clock_t start = std::clock();
    program = from_source();
    return std::clock() - start;
  };
  if (const std::clock_t took = timed_build(); took > shared.slow_build && !sharing)
    sharing = !first_build || (shared.may_probe && shared.known.size() == 1 && timed_build() > took / 3);
  if (sharing) entry->second = binary_of(program.get());
  shared.tell(entry->first, entry->second);
  return program;
}

}  // namespace svmcheck::cl
