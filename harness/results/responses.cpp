#include "harness/results/responses.hpp"

#include <algorithm>

namespace svmcheck::evidence {
namespace {

constexpr std::string_view response_signs = ".-+";

}  // namespace

void set_responses(std::string& evidence, const Responses& responses) {
  evidence.resize(std::min(evidence.find(responses_mark), evidence.size()));
  evidence += responses_mark;
  for (const Response response : responses) evidence += response_signs[static_cast<std::size_t>(response)];
}

Responses responses_in(std::string_view evidence) {
  const std::size_t mark = evidence.find(responses_mark);
  const std::string_view text = mark == std::string_view::npos ? "" : evidence.substr(mark + 1, probe_count);
  Responses responses{};
  std::ranges::transform(text, responses.begin(), [](char sign) {
    const std::size_t place = response_signs.find(sign);
    return place == std::string_view::npos ? Response::unknown : static_cast<Response>(place);
  });
  return responses;
}

}  // namespace svmcheck::evidence
