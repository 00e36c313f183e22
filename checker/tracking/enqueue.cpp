#include "checker/tracking/enqueue.hpp"

#include <utility>

#include "checker/checks/arguments.hpp"
#include "checker/checks/commands.hpp"
#include "checker/checks/host_access.hpp"
#include "checker/checks/report.hpp"
#include "checker/checks/witness.hpp"

namespace checker {
namespace {

thread_local const Origin* in_flight = nullptr;

// A blocking call that gives the host nothing needs only to have copied its source.
bool may_return_early(const Command& command) {
  const auto serves_host = [](const Use& use) { return use.writes != Writes::no && use.block->host_visible; };
  return command.deed != Deed::map && std::ranges::none_of(command.uses, serves_host);
}

}  // namespace

Enqueue::Enqueue(const char* call, cl_command_queue queue, Sync sync) : call_(call), queue_(queue), sync_(sync) {
  command->origin = call_.origin();
  command->queue = find<Queue>(queue);
  if (!command->queue) return;
  command->context = command->queue->context;
  may_add_event = (sync.count == 0) == (sync.list == nullptr);
  for (cl_uint i = 0; may_add_event && i < sync.count; ++i) {
    const auto event = find<Event>(sync.list[i]);
    may_add_event = event && event->context == command->context;
  }
  enter(*command->context, call_);
}

void Enqueue::add(std::shared_ptr<Block> block, std::shared_ptr<Memory> memory, const Shape& shape, Access access) {
  command->uses.push_back({.block = std::move(block),
                           .memory = std::move(memory),
                           .shape = shape,
                           .reads = access == Access::read,
                           .writes = access == Access::write ? Writes::surely : Writes::no});
}

void Enqueue::use(cl_mem handle, Access access, size_t offset, size_t size) {
  if (const auto memory = find<Memory>(handle))
    add(memory->block, memory, Span::at(memory->range.begin + offset, size).within(memory->range), access);
}

void Enqueue::use_rectangle(cl_mem handle, Access access, const size_t* origin, const size_t* region, Pitches pitches) {
  note_use("rectangles");
  if (const auto memory = find<Memory>(handle))
    add(memory->block, memory, {memory->range.begin, origin, region, pitches}, access);
}

void Enqueue::use_image(cl_mem handle, Access access, const size_t* origin, const size_t* region) {
  if (const auto image = find<Memory>(handle))
    add(image->block, image, {image->range.begin, origin, region, image->pitches, image->element}, access);
}

void Enqueue::use_pointer(const void* pointer, Access access, size_t size) {
  const auto block = block_at(address_of(pointer));
  if (pointer == nullptr || size == 0 || (block && !block->on_host().contains(Span::at(pointer, size))))
    may_add_event = false;
  if (!block) return access == Access::none || pointer == nullptr ? void() : use_host(Span::at(pointer, size), access);
  const Span range = Span::at(address_of(pointer) - block->address, size);
  if (judged()) judge_pointer_range(*command, *block, range);
  add(block, nullptr, range.within(block->whole()), access);
}

void Enqueue::use_host(const Shape& shape, Access access) {
  const Span bounds = shape.bounds();
  if (bounds.empty() || bounds.begin == 0) return;
  const auto block = block_at(bounds.begin);
  // A mapped pointer is ordinary host memory to a transfer, even one into an SVM allocation.
  const bool mapped = block && !block->host_visible && std::ranges::any_of(block->mappings, [&](const auto& mapping) {
                        return mapping->on_host.overlaps(Span::at(bounds.begin, 1));
                      });
  if (!block || mapped) return add(host_memory(), nullptr, shape, access);
  add(block, nullptr, bounds.moved(-block->address).within(block->whole()), access);
  command->uses.back().exact = shape.solid();
}

void Enqueue::migrate(cl_mem_migration_flags flags) {
  note_use("migration");
  if ((flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) return;
  command->deed = Deed::discard;
  for (Use& use : command->uses) use.writes = Writes::surely;
}

Sync Enqueue::before_driver() {
  Sync sync = sync_;
  if (command->queue) {
    command->blocking = blocking != CL_FALSE;
    submit(command, commands_of(sync.count, sync.list), ordering);
    if (blocking != CL_FALSE) {
      flush(*command->queue);
      judge_wait(call_, command->origin, {command});
    }
    may_end_late_ = command->blocking && may_return_early(*command);
    const bool asks_later = command->blocking ? may_end_late_ : needs_progress(*command);
    if (sync.event == nullptr && may_add_event && asks_later) sync.event = &own_event_;
  }
  in_flight = &command->origin;
  Lock::release();
  return sync;
}

cl_int Enqueue::after_driver(cl_int status) {
  cl_event handle = status != CL_SUCCESS ? nullptr : sync_.event != nullptr ? *sync_.event : own_event_;
  const bool is_late = may_end_late_ && handle != nullptr &&
                       ask<cl_int>(driver.clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
  Lock::acquire();
  in_flight = nullptr;
  if (!command->context) return status;
  if (status != CL_SUCCESS) {
    if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) stop_judging(*command->context, "a command failed");
    withdraw(command);
    return status;
  }
  if (handle != nullptr) {
    const auto event = std::make_shared<Event>();
    adopt(event, "an event", handle, command->origin, command->context, sync_.event != nullptr);
    event->command = command;
    if (!command->done) command->event = event;
  }
  if (when_accepted && !command->done) when_accepted();
  accept(command, ordering);
  if (blocking != CL_FALSE && !command->done) is_late ? presume_ended(command) : learn_ended({command});
  // A callback may be on the very thread that would run the command.
  if (!call_.from_callback()) before_host_resumes(command);
  return status;
}

Origin origin_in_flight() { return in_flight != nullptr ? *in_flight : Origin{}; }

}  // namespace checker
