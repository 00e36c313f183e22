// The layer's record of each OpenCL object, and who keeps it alive.
//
// Handles are the driver's own. The application's last release is held back until the record dies, so that an object
// which a pending command needs is still valid when the layer comes to it.
#pragma once

#include <memory>
#include <string>
#include <thread>

#include "tests/layers/entry/layer.hpp"
#include "tests/layers/strict/lock.hpp"

namespace strict {

using layer::below;

enum class Kind { context, queue, memory, event, program, kernel, sampler };

struct Context;

struct Object {
  virtual ~Object();

  Kind kind = Kind::context;
  void* handle = nullptr;
  const char* call = "";  // the one that made it
  std::shared_ptr<Context> context;
  unsigned references = 0;       // the application's
  std::shared_ptr<Object> self;  // set while there are any
};

struct Context : Object {
  // Reports, unless a command has failed: from then on the specification promises and demands nothing.
  void blame(const std::string& culprit, const std::string& what) const;
  // Notes that the calling thread works in this context.
  void enter();

  bool failed = false;
  bool several_threads = false;
  std::thread::id first_thread = std::this_thread::get_id();
  size_t host_visible_blocks = 0;
  const char* abandoned_map = nullptr;  // the call whose region was still mapped when its memory object went
};

std::shared_ptr<Object> find_object(const void* handle);

template <class Record>
std::shared_ptr<Record> find(const void* handle) {
  return std::dynamic_pointer_cast<Record>(find_object(handle));
}

// Starts the record of a new handle. Without `given`, the handle is the layer's alone.
void adopt(const std::shared_ptr<Object>& record, Kind kind, void* handle, const char* call,
           std::shared_ptr<Context> context, bool given = true);

cl_int release_object(Kind kind, void* handle);

}  // namespace strict
