// Reading and writing whole files. Every failure is an InputError that names the file and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace svmcheck::os {

// An open file, pipe or socket.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(descriptor_, other.descriptor_); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

// On false, errno has the cause.
bool write_all(int descriptor, std::string_view bytes);

inline constexpr std::size_t max_file_size = std::size_t{512} << 20;

std::string read_file(const std::filesystem::path& path, std::size_t limit = max_file_size);

void make_folder(const std::filesystem::path& path);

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

// A file that one process at a time adds to.
class LogFile {
 public:
  explicit LogFile(std::filesystem::path path);

  // False when another process has it.
  bool lock();
  void clear();
  void append(std::string_view text);
  // Makes what was appended survive a loss of power.
  void sync();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

// A new, empty folder in the first of the usual places that takes one. It is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace svmcheck::os
