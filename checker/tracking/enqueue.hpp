// The way of every enqueue call through the layer.
#pragma once

#include "checker/tracking/order.hpp"

namespace checker {

// The three arguments with which every enqueue call ends.
struct Sync {
  cl_uint count;
  const cl_event* list;
  cl_event* event;
};

enum class Access { none, read, write };

// Holds the lock for as long as it lives, except in the driver. Describe the command, then send() it.
class Enqueue {
  const Call call_;
  const Lock lock_;  // before the members that hold records

 public:
  Enqueue(const char* call, cl_command_queue queue, Sync sync);

  // Handles that the layer does not know are left to the driver.
  void use(cl_mem handle, Access access, size_t offset = 0, size_t size = SIZE_MAX);
  void use_rectangle(cl_mem handle, Access access, const size_t* origin, const size_t* region, Pitches pitches);
  void use_image(cl_mem handle, Access access, const size_t* origin, const size_t* region);
  // Memory of any kind, by its address.
  void use_pointer(const void* pointer, Access access, size_t size);
  // The host's end of a transfer to or from a memory object.
  void use_host(const Shape& shape, Access access);
  // The command is a migration of what it uses.
  void migrate(cl_mem_migration_flags flags);
  // Findings about the call itself count only in a context that is judged.
  bool judged() const { return command->context && command->context->judged; }

  // Calls `function(queue, arguments..., count, list, event)`.
  template <class Function, class... Arguments>
  cl_int send(Function function, Arguments... arguments) {
    const Sync sync = before_driver();
    return after_driver(function(queue_, arguments..., sync.count, sync.list, sync.event));
  }

  const std::shared_ptr<Command> command = std::make_shared<Command>();
  Ordering ordering;
  cl_bool blocking = CL_FALSE;
  bool may_add_event = true;  // not to a call that looks invalid: a driver may refuse it safely only without one
  std::function<void()> when_accepted;

 private:
  void add(std::shared_ptr<Block> block, std::shared_ptr<Memory> memory, const Shape& shape, Access access);
  Sync before_driver();
  cl_int after_driver(cl_int status);

  cl_command_queue queue_;
  Sync sync_;
  cl_event own_event_ = nullptr;
  bool may_end_late_ = false;
};

}  // namespace checker
