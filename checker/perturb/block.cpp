#include "checker/perturb/block.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "checker/perturb/memory.hpp"

namespace perturb {
namespace {

// Eight of these make a pointer that faults, and four a number that no test expects.
constexpr std::byte junk{0xDB};

std::vector<Range> vaulted_parts(const Block& block, Range range) {
  if (!block.vault) return {};
  // The host may be reading a mapped part right now, and it already holds the contents.
  return block.host_view == block.address ? block.unmapped_parts(range) : std::vector{range};
}

}  // namespace

OwnedBytes allocate_bytes(size_t size, size_t alignment) {
  void* bytes = nullptr;
  if (posix_memalign(&bytes, alignment, std::max<size_t>(size, 1)) != 0) return nullptr;
  return OwnedBytes(static_cast<std::byte*>(bytes));
}

void fill_with_junk(void* bytes, size_t size) { std::memset(bytes, static_cast<int>(junk), size); }

bool holds_junk(const std::byte* bytes, size_t size) {
  return size == 0 || (bytes[0] == junk && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

Range Range::part(size_t offset, size_t length) const {
  const size_t first = begin + std::min(offset, size());
  return {first, first + std::min(length, end - first)};
}

checker::Subject Block::subject() const {
  const auto buffer = owner.lock();
  return {buffer ? buffer->handle : nullptr, checker::Span::at(address, size)};
}

void Block::close_vault() {
  vault = allocate_bytes(size, alignof(std::max_align_t));
  if (!vault) return;
  std::memcpy(vault.get(), address, size);
  fill_with_junk(address, size);
}

std::vector<Range> Block::unmapped_parts(Range range) const {
  std::vector<Range> mapped;
  for (const auto& mapping : mappings) {
    if (mapping->active && mapping->range.overlaps(range)) mapped.push_back(mapping->range);
  }
  std::sort(mapped.begin(), mapped.end(), [](Range a, Range b) { return a.begin < b.begin; });
  std::vector<Range> parts;
  for (const Range taken : mapped) {
    if (range.begin < taken.begin) parts.push_back({range.begin, taken.begin});
    range.begin = std::max(range.begin, taken.end);
  }
  if (range.begin < range.end) parts.push_back(range);
  return parts;
}

void Block::reveal(Range range, const checker::Origin& command) const {
  for (const Range part : vaulted_parts(*this, range)) {
    if (!holds_junk(address + part.begin, part.size())) {
      checker::witness(is_allocation() ? "svm_without_map" : "undeclared_memory", command, subject(),
                       "finds that the host wrote the memory with no map, or a kernel that did not declare it");
    }
    std::memcpy(address + part.begin, vault.get() + part.begin, part.size());
  }
}

void Block::conceal(Range range) const {
  for (const Range part : vaulted_parts(*this, range)) {
    std::memcpy(vault.get() + part.begin, address + part.begin, part.size());
    fill_with_junk(address + part.begin, part.size());
  }
}

std::map<const std::byte*, std::shared_ptr<Block>>& addressable_blocks() {
  static auto& blocks = *new std::map<const std::byte*, std::shared_ptr<Block>>;
  return blocks;
}

std::shared_ptr<Block> block_at(const void* pointer) {
  const auto* byte = static_cast<const std::byte*>(pointer);
  const auto next = addressable_blocks().upper_bound(byte);
  if (next == addressable_blocks().begin()) return nullptr;
  const auto& block = std::prev(next)->second;
  return byte < block->address + block->size ? block : nullptr;
}

}  // namespace perturb
