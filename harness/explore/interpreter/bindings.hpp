// OpenCL's functions, and those of the reference, by the names that a Program uses.
#pragma once

#include <bit>
#include <functional>
#include <span>

#include "harness/cl/api.hpp"
#include "harness/cl/signatures.hpp"
#include "harness/explore/sequence.hpp"

namespace svmcheck::explore {

// Every argument and every result fits a Number.
using Binding = std::function<Number(std::span<const Number>)>;

using cl::from_number;
using cl::to_number;

template <class Result, class... Parameters>
Binding binding_of(std::function<Result(Parameters...)> function) {
  return [function = std::move(function)](std::span<const Number> values) {
    if (values.size() != sizeof...(Parameters)) throw std::logic_error("a call has a wrong number of arguments");
    return [&]<std::size_t... places>(std::index_sequence<places...>)->Number {
      if constexpr (std::is_void_v<Result>)
        return function(from_number<Parameters>(values[places])...), 0;
      else
        return to_number(function(from_number<Parameters>(values[places])...));
    }
    (std::index_sequence_for<Parameters...>{});
  };
}

template <class Callable>
Binding bind_call(Callable callable) {
  return binding_of(std::function(callable));
}

// An OpenCL function throws cl::Refused unless it succeeds.
const Binding& function_named(const std::string& name);

}  // namespace svmcheck::explore
