#include "harness/os/pages.hpp"

#include <malloc.h>

#include <array>
#include <stdexcept>

#include "harness/os/windows/win32.hpp"
// After windows.h.
#include <psapi.h>

namespace svmcheck::os {
namespace {

constexpr const char* no_temporary_file = "no temporary file can be written";

// It goes with the last view of it.
Handle temporary_file() {
  std::array<wchar_t, MAX_PATH + 1> folder{};
  std::array<wchar_t, MAX_PATH + 1> path{};
  if (GetTempPathW(folder.size(), folder.data()) == 0 || GetTempFileNameW(folder.data(), L"svm", 0, path.data()) == 0)
    throw std::runtime_error(no_temporary_file);
  Handle file(CreateFileW(path.data(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS,
                          FILE_FLAG_DELETE_ON_CLOSE, nullptr));
  if (file.get() == INVALID_HANDLE_VALUE) throw std::runtime_error(no_temporary_file);
  return file;
}

void* map_view(std::uint64_t size, Backing backing) {
  const Handle file = backing == Backing::shared_pages ? Handle(INVALID_HANDLE_VALUE) : temporary_file();
  const Handle mapping(CreateFileMappingW(file.get(), nullptr, PAGE_READWRITE, size >> 32, size, nullptr));
  if (!mapping && backing != Backing::shared_pages) throw std::runtime_error(no_temporary_file);
  return MapViewOfFile(mapping.get(), backing == Backing::private_file ? FILE_MAP_COPY : FILE_MAP_WRITE, 0, 0, size);
}

MEMORY_BASIC_INFORMATION region_at(const void* address) {
  MEMORY_BASIC_INFORMATION region{};
  VirtualQuery(address, &region, sizeof region);
  return region;
}

}  // namespace

std::size_t page_size() {
  static const std::size_t size = [] {
    SYSTEM_INFO system{};
    GetSystemInfo(&system);
    return system.dwPageSize;
  }();
  return size;
}

void* map_pages(std::size_t size, Backing backing) {
  void* const pages = backing == Backing::private_pages
                          ? VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
                          : map_view(size, backing);
  if (pages == nullptr) throw std::bad_alloc();
  return pages;
}

void unmap_pages(void* pages, std::size_t /*size*/) {
  region_at(pages).Type == MEM_PRIVATE ? VirtualFree(pages, 0, MEM_RELEASE) : UnmapViewOfFile(pages);
}

void replace_pages(void* pages, std::size_t size) {
  if (size > 0 && !(VirtualFree(pages, size, MEM_DECOMMIT) && VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE)))
    throw std::bad_alloc();
}

bool protect_pages(void* pages, std::size_t size, Access access) {
  const DWORD rights = access == Access::none ? PAGE_NOACCESS : access == Access::read ? PAGE_READONLY : PAGE_READWRITE;
  DWORD earlier = 0;
  return VirtualProtect(pages, size, rights, &earlier);
}

bool is_readable(const void* bytes, std::size_t size) {
  for (const char* at = static_cast<const char*>(bytes); size > 0;) {
    const MEMORY_BASIC_INFORMATION region = region_at(at);
    if (region.State != MEM_COMMIT || (region.Protect & (PAGE_NOACCESS | PAGE_GUARD | PAGE_EXECUTE)) != 0) return false;
    const auto rest = static_cast<std::size_t>(static_cast<const char*>(region.BaseAddress) + region.RegionSize - at);
    size -= std::min(size, rest);
    at += rest;
  }
  return true;
}

// Large pages need a privilege here, and cannot be asked for afterwards.
void prefer_huge_pages(void* /*pages*/, std::size_t /*size*/) {}

std::size_t resident_bytes() {
  _heapmin();
  PROCESS_MEMORY_COUNTERS memory{};
  if (!GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory))
    throw std::runtime_error("the size of the process cannot be read: " + error_text(GetLastError()));
  return memory.WorkingSetSize;
}

}  // namespace svmcheck::os
