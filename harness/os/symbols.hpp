// The names of functions in an executable or a library on disk. Linux only.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace svmcheck::os {

// For those of the addresses that lie in a function of the file's symbol tables: its name, as the linker has it.
std::map<std::uint64_t, std::string> functions_at(const std::string& module, const std::set<std::uint64_t>& addresses);

}  // namespace svmcheck::os
