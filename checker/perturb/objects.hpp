// The layer's record of each OpenCL object, and who keeps it alive.
//
// Handles are the driver's own. The application's last release is held back until the record dies, so that an object
// which a pending command needs is still valid when the layer comes to it.
#pragma once

#include <memory>
#include <string>
#include <thread>

#include "checker/entry/layer.hpp"
#include "checker/perturb/lock.hpp"

namespace perturb {

using layer::below;

enum class Kind { context, queue, memory, event, program, kernel, sampler };

struct Context;

struct Object {
  virtual ~Object();

  Kind kind = Kind::context;
  void* handle = nullptr;
  std::shared_ptr<Context> context;
  unsigned references = 0;       // the application's
  std::shared_ptr<Object> self;  // set while there are any
};

struct Context : Object {
  // Notes that the calling thread works in this context.
  void enter();

  bool on_host = true;  // all its devices work directly on host memory
  bool several_threads = false;
  std::thread::id first_thread = std::this_thread::get_id();
  size_t host_visible_blocks = 0;
};

std::shared_ptr<Object> find_object(const void* handle);

template <class Record>
std::shared_ptr<Record> find(const void* handle) {
  return std::dynamic_pointer_cast<Record>(find_object(handle));
}

// Starts the record of a new handle. Without `given`, the handle is the layer's alone.
void adopt(const std::shared_ptr<Object>& record, Kind kind, void* handle, std::shared_ptr<Context> context,
           bool given = true);

cl_int release_object(Kind kind, void* handle);

}  // namespace perturb
