// The words of --uses: one for each memory kind, and the features.
#pragma once

#include "harness/memory/kind.hpp"
#include "harness/results/model.hpp"

namespace svmcheck {

std::vector<UseWord> use_words();

// What a program uses by using this kind. A sub-buffer over a host pointer is `sub_buffer` and `use_host_ptr`.
std::set<std::string> parts_of(const Kind& kind);
// The same for memory beside a case's own. There a plain buffer goes without saying: every application has some.
std::set<std::string> parts_as_helper(const Kind& kind);

}  // namespace svmcheck
