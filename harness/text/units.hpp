// Measured quantities as a person reads them.
#pragma once

#include <cstdint>
#include <string>

namespace svmcheck {

// "4 KiB", "12 µs", "9.8 GB/s", "0.25×".
std::string size_text(std::uint64_t bytes);
std::string duration_text(double seconds);
std::string bandwidth_text(double bytes_per_second);
std::string factor_text(double factor);

}  // namespace svmcheck
