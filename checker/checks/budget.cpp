#include "checker/checks/budget.hpp"

#include <algorithm>

namespace checker::budget {
namespace {

using namespace std::chrono_literals;

constexpr unsigned full_visits = 3;
constexpr Clock::duration grant_for_new_place = 500us;

struct Account {
  Clock::duration balance() {
    const auto now = Clock::now();
    credit = std::min(limit, credit + (now - updated) / share);
    updated = now;
    return credit;
  }

  Clock::duration limit;
  int share;  // it earns one part in so many of the time that passes
  Clock::duration credit = limit;
  Clock::time_point updated = Clock::now();
};

Account work{20ms, 12};
Account waiting{200ms, 8};
bool latest_is_new = false;

}  // namespace

void visit(const Stack& place) {
  if (is_new(place)) ++place.visits;
  latest_is_new = is_new(place);
  if (latest_is_new) work.credit = std::max(work.credit, grant_for_new_place);
}

bool is_new(const Stack& place) { return place.visits <= full_visits; }
bool at_new_place() { return latest_is_new; }

bool allows_more() { return work.balance() > 0ns; }
void spend(std::chrono::nanoseconds cost) { work.credit -= cost; }

Clock::duration patience() { return std::clamp<Clock::duration>(waiting.balance(), 1ms, 100ms); }
void spend_patience(Clock::duration waited) { waiting.credit -= waited; }

}  // namespace checker::budget
