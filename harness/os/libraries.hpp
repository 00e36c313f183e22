// Shared libraries, opened at run time.
#pragma once

#include <string>
#include <vector>

namespace svmcheck::os {

enum class Symbols { own, global };

// It stays open. Throws std::runtime_error with the system's reason.
void* open_library(const std::string& name, Symbols symbols = Symbols::own);
// Null when there is none. With no library: the first in the process, so that a preloaded tracer wins.
void* find_symbol(const char* name, void* library = nullptr);
// Null unless the process has loaded it already.
void* loaded_library(const std::string& name);
// The real paths of one library, and of all that are loaded and define the symbol themselves.
std::string path_of(void* library);
std::vector<std::string> libraries_defining(const char* symbol);
// The real path of the library that holds this address; empty when none does.
std::string library_at(const void* address);

}  // namespace svmcheck::os
