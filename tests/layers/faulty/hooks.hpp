// Puts a handler in front of an OpenCL call. Handlers stack: the one installed last sees the call first.
#pragma once

#include <atomic>
#include <cstring>
#include <string_view>

#include "tests/layers/faulty/calls.hpp"

namespace faulty {

// Entry points carry no state, so each pair of call and handler type gets one of its own, and can be installed once.
template <class Call, class Handler, class Function = decltype(Call::next)>
struct Hook;

template <class Call, class Handler, class Result, class... Arguments>
struct Hook<Call, Handler, Result(CL_API_CALL*)(Arguments...)> {
  using Function = decltype(Call::next);
  static inline const Handler* handler = nullptr;
  static inline std::atomic<Function> next = nullptr;

  static Result CL_API_CALL enter(Arguments... arguments) {
    Call call{arguments..., next.load()};
    if constexpr (requires { call.error; }) {
      const cl_int status = (*handler)(call);
      if (call.error != nullptr) *call.error = status;
      return status == CL_SUCCESS ? call.result : nullptr;
    } else {
      return (*handler)(call);
    }
  }

  static void install(const Handler& given) {
    handler = new Handler(given);  // Never freed: a driver's threads may call in while the process exits.
    if constexpr (requires { Call::extension_name; }) {
      const auto substitute = [](FindExtension& lookup) -> void* {
        void* found = lookup.run();
        if (found == nullptr || std::string_view(lookup.name) != Call::extension_name) return found;
        next = reinterpret_cast<Function>(found);  // Holds for one platform, which is all that a worker has.
        return reinterpret_cast<void*>(&enter);
      };
      Hook<FindExtension, decltype(substitute)>::install(substitute);
    } else {
      next = Call::slot();
      Call::slot() = &enter;
    }
  }
};

// The handler takes the call, passes it down with run() if it wishes, and returns the status.
template <class... Calls, class Handler>
void on(Handler handler) {
  (Hook<Calls, Handler>::install(handler), ...);
}

// Changes the arguments on their way to the driver.
template <class... Calls, class Change>
void edit(const Change& change) {
  on<Calls...>([change](auto& call) {
    change(call);
    return call.run();
  });
}

// Acts once the driver has accepted the call.
template <class... Calls, class Action>
void upon_success(const Action& action) {
  on<Calls...>([action](auto& call) {
    const cl_int status = call.run();
    if (status == CL_SUCCESS) action(call);
    return status;
  });
}

// Replaces the answer to one query with change(call, answer).
template <class Query, class Value, class Change>
void misreport(cl_uint name, const Change& change) {
  upon_success<Query>([name, change](Query& call) {
    if (call.name != name || call.value == nullptr || call.size < sizeof(Value)) return;
    Value value;
    std::memcpy(&value, call.value, sizeof value);
    value = change(call, value);
    std::memcpy(call.value, &value, sizeof value);
  });
}

// The driver's own answer to a query, or zero.
template <class Value, class Getter, class Object>
Value ask(Getter getter, Object object, cl_uint name) {
  Value value{};
  getter(object, name, sizeof value, &value, nullptr);
  return value;
}

}  // namespace faulty
