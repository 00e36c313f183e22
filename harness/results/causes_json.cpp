#include "harness/results/causes_json.hpp"

#include <nlohmann/json.hpp>

namespace svmcheck {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cause, id, title, valid_program, cases, workaround, reproducer,
                                                no_reproducer)

std::string cause_members(const Device& device) {
  std::string text = ",\"causes\":[";
  for (const Cause& cause : device.causes) text += (text.back() == '[' ? "\n" : ",\n") + json_text(cause);
  return text + "]";
}

std::vector<Cause> read_causes(const Json& device) {
  try {
    return device.value("causes", std::vector<Cause>());
  } catch (const Json::exception&) {
    throw InputError("\"causes\" holds a wrong kind of value");
  }
}

}  // namespace svmcheck
