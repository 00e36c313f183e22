#include "harness/os/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "harness/os/file_calls.hpp"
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
    const ssize_t written = write(descriptor, bytes.data(), std::min(bytes.size(), std::size_t{1} << 30));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file = open_file(path, Opening::read);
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
  if (error) cannot("create the folder", path, error.default_error_condition().value());
}

AtomicFiles::~AtomicFiles() {
  std::error_code ignored;
  for (const auto& [temporary, path] : staged_) fs::remove(temporary, ignored);
}

void AtomicFiles::add(const fs::path& path, std::string_view contents) {
  if (path.has_parent_path()) make_folder(path.parent_path());
  if (is_special(path)) {
    // A device or a pipe, such as /dev/stdout, is written to and never replaced.
    const Descriptor file = open_file(path, Opening::write);
    if (!file.is_open() || !write_all(file.get(), contents)) cannot("write", path, errno);
    return;
  }
  std::error_code ignored;
  const fs::file_status earlier = fs::status(path, ignored);
  const fs::path target = fs::exists(earlier) ? fs::canonical(path) : path;
  const fs::path temporary = target.parent_path() / fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  const Descriptor file = open_file(temporary, Opening::create);
  if (!file.is_open()) cannot("write", path, errno);
  staged_.emplace_back(temporary, target);
  if (fs::exists(earlier)) fs::permissions(temporary, earlier.permissions() & fs::perms::all, ignored);
  if (!write_all(file.get(), contents) || !flush_file(file.get())) cannot("write", path, errno);
}

void AtomicFiles::commit() {
  for (const auto& [temporary, path] : staged_) {
    if (!replace_file(temporary, path)) cannot("write", path, errno);
  }
  staged_.clear();
}

void write_file(const fs::path& path, std::string_view contents) {
  AtomicFiles files;
  files.add(path, contents);
  files.commit();
}

LogFile::LogFile(fs::path path) : path_(std::move(path)), file_(open_file(path_, Opening::append)) {
  if (!file_.is_open()) cannot("write", path_, errno);
  flush_folder(path_.parent_path());
}

bool LogFile::lock() { return lock_file(file_.get()); }

void LogFile::clear() {
  if (!empty_file(file_.get())) cannot("write", path_, errno);
}

void LogFile::append(std::string_view text) {
  if (!write_all(file_.get(), text)) cannot("write", path_, errno);
}

void LogFile::sync() {
  if (!flush_data(file_.get()) && errno != EINVAL) cannot("write", path_, errno);
}

TemporaryFolder::TemporaryFolder() {
  for (const fs::path& parent : temporary_places()) {
    if (parent.empty() || (path_ = make_private_folder(parent)).empty()) continue;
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
