#include "harness/os/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "harness/os/machine.hpp"

namespace svmcheck::os {

void side_by_side(std::size_t count, const std::function<void(std::size_t)>& job) {
  // Each thread has its own heap, and more of them would add to the peak of memory.
  constexpr std::size_t most_threads = 4;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) job(i);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min({count, most_threads, std::size_t{usable_cores()}}))
    helpers.push_back(std::async(work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace svmcheck::os
