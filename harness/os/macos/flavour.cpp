#include "harness/os/posix/flavour.hpp"

#include <fcntl.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <malloc/malloc.h>
#include <sys/event.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <thread>

#include "harness/os/child.hpp"
#include "harness/os/child_calls.hpp"
#include "harness/os/file_calls.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/pages.hpp"

namespace svmcheck::os {

int nameless_file(const char* /*purpose*/) {
  std::FILE* const file = std::tmpfile();
  if (file == nullptr) return -1;
  const int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
  std::fclose(file);
  return descriptor;
}

bool reserve_file(int descriptor, std::size_t size) {
  fstore_t room{.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = static_cast<off_t>(size)};
  return fcntl(descriptor, F_PREALLOCATE, &room) == 0 && ftruncate(descriptor, room.fst_length) == 0;
}

// fsync leaves the bytes in the drive's cache here, but it is all that a network's file system has.
bool flush_file(int descriptor) { return fcntl(descriptor, F_FULLFSYNC) == 0 || fsync(descriptor) == 0; }

bool flush_data(int descriptor) { return flush_file(descriptor); }

void end_with_parent_from_fork() {}

// There is no parent-death signal, so a thread waits for the parent's end.
void end_with_parent_from_exec() {
  std::thread([parent = getppid()] {
    const int queue = kqueue();
    struct kevent event {};
    EV_SET(&event, parent, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, nullptr);
    // An orphan's parent is process 1.
    if (parent != 1 && kevent(queue, &event, 1, nullptr, 0, nullptr) == 0) {
      while (kevent(queue, nullptr, 0, &event, 1, nullptr) < 0 && errno == EINTR) {
      }
    } else if (parent != 1 && errno != ESRCH) {
      return;
    }
    // The group that Child::start made for it.
    kill(-getpid(), SIGKILL);
  }).detach();
}

std::string own_executable() {
  std::array<char, PATH_MAX> path{};
  std::uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) != 0) throw std::runtime_error("the executable's path is too long");
  return std::filesystem::canonical(path.data()).string();
}

std::string own_program_file() { return own_executable(); }

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  // The first is the executable.
  for (std::uint32_t i = 1; i < _dyld_image_count(); ++i) {
    if (const char* name = _dyld_get_image_name(i)) libraries.push_back({name, _dyld_get_image_header(i)});
  }
  return libraries;
}

std::string system_name() {
  std::array<char, 64> version{};
  std::size_t size = version.size() - 1;
  sysctlbyname("kern.osproductversion", version.data(), &size, nullptr, 0);
  return version[0] != '\0' ? std::string("macOS ") + version.data() : "macOS";
}

unsigned usable_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

void prefer_huge_pages(void* /*pages*/, std::size_t /*size*/) {}

void trim_heap() { malloc_zone_pressure_relief(nullptr, 0); }

std::size_t resident_bytes() {
  trim_heap();
  task_vm_info_data_t memory{};
  mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
  if (task_info(mach_task_self(), TASK_VM_INFO, reinterpret_cast<task_info_t>(&memory), &count) != KERN_SUCCESS)
    throw std::runtime_error("the size of the process cannot be read");
  // Its resident size still counts the pages that it has given back.
  return memory.phys_footprint;
}

}  // namespace svmcheck::os
