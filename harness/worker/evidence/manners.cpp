// The manners of one command, and the memory that it takes.
#include <algorithm>
#include <utility>

#include "harness/worker/evidence/objects.hpp"

namespace svmcheck::evidence {
namespace {

using cl::Role;

class CommandReader {
 public:
  CommandReader(const cl::Call& call, Objects& objects) : call_(call), objects_(objects) {}

  LoggedCall read() {
    const std::vector<cl::Parameter>& parameters = call_.signature.parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].role == Role::number) see_number(parameters[i].name, call_.arguments[i]);
      if (parameters[i].role == Role::events) see_waits(call_.arguments[i] != 0 ? call_.arguments[i - 1] : 0);
      if (call_.arguments[i] != 0 || parameters[i].role == Role::blocking) see(parameters[i], call_.arguments[i]);
    }
    if (manners_ == 0 && call_.signature.name == "clEnqueueMarkerWithWaitList") return {};
    ++objects_.commands;
    see_extent();
    see_place();
    logged_.step.manners = manners_ | bit(Manner::made);
    return logged_;
  }

 private:
  void when(bool seen, Manner manner) { manners_ |= seen ? bit(manner) : 0; }

  void see_number(std::string_view name, std::uint64_t value) {
    if (name == "size") size_ = value;
    if (name.ends_with("offset")) offsets_ |= value;
    if (name.ends_with("pitch")) when(value != 0, Manner::pitched);
    if (name == "value_size") when(true, value >= 16 ? Manner::wide_pattern : Manner::narrow_pattern);
  }

  void see_waits(std::uint64_t count) {
    when(count > 0, Manner::waits);
    when(count > 1, Manner::several_waits);
    when(count > 4, Manner::many_waits);
  }

  void see(const cl::Parameter& parameter, std::uint64_t value) {
    const Role role = parameter.role;
    if (role == Role::blocking) when(true, value != 0 ? Manner::blocking : Manner::non_blocking);
    if (role == Role::event_out) when(true, Manner::event);
    if (role == Role::map_flags) {
      when((value & CL_MAP_READ) != 0, Manner::reads);
      when((value & CL_MAP_WRITE) != 0, Manner::writes);
      when((value & CL_MAP_WRITE_INVALIDATE_REGION) != 0, Manner::discards);
    } else if (role == Role::migration_flags) {
      when((value & CL_MIGRATE_MEM_OBJECT_HOST) != 0, Manner::reads);
      when((value & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0, Manner::discards);
    } else if (role == Role::mem) {
      see_object(objects_.named(value));
    } else if (role == Role::address) {
      call_[Role::mem] != 0 ? see_host_end(value) : see_pointer(value);
    } else if (role == Role::triple) {
      const auto* triple = pointed_at<std::size_t>(value);
      if (parameter.name == "extent") size_ = triple[0] * triple[1] * triple[2];
      if (parameter.name != "extent") when((triple[0] | triple[1] | triple[2]) != 0, Manner::offset);
    } else if (role == Role::kernel) {
      logged_.kernel = value;
      for (const std::uint64_t argument : objects_.kernels[value].arguments) {
        if (Memory* const memory = argument != 0 ? objects_.either(argument) : nullptr) see_use(*memory);
      }
    }
  }

  void see_object(Memory* memory) {
    if (memory == nullptr) return;
    whole_ = std::max(whole_, memory->size);
    see_use(*memory);
  }

  void see_host_end(std::uint64_t address) {
    addresses_ |= address;
    logged_.host = address;
    if (call_.signature.name == "clEnqueueUnmapMemObject") return;
    const bool is_mapped = extent_holding(objects_.mapped, address) != nullptr;
    when(is_mapped || objects_.holding(address) != nullptr, Manner::pinned);
  }

  void see_pointer(std::uint64_t address) {
    addresses_ |= address;
    Memory* const memory = objects_.holding(address);
    if (memory == nullptr) {
      if (logged_.host == 0) logged_.host = address;
      return when(true, Manner::host_ptr);
    }
    offsets_ |= address - memory->key;
    see_object(memory);
  }

  void see_use(Memory& memory) {
    Memory& storage = objects_.storage_of(memory);
    const bool unmaps = call_.signature.name.find("Unmap") != std::string_view::npos;
    manners_ |= memory.manners;
    if (uses_ < logged_.storages.size()) logged_.storages.at(uses_++) = storage.key;
    if (first_ != nullptr) when(true, first_ == &storage ? Manner::within : Manner::between);
    when(storage.last_name != 0 && storage.last_name != memory.key, Manner::other_name);
    if (unmaps && storage.open_maps > 0) --storage.open_maps;
    when(storage.open_maps > 0, Manner::mapped);
    if (call_[Role::map_flags] != 0) ++storage.open_maps;
    storage.last_name = memory.key;
    storage.last_use = objects_.commands + 1;
    if (first_ == nullptr) first_ = &storage;
  }

  void see_extent() {
    const std::uint64_t size = size_.value_or(whole_);
    // Pixels and pitches take more room, by a factor that need not be exact.
    logged_.host_size = call_[Role::triple] != 0 ? 16 * size : size;
    when(size < whole_ || offsets_ != 0, Manner::part);
    when(offsets_ != 0, Manner::offset);
    when((offsets_ | addresses_ | (call_[Role::triple] == 0 ? size : 0)) % 4 != 0, Manner::odd);
    when(size_ == std::uint64_t{0}, Manner::empty);
    when(size >= 4096, Manner::pages);
    when(size > large_size, Manner::large);
    when(whole_ > large_size << 4, Manner::in_huge_memory);
  }

  void see_place() {
    const std::uint64_t queue = call_[Role::queue];
    if (objects_.first_queue == 0) objects_.first_queue = queue;
    manners_ |= objects_.queues[queue];
    when(queue != objects_.first_queue, Manner::later_queue);
    when(!objects_.unset_events.empty(), Manner::held);
    when(std::this_thread::get_id() != objects_.thread, Manner::later_thread);
  }

  const cl::Call& call_;
  Objects& objects_;
  LoggedCall logged_;
  std::size_t uses_ = 0;
  Manners manners_ = 0;
  const Memory* first_ = nullptr;
  std::optional<std::uint64_t> size_;
  std::uint64_t whole_ = 0;
  std::uint64_t offsets_ = 0;  // These two are the OR of all such arguments.
  std::uint64_t addresses_ = 0;
};

}  // namespace

LoggedCall read_command(const cl::Call& command, Objects& objects) { return CommandReader(command, objects).read(); }

}  // namespace svmcheck::evidence
