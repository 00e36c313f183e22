// The memory that a recorded case has, by name. Whatever changes in it between two calls, the host has written.
#pragma once

#include <list>
#include <map>

#include "harness/repro/recording/contents.hpp"
#include "harness/repro/recording/script.hpp"

namespace svmcheck::repro {

// How a mapped image lies in memory. The pitches are the driver's, so C names them by their variables.
struct Rows {
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
  std::string row_name;
  std::string slice_name;
};

struct Place {
  enum class Sort { block, other_host_memory, allocation, mapping };

  Sort sort = Sort::block;
  std::uintptr_t start = 0;
  std::size_t size = 0;
  std::string name;
  bool watched = false;   // The host may write it.
  bool alive = true;      // An address that has been freed keeps its name, for the calls that are given it anyway.
  std::uint64_t map = 0;  // The object that a mapping is of.
  Rows rows;
  std::vector<std::uint8_t> known;  // What it last held.
  // Of a block that no driver has any claim to, only the first change is written, and only as a spoiling: a case keeps
  // its expected bytes in such blocks.
  bool only_lent = false;
  bool spoiled = false;

  Bytes bytes() const;
  bool holds(std::uintptr_t address) const { return address >= start && address - start < size; }
  std::string expression(std::uintptr_t address) const;
};

class Places {
 public:
  // Memory may hold handles too.
  Places(Script& script, AddressNamer name_handle) : script_(script), name_handle_(std::move(name_handle)) {}

  // A block gets a name, and its lines, only when its address is used.
  void add_block(Bytes block);
  bool is_in_block(std::uintptr_t address) const { return block_at(address) != blocks_.end(); }
  void drop_block(Bytes block);
  void seal_block(Bytes block);
  void add(Place place);
  // The place that starts there, of this sort.
  void end(Place::Sort sort, std::uintptr_t start, std::uint64_t map = 0);

  // The C expression for an address; empty for one that is in no place. A mapping may lie over other memory.
  std::string name_of(std::uintptr_t address, bool through_mappings = true);
  // The same, for memory of which a call is about to use `size` bytes. It may be any of the host's.
  // It is `lent` if the driver is done with it when the call returns.
  std::string name_for_call(std::uintptr_t address, std::size_t size, bool lent);
  // Where these bytes are, or else where the same stand: a case may check a copy.
  std::string name_of_bytes(Bytes bytes);
  // The statements that write these pieces.
  void write(const std::vector<Piece>& pieces, const std::function<std::string(std::size_t)>& place_of,
             const std::string& feeds);
  AddressNamer namer();

  // The host's memory that a buffer lies over. While commands may be running, only a map lets the host write there.
  void put_buffer_over(std::uint64_t buffer, Bytes memory) { buffers_[buffer] = memory; }
  void forget_buffer(std::uint64_t buffer) { buffers_.erase(buffer); }
  void set_device_idle(bool idle) { device_idle_ = idle; }

  void note_copy(Bytes to, std::uintptr_t from);
  // Writes down what has changed.
  void note_host_writes();
  // Takes what has changed for the driver's doing.
  void accept_changes();
  // The condition that the bytes around a block are as they were, for one where they are not. Empty without one.
  std::string damaged_guards() const;
  // For a new case.
  void forget_names() { places_.clear(); }

 private:
  using Blocks = std::map<std::uintptr_t, std::size_t>;

  Blocks::const_iterator block_at(std::uintptr_t address) const;
  Place* named_at(std::uintptr_t address, bool through_mappings);
  Place& show(Place::Sort sort, std::uintptr_t start, std::size_t size, bool with_contents);
  static void accept(Place& place, Bytes changed);
  void note_spoiling(Place& place);
  void catch_up(Place& place);
  void note_writes(Place& place);
  void note_write(Place& place, std::size_t row, Bytes bytes, std::size_t from, std::size_t to);

  Script& script_;
  AddressNamer name_handle_;
  Blocks blocks_;
  std::map<std::uint64_t, Bytes> buffers_;
  bool device_idle_ = true;
  std::list<Place> places_;  // The newest first.
};

}  // namespace svmcheck::repro
