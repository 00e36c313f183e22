// Shared libraries, opened at run time.
#pragma once

#include <string>

namespace svmcheck::os {

enum class Symbols { own, global };

// It stays open. Throws std::runtime_error with the system's reason.
void* open_library(const std::string& name, Symbols symbols = Symbols::own);
// Null when there is none. With no library: the first in the process, so that a preloaded tracer wins.
void* find_symbol(const char* name, void* library = nullptr);
// The real path of the library that holds this address; empty when none does.
std::string library_at(const void* address);

}  // namespace svmcheck::os
