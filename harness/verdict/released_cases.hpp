// svmcheck 0.1.0 did not record which cases it had, so its results and baselines are read with this list.
#pragma once

#include <string>

namespace svmcheck {

inline constexpr const char* first_release = "0.1.0";

bool first_release_had(const std::string& case_name);

}  // namespace svmcheck
