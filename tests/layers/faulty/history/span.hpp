// Bytes of one store: a run, or rows and slices of runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace faulty::history {

struct Store;
using StoreRef = std::shared_ptr<Store>;

constexpr size_t round_down(size_t value, size_t unit) { return value / unit * unit; }
constexpr size_t round_up(size_t value, size_t unit) { return round_down(value + unit - 1, unit); }

struct Span {
  StoreRef store{};
  size_t offset = 0, width = 0, rows = 1, row_pitch = 0, slices = 1, slice_pitch = 0;
  size_t from = 0, to = SIZE_MAX;  // Bytes of the store outside this window are left out.

  size_t begin() const { return std::max(offset, from); }
  size_t end() const { return std::min(offset + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + width, to); }
  size_t size() const { return width * rows * slices; }  // Before the window.
  bool empty() const { return !store || begin() >= end(); }
  bool flat() const { return rows == 1 && slices == 1; }

  Span within(size_t first, size_t last) const {
    Span part = *this;
    part.from = std::max(from, first);
    part.to = std::min(to, last);
    return part;
  }
  Span beyond(size_t length) const { return within(offset + length, SIZE_MAX); }

  // These two take the other span from its first byte to its last, gaps included.
  Span within(const Span& other) const { return store == other.store ? within(other.begin(), other.end()) : Span{}; }
  bool overlaps(const Span& other) const { return !within(other).empty(); }

  bool same_bytes(const Span& other) const {
    return store == other.store && begin() == other.begin() && end() == other.end();
  }

  // Calls action(offset, size).
  template <class Action>
  void each_run(const Action& action) const {
    for (size_t row = 0; row < rows * slices; ++row) {
      const size_t start = offset + row / rows * slice_pitch + row % rows * row_pitch;
      const size_t first = std::max(start, from), last = std::min(start + width, to);
      if (first < last) action(first, last - first);
    }
  }
};

}  // namespace faulty::history
