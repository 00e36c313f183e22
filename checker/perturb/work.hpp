// What a command does to memory, and what the layer does around its execution.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checker/perturb/memory.hpp"

namespace perturb {

enum class Access {
  none,  // the memory must exist, but the driver does not touch its bytes
  read,
  write,
  kernel,  // reads, and may write
};

struct Use {
  std::shared_ptr<Block> block;
  std::shared_ptr<Memory> memory;  // null when the command names the block by pointer
  Range range;
  Access access;

  Range scope() const { return memory ? memory->range : block->whole(); }
};

constexpr size_t to_the_end = SIZE_MAX;

class Work {
 public:
  // Handles and pointers that the layer does not know are left to the driver.
  void use(cl_mem handle, Access access, size_t offset = 0, size_t size = to_the_end);
  void use_pointer(const void* pointer, Access access, size_t size);
  // The host's end of a transfer.
  void use_host_pointer(const void* pointer, Access access, size_t size = to_the_end);
  // The command is a migration: with CONTENT_UNDEFINED, what it uses turns to junk.
  void migrate(cl_mem_migration_flags flags);

  // `host_parked` says that no application thread runs until the command has ended.
  void begin(const Context& context, bool host_parked);
  void end(bool succeeded);

  checker::Origin origin;
  std::vector<Use> uses;
  std::vector<uintptr_t> argument_words;  // of a kernel's by-value arguments, which may hide pointers
  std::function<void()> before;
  std::function<void(bool succeeded)> after;

 private:
  struct Piece {
    std::shared_ptr<Block> block;
    Range range;
    std::vector<std::byte> bytes;
    std::string_view check;
    const char* offence = nullptr;
  };

  void guard_read_maps(const Use& use);
  void guard(const Use& use, std::string_view check, const char* offence);
  void tell_of_changes() const;
  void guard_read_only(bool host_parked);
  void reveal_uses();
  void hide_undeclared(const Context& context);

  bool discards_ = false;
  std::vector<Piece> revealed_;
  std::vector<Piece> guarded_;
  std::vector<Piece> hidden_;
};

}  // namespace perturb
