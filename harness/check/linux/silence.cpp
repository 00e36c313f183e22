#include "harness/check/linux/silence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/os/child.hpp"
#include "harness/run/discovery.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

constexpr std::string_view better_loader =
    "Layers need ocl-icd 2.3 or Khronos's loader of 2021 or later: put such a libOpenCL.so.1 in LD_PRELOAD.";

// The libOpenCL that a program is linked with; empty when none can be seen.
std::string linked_loader(const std::string& program) {
  const os::Ended listing =
      os::run_program({"sh", "-c", R"sh(ldd -- "$(command -v -- "$0")")sh", program}, {}, std::chrono::seconds(10));
  for (const std::string& line : words_of(listing.output, "\n")) {
    const std::size_t start = line.find(" => /");
    if (start == std::string::npos || !trimmed(line).starts_with("libOpenCL")) continue;
    std::error_code error;
    return std::filesystem::canonical(line.substr(start + 4, line.rfind(" (") - start - 4), error).string();
  }
  return "";
}

std::string why_no_layer(const Device& tried, const std::string& program, const std::filesystem::path& layer) {
  if (tried.loader.empty())
    return fmt::format("No ICD loader stands before the driver {}. {}", tried.icd, better_loader);
  if (std::ranges::count(tried.layers, layer.string()) == 0)
    return fmt::format("The OpenCL loader, {}, does not load the layer. {}", tried.loader, better_loader);
  const std::string own = linked_loader(program);
  if (!own.empty() && own != tried.loader) {
    return fmt::format("The program has an OpenCL library of its own, {}, which has not loaded the layer. {}", own,
                       better_loader);
  }
  return fmt::format(
      "The loader {} takes the layer, so the program most likely made no call.\nOr else it cannot load the driver, "
      "opens another loader itself, drops OPENCL_LAYERS from its environment,\nruns as another user or in a "
      "container, or is built for another architecture.",
      tried.loader);
}

}  // namespace

void explain_silence(Report& report, const std::filesystem::path& layer) {
  const Discovery found = discover({});
  std::vector<std::string>& reasons = report.no_verdict;
  if (!report.saw_a_call()) reasons.emplace_back("No OpenCL call was seen.");
  if (found.devices.empty()) {
    reasons.emplace_back("There is no OpenCL device.");
    reasons.insert(reasons.end(), found.notes.begin(), found.notes.end());
  } else if (report.saw_a_call()) {
    report.notes.emplace_back("The program made no OpenCL context, so there was little to check.");
  } else if (report.processes.empty()) {
    reasons.push_back(why_no_layer(found.devices.front(), report.command.front(), layer));
  } else {
    reasons.emplace_back("The layer was loaded, but no call came through it.");
  }
}

}  // namespace svmcheck::check
