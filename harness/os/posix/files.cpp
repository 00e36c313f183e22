#include "harness/os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "harness/os/machine.hpp"
#include "harness/text/input_error.hpp"

namespace svmcheck::os {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, int error) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)));
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

Descriptor::~Descriptor() {
  if (is_open()) close(descriptor_);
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

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) cannot("read", path, errno);
  const auto refuse_past_limit = [&](std::size_t size) {
    if (size > limit) throw InputError(fmt::format("{}: larger than the limit of {} MiB", path.string(), limit >> 20));
  };
  refuse_past_limit(status.st_size);
  std::string contents;
  contents.reserve(status.st_size);
  std::array<char, 65536> chunk;
  for (ssize_t got = 0; (got = read(file.get(), chunk.data(), chunk.size())) != 0;) {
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

AtomicFiles::~AtomicFiles() {
  for (const auto& [temporary, path] : staged_) unlink(temporary.c_str());
}

void AtomicFiles::add(const fs::path& path, std::string_view contents) {
  if (path.has_parent_path()) make_folder(path.parent_path());
  struct stat earlier {};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    // A device or a pipe, such as /dev/stdout, is written to and never replaced.
    const Descriptor file{open(path.c_str(), O_WRONLY | O_CLOEXEC)};
    if (!file.is_open() || !write_all(file.get(), contents)) cannot("write", path, errno);
    return;
  }
  const fs::path target = exists ? fs::canonical(path) : path;
  const fs::path temporary = target.parent_path() / fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  const Descriptor file{open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666)};
  if (!file.is_open()) cannot("write", path, errno);
  staged_.emplace_back(temporary, target);
  if (exists) fchmod(file.get(), earlier.st_mode & 0777);
  if (!write_all(file.get(), contents) || fsync(file.get()) != 0) cannot("write", path, errno);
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

LogFile::LogFile(fs::path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) cannot("write", path_, errno);
  fsync(Descriptor(open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

bool LogFile::lock() { return flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void LogFile::clear() {
  if (ftruncate(file_.get(), 0) != 0) cannot("write", path_, errno);
}

void LogFile::append(std::string_view text) {
  if (!write_all(file_.get(), text)) cannot("write", path_, errno);
}

void LogFile::sync() {
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) cannot("write", path_, errno);
}

TemporaryFolder::TemporaryFolder() {
  for (const std::string& parent : std::vector<std::string>{environment("TMPDIR"), "/tmp", "/dev/shm", "."}) {
    std::string name = parent + "/svmcheck-XXXXXX";
    if (parent.empty() || mkdtemp(name.data()) == nullptr) continue;
    path_ = name;
    // A full disk takes a folder, and nothing in it.
    if (std::ofstream(path_ / "probe") << '\n' << std::flush) return;
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  throw std::runtime_error("no temporary folder can be written");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace svmcheck::os
