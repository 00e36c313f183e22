#include "checker/perturb/work.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace perturb {

void Work::use(cl_mem handle, Access access, size_t offset, size_t size) {
  if (const auto memory = find<Memory>(handle)) {
    uses.push_back({memory->block, memory, memory->range.part(offset, size), access});
  }
}

void Work::use_pointer(const void* pointer, Access access, size_t size) {
  if (const auto block = block_at(pointer)) {
    const Range range = block->whole().part(static_cast<const std::byte*>(pointer) - block->address, size);
    uses.push_back({block, block->owner.lock(), range, access});
  }
}

void Work::use_host_pointer(const void* pointer, Access access, size_t size) {
  // A mapped pointer is ordinary host memory to a transfer, even one into an SVM allocation.
  if (const auto block = block_at(pointer)) {
    const Range first_byte = block->whole().part(static_cast<const std::byte*>(pointer) - block->address, 1);
    for (const auto& mapping : block->mappings) {
      if (!mapping->unmap_enqueued && mapping->range.contains(first_byte)) access = Access::none;
    }
  }
  use_pointer(pointer, access, size);
}

void Work::migrate(cl_mem_migration_flags flags) {
  discards_ = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  for (Use& use : uses) use.access = discards_ ? Access::write : Access::none;
}

void Work::begin(const Context& context, bool host_parked) {
  if (before) before();
  reveal_uses();
  for (const Use& use : uses) guard_read_maps(use);
  guard_read_only(host_parked);
  if (host_parked) hide_undeclared(context);
}

void Work::end(bool succeeded) {
  for (const Piece& piece : hidden_) {
    if (!holds_junk(piece.block->address, piece.block->size))
      checker::witness("undeclared_memory", origin, piece.block->subject(), "writes memory that it does not declare");
    std::memcpy(piece.block->address, piece.bytes.data(), piece.bytes.size());
  }
  for (const Piece& piece : guarded_) {
    if (piece.block->freed) continue;
    if (std::memcmp(piece.block->address + piece.range.begin, piece.bytes.data(), piece.bytes.size()) != 0)
      checker::witness(piece.check, origin, piece.block->subject(), piece.offence);
  }
  tell_of_changes();
  if (discards_ && succeeded) {
    for (const Use& use : uses) {
      if (use.block->address == nullptr || use.block->freed) continue;
      fill_with_junk(use.block->address + use.range.begin, use.range.size());
    }
  }
  for (const Piece& piece : revealed_) {
    if (!piece.block->freed) piece.block->conceal(piece.range);
  }
  if (after) after(succeeded);
}

void Work::reveal_uses() {
  // One span a block, since uses can overlap.
  std::unordered_map<const Block*, size_t> places;
  for (const Use& use : uses) {
    if (use.access == Access::none || !use.block->vault || use.block->freed) continue;
    const auto [place, is_new] = places.try_emplace(use.block.get(), revealed_.size());
    if (is_new) revealed_.push_back({use.block, use.range});
    Range& span = revealed_[place->second].range;
    span = {std::min(span.begin, use.range.begin), std::max(span.end, use.range.end)};
  }
  for (const Piece& piece : revealed_) piece.block->reveal(piece.range, origin);
}

void Work::guard_read_maps(const Use& use) {
  if (use.access != Access::kernel || use.block->host_visible) return;
  const auto covers = [&](const auto& mapping) { return mapping->active && mapping->scope.overlaps(use.scope()); };
  if (std::ranges::any_of(use.block->mappings, covers)) guard(use, "command_on_mapped", "writes memory that is mapped");
}

// Which arguments a kernel writes cannot be asked, so the bytes are compared afterwards.
void Work::guard(const Use& use, std::string_view check, const char* offence) {
  if (use.block->address == nullptr || use.block->freed) return;
  const std::byte* first = use.block->address + use.range.begin;
  guarded_.push_back({use.block, use.range, {first, first + use.range.size()}, check, offence});
}

void Work::tell_of_changes() const {
  for (const Use& use : uses) {
    const Block& block = *use.block;
    if (use.access != Access::kernel || block.storage != Storage::buffer || !use.memory || use.memory->read_only ||
        block.host_view == nullptr || use.memory->references == 0)
      continue;
    if (std::memcmp(block.address + use.range.begin, block.host_view + use.range.begin, use.range.size()) != 0)
      checker::witness_change(origin, use.memory->handle);
  }
}

void Work::guard_read_only(bool host_parked) {
  const auto is_read_only = [](const Use& use) { return use.memory ? use.memory->read_only : use.block->read_only; };
  for (const Use& use : uses) {
    if (use.access != Access::kernel || !is_read_only(use)) continue;
    // Otherwise a change could be the host's.
    if (use.block->host_visible && !host_parked) continue;
    const bool has_writable_alias = std::any_of(uses.begin(), uses.end(), [&](const Use& other) {
      return other.block == use.block && other.range.overlaps(use.range) && !is_read_only(other);
    });
    if (!has_writable_alias) guard(use, "write_to_read_only", "writes memory that was made with CL_MEM_READ_ONLY");
  }
}

// Blocks with a vault are hidden anyway. Of the others there may be thousands, so only those that the kernel could
// find are taken away; the junk in them cuts off the way to any further ones.
void Work::hide_undeclared(const Context& context) {
  const auto by_kernel = [](const Use& use) { return use.access == Access::kernel; };
  if (context.host_visible_blocks == 0 || std::none_of(uses.begin(), uses.end(), by_kernel)) return;
  std::unordered_set<const Block*> seen;
  for (const Use& use : uses) {
    if (use.block->host_visible) seen.insert(use.block.get());
  }
  if (seen.size() >= context.host_visible_blocks) return;

  const Block& last = *addressable_blocks().rbegin()->second;
  const auto lowest = reinterpret_cast<uintptr_t>(addressable_blocks().begin()->first);
  const auto highest = reinterpret_cast<uintptr_t>(last.address + last.size);
  const auto follow = [&](uintptr_t word) {
    if (word < lowest || word >= highest) return;
    const auto block = block_at(reinterpret_cast<const void*>(word));
    if (!block || !block->host_visible || block->context.get() != &context || !seen.insert(block.get()).second) return;
    hidden_.push_back({block, block->whole(), {block->address, block->address + block->size}});
    fill_with_junk(block->address, block->size);
  };

  for (const uintptr_t word : argument_words) follow(word);
  for (const Use& use : uses) {
    if (use.block->address == nullptr || use.block->freed) continue;
    for (size_t at = use.range.begin; at + sizeof(uintptr_t) <= use.range.end; at += sizeof(uintptr_t)) {
      uintptr_t word = 0;
      std::memcpy(&word, use.block->address + at, sizeof word);
      follow(word);
    }
  }
}

}  // namespace perturb
