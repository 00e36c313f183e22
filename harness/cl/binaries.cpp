#include "harness/cl/binaries.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>
#include <mutex>
#include <vector>

#include "harness/os/files.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::cl {
namespace {

struct SharedBinaries {
  cl_device_id device = nullptr;
  std::filesystem::path folder;
  std::clock_t slow_build = 0;
  bool may_probe = false;
  std::mutex mutex;
} shared_binaries;

Program from_binary(cl_context context, std::span<const cl_device_id> devices, const std::string& binary,
                    const std::string& options) {
  const Untapped untapped;
  const std::vector<std::size_t> sizes(devices.size(), binary.size());
  std::vector<const unsigned char*> each(devices.size(), reinterpret_cast<const unsigned char*>(binary.data()));
  Program program(
      api::clCreateProgramWithBinary(context, devices.size(), devices.data(), sizes.data(), each.data(), nullptr)
          .value);
  const bool built = program.get() != nullptr &&
                     api::clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr).ok();
  return built ? std::move(program) : Program();
}

// A recording is to hold the source, so that its file builds on any driver.
void tell_of_build(cl_context context, cl_program program, std::string_view source, const std::string& options) {
  const char* text = source.data();
  const std::size_t length = source.size();
  cl_int code = CL_SUCCESS;
  tell_taps_of("clCreateProgramWithSource",
               {to_number(context), 1, to_number(&text), to_number(&length), to_number(&code)}, to_number(program));
  tell_taps_of("clBuildProgram", {to_number(program), 0, 0, to_number(options.c_str()), 0, 0}, CL_SUCCESS);
}

// Empty where the driver gives none.
std::string binary_of(cl_program program) {
  const Untapped untapped;
  std::size_t size = 0;
  api::clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size <= (std::size_t{4} << 20) ? size : 0, '\0');
  char* place = binary.data();
  const bool got =
      !binary.empty() && api::clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr).ok();
  return got ? binary : "";
}

// Workers leave each other marks, as empty folders. Returns whether this one is the first to leave it.
bool leave_mark(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::create_directories(shared_binaries.folder / name, ignored);
}

bool is_there(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::exists(shared_binaries.folder / name, ignored);
}

// A full disk costs only the time of more builds.
void keep(const std::string& name, cl_program program) {
  const std::string binary = leave_mark(name + ".claimed") ? binary_of(program) : "";
  if (binary.empty()) return;
  const std::filesystem::path draft = shared_binaries.folder / (name + ".draft");
  std::error_code ignored;
  if (std::ofstream(draft, std::ios::binary) << binary << std::flush)
    std::filesystem::rename(draft, shared_binaries.folder / name, ignored);
}

}  // namespace

void share_binaries(cl_device_id device, std::filesystem::path folder, bool may_probe) {
  shared_binaries.device = device;
  shared_binaries.folder = std::move(folder);
  shared_binaries.may_probe = may_probe;
  // Processor time, against that of this process's start, says the same on a slow machine and on a busy one.
  shared_binaries.slow_build = 3 * std::clock();
}

Program load_or_build(cl_context context, cl_device_id whole, std::span<const cl_device_id> devices,
                      std::string_view source, const std::string& options,
                      const std::function<Program()>& from_source) {
  SharedBinaries& shared = shared_binaries;
  if (whole == nullptr || whole != shared.device) return from_source();
  const std::lock_guard lock(shared.mutex);
  const std::string name = std::to_string(stable_hash(options + std::string(source)));
  if (is_there(name)) {
    Program program = from_binary(context, devices, os::read_file(shared.folder / name), options);
    if (program.get() != nullptr) {
      tell_of_build(context, program.get(), source, options);
      return program;
    }
  }
  if (devices.size() > 1) return from_source();
  const bool built_before = is_there(name + ".built");
  Program program;
  const auto timed_build = [&] {
    const std::clock_t start = std::clock();
    program = from_source();
    return std::clock() - start;
  };
  if (const std::clock_t took = timed_build(); took > shared.slow_build && !is_there("slow")) {
    if (built_before || (shared.may_probe && leave_mark("probed") && timed_build() > took / 3)) leave_mark("slow");
  }
  leave_mark(name + ".built");
  if (is_there("slow")) keep(name, program.get());
  return program;
}

}  // namespace svmcheck::cl
