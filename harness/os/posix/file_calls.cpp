#include "harness/os/file_calls.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "harness/os/machine.hpp"

namespace svmcheck::os {

Descriptor open_file(const std::filesystem::path& path, Opening opening) {
  const int flags = opening == Opening::read     ? O_RDONLY
                    : opening == Opening::write  ? O_WRONLY
                    : opening == Opening::create ? O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW
                                                 : O_WRONLY | O_CREAT | O_APPEND;
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666));
}

bool is_special(const std::filesystem::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

bool replace_file(const std::filesystem::path& successor, const std::filesystem::path& path) {
  return std::rename(successor.c_str(), path.c_str()) == 0;
}

bool empty_file(int descriptor) { return ftruncate(descriptor, 0) == 0; }

bool lock_file(int descriptor) { return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void flush_folder(const std::filesystem::path& folder) {
  fsync(Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

std::vector<std::filesystem::path> temporary_places() {
  return {environment("TMPDIR"), "/tmp", "/dev/shm", "/data/local/tmp", "."};
}

std::filesystem::path make_private_folder(const std::filesystem::path& parent) {
  std::string name = parent / "svmcheck-XXXXXX";
  return mkdtemp(name.data()) != nullptr ? name : "";
}

}  // namespace svmcheck::os
