#include "suites/lifetime/deaths.hpp"

#include <fmt/format.h>

namespace svmcheck {
namespace {

void report_release(std::string text) {
  report({FaultClass::ordering, "clReleaseMemObject", std::move(text), std::nullopt, false, buffer_dies_in_time.id()});
}

}  // namespace

// Once one object has been waited for in vain, the driver's other leaks need not cost as much.
void expect_death(Callbacks& deaths) {
  using namespace std::chrono_literals;
  static std::chrono::milliseconds patience = 5s;
  const std::size_t count = deaths.await(1, patience).size();
  if (count == 0) patience = 200ms;
  if (count != 1) report_release(fmt::format("The destructor callback ran {} times.", count));
}

Deathwatch::~Deathwatch() {
  for (Callbacks* log : logs_) {
    if (!Case::HasFailure()) expect_death(*log);
  }
}

void Deathwatch::expect_all_alive() const {
  for (Callbacks* log : logs_) {
    if (!log->seen().empty()) return report_release("The destructor callback ran before the release.");
  }
}

}  // namespace svmcheck
