// The machine, and this process's surroundings on it.
#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace svmcheck::os {

// The first call of main(). Returns the arguments after the program's name, in UTF-8, and has the standard streams pass
// bytes unchanged.
std::vector<std::string> begin_program(int count, char** arguments);

// The operating system and the machine's architecture.
std::map<std::string, std::string> describe_host();
// In UTC, as 2026-01-31T12:00:00Z.
std::string current_date();
// Those that this process may run on.
unsigned usable_cores();
bool is_terminal(std::FILE* stream);

// Empty when it is not set; and an empty value unsets it.
std::string environment(const char* name);
void set_environment(const char* name, const std::string& value);

}  // namespace svmcheck::os
