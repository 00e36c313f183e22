// How a failing case responded when it was run again with changes to its calls. Failures that one fault causes are
// mostly mended by the same changes, however unlike their programs are.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace svmcheck::evidence {

// Results files outlive a release, so this only ever grows at its end. docs/causes.md says what each changes.
enum class Probe {
  finish,
  in_order,
  fresh_kernels,
  keep_objects,
  padding,
  plain_flags,
  transfers_between,
  fills_between,
  copies_between,
  twice,
};
inline constexpr std::size_t probe_count = static_cast<std::size_t>(Probe::twice) + 1;

enum class Response { unknown, fails, passes };
using Responses = std::array<Response, probe_count>;

// They end the text of the evidence: a caret, and for each probe a dot, a minus or a plus.
inline constexpr char responses_mark = '^';
void set_responses(std::string& evidence, const Responses& responses);
Responses responses_in(std::string_view evidence);

}  // namespace svmcheck::evidence
