// The words that the terminal, the page and JUnit share. All but finding_text() give one line.
#pragma once

#include "harness/check/model.hpp"

namespace svmcheck::check {

// As a shell would take it.
std::string command_text(const Report& report);
// "FAIL: 2 errors and 1 warning".
std::string headline(const Report& report);
// Whether a memory kind is among the words, without which --profile would refuse them.
bool has_profile(const Report& report);

const char* severity_word(const Finding& finding);
// "in fill (app.c:12)"; may be empty.
std::string where_text(const Finding& finding);
// "3 times in 2 processes"; empty for once.
std::string times_text(const Finding& finding);

struct HeadedStack {
  std::string heading;
  const Stack* frames;
};

// Those that have frames: the offence, the other place, the allocation.
std::vector<HeadedStack> stacks_of(const Finding& finding);

// All but the title, in indented lines.
std::string finding_text(const Finding& finding, std::size_t most_frames);

}  // namespace svmcheck::check
