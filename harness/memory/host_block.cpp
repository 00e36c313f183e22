#include "harness/memory/host_block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <exception>
#include <map>
#include <mutex>
#include <vector>

#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t guard_before = 64;
constexpr Byte guard_byte = 0xa7;

// Mapping and first touch cost more than all that a case does with a block, so blocks are reused.
class BlockPool {
 public:
  Byte* take(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    if (const auto found = idle_.find(capacity); found != idle_.end()) {
      return idle_.extract(found).mapped();
    }
    mapped_bytes_ += capacity;
    shed_idle_blocks();
    auto* const pages = static_cast<Byte*>(os::map_pages(capacity + page_size()));
    os::protect_pages(pages + capacity, page_size(), os::Access::none);
    if (capacity >= 4_MiB) os::prefer_huge_pages(pages, capacity);
    return pages;
  }

  void give(Byte* pages, std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    if (std::uncaught_exceptions() > 0) {
      stranded_.emplace_back(capacity, pages);
    } else {
      idle_.emplace(capacity, pages);
    }
  }

  void reuse_stranded() {
    const std::lock_guard lock(mutex_);
    idle_.insert(stranded_.begin(), stranded_.end());
    stranded_.clear();
  }

 private:
  // Idle blocks count toward a worker's memory too, and the driver needs its share.
  void shed_idle_blocks() {
    while (mapped_bytes_ > 176_MiB && !idle_.empty()) {
      const auto largest = idle_.extract(std::prev(idle_.end()));
      os::unmap_pages(largest.mapped(), largest.key() + page_size());
      mapped_bytes_ -= largest.key();
    }
  }

  std::mutex mutex_;
  std::multimap<std::size_t, Byte*> idle_;
  std::vector<std::pair<std::size_t, Byte*>> stranded_;
  std::size_t mapped_bytes_ = 0;
};

// Never destroyed: a driver's thread may return a block at any time.
BlockPool& block_pool() {
  static auto* const pool = new BlockPool;
  return *pool;
}

}  // namespace

std::size_t paged(std::size_t position) {
  const std::size_t nearest_boundary = (position + 2_KiB) / 4_KiB;
  return position + nearest_boundary * (std::min(page_size(), largest_page) - 4_KiB);
}

Range paged(Range range) { return {paged(range.offset), paged(range.end()) - paged(range.offset)}; }

HostBlock::HostBlock(std::size_t size, Placement placement) : size_(size) {
  const std::size_t needed = std::max(size + guard_before + placement.alignment, page_size());
  capacity_ = needed <= 1_MiB ? std::bit_ceil(needed) : (needed + 1_MiB - 1) / 1_MiB * 1_MiB;
  pages_ = block_pool().take(capacity_);
  data_ = pages_ + (capacity_ - size - placement.past) / placement.alignment * placement.alignment + placement.past;
  std::fill(data_ - guard_before, data_, guard_byte);
  // A recording would have to spell out what an earlier block left.
  std::fill(cl::witness().listens() ? data_ : end(), pages_ + capacity_, guard_byte);
  cl::witness().made_block(*this);
}

HostBlock::HostBlock(std::span<const Byte> contents, Placement placement) : HostBlock(contents.size(), placement) {
  std::copy(contents.begin(), contents.end(), data_);
}

HostBlock& HostBlock::operator=(HostBlock&& other) noexcept {
  std::swap(pages_, other.pages_);
  std::swap(capacity_, other.capacity_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(sealed_, other.sealed_);
  return *this;
}

HostBlock::~HostBlock() {
  if (pages_ != nullptr) cl::witness().dropped_block(*this);
  if (sealed_) os::protect_pages(pages_, capacity_, os::Access::read_write);
  if (pages_ != nullptr) block_pool().give(pages_, capacity_);
}

void HostBlock::seal() {
  cl::witness().sealed_block(*this);
  sealed_ = os::protect_pages(pages_, capacity_, os::Access::read);
}

std::string HostBlock::damage() const {
  if (pages_ == nullptr) return "";
  const auto changed = [](const Byte* from, const Byte* to) {
    return static_cast<std::size_t>(std::count_if(from, to, [](Byte byte) { return byte != guard_byte; }));
  };
  const std::size_t before = changed(data_ - guard_before, data_);
  const std::size_t after = changed(end(), pages_ + capacity_);
  if (before + after == 0) return "";
  return fmt::format("{} bytes before a host block of {} bytes, and {} bytes after it, were overwritten", before, size_,
                     after);
}

void reuse_stranded_blocks() { block_pool().reuse_stranded(); }

}  // namespace svmcheck
