#include "harness/text/units.hpp"

#include <fmt/format.h>

namespace svmcheck {
namespace {

// No more digits than a timing can bear, and no exponent.
std::string few_digits(double value) {
  return value >= 9.95 ? fmt::format("{:.0f}", value) : fmt::format("{:.2g}", value);
}

}  // namespace

std::string size_text(std::uint64_t bytes) {
  if (bytes >= 1 << 20 && bytes % (1 << 20) == 0) return fmt::format("{} MiB", bytes >> 20);
  if (bytes >= 1 << 10 && bytes % (1 << 10) == 0) return fmt::format("{} KiB", bytes >> 10);
  return fmt::format("{} B", bytes);
}

std::string duration_text(double seconds) {
  if (seconds < 999.5e-9) return few_digits(seconds * 1e9) + " ns";
  if (seconds < 999.5e-6) return few_digits(seconds * 1e6) + " µs";
  return seconds < 0.9995 ? few_digits(seconds * 1e3) + " ms" : few_digits(seconds) + " s";
}

std::string bandwidth_text(double bytes_per_second) { return few_digits(bytes_per_second / 1e9) + " GB/s"; }

std::string factor_text(double factor) { return (factor < 0.01 ? "<0.01" : few_digits(factor)) + "×"; }

}  // namespace svmcheck
