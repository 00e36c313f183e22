#include "harness/os/machine.hpp"

#include <fmt/chrono.h>

namespace svmcheck::os {

std::string current_date() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace svmcheck::os
