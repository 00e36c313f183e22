#include "harness/worker/worker.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "harness/cl/binaries.hpp"
#include "harness/os/child.hpp"
#include "harness/protocol/protocol.hpp"
#include "harness/testing/death_watch.hpp"
#include "harness/testing/scenario.hpp"
#include "harness/worker/channel.hpp"
#include "harness/worker/driver.hpp"
#include "harness/worker/run_cases.hpp"

namespace svmcheck {
namespace {

void describe_driver(const std::string& icd) {
  std::vector<Device> devices;
  const std::vector<cl_device_id> found = load_driver(icd);
  devices.reserve(found.size());
  for (cl_device_id device : found) devices.push_back(describe_device(device));
  describe_libraries(icd, devices);
  Json message{{"event", "devices"}, {"devices", devices}};
  if (devices.empty())
    message["problem"] = fmt::format("its platform, {}, has no device", cl::platform_name(cl::platforms().front()));
  if (!devices.empty() && !shortfall_of_library(found).empty()) message["problem"] = shortfall_of_library(found);
  send_to_supervisor(message);
}

void run_job(const protocol::Job& job, unsigned position) {
  const std::vector<cl_device_id> devices = load_driver(job.icd);
  if (position >= devices.size()) throw std::runtime_error("the device is no longer there");
  cl::Context context({devices[position]});
  if (!job.binaries.empty())
    cl::share_binaries(context.device(), job.binaries, job.cases.size() >= protocol::long_batch);
  send_to_supervisor({{"event", "ready"}});
  run_cases(job.cases, context, job.seed);
}

}  // namespace

Catalog all_cases() { return registered_catalog(); }

void be_worker() {
  if (!open_channel()) {
    fmt::print(stderr, "svmcheck: 'worker' is for svmcheck's own use; see 'svmcheck --help'\n");
    std::_Exit(2);
  }
  try {
    const protocol::Job job = protocol::Job::parse(os::parent::job());
    job.device ? run_job(job, *job.device) : describe_driver(job.icd);
    if (const auto cases = cases_that_leaked(); !cases.empty())
      send_to_supervisor({{"event", "leaks"}, {"cases", cases}});
    end_worker(job.exit_handlers);
  } catch (const std::exception& error) {
    send_to_supervisor({{"event", "problem"}, {"message", error.what()}});
  }
  end_worker();
}

}  // namespace svmcheck
