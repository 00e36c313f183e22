// Where the POSIX systems differ. The folders linux/, gnu/, android/ and macos/ define these.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace svmcheck::os {

// The descriptor of an empty file that no folder lists and no program inherits, or -1.
int nameless_file(const char* purpose);
// Gives the file this size, with room on the disk behind it.
bool reserve_file(int descriptor, std::size_t size);

// Between them, these have a child killed when its parent ends. It calls the first before exec, and the second after.
void end_with_parent_from_fork();
void end_with_parent_from_exec();

struct LoadedLibrary {
  std::string name;
  const void* address;  // Any inside it.
};
std::vector<LoadedLibrary> loaded_libraries();

// As its makers give it, with its version; empty when that is not known.
std::string system_name();
// Has the heap give back what is free.
void trim_heap();

}  // namespace svmcheck::os
