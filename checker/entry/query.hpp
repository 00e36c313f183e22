// Answers a clGet*Info call in the driver's place.
#pragma once

#include <CL/cl.h>

#include <cstring>

namespace layer {

struct Query {
  cl_int answer(const void* data, size_t size) const {
    if (value != nullptr && capacity < size) return CL_INVALID_VALUE;
    if (value != nullptr && size > 0) std::memcpy(value, data, size);
    if (size_out != nullptr) *size_out = size;
    return CL_SUCCESS;
  }

  template <class Value>
  cl_int answer(Value data) const {
    return answer(&data, sizeof data);
  }

  size_t capacity;
  void* value;
  size_t* size_out;
};

}  // namespace layer
