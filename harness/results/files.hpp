// Reading and writing whole files. Every failure is an InputError that names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace svmcheck {

inline constexpr std::size_t max_file_size = std::size_t{512} << 20;

// A run keeps this file in its folder until it ends. Results beside it are those of an earlier run.
inline constexpr const char* unfinished_marker = "unfinished";

std::string read_file(const std::filesystem::path& path, std::size_t limit = max_file_size);

void make_folder(const std::filesystem::path& path);

// Writes all of `bytes` to a descriptor; on false, errno has the cause.
bool write_all(int descriptor, std::string_view bytes);

// Replaces files only once all of their successors are safely on disk, so that a full disk spoils none of them.
class AtomicFiles {
 public:
  AtomicFiles() = default;
  AtomicFiles(const AtomicFiles&) = delete;
  AtomicFiles& operator=(const AtomicFiles&) = delete;
  ~AtomicFiles();

  void add(const std::filesystem::path& path, std::string_view contents);
  void commit();

 private:
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> staged_;
};

void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace svmcheck
