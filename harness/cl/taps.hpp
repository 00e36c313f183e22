// A call as data, and those who listen to the calls of a process.
#pragma once

#include <cstdint>
#include <span>

#include "harness/cl/signatures.hpp"

namespace svmcheck::cl {

struct Call {
  const Signature& signature;
  std::span<std::uint64_t> arguments;  // One for each parameter; a pointer is its address.
  std::uint64_t returned = 0;          // Once it has.
  bool answered = false;               // A tap has set that, and the driver is not called.

  // The argument of this name, or 0 when the call has none.
  std::uint64_t operator[](std::string_view parameter) const;
  // The first argument that has this role, or 0.
  std::uint64_t operator[](Role role) const;
  // The same, to be changed. The call must have such a parameter.
  std::uint64_t& at(std::string_view parameter);
  std::uint64_t& at(Role role);
  // What it gave as its error code, once it has returned. CL_SUCCESS where it has no place for one.
  std::int32_t code() const;
};

// It is told on the calling thread. The calls that a tap makes itself reach no tap.
class Tap {
 public:
  virtual ~Tap() = default;
  // What it changes in the arguments goes to the driver.
  virtual void before(Call& call) = 0;
  virtual void after(Call& call) = 0;
};

// A few at most, and between cases. A removed tap must live on: a thread of the driver may still be in a call.
void add_tap(Tap& tap);
void remove_tap(Tap& tap);

// While it lives, the calls of its thread reach no tap.
class Untapped {
 public:
  Untapped();
  Untapped(const Untapped&) = delete;
  Untapped& operator=(const Untapped&) = delete;
  ~Untapped();

 private:
  bool was_;
};

// Tells the taps of a call that untapped ones have stood in for.
void tell_taps_of(std::string_view call, std::vector<std::uint64_t> arguments, std::uint64_t returned);

namespace detail {

bool tapped();
void tap_before(Call& call);
void tap_after(Call& call);

}  // namespace detail
}  // namespace svmcheck::cl
