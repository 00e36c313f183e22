#include "suites/host_ptr/host_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <future>

namespace svmcheck {
namespace {

std::shared_ptr<Byte> from_heap(std::size_t size) { return {new Byte[size], std::default_delete<Byte[]>()}; }

// Two uses may be alive at once, and a driver may hold on to a buffer a while after its release.
std::shared_ptr<Byte> from_static_storage(std::size_t /*size*/) {
  static std::array<std::array<Byte, Case::usual_size>, 8> blocks;
  static std::size_t next = 0;
  return {blocks.at(next++ % blocks.size()).data(), [](Byte* /*block*/) {}};
}

// The stack of a thread that waits until the memory is no longer needed, which may be after the case's body.
std::shared_ptr<Byte> from_stack(std::size_t /*size*/) {
  std::promise<Byte*> lent;
  std::future<Byte*> address = lent.get_future();
  auto returned = std::make_shared<std::promise<void>>();
  std::thread([lent = std::move(lent), until = returned->get_future()]() mutable {
    std::array<Byte, Case::usual_size> local{};
    lent.set_value(local.data());
    until.wait();
  }).detach();
  return {address.get(), [returned](Byte* /*local*/) { returned->set_value(); }};
}

std::shared_ptr<Byte> from_pages(std::size_t size, int flags, int file) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<Byte*>(pages), [size](Byte* start) { munmap(start, size); }};
}

template <int sharing>
std::shared_ptr<Byte> from_anonymous_pages(std::size_t size) {
  return from_pages(size, sharing | MAP_ANONYMOUS, -1);
}

template <int sharing>
std::shared_ptr<Byte> from_file(std::size_t size) {
  const std::unique_ptr<std::FILE, void (*)(std::FILE*)> file(std::tmpfile(),
                                                              [](std::FILE* open) { std::fclose(open); });
  if (!file || posix_fallocate(fileno(file.get()), 0, size) != 0)
    throw std::runtime_error("no temporary file can be written");
  return from_pages(size, sharing, fileno(file.get()));
}

}  // namespace

Parameters<HostMemorySource> host_memory_sources() {
  return {{"heap", from_heap},
          {"static", from_static_storage},
          {"stack", from_stack},
          {"private_pages", from_anonymous_pages<MAP_PRIVATE>},
          {"shared_pages", from_anonymous_pages<MAP_SHARED>},
          {"private_file", from_file<MAP_PRIVATE>},
          {"shared_file", from_file<MAP_SHARED>}};
}

std::shared_ptr<const Byte> read_only_copy(std::span<const Byte> contents) {
  const std::shared_ptr<Byte> pages = from_anonymous_pages<MAP_PRIVATE>(contents.size());
  std::ranges::copy(contents, pages.get());
  mprotect(pages.get(), contents.size(), PROT_READ);
  return pages;
}

}  // namespace svmcheck
