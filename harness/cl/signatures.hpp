// What the arguments of each OpenCL call mean, which their C types do not say.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace svmcheck::cl {

enum class Role {
  none,
  // Handles.
  platform,
  device,
  context,
  queue,
  mem,
  program,
  kernel,
  event,
  // Numbers.
  number,
  code,  // An error code, or an event's status.
  blocking,
  mem_flags,
  map_flags,
  migration_flags,
  queue_flags,
  constant,  // Such as what a query asks for.
  // Memory that the driver may use after the call has returned: the host's, SVM or USM.
  address,
  // What the driver reads during the call. A list has as many entries as the last `number` before it says.
  triple,
  sizes,
  devices,
  mems,
  events,
  addresses,
  properties,  // Ended by 0.
  bytes,       // As many as the argument `value_size`, or else the 16 of a colour.
  text,
  texts,
  region,
  image_format,
  image_desc,
  // What the driver writes during the call.
  answer,  // As many bytes as the argument `value_size`.
  size_out,
  count_out,
  devices_out,
  event_out,
  code_out,
  callback,
  opaque,  // A callback's data, and whatever else svmcheck never looks into.
};

struct Parameter {
  std::string_view name;
  Role role = Role::none;
};

struct Signature {
  std::string_view name;
  Role result = Role::none;
  std::vector<Parameter> parameters;
  bool enqueues = false;
  bool extension = false;
};

// Throws std::logic_error for a call that `api` does not have.
const Signature& signature_of(std::string_view call);

template <class T>
std::uint64_t to_number(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class T>
T from_number(std::uint64_t number) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(static_cast<std::uintptr_t>(number));  // NOLINT(performance-no-int-to-ptr)
  } else {
    return static_cast<T>(number);
  }
}

}  // namespace svmcheck::cl
