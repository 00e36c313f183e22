// This process, and the file to which it appends.
#pragma once

#include <string>

namespace checker::os {

int process_id();
bool on_main_thread();
std::string program_path();
void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Makes an empty file PREFIX, six letters, SUFFIX. Returns its path, which is empty if that failed.
std::string make_unique_file(const std::string& prefix, std::string_view suffix);
// It keeps no descriptor, which the program might close or count.
bool append_to_file(const std::string& path, std::string_view text);

}  // namespace checker::os
