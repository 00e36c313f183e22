// What files.cpp needs of each system. On failure, errno has the cause.
#pragma once

#include "harness/os/files.hpp"

namespace svmcheck::os {

// `write` is for what exists; `create` starts empty, and follows no link; `append` creates what is not there.
enum class Opening { read, write, create, append };

// Bytes pass unchanged, and no child inherits it.
Descriptor open_file(const std::filesystem::path& path, Opening opening);
// It exists, and is no plain file.
bool is_special(const std::filesystem::path& path);
// In one step.
bool replace_file(const std::filesystem::path& successor, const std::filesystem::path& path);
bool empty_file(int descriptor);
// False only when another has the lock. It lasts until the file is closed, and keeps no reader out.
bool lock_file(int descriptor);

// To the disk: all of a file; what is needed to read it back; the names in a folder.
bool flush_file(int descriptor);
bool flush_data(int descriptor);
void flush_folder(const std::filesystem::path& folder);

// The best first. Some may be empty, or not exist.
std::vector<std::filesystem::path> temporary_places();
// Empty when none can be made there.
std::filesystem::path make_private_folder(const std::filesystem::path& parent);

}  // namespace svmcheck::os
