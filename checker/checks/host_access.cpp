#include "checker/checks/host_access.hpp"

#include <CL/cl_ext.h>

#include <utility>

#include "checker/checks/budget.hpp"
#include "checker/checks/reach.hpp"
#include "checker/checks/report.hpp"
#include "checker/tracking/order.hpp"

namespace checker {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_mappings = 32;
constexpr size_t most_runs = 32;

bool is_watched(const Context& context) { return context.judged && context.watched; }

std::string host_deed(const Touch& touch) {
  return touch.stack == nullptr ? "The host has changed"
         : touch.frees          ? "The host frees"
         : touch.writes         ? "The host writes"
                                : "The host reads";
}

std::string place_in(const Block& block, const Touch& touch) {
  if (block.host_view == 0 || touch.stack == nullptr) return std::string(" ") + block.noun;
  return " byte " + std::to_string(touch.span.begin - block.host_view) + " of " + block.noun;
}

// A change that only a hash shows is laid at the call that came upon it.
Origin origin_of(const Touch& touch) { return {"", touch.stack != nullptr ? touch.stack : os::current_stack()}; }

bool moves_data(const Use& use) {
  return use.command->deed != Deed::map && use.command->deed != Deed::unmap && (use.reads || use.writes != Writes::no);
}

void on_host_ptr_touch(Block& block, const Touch& touch) {
  const Span range = touch.span.moved(-block.host_view);
  if (touch.by_driver) {
    // Where its source does not say whether a kernel writes, its store does.
    if (!touch.writes || !touch.is_in_kernel()) return;
    for (const Use* use : block.uses) {
      if (use->writes != Writes::maybe || !use->shape.overlaps(range)) continue;
      block.stale.add(use->scope());
      block.last_use = use->command->origin;
      break;
    }
    return;
  }
  const bool after_unmap = block.unmapped.overlaps(touch.span);
  const auto racing = std::ranges::find_if(block.uses, [&](const Use* use) {
    return use->command->started && use->certain && moves_data(*use) && use->shape.overlaps(range);
  });
  if (touch.writes && racing == block.uses.end() && !(touch.reads && block.stale.overlaps(range))) {
    if (!block.unpublished) block.unpublished = {range, touch.stack, after_unmap};
    return;
  }
  // The host may read back what it is about to write to the device.
  if (!touch.writes && block.unpublished) return;
  const Origin& last = racing != block.uses.end() ? (*racing)->command->origin
                       : after_unmap              ? block.last_unmap
                                                  : block.last_use;
  report(Finding(after_unmap ? "access_after_unmap" : "host_ptr_without_map", origin_of(touch),
                 host_deed(touch) + place_in(block, touch) +
                     (racing != block.uses.end() ? " with no map, while " + name_of(last) + " may be using it."
                      : after_unmap              ? " after the unmap."
                                                 : " with no map, and the device may hold newer contents."))
             .in(block)
             .also(after_unmap ? "unmapped" : "last used", last));
}

void on_touch(Block& block, std::string_view check, const Origin& map, const Touch& touch) {
  if (touch.frees) {
    if (block.host_view == 0) block.unmapped = {};
    return;
  }
  if (check == "host_ptr_without_map") return on_host_ptr_touch(block, touch);
  if (touch.by_driver) return block.is_allocation() ? blame_running_kernel(block, touch) : void();
  if (check == "undeclared_memory") return;
  const std::string deed = host_deed(touch) + place_in(block, touch);
  Finding finding(check, origin_of(touch), deed + " with no map.");
  if (check == "write_through_read_map") {
    finding.also("mapped", map).what = deed + " through a map for reading.";
  } else if (check == "host_memory_in_use") {
    finding.also("mapped", map).what = deed + " before it has waited for the map.";
  } else if (check == "device_memory_on_host") {
    finding.also("last used", block.last_use).what = deed + ".";
  } else if (check == "access_after_unmap" || block.unmapped.overlaps(touch.span)) {
    finding.also("unmapped", block.last_unmap).what = deed + " after the unmap.";
    finding.check = "access_after_unmap";
  } else {
    finding.also("last used", block.last_use);
  }
  report(finding.in(block));
}

// Shares a block's addresses out: the first claim to a byte holds.
class Plan {
 public:
  explicit Plan(const Block& block) : block_(block) {}

  void allow(Span span) { taken_.add(span); }

  void forbid(Span span, Forbids forbids, std::string_view check, bool hashed, const Origin& map = {}) {
    SpanSet parts;
    parts.add(span);
    for (const Span taken : taken_.spans()) parts.remove(taken);
    for (const Span part : parts.spans()) {
      entries.emplace_back(Terms{.span = part,
                                 .forbids = forbids,
                                 .check = check,
                                 .on_host = block_.context->on_host,
                                 .padded = block_.padded && part.end == block_.on_host().end,
                                 .hashed = hashed,
                                 .after_unmap = block_.last_unmap.stack != nullptr && check.ends_with("without_map"),
                                 .borrowed = check == "access_after_unmap"},
                           map);
    }
    allow(span);
  }

  std::vector<std::pair<Terms, Origin>> entries;

 private:
  const Block& block_;
  SpanSet taken_;
};

void plan_mappings(Plan& plan, const Block& block) {
  for (const auto& mapping : block.mappings) {
    if (mapping->open && !mapping->closed && mapping->writes()) plan.allow(mapping->on_host);
  }
  for (const auto& mapping : block.mappings) {
    if (mapping->open && !mapping->closed && !mapping->gone)
      plan.forbid(mapping->on_host, Forbids::writing, "write_through_read_map", true, mapping->made);
  }
  for (const auto& mapping : block.mappings) {
    if (mapping->begun && !mapping->closed && !mapping->gone && !block.uses_host_ptr())
      plan.forbid(mapping->on_host, Forbids::touching, "host_memory_in_use", false, mapping->made);
  }
}

void plan_block(Plan& plan, const Block& block) {
  const bool on_host = block.context->on_host;
  if (block.host_visible) {
    if (block.suspecting_kernels > 0) plan.forbid(block.on_host(), Forbids::touching, "undeclared_memory", false);
    return;
  }
  if (block.mappings.size() > most_mappings) {
    return note_off({"svm_without_map", "host_ptr_without_map", "access_after_unmap", "write_through_read_map"},
                    "one object had over 32 maps at once");
  }
  plan_mappings(plan, block);
  if (block.storage == Storage::svm) {
    // Another device's SVM is not the host's to read, even for the layer.
    plan.forbid(block.on_host(), Forbids::touching, "svm_without_map", on_host);
  } else if (block.storage == Storage::usm) {
    plan.forbid(block.on_host(), Forbids::touching, "device_memory_on_host", false);
  } else if (block.uses_host_ptr()) {
    // Such a device may also write stale bytes back whenever it likes.
    for (const Span range : block.stale.spans())
      plan.forbid(range.moved(block.host_view), Forbids::touching, "host_ptr_without_map", on_host);
    plan.forbid(block.on_host(), Forbids::writing, "host_ptr_without_map", true);
  } else {
    for (const Span span : block.unmapped.spans()) plan.forbid(span, Forbids::touching, "access_after_unmap", false);
  }
}

// The addresses that the host owes to a transfer.
Shape host_side(const Use& use) {
  if (use.block->storage == Storage::host) return use.shape;
  return use.block->host_visible && use.exact && !use.memory ? use.shape.bounds().moved(use.block->address) : Span{};
}

void watch_host_side(Command& command, const Use& use) {
  const bool is_target = use.writes != Writes::no;
  // Plain host memory has no name, but the transfer's other end may.
  const Use& other_end = &use == &command.uses.front() ? command.uses.back() : command.uses.front();
  Block& subject = *(use.block->storage == Storage::host ? other_end : use).block;
  const auto on_touch = [&command, &subject, is_target](const Touch& touch) {
    if (touch.by_driver) return;
    if (touch.put_off) command.keepsakes.push_back(touch.put_off());
    report(Finding("host_memory_in_use", origin_of(touch),
                   host_deed(touch) + (is_target ? " the destination of " : " the source of ") + command.origin.call +
                       " before it has waited for that command.")
               .in(subject)
               .also("enqueued", command.origin));
  };
  const std::vector<Span> runs = host_side(use).runs(most_runs + 1);
  if (runs.size() > most_runs) note_off({"host_memory_in_use"}, "only the first 33 rows of a rectangle are watched");
  for (const Span run : runs) {
    if (Watch::is_crowded(run)) continue;
    const Terms terms{.span = run,
                      .forbids = is_target ? Forbids::touching : Forbids::writing,
                      .check = "host_memory_in_use",
                      .on_host = command.context->on_host,
                      .padded = use.block->padded && run.end == use.block->on_host().end,
                      .hashed = !is_target};
    command.watches.push_back(std::make_unique<Watch>(terms, on_touch));
  }
}

// A transfer to or from USE_HOST_PTR memory is the other legal way to make it agree with its object.
void note_host_transfer(const Command& command, const Use& use) {
  const Span span = use.shape.bounds();
  for (Block* block : host_ptr_blocks().all(span)) {
    const bool own = std::ranges::any_of(command.uses, [&](const Use& other) { return other.block.get() == block; });
    if (!own && use.writes == Writes::no) continue;
    block->stale.remove(span.within(block->on_host()).moved(-block->host_view));
    block->unmapped.remove(span);
    refresh_watches(*block);
  }
}

void note_device_use(const Command& command, const Use& use) {
  Block& block = *use.block;
  if (block.host_view == 0 || !use.certain) return;
  block.last_use = command.origin;
  block.unmapped = {};
  if (!block.uses_host_ptr() || use.writes != Writes::surely) return;
  for (const Span run : command.deed == Deed::kernel ? std::vector{use.scope()} : use.shape.runs(most_runs))
    block.stale.add(run);
}

void close_mapping(const Command& command, Block& block, Mapping& mapping) {
  mapping.closed = true;
  mapping.first_touch.reset();
  block.last_unmap = command.origin;
  if (!mapping.gone && block.mappings.size() <= most_mappings) block.unmapped.add(mapping.on_host);
  if (!block.uses_host_ptr()) return;
  for (const Span run : mapping.shape.runs(most_runs)) block.stale.add(run);
}

// It would make a legal program take a fault, and so is no part of plain watching.
void watch_first_touch(Block& block, Mapping& mapping) {
  if (!perturbing) return note_off({"undefined_contents"}, "undefined contents are followed only with --perturb");
  const Terms terms{.span = mapping.on_host,
                    .forbids = Forbids::touching,
                    .check = "undefined_contents",
                    .on_host = block.context->on_host,
                    .padded = block.padded && mapping.on_host.end == block.on_host().end};
  mapping.first_touch = std::make_unique<Watch>(terms, [&](const Touch& touch) {
    mapping.first_touch->end();
    if (touch.by_driver || !touch.reads) return;
    report(Finding("undefined_contents", origin_of(touch),
                   "The host reads" + place_in(block, touch) + " through a map that has discarded the contents.")
               .in(block)
               .also("mapped", mapping.made));
  });
}

void open_mapping(const Command& command, Block& block, Mapping& mapping) {
  mapping.open = true;
  if (mapping.closed) return;
  block.stale.remove(mapping.shape.bounds());
  block.unmapped.remove(mapping.on_host);
  if (mapping.flags == CL_MAP_WRITE_INVALIDATE_REGION && !block.host_visible && !mapping.gone &&
      mapping.shape.solid() && is_watched(*command.context) && block.uses.empty())
    watch_first_touch(block, mapping);
}

bool may_write_anywhere(const Command& kernel) {
  return kernel.indirect.size() > kernel.indirect.count(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL);
}

}  // namespace

void refresh_watches(Block& block) {
  if (block.storage == Storage::host) return;
  Plan plan(block);
  const bool alive = block.is_allocation() ? !block.freed && !block.doomed : block.memory_objects > 0;
  if (alive && block.watched && is_watched(*block.context)) plan_block(plan, block);
  if (!block.context->judged) block.free_watch.reset();
  std::vector<std::unique_ptr<Watch>> old = std::exchange(block.watches, {});
  for (auto& watch : old) {
    if (std::erase_if(plan.entries, [&](const auto& entry) { return entry.first == watch->terms; }) > 0) {
      block.watches.emplace_back(std::move(watch))->renew();
    } else if (block.context->judged) {
      watch->verify();
    }
  }
  old.clear();
  for (const auto& [terms, map] : plan.entries) {
    block.watches.push_back(std::make_unique<Watch>(
        terms, [&block, check = terms.check, map = map](const Touch& touch) { on_touch(block, check, map, touch); }));
  }
}

void start_watching_host_ptr(Block& block, bool solid) {
  if (!solid) note_off({"host_ptr_without_map"}, "an image has gaps between its rows, which may hold other data");
  block.watched = solid;
  Watch::forget_borrowed(block.on_host());
  for (Block* other : host_ptr_blocks().all(block.on_host())) {
    if (other->memory_objects == 0) continue;
    note_off({"host_ptr_without_map"}, "two USE_HOST_PTR objects share host memory");
    block.watched = other->watched = false;
    refresh_watches(*other);
  }
  host_ptr_blocks().add(block.on_host(), &block);
  block.free_watch = std::make_unique<Watch>(Terms{block.on_host()}, [&block](const Touch& touch) {
    block.watched = false;
    // The driver frees what it had mapped for another object.
    if (touch.by_driver || (block.memory_objects == 0 && std::ranges::none_of(block.uses, &Use::certain))) return;
    if (touch.put_off) block.keepsakes.push_back(touch.put_off());
    Finding finding("host_ptr_freed", origin_of(touch), std::string("The host frees the memory of ") + block.noun);
    if (block.uses.empty()) return finding.what += " that it has not released.", report(finding.in(block));
    const Origin& user = block.uses.back()->command->origin;
    finding.what += " before it has waited for " + name_of(user) + ".";
    report(finding.in(block).also("enqueued", user));
  });
}

// The memory behind a plain object's map is the driver's, and must not be protected once the driver has freed it.
void start_watching_mapping(Block& block, Mapping& mapping) {
  Watch::forget_borrowed(mapping.on_host);
  if (block.host_view != 0) return;
  mapping.gone = block.mappings.size() >= most_mappings;
  if (mapping.gone) return void(block.unmapped = {});
  mapping.free_watch = std::make_unique<Watch>(Terms{mapping.on_host}, [&](const Touch&) {
    mapping.gone = true;
    block.unmapped = {};
  });
}

void before_command(Command& command) {
  const auto disturb = [&](Span span) {
    if (!span.empty()) command.disturbances.push_back(std::make_unique<Disturbance>(span));
  };
  for (const Use& use : command.uses) {
    const Block& block = *use.block;
    if (block.host_visible) {
      if (use.writes != Writes::no) disturb(use.shape.bounds().moved(block.address));
    } else if (block.host_view != 0) {
      disturb(block.on_host());
    } else if (block.mappings.size() <= most_mappings) {
      for (const auto& mapping : block.mappings) disturb(mapping->on_host);
    }
  }
  if (may_write_anywhere(command)) disturb({0, UINTPTR_MAX});
  // Through shared memory a kernel can tell the host how far the queue is, and the layer would not know.
  const auto is_shared = [](const Use& use) { return use.block->host_visible; };
  if (command.has_atomics && (may_write_anywhere(command) || std::ranges::any_of(command.uses, is_shared))) {
    for (const auto& [serial, earlier] : pending_commands()) earlier->watches.clear();
  }
  for (const auto& block : command.suspects) {
    ++block->suspecting_kernels;
    refresh_watches(*block);
  }
  Watch::rearm(false);
}

void take_effect(Command& command) {
  if (command.mapping) {
    Block& block = *command.uses.front().block;
    command.deed == Deed::map ? void(command.mapping->begun = true) : close_mapping(command, block, *command.mapping);
    return refresh_watches(block);
  }
  if (command.deed == Deed::map || command.deed == Deed::unmap) return;
  for (const Use& use : command.uses) {
    if (moves_data(use)) note_device_use(command, use);
  }
  for (const Use& use : command.uses) {
    if (use.block->uses_host_ptr() && use.writes == Writes::surely) refresh_watches(*use.block);
    if (command.deed != Deed::other || !moves_data(use)) continue;
    if (use.block->storage == Storage::host) note_host_transfer(command, use);
    if (!command.blocking && is_watched(*command.context)) watch_host_side(command, use);
  }
  carry_pointers(command);
}

// While the driver is at work on protected pages they are open, and the host's access would slip through. The first few
// times, the driver may finish first.
void before_host_resumes(const std::shared_ptr<Command>& command) {
  const auto has_pages = [](const auto& watches) { return std::ranges::any_of(watches, &Watch::has_pages); };
  const auto opens_pages = [&](const Use& use) { return moves_data(use) && has_pages(use.block->watches); };
  // A kernel with atomics may be waiting for the host.
  const bool waits = !perturbing && !command->has_atomics && budget::is_new(*command->origin.stack) &&
                     (has_pages(command->watches) || std::ranges::any_of(command->uses, opens_pages));
  if (waits) {
    const auto start = budget::Clock::now();
    await_briefly(*command, budget::patience());
    budget::spend_patience(budget::Clock::now() - start);
  }
  Watch::rearm(waits);
}

void after_command(Command& command) {
  for (const auto& watch : command.watches) watch->verify();
  command.watches.clear();
  command.disturbances.clear();
  if (command.mapping) {
    Block& block = *command.uses.front().block;
    if (command.deed == Deed::map && command.accepted) open_mapping(command, block, *command.mapping);
    if (command.deed == Deed::unmap && command.accepted) std::erase(block.mappings, command.mapping);
    if (command.deed == Deed::unmap && !command.accepted) command.mapping->has_unmap = false;
  }
  for (const Use& use : command.uses) {
    if (use.block->storage == Storage::host && use.writes != Writes::no) {
      for (Block* block : host_ptr_blocks().all(use.shape.bounds())) refresh_watches(*block);
    }
    if (command.mapping || use.block->uses.empty()) refresh_watches(*use.block);
  }
  for (const auto& block : command.suspects) {
    --block->suspecting_kernels;
    refresh_watches(*block);
  }
  for (const auto& block : command.frees) {
    if (!command.accepted) block->doomed.reset();
  }
}

bool needs_progress(const Command& command) {
  if (!command.context->on_host || !is_watched(*command.context)) return false;
  const auto may_have_pages = [](const Use& use) {
    return !use.block->watches.empty() || host_side(use).bounds().size() >= os::page_size();
  };
  return command.context->allocations > 0 ||
         (budget::is_new(*command.origin.stack) && std::ranges::any_of(command.uses, may_have_pages));
}

void await_briefly(const Command& command, std::chrono::nanoseconds longest) {
  const auto event = command.event;
  if (!event || !command.started || command.queue->references == 0) return;
  auto* const queue = static_cast<cl_command_queue>(command.queue->handle);
  const auto end = budget::Clock::now() + longest;
  Lock::release();
  driver.clFlush(queue);
  for (auto pause = 20us; budget::Clock::now() < end; pause = std::min(2 * pause, 1000us)) {
    if (ask<cl_int>(driver.clGetEventInfo, static_cast<cl_event>(event->handle), CL_EVENT_COMMAND_EXECUTION_STATUS) <=
        CL_COMPLETE)
      break;
    std::this_thread::sleep_for(pause);
  }
  Lock::acquire();
}

}  // namespace checker
