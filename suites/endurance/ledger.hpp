// What a program has done, and the host's ends of its pending transfers.
#pragma once

#include "suites/endurance/stock.hpp"

namespace svmcheck::endurance {

// A step's use of memory.
struct Touch {
  const Name& name;
  Range range;
  bool writes;
  bool whole_name = false;  // It occupies its name's scope, even where the memory lets commands share an allocation.
  bool amid_maps = false;   // It is a map or an unmap, which other maps need not make way for.
};

class Ledger {
 public:
  explicit Ledger(const Lanes& lanes) : lanes_(lanes) {}

  // With `has_source`, the note before this one tells where the bytes came from.
  void note(const char* call, const Touch& touch, Lanes::Manner manner, bool has_source);
  // For what is no command.
  void note(const char* what, const Touch& touch) { note(what, touch, {.queue = no_queue}, false); }
  // Makes history() list the latest entries, those of all memories.
  void tell() const;

  // Host memory for a transfer, with room around it as `lots` choose.
  std::span<Byte> carve(std::size_t size, Lots lots);
  // A part of the source of the latest pending write; empty if there is none so large.
  std::span<Byte> borrow(std::size_t size, Lots lots);
  // The source is spoiled once the host knows that the write has taken it.
  void sent(Mark mark, std::span<Byte> source);
  // Prepares a read into what carve() gave last. Each run of it must then be announced.
  void start_reading(const Store& store, std::span<Byte> got);
  void announce(std::size_t place, const Store& store, Range range);
  void finish_reading(Mark mark);
  // Checks what has completed.
  void collect();

  // For bytes that the host sees in place.
  void expect_current(const Store& store, Range range, const Byte* got);

 private:
  static constexpr std::size_t no_queue = SIZE_MAX;

  struct Entry {
    const char* call;
    const Kind* kind;
    std::size_t serial;
    Form form;
    Range range;
    bool writes;
    Lanes::Manner manner;
    bool has_source;
  };
  struct Reading {
    Mark mark;
    std::size_t entry = 0;
    std::span<Byte> got, due, defined;
    std::size_t margin = 0;
  };

  std::string describe(std::size_t entry) const;
  // Makes history() tell what led up to some bytes of a look, and returns the call that wrote them last.
  const char* trace(std::size_t look, Range bytes) const;
  void expect_right(const Reading& reading) const;

  const Lanes& lanes_;
  std::vector<Entry> entries_;
  Arena host_, dues_;
  std::size_t margin_ = 0;
  std::vector<std::pair<Mark, std::span<Byte>>> sources_;
  Reading reading_;
  std::vector<Reading> readings_;
};

}  // namespace svmcheck::endurance
