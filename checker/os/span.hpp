// Runs of addresses or offsets, and ways to keep many of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <vector>

namespace checker {

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline void* pointer_to(uintptr_t address) { return reinterpret_cast<void*>(address); }

struct Span {
  // It stops at the last address, since sizes come before the driver has checked them.
  static Span at(uintptr_t begin, size_t size) { return {begin, begin + std::min<size_t>(size, UINTPTR_MAX - begin)}; }
  static Span at(const void* begin, size_t size) { return at(address_of(begin), size); }

  bool empty() const { return begin >= end; }
  size_t size() const { return empty() ? 0 : end - begin; }
  bool overlaps(Span other) const { return !within(other).empty(); }
  bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
  Span within(Span other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  Span moved(uintptr_t by) const { return {begin + by, end + by}; }
  bool operator==(const Span&) const = default;

  uintptr_t begin = 0;
  uintptr_t end = 0;
};

// Disjoint spans in order. Past its capacity it takes no more.
class SpanSet {
 public:
  void add(Span span) {
    if (span.empty()) return;
    for (const Span other : spans_) {
      if (other.begin <= span.end && span.begin <= other.end)
        span = {std::min(span.begin, other.begin), std::max(span.end, other.end)};
    }
    remove(span);
    if (spans_.size() < capacity) spans_.insert(std::ranges::lower_bound(spans_, span.begin, {}, &Span::begin), span);
  }

  void remove(Span span) {
    if (!overlaps(span)) return;
    std::vector<Span> kept;
    for (const Span old : spans_) {
      for (const Span part : {old.within({0, span.begin}), old.within({span.end, UINTPTR_MAX})}) {
        if (!part.empty()) kept.push_back(part);
      }
    }
    kept.resize(std::min(kept.size(), capacity));
    spans_ = std::move(kept);
  }

  bool overlaps(Span span) const {
    return std::ranges::any_of(spans_, [&](Span own) { return own.overlaps(span); });
  }
  bool contains(Span span) const {
    return std::ranges::any_of(spans_, [&](Span own) { return own.contains(span); });
  }
  const std::vector<Span>& spans() const { return spans_; }

 private:
  static constexpr size_t capacity = 64;
  std::vector<Span> spans_;
};

// Finds values by spans that may overlap. Spans of like size are kept together, so that a long one slows no search.
template <class Value>
class SpanIndex {
 public:
  void add(Span span, Value value) { classes_[std::bit_width(span.size())][{span.begin, value}] = span.end; }

  void remove(Span span, Value value) {
    const auto found = classes_.find(std::bit_width(span.size()));
    if (found != classes_.end() && found->second.erase({span.begin, value}) != 0 && found->second.empty())
      classes_.erase(found);
  }

  // Stops at the first value for which `test` holds. It allocates nothing.
  template <class Test>
  bool any(Span span, Test test) const {
    for (const auto& [width, entries] : classes_) {
      const uintptr_t reach = width >= std::bit_width(span.begin) ? span.begin : uintptr_t{1} << width;
      for (auto next = entries.lower_bound({span.begin - reach, Value{}});
           next != entries.end() && next->first.first < span.end; ++next) {
        if (next->second > span.begin && test(next->first.second)) return true;
      }
    }
    return false;
  }

  bool any(Span span) const {
    return any(span, [](Value) { return true; });
  }

  std::vector<Value> all(Span span) const {
    std::vector<Value> found;
    any(span, [&](Value value) { return found.push_back(value), false; });
    return found;
  }

 private:
  std::map<uintptr_t, std::map<std::pair<uintptr_t, Value>, uintptr_t>> classes_;
};

}  // namespace checker
