#include "harness/protocol/protocol.hpp"

#include <nlohmann/json.hpp>

namespace svmcheck::protocol {

std::string Job::text() const {
  return json_text(Json::array({icd, device ? Json(*device) : Json(), seed, cases, exit_handlers}));
}

Job Job::parse(std::string_view text) {
  const Json job = Json::parse(text);
  return {job.at(0), job.at(1).is_null() ? std::nullopt : std::optional(job[1].get<unsigned>()), job.at(2), job.at(3),
          job.at(4)};
}

}  // namespace svmcheck::protocol
