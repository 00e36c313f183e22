// Host memory to hand to a driver. It ends at an inaccessible page where its alignment allows, and guard bytes stand
// before it and in whatever room is left behind it, so that reading or writing too far shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "harness/os/pages.hpp"

namespace svmcheck {

using Byte = std::uint8_t;

constexpr std::size_t operator""_KiB(unsigned long long count) { return count << 10; }
constexpr std::size_t operator""_MiB(unsigned long long count) { return count << 20; }

using os::page_size;

struct Range {
  std::size_t offset = 0;
  std::size_t size = 0;

  std::size_t end() const { return offset + size; }
};

// Cases are written for pages of 4 KiB. This keeps a position as far from the nearest page boundary on pages of up to
// `largest_page`: 4097 becomes a page and a byte, and 8000 two pages less 192 bytes. Positions keep their order.
inline constexpr std::size_t largest_page = 64_KiB;
std::size_t paged(std::size_t position);
// Both ends move, so it crosses as many boundaries as before, and still touches what it touched.
Range paged(Range range);

// The address is `past` bytes beyond a multiple of `alignment`, which is at most a page.
struct Placement {
  std::size_t alignment = 1;
  std::size_t past = 0;
};

class HostBlock {
 public:
  HostBlock() = default;
  // The contents are whatever an earlier block left.
  explicit HostBlock(std::size_t size, Placement placement = {});
  explicit HostBlock(std::span<const Byte> contents, Placement placement = {});
  HostBlock(HostBlock&& other) noexcept { *this = std::move(other); }
  HostBlock& operator=(HostBlock&& other) noexcept;
  ~HostBlock();

  Byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  Byte* begin() const { return data_; }
  Byte* end() const { return data_ + size_; }
  Byte& operator[](std::size_t index) const { return data_[index]; }
  std::span<Byte> part(Range range) const { return {data_ + range.offset, range.size}; }

  // Its pages are read-only from here on.
  void seal();

  // What happened to the guard bytes; empty when they are intact.
  std::string damage() const;

 private:
  Byte* pages_ = nullptr;
  std::size_t capacity_ = 0;
  Byte* data_ = nullptr;
  std::size_t size_ = 0;
  bool sealed_ = false;
};

// A block that dies while an exception unwinds may still be in a queue's hands. It is reused only after this call,
// which is for when all queues have finished.
void reuse_stranded_blocks();

}  // namespace svmcheck
