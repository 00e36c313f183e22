#include "checker/checks/commands.hpp"

#include <utility>

#include "checker/checks/frees.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/report.hpp"

namespace checker {
namespace {

// How far back a command is held against others on the same block.
constexpr size_t most_rivals = 256;

std::string capital(std::string text) {
  if (text.starts_with("the ")) text[0] = 'T';
  return text;
}

bool is_map_call(const Command& command) { return command.deed == Deed::map || command.deed == Deed::unmap; }

void judge_mappings(const Command& command, const Use& use, Ancestry& ancestry) {
  if (use.block->host_visible) return;
  for (const auto& mapping : use.block->mappings) {
    if (!mapping->begun || !mapping->scope.overlaps(use.scope())) continue;
    if (!mapping->writes() && use.writes != Writes::surely) continue;
    const auto unmap = mapping->has_unmap ? mapping->unmap.lock() : nullptr;
    if (unmap && ancestry.includes(*unmap)) continue;
    report(Finding("command_on_mapped", command.origin,
                   capital(name_of(command.origin)) + (use.writes == Writes::surely ? " writes " : " uses ") +
                       use.block->noun + " that is mapped for " + (mapping->writes() ? "writing" : "reading") +
                       (unmap ? ", and does not wait for the unmap." : "."))
               .in(*use.block)
               .also("mapped", mapping->made));
    return;
  }
}

// Where a kernel's part of the memory is unknown, there must be a reason to think that the other use is in it.
bool must_meet(const Use& a, const Use& b) {
  if (!a.shape.overlaps(b.shape)) return false;
  if (a.exact && b.exact) return true;
  if (a.exact || b.exact) {
    const Use& vague = a.exact ? b : a;
    const Span needed = vague.sure_part.empty() ? vague.shape.bounds() : vague.sure_part;
    return (a.exact ? a : b).shape.covers(needed);
  }
  const Command& first = *a.command;
  const Command& second = *b.command;
  return first.deed == Deed::kernel && second.deed == Deed::kernel && a.start == b.start &&
         first.offset_digest == second.offset_digest &&
         (first.origin.kernel != second.origin.kernel || first.value_digest == second.value_digest);
}

void judge_order(const Command& command, const Use& use, Ancestry& ancestry) {
  const auto& uses = use.block->uses;
  for (auto next = uses.rbegin(); next != uses.rend() && size_t(next - uses.rbegin()) < most_rivals; ++next) {
    const Use& rival = **next;
    const Command& other = *rival.command;
    if (other.queue == command.queue && (command.queue->in_order || &other == &command)) continue;
    // An earlier map is judged as a mapping.
    if (!other.started || !rival.certain || is_map_call(other) || (!rival.reads && rival.writes == Writes::no))
      continue;
    if (use.writes != Writes::surely && rival.writes != Writes::surely) continue;
    // Atomics can order what kernels do to memory that they share.
    if (use.block->host_visible ? command.has_atomics || other.has_atomics : command.has_atomics && other.has_atomics)
      continue;
    if (!must_meet(use, rival) || ancestry.includes(other)) continue;
    const auto verb = [](const Use& each) { return each.writes == Writes::surely ? " writes" : " reads"; };
    report(Finding("unordered_commands", command.origin,
                   capital(name_of(command.origin)) + verb(use) + " memory that " + name_of(other.origin) +
                       verb(rival) +
                       (other.queue == command.queue ? " in the same out-of-order queue" : " in another queue") +
                       ", with no order between them.")
               .in(*use.block)
               .also("other command", other.origin));
    return;
  }
}

void judge_unpublished_store(const Command& command, const Use& use) {
  Block& block = *use.block;
  if (!block.unpublished || !use.shape.bounds().overlaps(block.unpublished->range)) return;
  const Store store = *std::exchange(block.unpublished, std::nullopt);
  const auto is_own_memory = [&](const Use& other) {
    return other.block->storage == Storage::host && other.shape.bounds().overlaps(block.on_host());
  };
  if (!use.reads || std::ranges::any_of(command.uses, is_own_memory)) return;
  report(Finding(store.after_unmap ? "access_after_unmap" : "host_ptr_without_map",
                 {"", store.stack != nullptr ? store.stack : command.origin.stack},
                 std::string(store.stack != nullptr ? "The host writes " : "The host has changed ") + block.noun +
                     (store.after_unmap ? " after the unmap" : " with no map") + ", and " + name_of(command.origin) +
                     " may not see it.")
             .in(block)
             .also("next used", command.origin));
}

void judge_contents(const Command& command, const Use& use) {
  Block& block = *use.block;
  const Span range = use.shape.bounds();
  if (command.deed == Deed::discard) {
    // A program may read such bytes and ignore them, so they are worth a word only where they have turned to junk.
    if (!perturbing) return note_off({"undefined_contents"}, "undefined contents are followed only with --perturb");
    // The host may write what it can see at any time.
    if (!block.host_visible) block.undefined.add(range);
    block.discarded = command.origin;
    return;
  }
  const bool only_reads = use.writes == Writes::no || (use.writes == Writes::surely && command.deed == Deed::kernel);
  if (use.reads && use.certain && only_reads && use.exact && !range.empty() && block.undefined.contains(range)) {
    report(Finding(
               "undefined_contents", command.origin,
               capital(name_of(command.origin)) + " reads " + block.noun + " whose contents a migration has discarded.")
               .in(block)
               .also("discarded", block.discarded));
  }
  if (use.writes != Writes::no) block.undefined.remove(range);
}

void judge_unmap(const Command& unmap, Ancestry& ancestry) {
  const auto map = unmap.mapping ? unmap.mapping->map.lock() : nullptr;
  if (!map || ancestry.includes(*map)) return;
  report(Finding("unmap_not_mapped", unmap.origin, std::string(unmap.origin.call) + " does not wait for its map.")
             .in(*unmap.uses.front().block)
             .also("mapped", map->origin));
}

}  // namespace

void judge_start(Command& command) {
  Ancestry ancestry(command);
  for (const auto& block : command.frees) judge_free(command.origin, *block, &ancestry);
  if (!command.context->judged) return;
  if (command.deed == Deed::unmap) return judge_unmap(command, ancestry);
  for (const Use& use : command.uses) {
    if (!use.reads && use.writes == Writes::no) continue;
    judge_contents(command, use);
    if (!use.certain) continue;
    if (command.deed != Deed::map) judge_mappings(command, use, ancestry);
    judge_order(command, use, ancestry);
    judge_unpublished_store(command, use);
  }
}

void judge_wait(const Call& call, const Origin& origin, const Commands& commands) {
  if (call.from_listener() && !commands.empty())
    report({"blocking_in_callback", origin, std::string(origin.call) + " waits inside an event's callback."});
  std::set<const Command*> seen;
  std::vector<const Command*> open;
  for (const auto& command : commands) open.push_back(command.get());
  while (!open.empty()) {
    const Command& command = *open.back();
    open.pop_back();
    // With a second thread about, the flush may be still to come.
    if (command.done || !command.queue || !command.context->judged || command.context->several_threads) continue;
    if (command.serial >= command.queue->flushed_until) {
      return report(Finding("missing_flush", origin,
                            std::string(origin.call) + " depends on " + name_of(command.origin) +
                                " in a queue that was not flushed.")
                        .also("enqueued", command.origin));
    }
    for (const auto& earlier : command.predecessors) {
      if (command.predecessors.size() == 1 || seen.insert(earlier.get()).second) open.push_back(earlier.get());
    }
  }
}

void judge_map(const Command& map) {
  const Mapping& mapping = *map.mapping;
  Block& block = *map.uses.front().block;
  if (mapping.memory == nullptr || !mapping.writes()) return;
  for (const auto& other : block.mappings) {
    if (other->memory == nullptr || other->has_unmap || !other->writes() || !other->shape.overlaps(mapping.shape))
      continue;
    return report(Finding("overlapping_maps", map.origin,
                          std::string(map.origin.call) + " maps bytes that are mapped for writing.")
                      .in(block)
                      .also("mapped", other->made));
  }
}

void report_stray_unmap(const Command& unmap, Block& block) {
  report(Finding("unmap_not_mapped", unmap.origin,
                 std::string(unmap.origin.call) + " gets a pointer that no open map of " + block.noun + " gave.")
             .in(block)
             .also("last unmapped", block.last_unmap));
}

}  // namespace checker
