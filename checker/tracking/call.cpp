#include "checker/tracking/call.hpp"

#include <utility>

#include "checker/checks/budget.hpp"
#include "checker/checks/report.hpp"
#include "checker/os/modules.hpp"

namespace checker {
namespace {

thread_local Party current_party = Party::unknown;

}  // namespace

Role::Role(Party party) : before(std::exchange(current_party, party)) {}
Role::~Role() { current_party = before; }
Party Role::current() { return current_party; }

Call::Call(const char* its_name) : name(its_name) {
  if (role_.before == Party::unknown) os::adopt_new_modules(false);
  note_call();
}

Origin Call::origin() const {
  const Stack* const stack = os::current_stack();
  budget::visit(*stack);
  return {name, stack};
}

}  // namespace checker
