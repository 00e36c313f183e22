// The sizes and ranges at which drivers change their ways.
#pragma once

#include <algorithm>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

// A range inside an allocation of `whole` bytes.
struct Part {
  std::size_t whole;
  Range range;
};

// For a size that is not itself under test: the next with the same low byte that splits into equal parts of 256 bytes
// to 4 KiB. A driver is known to copy in work-groups that divide the size, and to take a hundred times as long if none
// does.
inline std::size_t splittable(std::size_t size) {
  const auto splits = [&] {
    std::size_t part = 256;
    while (part <= 4_KiB && size % part != 0) ++part;
    return part <= 4_KiB;
  };
  while (size > 4_KiB && !splits()) size += 256;
  return size;
}

// The paths that large data can take: the other kinds would add time and no new code under test.
inline Kinds kinds_for_large_data(unsigned wanted) {
  Kinds kinds = any::plain_buffer | any::host_ptr_buffer | any::coarse_svm | any::device_usm;
  std::erase_if(kinds, [&](const Kind* kind) { return !kind->has(wanted); });
  return kinds;
}

// For scenarios over the kinds that have the `wanted` traits.
inline Parameters<Part> parts(unsigned wanted = 0) {
  const std::size_t usual = Case::usual_size;
  return {{"one_byte", {1, {0, 1}}},
          {"whole", {usual, {0, usual}}},
          {"head", {usual, paged({0, 4095})}},
          {"offset_4097", {usual, paged({4097, 63})}},
          {"second_page", {usual, paged({4096, 4096})}},
          {"tail", {usual + 3, {1, usual + 2}}},
          {"past_64kib", {68_KiB + 8, {3, 64_KiB + 1}}},
          {"offset_past_64kib", {68_KiB + 8, {64_KiB + 64, 131}}},
          {"past_1mib", {1_MiB + 200, {64, 1_MiB + 1}}},
          {"past_32mib", {splittable(32_MiB + 200), {67, 32_MiB + 1}}, kinds_for_large_data(wanted)}};
}

// Parameters that are named by their values, but for 0.
inline Parameters<std::size_t> numbered(std::initializer_list<std::size_t> values, const char* zero = "0") {
  Parameters<std::size_t> all;
  for (const std::size_t value : values) all.push_back({value == 0 ? zero : std::to_string(value), value});
  return all;
}

// Every ordered pair of two of the kinds: the case's own, and the parameter.
inline Parameters<const Kind*> pairs_of(const Kinds& kinds, const std::string& prefix) {
  Parameters<const Kind*> seconds;
  for (const Kind* second : kinds)
    std::erase(seconds.emplace_back(Named<const Kind*>{prefix + std::string(second->name), second, kinds}).kinds,
               second);
  return seconds;
}

// More often than a driver's rings, pools and caches are likely to be long.
inline constexpr int many_times = 300;

inline int repetitions(const Kind& kind) {
  const Kinds main_paths = kinds_for_large_data(0);
  return std::find(main_paths.begin(), main_paths.end(), &kind) != main_paths.end() ? many_times : 20;
}

}  // namespace svmcheck
