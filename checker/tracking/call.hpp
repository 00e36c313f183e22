// The way into the layer and out of it, and for whom a thread works at the moment.
#pragma once

#include <CL/cl_icd.h>

#include <string>

#include "checker/os/stack.hpp"

namespace checker {

// What tracking/ passes calls on to: the driver, or perturb/ in front of it.
inline cl_icd_dispatch driver;

enum class Party {
  unknown,   // outside OpenCL
  host,      // in a callback of the program's
  listener,  // in an event's callback, which may not block
  driver,
  layer,  // perturb/ moves bytes
};

class Role {
 public:
  explicit Role(Party party);
  ~Role();
  Role(const Role&) = delete;
  Role& operator=(const Role&) = delete;

  static Party current();

  const Party before;
};

// Where in the program something was asked for.
struct Origin {
  const char* call = "";
  const Stack* stack = nullptr;
  std::string kernel;
};

// Stands for the time of an OpenCL call. Make it before taking the lock.
class Call {
 public:
  explicit Call(const char* name);

  // Needs the lock.
  Origin origin() const;
  bool from_callback() const { return role_.before == Party::host || from_listener(); }
  bool from_listener() const { return role_.before == Party::listener; }

  const char* const name;

 private:
  Role role_{Party::driver};
};

// Asks the driver, and so needs the lock to be free. Zero if the driver does not say.
template <class Value, class Query, class... Arguments>
Value ask(Query query, Arguments... arguments) {
  Value value{};
  return query(arguments..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Query, class... Arguments>
std::string ask_text(Query query, Arguments... arguments) {
  size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  return query(arguments..., size, text.data(), nullptr) == CL_SUCCESS ? text.c_str() : "";
}

}  // namespace checker
