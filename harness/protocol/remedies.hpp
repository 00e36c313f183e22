// The changes that a worker can make to a case's calls, to see whether one avoids its failure.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace svmcheck::protocol {

inline constexpr unsigned padding_bytes = 68 << 10;
inline constexpr unsigned longest_piece = 60 << 10;

struct Remedy {
  enum class Change {
    finish_after,
    finish_before,
    non_blocking,
    in_order,
    indirect_access,
    fresh_kernels,  // Each launch gets a new kernel object, with the same arguments and lists.
    keep_objects,   // Nothing is released or freed until the case has ended, but for objects over host memory.
    padding,        // Each allocation that starts with no contents is larger by `padding_bytes`.
    plain_flags,    // No access flags, and no map that invalidates.
    interpose,      // An unrelated command goes before each.
    twice,          // Each linear transfer and copy is enqueued twice.
    relay_writes,   // Each linear write goes to spare device memory, and is copied from there.
    relay_reads,    // Likewise for reads,
    relay_copies,   // and for copies.
    relay_fills,    // Each linear fill becomes such a write.
    no_migration,   // Each migration is left out. A marker keeps its event and its wait list.
    pieces,         // Each linear transfer and copy is cut in three, or in more of `longest_piece` bytes.
    waits_apart,    // A barrier for each event stands in for a wait list.
  };

  Change change = Change::finish_after;
  std::string call;  // The one to change, or empty for all that it can apply to; the one to interpose.

  // As CaseInfo::treatment, such as "finish_after clEnqueueWriteBuffer".
  std::string treatment() const;
  // Empty for a treatment that is no remedy.
  static std::optional<Remedy> parse(std::string_view treatment);
};

}  // namespace svmcheck::protocol
