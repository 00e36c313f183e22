// What the layer knows of the program's objects, memory and commands. All of it needs the lock.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <thread>

#include "checker/checks/watch.hpp"
#include "checker/tracking/call.hpp"
#include "checker/tracking/lock.hpp"
#include "checker/tracking/shape.hpp"
#include "checker/tracking/source.hpp"

namespace checker {

struct Command;
struct Context;
struct Mapping;
struct Memory;
struct Use;

// A record lives while the program holds the object, or another record needs it.
struct Object {
  virtual ~Object();
  // The program has made its last release, and the driver is about to hear of it.
  virtual void let_go() {}

  const char* noun = "";
  void* handle = nullptr;
  Origin made;
  std::shared_ptr<Context> context;
  unsigned references = 0;       // the program's
  std::shared_ptr<Object> self;  // set while there are any
};

struct Context : Object {
  cl_platform_id platform = nullptr;
  bool on_host = true;                 // all its devices are processors, whose memory can be protected
  cl_device_svm_capabilities svm = 0;  // what any of its devices claims
  bool aligns_to_pages = true;         // the driver has not refused to
  bool judged = true;                  // until a command fails: from then on the specification demands nothing
  bool watched = true;                 // no native kernel has run
  bool uses_system_svm = false;
  bool inherited = false;  // through fork
  size_t allocations = 0;
  std::thread::id first_thread = std::this_thread::get_id();
  bool several_threads = false;
};

struct Queue : Object {
  void let_go() override;

  bool in_order = true;
  cl_device_svm_capabilities svm = 0;
  std::map<uint64_t, std::shared_ptr<Command>> tails;  // the pending commands that no other of this queue follows
  std::weak_ptr<Command> barrier;
  uint64_t flushed_until = 0;
  std::vector<std::unique_ptr<Disturbance>> lingering;  // of commands that are taken for ended, and may not be
};

// The driver's last release waits for this record's end, so that the layer can ask about a pending command.
struct Event : Object {
  ~Event() override;

  std::weak_ptr<Command> command;
  std::shared_ptr<Command> unset;  // of a user event, until it is set
};

// The family of calls that made a block. The layer sees calls and knows no memory kind, so a new kind needs nothing
// here.
enum class Storage { host, object, svm, usm };

// A host store to USE_HOST_PTR memory. It is legal if a write command takes it to the device before anything needs it.
struct Store {
  Span range;
  const Stack* stack;  // null if only its trace was seen
  bool after_unmap;
};

// One piece of storage: an allocation, or what a memory object shares with those made from it. Ranges count from its
// start. One block stands for all of the host's own memory, and its ranges are addresses.
struct Block {
  ~Block();

  bool is_allocation() const { return storage == Storage::svm || storage == Storage::usm; }
  bool uses_host_ptr() const { return storage == Storage::object && host_view != 0; }
  Span whole() const { return {0, size}; }
  Span on_host() const { return Span::at(host_view, host_view != 0 ? size : 0); }

  Storage storage = Storage::object;
  const char* noun = "";
  Origin made;
  std::shared_ptr<Context> context;
  size_t size = 0;
  uintptr_t address = 0;               // that kernels and commands know it by, if any
  uintptr_t host_view = 0;             // where the host sees it, if that is fixed
  void* from_driver = nullptr;         // an allocation as the driver made it, with the room to own its pages
  bool padded = false;                 // it does own them
  bool host_visible = false;           // with no map
  bool read_only = false;              // to kernels
  cl_kernel_exec_info reached_by = 0;  // the flag that opens all such blocks to a kernel

  std::optional<Origin> doomed;  // a free has been enqueued
  std::optional<Origin> freed;
  unsigned memory_objects = 0;  // that the program holds
  std::deque<const Use*> uses;  // of pending commands, oldest first
  std::vector<std::shared_ptr<Mapping>> mappings;
  std::map<size_t, std::weak_ptr<Block>> pointers;  // into allocations, which the host has put here; by their offsets
  std::vector<std::shared_ptr<void>> keepsakes;     // frees that came too early, and happen when this goes

  // For checks/.
  bool watched = true;
  SpanSet stale;      // USE_HOST_PTR bytes whose latest contents the host need not have
  SpanSet undefined;  // discarded by a migration
  SpanSet unmapped;   // addresses that maps gave, and unmaps took back
  Origin last_unmap, last_use, discarded;
  std::optional<Store> unpublished;
  unsigned suspecting_kernels = 0;  // pending ones that hold a pointer to it, and do not declare it
  std::vector<std::unique_ptr<Watch>> watches;
  std::unique_ptr<Watch> free_watch;
  std::set<std::string_view> findings;
};

struct Memory : Object {
  void let_go() override;

  std::shared_ptr<Block> block;
  std::shared_ptr<Memory> parent;
  Span range;
  cl_mem_flags flags = 0;
  size_t element = 0;            // of an image
  Pitches pitches;               // of an image in its block
  bool rows_are_layers = false;  // an array of 1D images
};

// Pitches as an image's calls give them, for a Shape.
inline Pitches host_pitches(const Memory& image, Pitches given) {
  return image.rows_are_layers && given.slice != 0 ? Pitches{given.slice} : given;
}

struct Sampler : Object {};

struct Program : Object {
  std::shared_ptr<const std::map<std::string, Signature>> signatures;  // once a kernel has been made
};

// One of a memory object, a pointer and a value.
struct Argument {
  std::weak_ptr<Memory> memory;
  uintptr_t pointer = 0;
  bool was_allocation = false;  // when the pointer was set
  std::string value;
};

// What a clone takes over.
struct KernelState {
  std::string name;
  Signature signature;
  bool understood = false;  // the signature comes from its source
  std::vector<Argument> arguments;
  std::map<cl_kernel_exec_info, std::vector<uintptr_t>> declared;
  std::set<cl_kernel_exec_info> indirect;
};

struct Kernel : Object, KernelState {};

struct Mapping {
  bool writes() const { return flags != CL_MAP_READ; }

  Origin made;
  const Memory* memory = nullptr;  // null for an SVM map
  cl_map_flags flags = 0;
  Shape shape;
  Span scope;    // what counts as mapped: the whole object
  Span on_host;  // empty until the driver has answered
  std::weak_ptr<Command> map, unmap;
  bool begun = false;   // the map may have run
  bool open = false;    // the host knows that it has
  bool closed = false;  // the unmap may have run
  bool has_unmap = false;
  bool gone = false;  // the driver has freed the memory that it gave
  std::unique_ptr<Watch> free_watch, first_touch;
};

struct Use {
  Span scope() const { return memory ? memory->range : block->whole(); }

  std::shared_ptr<Block> block;
  std::shared_ptr<Memory> memory;  // null when the command names the block by pointer
  Shape shape;
  bool reads = false;
  Writes writes = Writes::no;
  bool exact = true;      // false if a kernel uses some unknown part of the shape
  bool certain = true;    // false if the command may leave the memory alone
  bool declared = false;  // through exec info
  Span sure_part;         // of a shape that is not exact, if one is known
  uintptr_t start = 0;    // of a kernel's argument
  Command* command = nullptr;
};

enum class Deed { other, kernel, map, unmap, discard, user_event };

// A command is pending until the host has learnt that it has ended, whatever the driver has done meanwhile. That makes
// findings independent of timing.
struct Command {
  Origin origin;
  Deed deed = Deed::other;
  bool blocking = false;
  uint64_t serial = 0;
  std::shared_ptr<Queue> queue;
  std::shared_ptr<Context> context;
  std::shared_ptr<Event> event;
  std::vector<Use> uses;
  std::shared_ptr<Mapping> mapping;
  std::vector<std::shared_ptr<Block>> frees;

  // Of a kernel.
  std::set<cl_kernel_exec_info> indirect;
  std::vector<std::shared_ptr<Block>> suspects;  // undeclared, and it holds a pointer to them
  size_t offset_digest = 0;
  size_t value_digest = 0;
  bool has_atomics = false;

  std::vector<std::shared_ptr<Command>> predecessors;
  std::vector<std::weak_ptr<Command>> held_successors;
  size_t holds = 0;       // predecessors that wait for a user event, or are one
  bool accepted = false;  // by the driver
  bool started = false;   // nothing holds it back any more
  bool done = false;
  uint64_t mark = 0;  // of the last search that came by

  std::vector<std::unique_ptr<Watch>> watches;  // on its host memory
  std::vector<std::unique_ptr<Disturbance>> disturbances;
  std::vector<std::shared_ptr<void>> keepsakes;
};

std::shared_ptr<Object> find_object(const void* handle);
std::vector<std::shared_ptr<Object>> all_objects();

template <class Record>
std::shared_ptr<Record> find(const void* handle) {
  return std::dynamic_pointer_cast<Record>(find_object(handle));
}

// Starts the record of a new handle. Without `given`, the handle is the layer's alone.
void adopt(const std::shared_ptr<Object>& record, const char* noun, void* handle, Origin made,
           std::shared_ptr<Context> context, bool given = true);
// The driver has given the handle to an object of which the layer keeps no record.
void forget(const void* handle);
// Notes that the calling thread works in the context.
void enter(Context& context, const Call& call);

const std::shared_ptr<Block>& host_memory();
// The blocks that a program can name by pointer.
std::map<uintptr_t, std::shared_ptr<Block>>& addressable_blocks();
std::shared_ptr<Block> block_at(uintptr_t address);
// Those of USE_HOST_PTR objects, by their host memory.
SpanIndex<Block*>& host_ptr_blocks();

}  // namespace checker
