// Turns steps into calls. Where a step cannot be played as it stands, the player first unmaps, waits or writes, or
// plays the nearest thing that is legal.
#pragma once

#include <functional>

#include "kernels/layouts.h"
#include "suites/endurance/ledger.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck::endurance {

class Player {
 public:
  Player(Case& test, const Setting& setting);
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player();

  void play(const Step& step);
  // Waits for the looks so far, and checks them.
  void conclude(const Step& step);
  // Call this before the case releases objects of its own.
  void let_go() { lanes_->let_go(); }
  // Releases everything, and expects each memory object to die.
  void close(const Step& step);
  std::size_t size_of(const Step& step) const { return store_of(step, Dimension::memory).expected.size(); }

 private:
  // A kernel and its model go byte by byte.
  static constexpr std::size_t most_for_a_kernel = 20_KiB;

  using Touches = std::vector<Touch>;
  // Before OpenCL 3.0, a blocking write may return as soon as it has taken the host's bytes.
  enum class Blocks { never, maybe, maybe_early };
  // A kernel object, and what was set on it.
  struct Engine {
    std::unique_ptr<Launch> launch;
    std::array<std::weak_ptr<Name>, 2> arguments;
    cl_mem table = nullptr;
    std::vector<std::weak_ptr<Name>> listed;
    std::set<cl_kernel_exec_info> flags;
    bool launched = false;
  };
  enum class Blend { plain, late, constant, to_listed, from_listed, to_image, from_image, count };
  // The two ends of a copy or a launch. With no source, `from` is only there to be an argument.
  struct Ends {
    NameRef to, from;
    Range target;
    std::optional<Range> source;
  };
  struct List {
    std::array<cl_mem, 2> objects;
    std::array<const void*, 2> addresses;
    std::array<std::size_t, 2> sizes;
  };

  // player.cpp
  void act(const Step& step);
  Store& store_of(const Step& step, Dimension dimension) const;
  bool is_safe(const Name& name) const { return name.form != Form::sub_buffer || setting_.has(feature::hazards); }
  NameRef name_of(const Step& step);
  NameRef other_name_of(const Step& step);
  Range range_of(const Step& step, const Name& name, std::size_t most = SIZE_MAX);
  Ends ends_of(const Step& step, const NameRef& to, const NameRef& from, std::size_t most);
  Marks make_way(const Step& step, const Touch& touch);
  void await_use(const Step& step, const Touch& touch);
  Mark issue(const Step& step, const Touches& touches, Blocks blocks,
             const std::function<const char*(cl::On)>& enqueue);
  void migrate(const Step& step, bool discarding);

  // departures.cpp
  void renew_memory(const Step& step);
  void outlive_parent(const Step& step, Store& store);
  void renew_name(const Step& step);
  void dismantle(const Step& step);
  void free_blocking(const Step& step, Store& store);
  void replace_memory(const Step& step, std::size_t slot);
  void retain(const Step& step);

  // transfers.cpp
  void give_data(const Step& step, std::span<Byte> bytes);
  void write(const Step& step, const Name& name, Range range, bool rectangle);
  void read(const Step& step, const Name& name, Range range, bool rectangle);
  void fill(const Step& step, const Name& name, Range range);
  void copy(const Step& step, Ends ends, bool rectangle);
  void define(const Step& step, Store& store, Range range);

  // maps.cpp
  void host_uses(const Step& step, const NameRef& name, Range range, bool writing);
  void open_map(const Step& step, const NameRef& name, Range range, cl_map_flags flags);
  void visit(const Step& step, Store::Map& map);
  void unmap(const Step& step, Store& store, std::size_t place);
  void close_maps(const Step& step, Store& store, const std::function<bool(const Store::Map&)>& which = {});

  // launches.cpp
  Engine& engine_of(const Step& step, Blend blend);
  void launch_plainly(const Step& step);
  void launch(const Step& step, Ends ends, bool listing, bool looking);
  void bind(const Step& step, Engine& engine, std::size_t end, cl_uint index, const NameRef& name);
  void declare(const Step& step, Engine& engine, const Name& reached, const Name& argument, Touches& touches);
  cl_mem table_with(const Store& store);
  void renew_kernel(const Step& step);

  Case& test_;
  Setting setting_;
  Stock stock_;
  std::optional<Lanes> lanes_;
  Ledger ledger_;
  Lots fresh_;
  // For arguments that a kernel has no use for.
  const Memory idle_;
  Marks looks_;
  // Nothing says that a list is the caller's again once the call has returned.
  std::deque<List> lists_;
  // A table is never changed. When one of its addresses is out of date, a new one follows it.
  std::array<layout::Slot, Stock::slots + 2> slots_{};
  std::vector<cl::Buffer> tables_;
  std::array<std::array<Engine, 3>, static_cast<std::size_t>(Blend::count)> engines_;
  Blend last_blend_ = Blend::plain;
  std::size_t last_engine_ = 0;
};

}  // namespace svmcheck::endurance
