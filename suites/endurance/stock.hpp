// The memories of a program, what each must hold, and the names under which it can be used.
#pragma once

#include "suites/callbacks.hpp"
#include "suites/endurance/lanes.hpp"
#include "suites/traffic.hpp"

namespace svmcheck::endurance {

// What a program may do beyond the basics. Each is costly or meets some driver's fault, so only some programs have it.
namespace feature {
inline constexpr unsigned views = 1 << 0;  // Sub-buffers, and addresses inside an allocation.
inline constexpr unsigned images = 1 << 1;
inline constexpr unsigned mixed = 1 << 2;  // Buffers over SVM, and other kinds beside the case's.
inline constexpr unsigned out_of_order = 1 << 3;
inline constexpr unsigned other_context = 1 << 4;
inline constexpr unsigned pressure = 1 << 5;  // Large allocations come and go.
// Sub-buffers in migrations and rectangular copies; an invalidating map behind a pending read; an unmap of a pending
// map.
inline constexpr unsigned hazards = 1 << 6;
inline constexpr unsigned turnover = 1 << 7;  // Each round of a scene ends with retains, releases or frees.
}  // namespace feature

struct Setting {
  std::size_t largest = 0;  // Of its memories.
  std::size_t scenes = 0;
  unsigned features = 0;
  std::size_t ballast = 0;  // Each allocation has so many unused bytes at its end, so that a leak of one weighs.

  bool has(unsigned wanted) const { return (features & wanted) != 0; }
};

struct Store;

enum class Form { pointer, buffer, sub_buffer, image };

// Ranges are always in the terms of the store.
struct Name {
  Store& store;
  Form form;
  Range range;
  cl_mem_flags flags = 0;
  std::shared_ptr<Allocation> calls;
  std::vector<cl::Buffer> holds;  // Further references to its memory object.

  // In the terms of `calls`.
  Range own(Range part) const { return {part.offset - (form == Form::pointer ? 0 : range.offset), part.size}; }
  // What a kernel or a map occupies.
  Range scope() const;
  bool lacks(cl_mem_flags restrictions) const { return (flags & restrictions) == 0; }
  bool host_reads() const { return lacks(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS); }
  bool host_writes() const { return lacks(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS); }
};
using NameRef = std::shared_ptr<Name>;

// Releases a view whose commands have completed, while its parent may stay in use.
void drop(NameRef& view);

// Of a store's names, those from `first_tile` on most often lie side by side.
inline constexpr std::size_t first_tile = 4, tiles = 12;

struct Store {
  struct Use {
    Mark mark;
    Range scope;
    bool writes;
    bool indirect = false;  // The command names an address inside the memory, or none.
  };
  struct Map {
    NameRef name;
    Range range;
    cl_map_flags flags;
    Byte* data;
    Mark mark;
    bool visited = false;
  };

  const Kind& kind;
  std::size_t slot;
  std::size_t serial;
  std::vector<Byte> expected;
  // Empty, or 0xff for each byte that is defined and 0 for each that is not.
  std::vector<Byte> defined;
  // The first is the allocation itself. The others are made on first use.
  std::array<NameRef, first_tile + tiles> names;
  std::vector<Use> uses;
  std::vector<Map> maps;
  Range last_used{0, 1};
  Range last_changed{0, 1};
  // The log of its buffer's destructor callback, if it has a buffer. A view that lives on keeps that alive too.
  Callbacks* death = nullptr;
  // A map was enqueued while an unmap was pending. A driver is known to keep such a buffer, at times, so every second
  // store is spared that.
  bool maps_crossed = false;
  Mark last_unmap;

  Range whole() const { return {0, expected.size()}; }
  bool is_defined(Range range) const;
  // The expected bytes, for the caller to change.
  std::span<Byte> change(Range range);
  void discard(Range range);
};

class Stock {
 public:
  static constexpr std::size_t slots = 12;

  Stock(Case& test, const Setting& setting);

  Store& store(std::size_t slot) const { return *stores_.at(slot); }
  // Where kernels and copies put what the host is to see of `source`.
  const NameRef& sink(const Name& source) const;
  std::vector<Store*> all() const;
  const NameRef& name(Store& store, std::uint32_t number);

  // For these no region may be mapped. Commands may be pending only on a buffer with no other name.
  void replace(std::size_t slot, Lots shape, Lots extent);
  void drop_view(Store& store, std::uint32_t number);
  void release_all();
  // Of all that was released. Kernels, events and queues must be gone.
  void expect_deaths();

 private:
  std::unique_ptr<Store> make(std::size_t slot, const Kind& kind, std::size_t size, Lots shape);
  std::unique_ptr<Allocation> allocate(const Request& request, Store& store, Lots& shape);
  std::size_t index_of(std::uint32_t number) const;
  const NameRef& view(Store& store, std::size_t index);
  Range window(const Store& store, std::size_t index, std::size_t alignment);
  void release(std::unique_ptr<Store>& store);

  Case& test_;
  Setting setting_;
  Lots lots_;
  Kinds kinds_;
  std::shared_ptr<Arena> host_memory_ = std::make_shared<Arena>();
  std::size_t made_ = 0;
  // The slots, and then a sink for buffers and one for pointers.
  std::array<std::unique_ptr<Store>, slots + 2> stores_;
  std::vector<std::pair<std::size_t, Callbacks*>> due_deaths_;
};

}  // namespace svmcheck::endurance
