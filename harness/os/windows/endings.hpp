// How a process ended. Windows has one number for an exit code and for the exception that killed it.
#pragma once

#include <cstdint>
#include <string>

namespace svmcheck::os {

inline constexpr std::uint32_t aborted = 0x40000015;            // STATUS_FATAL_APP_EXIT
inline constexpr std::uint32_t stopped_by_parent = 0x40010004;  // DBG_TERMINATE_PROCESS

// As Child::ending() has it.
std::string ending_of(std::uint32_t code);

}  // namespace svmcheck::os
