// What a GPU runtime knows of its objects and of the commands that use them. A bug that needs a history watches this
// model, keeps notes of its own on the objects, and leaves the program alone until that history has come about.
#pragma once

#include <any>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/history/calls.hpp"
#include "tests/layers/faulty/history/span.hpp"

namespace faulty::history {

// Orders all that happens in the process, from 1.
using Moment = size_t;
Moment now();

// Guards the whole model. Watchers are called with it held.
std::unique_lock<std::recursive_mutex> lock_model();

struct Object {
  const Moment born = now();
  Moment died = 0;  // When the program let go of it; its commands may still be pending.
  int references = 1;
  std::any bug_notes;  // Dropped at its death.

  bool alive() const { return died == 0; }
};

// One bug runs in a process, so each sort of object has one type of notes.
template <class Notes>
Notes& notes(Object& object) {
  if (!object.bug_notes.has_value()) object.bug_notes = Notes{};
  return std::any_cast<Notes&>(object.bug_notes);
}

struct Context;
struct Kernel;
struct Map;
struct Queue;
struct Turn;
struct View;
using ContextRef = std::shared_ptr<Context>;
using KernelRef = std::shared_ptr<Kernel>;
using MapRef = std::shared_ptr<Map>;
using QueueRef = std::shared_ptr<Queue>;
using ViewRef = std::shared_ptr<View>;

// `host` is ordinary memory at one end of a transfer. The bytes of a `private_image` are out of a bug's reach.
enum class Backing { host, buffer, host_image, private_image, coarse, fine, usm_host, usm_device, usm_shared };

// The store whose block a driver that keeps freed blocks, by their power of two, would have used again.
struct Predecessor {
  Moment born = 0;
  size_t size = 0;
  cl_mem_flags flags = 0;
  bool launched = false;
};

// Bytes that are allocated together, under however many names.
struct Store : Object {
  Backing backing = Backing::host;
  ContextRef context;
  size_t size = 0;
  cl_mem_flags flags = 0;
  unsigned char* host = nullptr;     // The address that the program knows, if any.
  unsigned char* located = nullptr;  // Where a buffer's bytes are, if native kernels cannot be trusted to tell.
  AllocationRef allocation;
  Predecessor predecessor;
  bool launched = false;       // A kernel has used it.
  std::vector<ViewRef> views;  // Those that the program holds.
  std::vector<MapRef> open_maps;
  std::vector<Span> spoilt;  // To be zeroed before the next command that uses the store.

  bool over_host_pointer() const { return (flags & CL_MEM_USE_HOST_PTR) != 0; }
  // The host sees its bytes through commands only.
  bool on_device() const {
    return backing == Backing::buffer || backing == Backing::coarse || backing == Backing::usm_device;
  }
};

inline Span whole(const StoreRef& store) { return {store, 0, store->size}; }

enum class Form { pointer, buffer, sub_buffer, image };

// A memory object.
struct View : Object {
  cl_mem handle = nullptr;
  Form form = Form::buffer;
  Span span;
  ViewRef parent;
  size_t pixel = 1;
  bool array_of_lines = false;  // Its layers are the span's rows.
  bool read_only = false;
  bool launched = false;
};

enum class Reach { direct, list, flag };

// A command's use of memory. A kernel is taken to write all that it may.
struct Access : Span {
  ViewRef view{};  // Null for a pointer.
  bool reads = false, writes = false;
  Reach reach = Reach::direct;
  cl_uint index = 0;              // Of a kernel's argument,
  const void* pointer = nullptr;  // with its value if it is a pointer,
  Moment set_at = 0;              // and when it, or the exec info, was set.

  Form form() const { return view ? view->form : Form::pointer; }
  bool alive() const { return store && store->alive() && (!view || view->alive()); }
  bool same_argument(const Access& other) const {
    return store == other.store && view == other.view && pointer == other.pointer;
  }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(store->host) + offset; }
};

struct Map : Object {
  Access access;
  cl_map_flags flags = 0;
  const void* pointer = nullptr;
  std::vector<std::function<void(Turn&)>> at_unmap;

  bool writes() const { return (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0; }
};

// The arguments that lead to memory, by index.
using Arguments = std::map<cl_uint, Access>;

struct Kernel : Object {
  cl_kernel handle = nullptr;
  Arguments arguments;
  Moment declared_at = 0;
};

// A copy by pointers is a read or a write when one end is ordinary host memory.
enum class Op { read, write, copy, fill, map, unmap, migrate, launch, marker, barrier };
enum class Api { buffer, rect, image, svm, usm };

struct Step {
  Op op = Op::marker;
  Api api = Api::buffer;
  std::vector<Access> accesses{};  // Of a transfer: its source, then its target.
  Bytes pattern{};
  cl_mem_migration_flags migration = 0;
  MapRef map{};
  KernelRef kernel{};
  bool blocking = false;
  Moment moment = 0;
  cl_event event = nullptr;
  std::vector<std::pair<std::weak_ptr<Queue>, Moment>> follows{};  // The pending steps in its wait list.

  const Access& source() const { return accesses.front(); }
  const Access& target() const { return accesses.back(); }
  bool transfers() const { return op == Op::read || op == Op::write || op == Op::copy; }
  bool uses(const StoreRef& store) const {
    return std::ranges::any_of(accesses, [&](const Access& access) { return access.store == store; });
  }
  bool writes_to(const Span& span) const {
    return std::ranges::any_of(accesses, [&](const Access& access) { return access.writes && access.overlaps(span); });
  }
};

struct Queue : Object {
  cl_command_queue handle = nullptr;
  ContextRef context;
  bool in_order = true;
  // The latest steps that the host has not waited for. A driver is free to have run none of them, so bugs go by this
  // and not by the race with the driver below.
  std::deque<Step> pending;

  // The youngest pending step that fits, or null.
  template <class Test>
  const Step* latest(const Test& fits) const {
    const auto found = std::find_if(pending.rbegin(), pending.rend(), fits);
    return found == pending.rend() ? nullptr : &*found;
  }
  bool overwrote(const Step& step) const {
    return latest([&](const Step& later) { return later.moment > step.moment && later.writes_to(step.target()); }) !=
           nullptr;
  }
};

struct Context : Object {
  std::map<Moment, StoreRef> stores;  // The live ones, oldest first.
  std::vector<QueueRef> queues;
  std::map<std::pair<Backing, size_t>, Predecessor> freed_blocks;
};

// A death is reported before the driver hears of it.
struct Watchers {
  std::function<void(Turn&)> step;          // Before the command is enqueued.
  std::function<void(const Step&)> waited;  // The host has waited for it.
  std::function<void(const StoreRef&)> store_born, store_died;
  std::function<void(const ViewRef&)> view_born, view_died;
  std::function<void(Queue&)> queue_died;
  std::function<void(const KernelRef&)> kernel_died;
  std::function<void(Context&)> context_died;
};
inline Watchers& watchers = *new Watchers;  // Never freed: a driver's threads may call in while the process exits.

void follow_objects();

// Any value may be passed: these give null for what the program does not hold.
ViewRef find_view(cl_mem handle);
StoreRef find_allocation(const void* pointer);
QueueRef find_queue(cl_command_queue handle);
KernelRef find_kernel(cl_kernel handle);

// Ordinary host memory, for as long as a command needs it.
StoreRef host_store(const void* pointer, size_t size);

}  // namespace faulty::history
