#include "harness/measure/topic.hpp"

#include <nlohmann/json.hpp>

#include "harness/results/measurement_json.hpp"

namespace svmcheck {
namespace {

std::vector<CaseInfo>& planned_measurements() {
  static std::vector<CaseInfo> cases;
  return cases;
}

// The supervisor knows neither the topics nor the memory kinds.
SCENARIO(measure, plan, std::nullopt, once().on_demand()) { attach_payload(json_text(planned_measurements())); }

}  // namespace

Topic::Topic(const std::string& name, const Kinds& kinds, const std::vector<std::string>& inputs) {
  for (const Kind* kind : kinds) {
    for (const std::string& input : inputs) {
      CaseInfo info{.name = name, .kind = std::string(kind->name), .input = input};
      info.name += "." + info.kind + (input.empty() ? "" : "." + input);
      planned_measurements().push_back(info);
    }
  }
}

void hand_over(Measurement measurement) {
  measurement.status = Status::pass;
  attach_payload(measurement_json(measurement));
}

}  // namespace svmcheck
