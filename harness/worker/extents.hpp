// Finds an address among ranges that are kept by their starts.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>

namespace svmcheck {

// The entry of an ordered map whose range holds the address, or null. `size_of` takes an entry.
template <class Map, class Size = std::identity>
auto* extent_holding(Map& by_start, std::uint64_t address, Size size_of = {}) {
  const auto next = by_start.upper_bound(address);
  auto* const last = next == by_start.begin() ? nullptr : &*std::prev(next);
  return last != nullptr && address - last->first < std::invoke(size_of, last->second) ? &last->second : nullptr;
}

}  // namespace svmcheck
