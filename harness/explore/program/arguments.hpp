// Short ways of writing the arguments of calls.
#pragma once

#include "harness/explore/program.hpp"

namespace svmcheck::explore {

using Arguments = std::vector<Argument>;
using Form = Argument::Form;

inline constexpr const char* bytes_type = "unsigned char *";
inline constexpr Number work_items = 256;

inline Argument number(Number value) { return {Form::number, "", value}; }
#define SVMCHECK_CONSTANT(names) \
  Argument { Form::constants, #names, names }
inline Argument null() { return {Form::constants, "NULL"}; }
inline Argument truth(bool value) { return value ? SVMCHECK_CONSTANT(CL_TRUE) : SVMCHECK_CONSTANT(CL_FALSE); }
inline Argument size_of(const char* type, Number count = 1) { return {Form::size_of, type, count}; }
inline Argument variable(std::string name, Number offset = 0) { return {Form::variable, std::move(name), offset}; }
inline Argument list_of(const char* type, Arguments items) { return {Form::list, type, 0, std::move(items)}; }
inline Argument lasting(const char* type, Arguments items) { return {Form::lasting, type, 0, std::move(items)}; }
inline Argument triple(Number x, Number y, Number z) { return list_of("size_t", {number(x), number(y), number(z)}); }
inline std::string named(const char* stem, Id id) { return stem + std::to_string(id); }

// Marks the argument that moves on from one piece of a step to the next.
inline Argument advancing(Argument argument, const Step& step) {
  if (step.pieces > 1) argument.stride = step.size / step.pieces;
  return argument;
}

// For write_fill_pattern.
inline unsigned fill_variant(const Step& step) {
  return step.mode == Mode::zero ? 1 : step.mode == Mode::other_end ? 2 : 0;
}

Argument map_flags(Mode mode);
// Of clCreateBuffer and its like. `kind` may be null.
Argument flags_of(const Kind* kind, Mode mode);
// A value from the description of a kind, by its name where it has one.
Argument spelled(Number value);

}  // namespace svmcheck::explore
