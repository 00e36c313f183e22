#include "harness/cl/taps.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <stdexcept>
#include <utility>

namespace svmcheck::cl {
namespace {

std::array<std::atomic<Tap*>, 4> taps;
thread_local bool in_tap = false;

void tell_taps(void (Tap::*event)(Call&), Call& call) {
  const Untapped untapped;
  for (Tap* tap : taps) {
    if (tap != nullptr) (tap->*event)(call);
  }
}

// Null where the call has none.
template <class Wanted, class Member>
std::uint64_t* argument_where(const Call& call, Wanted wanted, Member member) {
  const auto& parameters = call.signature.parameters;
  const auto found = std::ranges::find(parameters, wanted, member);
  return found == parameters.end() ? nullptr : &call.arguments[found - parameters.begin()];
}

std::uint64_t or_zero(const std::uint64_t* argument) { return argument != nullptr ? *argument : 0; }

}  // namespace

std::uint64_t Call::operator[](std::string_view parameter) const {
  return or_zero(argument_where(*this, parameter, &Parameter::name));
}

std::uint64_t Call::operator[](Role role) const { return or_zero(argument_where(*this, role, &Parameter::role)); }

std::uint64_t& Call::at(std::string_view parameter) { return *argument_where(*this, parameter, &Parameter::name); }

std::uint64_t& Call::at(Role role) { return *argument_where(*this, role, &Parameter::role); }

std::int32_t Call::code() const {
  if (signature.result == Role::code) return static_cast<std::int32_t>(returned);
  const auto* const place = from_number<const std::int32_t*>((*this)[Role::code_out]);
  return place != nullptr ? *place : 0;
}

void add_tap(Tap& tap) {
  auto* const place = std::ranges::find_if(taps, [](const Tap* each) { return each == nullptr; });
  if (place == taps.end()) throw std::logic_error("too many taps");
  *place = &tap;
}

void remove_tap(Tap& tap) {
  for (std::atomic<Tap*>& each : taps) {
    if (each == &tap) each = nullptr;
  }
}

Untapped::Untapped() : was_(std::exchange(in_tap, true)) {}

Untapped::~Untapped() { in_tap = was_; }

void tell_taps_of(std::string_view call, std::vector<std::uint64_t> arguments, std::uint64_t returned) {
  Call told{signature_of(call), arguments};
  detail::tap_before(told);
  told.returned = returned;
  detail::tap_after(told);
}

bool detail::tapped() {
  return !in_tap && std::ranges::any_of(taps, [](const Tap* each) { return each != nullptr; });
}

void detail::tap_before(Call& call) { tell_taps(&Tap::before, call); }

void detail::tap_after(Call& call) { tell_taps(&Tap::after, call); }

}  // namespace svmcheck::cl
