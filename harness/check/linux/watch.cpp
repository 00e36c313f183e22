#include "harness/check/watch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/check/linux/layer_image.hpp"
#include "harness/check/linux/logs.hpp"
#include "harness/check/linux/silence.hpp"
#include "harness/check/linux/stacks.hpp"
#include "harness/os/files.hpp"
#include "harness/os/foreground.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/opencl_places.hpp"
#include "harness/os/signals.hpp"
#include "harness/run/drivers.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::check {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view layer_name = "libsvmcheck_check.so";
// For processes that outlive the program. A daemon must not hold the verdict up for good.
constexpr std::chrono::seconds patience_with_the_rest{3};

// Loaders call the last layer first, so this one sees the program's calls and not those of the user's layers.
fs::path install_layer(const fs::path& folder) {
  fs::path layer = folder / layer_name;
  os::write_file(layer, layer_image());
  if (folder.string().find(':') != std::string::npos || !os::allow_execution(layer)) {
    throw std::runtime_error(
        fmt::format("no layer can be loaded from {}, which is mounted noexec or has a colon in its name; set TMPDIR to "
                    "another folder",
                    folder.parent_path().string()));
  }
  std::vector<std::string> layers = words_of(os::environment("OPENCL_LAYERS"), ":");
  std::erase_if(layers, [](const std::string& other) { return other.ends_with(layer_name); });
  layers.push_back(layer.string());
  os::set_environment("OPENCL_LAYERS", fmt::format("{}", fmt::join(layers, ":")));
  return layer;
}

void choose_drivers(const std::vector<std::string>& drivers, const fs::path& vendors) {
  std::vector<std::string> problems;
  const std::vector<std::string> libraries = driver_libraries(drivers, problems);
  if (!problems.empty()) throw std::runtime_error(problems.front());
  for (std::size_t i = 0; i < libraries.size(); ++i)
    os::write_file(vendors / fmt::format("{:03}.icd", i), libraries[i] + "\n");
  for (const auto& [name, value] : os::loader_settings(libraries.front(), vendors.string()))
    os::set_environment(name.c_str(), value);
}

void note_survivors(Report& report, const fs::path& layer) {
  std::set<int> seen;
  for (const Process& process : report.processes) {
    if (!os::has_mapped(process.id, layer) || !seen.insert(process.id).second) continue;
    report.no_verdict.push_back(
        fmt::format("Process {} ({}) uses OpenCL and outlived the program. Make the program wait for it.", process.id,
                    process.program));
  }
  if (seen.empty()) report.notes.emplace_back("The program left processes running. What they do later is not checked.");
}

}  // namespace

void need_the_layer() {}

Report watch(const Request& request) {
  const os::TemporaryFolder temporary;
  const fs::path folder = fs::canonical(temporary.path());
  const fs::path layer = install_layer(folder);
  if (!request.drivers.empty()) choose_drivers(request.drivers, folder / "vendors");
  os::set_environment(checker::protocol::folder_variable, folder.string());
  os::set_environment(checker::protocol::perturb_variable, request.perturb ? "1" : "");

  Report report{.command = request.command, .perturbed = request.perturb, .date = os::current_date()};
  bool all_ended = false;
  {
    const auto start = std::chrono::steady_clock::now();
    os::Foreground program(request.command);
    request.on_start();
    report.ending = program.wait();
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (!program.succeeded()) report.no_verdict.push_back(fmt::format("The program {}.", report.ending));
    all_ended = program.wait_for_the_rest(patience_with_the_rest);
    // A second Ctrl-C must not cost the report.
    os::catch_interrupts();
  }
  read_logs(folder, report);
  if (!all_ended) note_survivors(report, layer);
  name_frames(report);
  fold_repeats(report.findings);
  if (report.devices.empty()) explain_silence(report, layer);
  return report;
}

}  // namespace svmcheck::check
