#include "harness/run/discovery.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <list>
#include <nlohmann/json.hpp>

#include "harness/os/opencl_places.hpp"
#include "harness/os/signals.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/run/drivers.hpp"
#include "harness/run/worker_process.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

class Probe {
 public:
  explicit Probe(const std::string& library) : library_(library), process_({library}) {}

  const WorkerProcess& process() const { return process_; }

  bool found_a_driver() const { return !devices_.empty() || death_; }

  // True once there is nothing more to wait for.
  bool advance(bool out_of_patience) {
    if (over_) return true;
    const std::optional<std::string> ending = process_.ending();
    for (const Json& message : process_.receive()) {
      if (message["event"] == "devices") {
        message["devices"].get_to(devices_);
        problem_ = message.value("problem", "");
        loaded_ = true;
      } else if (message["event"] == "problem") {
        problem_ = message["message"];
      }
    }
    if (!loaded_ && problem_.empty() && (ending || out_of_patience)) {
      const std::string call = process_.last_call();
      const std::string what = fmt::format("{} {}.", ending.value_or(os::interrupted() ? "was interrupted" : "hung"),
                                           call.empty() ? "before any OpenCL call" : "in " + call);
      const std::string output = process_.take_output();
      problem_ = fmt::format("its worker {} {}", what, output);
      if (!os::interrupted()) {
        death_ = Result{.name = process::start,
                        .status = ending ? Status::crash : Status::timeout,
                        .fault_class = FaultClass::error_code,
                        .requirement = process::start,
                        .call = call,
                        .message = "The process " + what,
                        .output = output,
                        .repeat = "svmcheck devices --icd " + shell_word(library_)};
      }
    }
    over_ = loaded_ || !problem_.empty();
    return over_;
  }

  void add_to(Discovery& discovery, bool chosen) {
    if (!problem_.empty()) {
      discovery.notes.push_back(
          fmt::format("The driver {} {}: {}", library_, loaded_ ? "loads" : "does not load", trimmed(problem_)));
    }
    discovery.chosen_driver_failed = discovery.chosen_driver_failed || (chosen && !loaded_);
    if (death_) {
      const std::string name = std::filesystem::path(library_).filename().string();
      discovery.died.push_back({.name = name,
                                .platform = unloaded_platform,
                                .vendor = name,
                                .type = "other",
                                .icd = library_,
                                .results = {*death_}});
    }
    for (unsigned position = 0; position < devices_.size(); ++position) {
      Device& device = discovery.devices.emplace_back(devices_[position]);
      device.icd = library_;
      device.position = position;
      // The selector is printed in a command to copy, which must survive being shown on one line.
      const bool by_name = devices_.size() == 1 && !device.name.empty() && device.name == one_line(device.name);
      device.selector = by_name ? "name:" + device.name : fmt::format("index:{}", position);
    }
  }

 private:
  std::string library_;
  WorkerProcess process_;
  std::vector<Device> devices_;
  std::string problem_;
  std::optional<Result> death_;
  bool loaded_ = false;
  bool over_ = false;
};

std::list<Probe> probed(const std::vector<std::string>& libraries, double patience) {
  std::list<Probe> probes(libraries.begin(), libraries.end());
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    const bool out_of_patience =
        os::interrupted() || std::chrono::steady_clock::now() - start > std::chrono::duration<double>(patience);
    std::vector<const os::Child*> waiting;
    for (Probe& probe : probes) {
      if (!probe.advance(out_of_patience)) waiting.push_back(&probe.process());
    }
    if (waiting.empty()) return probes;
    os::Child::wait_for_any(waiting);
  }
}

// They are mostly names of one driver, so the first that answers is taken. One that is not there is no news.
bool try_usual_places(Discovery& discovery, double patience) {
  for (const std::string& library : os::usual_opencl_libraries()) {
    std::list<Probe> probes = probed({library}, patience);
    const bool found = probes.front().found_a_driver();
    std::error_code error;
    if (found || os::interrupted() ||
        (std::filesystem::path(library).is_absolute() && std::filesystem::exists(library, error)))
      probes.front().add_to(discovery, os::interrupted());
    if (found || os::interrupted()) return true;
  }
  return false;
}

}  // namespace

Discovery discover(const std::vector<std::string>& drivers, double patience) {
  Discovery discovery;
  const std::vector<std::string> libraries = driver_libraries(drivers, discovery.notes);
  discovery.chosen_driver_failed = !drivers.empty() && !discovery.notes.empty();
  for (Probe& probe : probed(libraries, patience)) probe.add_to(discovery, !drivers.empty() || os::interrupted());
  if (!drivers.empty() || !discovery.devices.empty() || !discovery.died.empty()) return discovery;

  const bool guesses = !environment_names_drivers();
  if ((guesses && try_usual_places(discovery, patience)) || !libraries.empty()) return discovery;
  discovery.notes.emplace_back(
      "No OpenCL driver is installed. Install one (on Debian, pocl-opencl-icd), or name one with --icd.");
  if (guesses)
    discovery.notes.push_back(fmt::format("These gave no device: {}.", fmt::join(os::usual_opencl_libraries(), ", ")));
  return discovery;
}

std::vector<Device> chosen_devices(const std::vector<Device>& devices, const std::vector<std::string>& selectors) {
  if (selectors.empty()) return devices;
  std::vector<const Device*> all;
  std::string listing;
  for (const Device& device : devices) {
    listing += fmt::format("\n  index:{}  type:{}  {}", all.size(), device.type, device.title());
    all.push_back(&device);
  }
  std::set<std::size_t> picked;
  for (const std::string& selector : selectors) {
    const std::vector<std::size_t> some = select_devices(selector, all);
    if (some.empty()) throw NoDevice(fmt::format("--device {} matches no device. There are:{}", selector, listing));
    picked.insert(some.begin(), some.end());
  }
  std::vector<Device> chosen;
  chosen.reserve(picked.size());
  for (const std::size_t index : picked) chosen.push_back(devices[index]);
  return chosen;
}

}  // namespace svmcheck
