#include "harness/protocol/protocol.hpp"

#include <nlohmann/json.hpp>

namespace svmcheck::protocol {

std::string Job::text() const {
  Json job{{"icd", icd}, {"seed", seed}, {"cases", cases}, {"exit_handlers", exit_handlers}, {"binaries", binaries}};
  if (device) job["device"] = *device;
  return json_text(job);
}

Job Job::parse(std::string_view text) {
  const Json json = Json::parse(text);
  Job job{json.at("icd"), {}, json.at("seed"), json.at("cases"), json.at("exit_handlers"), json.at("binaries")};
  if (json.contains("device")) json["device"].get_to(job.device.emplace());
  return job;
}

}  // namespace svmcheck::protocol
