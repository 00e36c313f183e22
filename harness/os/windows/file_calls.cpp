#include "harness/os/file_calls.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>

#include <cerrno>
#include <random>

#include "harness/os/machine.hpp"
#include "harness/os/windows/win32.hpp"

namespace svmcheck::os {
namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE handle_of(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

// Gives errno the cause of a failure.
bool went_well(bool succeeded) {
  if (succeeded) return true;
  const std::error_condition cause = std::system_category().default_error_condition(GetLastError());
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
  return false;
}

}  // namespace

Descriptor open_file(const std::filesystem::path& path, Opening opening) {
  const DWORD disposition = opening == Opening::create   ? CREATE_ALWAYS
                            : opening == Opening::append ? OPEN_ALWAYS
                                                         : OPEN_EXISTING;
  const HANDLE file = CreateFileW(
      path.c_str(), opening == Opening::read ? GENERIC_READ : GENERIC_WRITE, share_all, nullptr, disposition,
      opening == Opening::create ? FILE_FLAG_OPEN_REPARSE_POINT : FILE_ATTRIBUTE_NORMAL, nullptr);
  if (went_well(file != INVALID_HANDLE_VALUE)) {
    return Descriptor(_open_osfhandle(reinterpret_cast<std::intptr_t>(file),
                                      _O_BINARY | _O_NOINHERIT | (opening == Opening::append ? _O_APPEND : 0)));
  }
  // Windows says only that access is denied.
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) errno = EISDIR;
  return Descriptor();
}

bool is_special(const std::filesystem::path& path) {
  // NUL, CON and pipes. Opening a pipe to ask would use up its reader.
  if (std::error_code error; std::filesystem::absolute(path, error).native().starts_with(L"\\\\.\\")) return true;
  const DWORD attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool replace_file(const std::filesystem::path& successor, const std::filesystem::path& path) {
  return went_well(MoveFileExW(successor.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
}

bool empty_file(int descriptor) {
  FILE_END_OF_FILE_INFO end{};
  return went_well(SetFileInformationByHandle(handle_of(descriptor), FileEndOfFileInfo, &end, sizeof end));
}

bool lock_file(int descriptor) {
  // Locked bytes cannot be read, so it is a byte that no file reaches.
  OVERLAPPED place{};
  place.OffsetHigh = 1 << 30;
  return LockFileEx(handle_of(descriptor), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

bool flush_file(int descriptor) { return went_well(FlushFileBuffers(handle_of(descriptor))); }

bool flush_data(int descriptor) { return flush_file(descriptor); }

// NTFS writes a file's name when the file is flushed.
void flush_folder(const std::filesystem::path& /*folder*/) {}

std::vector<std::filesystem::path> temporary_places() { return {environment("TMP"), environment("TEMP"), "."}; }

std::filesystem::path make_private_folder(const std::filesystem::path& parent) {
  const std::filesystem::path path =
      parent / fmt::format("svmcheck-{}-{:08x}", GetCurrentProcessId(), std::random_device()());
  return CreateDirectoryW(path.c_str(), nullptr) ? path : "";
}

}  // namespace svmcheck::os
