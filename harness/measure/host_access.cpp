// The host's reads and writes through a mapped pointer, against malloc memory: uncached or write-combined memory shows.
#include "harness/measure/timings.hpp"
#include "harness/measure/topic.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t hot_size = 4_KiB;
constexpr std::size_t bulk_size = 4_MiB;
constexpr unsigned hot_passes = 32;

// Volatile, so that every access is made. Not inlined, so that both memories are timed with the same instructions.
[[gnu::noinline]] std::uint32_t read_hot(const Byte* data) {
  const auto* const words = reinterpret_cast<const volatile std::uint32_t*>(data);
  std::uint32_t sum = 0;
  for (unsigned pass = 0; pass < hot_passes; ++pass) {
    for (std::size_t i = 0; i < hot_size / 4; ++i) sum += words[i];
  }
  return sum;
}

[[gnu::noinline]] void write_hot(Byte* data, std::uint32_t key) {
  auto* const words = reinterpret_cast<volatile std::uint32_t*>(data);
  for (unsigned pass = 0; pass < hot_passes; ++pass) {
    for (std::uint32_t i = 0; i < hot_size / 4; ++i) words[i] = key + i;
  }
}

MEASUREMENT(host, kinds_with(trait::maps) | kinds_with(trait::direct)) {
  Memory& memory = allocate(bulk_size);
  // The malloc memory undergoes the same steps, so it is also what the other must hold.
  std::vector<Byte> twin(memory.expected().begin(), memory.expected().end());
  std::vector<Byte> copy(bulk_size);
  std::optional<Mapping> mapping;
  if (!kind().has(trait::direct)) mapping = memory.map(now(), CL_MAP_READ | CL_MAP_WRITE, memory.whole());
  Byte* const data = mapping ? mapping->data() : memory.address();
  const Observation observation{mapping ? mapping->call() : "its creation", "the host saw"};

  Timings timings;
  const auto time_both = [&](const char* metric, std::size_t size, unsigned passes, auto step) {
    // The step before the timed one leaves both memories as well cached as they can be.
    const auto warm_seconds = [&](Byte* bytes) {
      seconds_of([&] { step(bytes); });
      return seconds_of([&] { step(bytes); }) / passes;
    };
    const double yardstick = warm_seconds(twin.data());
    timings.record(metric, size, warm_seconds(data), yardstick);
  };
  timings.take_rounds([&] {
    time_both("bulk_read", bulk_size, 1, [&](const Byte* from) { std::memcpy(copy.data(), from, bulk_size); });
    expect_bytes(copy, twin, observation);
    const auto key = static_cast<std::uint32_t>(random().next());
    time_both("fill", bulk_size, 1, [&](Byte* to) { std::memset(to, static_cast<Byte>(key), bulk_size); });
    time_both("hot_write", hot_size, hot_passes, [&](Byte* to) { write_hot(to, key); });
    std::uint32_t sum = 0;
    time_both("hot_read", hot_size, hot_passes, [&](const Byte* from) { sum = read_hot(from); });
    expect_value(sum, read_hot(twin.data()), FaultClass::data, observation.call,
                 "the sum of the words that the host read");
  });

  std::ranges::copy(twin, memory.changed_by("a store by the host", memory.whole()).begin());
  if (mapping) mapping->unmap(later());
  memory.expect_kernel_sees();
  hand_over({.figures = timings.figures()});
}

}  // namespace
}  // namespace svmcheck
