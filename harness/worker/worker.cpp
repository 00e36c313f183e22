#include "harness/worker/worker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "harness/testing/scenario.hpp"
#include "harness/worker/channel.hpp"
#include "harness/worker/driver.hpp"
#include "harness/worker/run_cases.hpp"

namespace svmcheck {
namespace {

void describe_driver(const std::string& icd) {
  const std::vector<cl_device_id> devices = load_driver(icd);
  Json message{{"event", "devices"}, {"devices", Json::array()}};
  for (cl_device_id device : devices) message["devices"].push_back(describe_device(device));
  if (devices.empty())
    message["problem"] = fmt::format("its platform, {}, has no device", cl::platform_name(cl::platforms().front()));
  send_to_supervisor(message);
}

void run_job(const Json& job) {
  const std::vector<cl_device_id> devices = load_driver(job.at("icd"));
  const auto position = job.at("device").get<std::size_t>();
  if (position >= devices.size()) throw std::runtime_error("the device is no longer there");
  cl::Context context({devices[position]});
  send_to_supervisor({{"event", "ready"}});
  run_cases(job.at("cases").get<std::vector<CaseInfo>>(), context, job.at("seed"));
}

}  // namespace

Catalog all_cases() { return registered_catalog(); }

void be_worker() {
  if (!open_channel()) {
    fmt::print(stderr, "svmcheck: 'worker' is for svmcheck's own use; see 'svmcheck --help'\n");
    _exit(2);
  }
  try {
    const Json job = Json::parse(read_job());
    if (job.contains("cases")) {
      run_job(job);
    } else {
      describe_driver(job.at("icd"));
    }

  } catch (const std::exception& error) {
    send_to_supervisor({{"event", "problem"}, {"message", error.what()}});
  }
  end_worker();
}

}  // namespace svmcheck
