#include "reports/progress.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "reports/terminal.hpp"

namespace svmcheck {

ProgressLine::ProgressLine() : live_(is_terminal(stdout) && std::getenv("CI") == nullptr) {}

ProgressLine::~ProgressLine() {
  if (live_ && shown_at_ > 0) std::printf("\r%*s\r", 60, "");
}

void ProgressLine::show(std::size_t done, std::size_t total, std::size_t to_retry) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds - shown_at_ < (live_ ? 0.1 : 5)) return;
  shown_at_ = seconds;
  const std::string line = fmt::format("{}/{} cases, {}{} unexpected, {:.0f} s", done, total,
                                       to_retry > 0 ? fmt::format("{} to retry, ", to_retry) : "", failures_, seconds);
  std::printf(live_ ? "\r%-60s" : "%s\n", line.c_str());
  std::fflush(stdout);
}

}  // namespace svmcheck
