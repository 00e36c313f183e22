// All that words what `svmcheck check` has seen.
#pragma once

#include "harness/check/model.hpp"
#include "reports/terminal.hpp"

namespace svmcheck::check {

std::string terminal_summary(const Report& report, const Palette& palette);

// A file in the folder of --out.
struct Format {
  std::string_view name;
  std::string_view sign;               // Near the start of each such file.
  std::string (*text)(const Report&);  // Empty where there is nothing to write.
};

inline constexpr std::string_view page_name = "check.html";
inline constexpr std::string_view profile_name = "check.profile";
inline constexpr std::string_view suppressions_name = "check.supp";

const std::vector<Format>& formats();

std::string page_of(const Report& report);
std::string json_of(const Report& report);
std::string junit_of(const Report& report);

}  // namespace svmcheck::check
