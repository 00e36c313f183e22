#include "harness/run/deadlines.hpp"

#include <algorithm>

namespace svmcheck {

void Deadlines::saw_start_up(double seconds) {
  fastest_start_up_ = std::min(fastest_start_up_.value_or(seconds), seconds);
  slowest_start_up_ = std::max(slowest_start_up_, seconds);
}

double Deadlines::slowness() const { return std::clamp(fastest_start_up_.value_or(0) / 0.1, 1.0, 20.0); }

void Deadlines::saw_case(const CaseInfo& info, double seconds, bool hung) {
  if (!hung) slowest_case_ = std::max(slowest_case_, seconds);
  if (hung && !info.brief) ++hangs_;
}

double Deadlines::start_up_or_build() const { return slowness() * (fixed_ ? std::max(30.0, 5 * *fixed_) : 120); }

double Deadlines::silence(const CaseInfo& info, bool hang_expected) const {
  // Cutting a known hang short can at worst hide its fix for one run.
  const double known_hang = info.brief ? std::max(1.0, 5 * slowest_start_up_) : 3 + 5 * slowest_case_;
  if (fixed_) return hang_expected ? std::min(*fixed_, known_hang) : *fixed_;
  if (needs_large(info.name)) return 300 * slowness() + 10 * slowest_case_;
  if (hang_expected) return known_hang;
  if (info.brief) return std::max(3.0, 15 * slowest_start_up_);
  // A driver that hangs again and again would otherwise take hours.
  const double least = slowness() * (hangs_ < 4 ? 20 : 3);
  return least + 15 * slowest_start_up_ + (hangs_ < 4 ? 10 : 3) * slowest_case_;
}

double Deadlines::whole_case(const CaseInfo& info) const { return fixed_ ? *fixed_ : 300 + 5 * silence(info, false); }

}  // namespace svmcheck
