// The executable and libraries of this process, and the redirection of the functions that they import.
//
// A layer is loaded too late to take the place of a function of libc. It rewrites the other modules' tables of imports.
#pragma once

#include <string>

#include "checker/os/span.hpp"

namespace checker::os {

struct Module {
  std::string path;
  uintptr_t bias = 0;
  Span span;
};

// With an empty path for code that was made at run time.
Module module_at(uintptr_t address);
bool in_executable(uintptr_t address);
bool in_libc(uintptr_t address);
bool in_layer(uintptr_t address);

// The driver's modules are those that hold a dispatch table, and those that appear while it looks for devices.
void note_driver_at(uintptr_t address);
bool in_driver(uintptr_t address);

// The function that the process uses under this name, or null.
void* definition_of(const char* name);
// Calls of `name` from other modules are to go to `replacement`. Returns the real function, or null if there is none.
void* redirect(const char* name, void* replacement);
// Brings the redirections to modules that are new since the last call. It waits for the dynamic linker, so the caller
// must hold no lock.
void adopt_new_modules(bool of_driver);

}  // namespace checker::os
