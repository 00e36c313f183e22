// What rests on the Linux kernel alone. It is Android's too, so it calls only what bionic has at API level 26.
#include "harness/os/posix/flavour.hpp"

#include <fcntl.h>
#include <link.h>
#include <linux/memfd.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "harness/os/child.hpp"
#include "harness/os/child_calls.hpp"
#include "harness/os/file_calls.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/pages.hpp"

namespace svmcheck::os {

// bionic has the function only from API level 30.
int nameless_file(const char* purpose) { return static_cast<int>(syscall(SYS_memfd_create, purpose, MFD_CLOEXEC)); }

bool reserve_file(int descriptor, std::size_t size) { return posix_fallocate(descriptor, 0, size) == 0; }

bool flush_file(int descriptor) { return fsync(descriptor) == 0; }

bool flush_data(int descriptor) { return fdatasync(descriptor) == 0; }

void end_with_parent_from_fork() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void end_with_parent_from_exec() {}

// This stays the same program even when an upgrade replaces its file during the run.
std::string own_program_file() { return "/proc/self/exe"; }

std::string own_executable() { return std::filesystem::read_symlink(own_program_file()).string(); }

std::vector<LoadedLibrary> loaded_libraries() {
  std::vector<LoadedLibrary> libraries;
  const auto list = [](dl_phdr_info* info, std::size_t /*size*/, void* all) {
    for (int i = 0; i < info->dlpi_phnum && info->dlpi_name != nullptr && *info->dlpi_name != '\0'; ++i) {
      if (info->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* const address = reinterpret_cast<const void*>(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
      static_cast<std::vector<LoadedLibrary>*>(all)->push_back({info->dlpi_name, address});
    }
    return 0;
  };
  dl_iterate_phdr(list, &libraries);
  return libraries;
}

unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 2;
}

void prefer_huge_pages(void* pages, std::size_t size) { madvise(pages, size, MADV_HUGEPAGE); }

std::size_t resident_bytes() {
  trim_heap();
  std::size_t mapped = 0;
  std::size_t resident = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped >> resident))
    throw std::runtime_error("/proc/self/statm cannot be read");
  return resident * page_size();
}

}  // namespace svmcheck::os
