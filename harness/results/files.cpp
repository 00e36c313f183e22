#include "harness/results/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "harness/results/model.hpp"

namespace svmcheck {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)));
}

struct OpenFile {
  int descriptor;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
};

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  const OpenFile file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status {};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) cannot("read", path, errno);
  const auto refuse_past_limit = [&](std::size_t size) {
    if (size > limit) throw InputError(fmt::format("{}: larger than the limit of {} MiB", path.string(), limit >> 20));
  };
  refuse_past_limit(status.st_size);
  std::string contents;
  contents.reserve(status.st_size);
  std::array<char, 65536> chunk;
  for (ssize_t got = 0; (got = read(file.descriptor, chunk.data(), chunk.size())) != 0;) {
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) cannot("read", path, errno);
    refuse_past_limit(contents.size() + got);
    contents.append(chunk.data(), got);
  }
  return contents;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) cannot("create the folder", path, error.value());
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

AtomicFiles::~AtomicFiles() {
  for (const auto& [temporary, path] : staged_) unlink(temporary.c_str());
}

void AtomicFiles::add(const fs::path& path, std::string_view contents) {
  if (path.has_parent_path()) make_folder(path.parent_path());
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    // A device or a pipe, such as /dev/stdout, is written to and never replaced.
    const OpenFile file{open(path.c_str(), O_WRONLY | O_CLOEXEC)};
    if (file.descriptor < 0 || !write_all(file.descriptor, contents)) cannot("write", path, errno);
    return;
  }
  const fs::path target = exists ? fs::canonical(path) : path;
  const fs::path temporary = target.parent_path() / fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  const OpenFile file{open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666)};
  if (file.descriptor < 0) cannot("write", path, errno);
  staged_.emplace_back(temporary, target);
  if (exists) fchmod(file.descriptor, earlier.st_mode & 0777);
  if (!write_all(file.descriptor, contents) || fsync(file.descriptor) != 0) cannot("write", path, errno);
}

void AtomicFiles::commit() {
  for (const auto& [temporary, path] : staged_) {
    if (rename(temporary.c_str(), path.c_str()) != 0) cannot("write", path, errno);
  }
  staged_.clear();
}

void write_file(const fs::path& path, std::string_view contents) {
  AtomicFiles files;
  files.add(path, contents);
  files.commit();
}

}  // namespace svmcheck
