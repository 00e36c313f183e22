#include "suites/host_ptr/host_memory.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t room_for_usual_size = 2 * largest_page + 384;

std::shared_ptr<Byte> from_heap(std::size_t size) { return {new Byte[size], std::default_delete<Byte[]>()}; }

// Two uses may be alive at once, and a driver may hold on to a buffer a while after its release.
std::shared_ptr<Byte> from_static_storage(std::size_t /*size*/) {
  static std::array<std::array<Byte, room_for_usual_size>, 8> blocks;
  static std::size_t next = 0;
  return {blocks.at(next++ % blocks.size()).data(), [](Byte* /*block*/) {}};
}

// The stack of a thread that waits until the memory is no longer needed, which may be after the case's body.
std::shared_ptr<Byte> from_stack(std::size_t /*size*/) {
  std::promise<Byte*> lent;
  std::future<Byte*> address = lent.get_future();
  auto returned = std::make_shared<std::promise<void>>();
  std::thread([lent = std::move(lent), until = returned->get_future()]() mutable {
    std::array<Byte, room_for_usual_size> local{};
    lent.set_value(local.data());
    until.wait();
  }).detach();
  return {address.get(), [returned](Byte* /*local*/) { returned->set_value(); }};
}

template <os::Backing backing>
std::shared_ptr<Byte> from_pages(std::size_t size) {
  return {static_cast<Byte*>(os::map_pages(size, backing)), [size](Byte* start) { os::unmap_pages(start, size); }};
}

}  // namespace

Parameters<HostMemorySource> host_memory_sources() {
  return {{"heap", from_heap},
          {"static", from_static_storage},
          {"stack", from_stack},
          {"private_pages", from_pages<os::Backing::private_pages>},
          {"shared_pages", from_pages<os::Backing::shared_pages>},
          {"private_file", from_pages<os::Backing::private_file>},
          {"shared_file", from_pages<os::Backing::shared_file>}};
}

std::shared_ptr<const Byte> read_only_copy(std::span<const Byte> contents) {
  const std::shared_ptr<Byte> pages = from_pages<os::Backing::private_pages>(contents.size());
  std::ranges::copy(contents, pages.get());
  cl::witness().sealed_block({pages.get(), contents.size()});
  os::protect_pages(pages.get(), contents.size(), os::Access::read);
  return pages;
}

}  // namespace svmcheck
