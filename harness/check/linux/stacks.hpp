// From addresses to functions, files and lines.
#pragma once

#include "harness/check/model.hpp"

namespace svmcheck::check {

// Functions come from each module's symbol tables. Files, lines and inlined functions come from addr2line; a note says
// when it is missing. The loader's frames and those that start a process or a thread are dropped.
void name_frames(Report& report);

}  // namespace svmcheck::check
