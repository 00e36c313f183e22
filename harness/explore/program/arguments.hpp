// Short ways of writing the arguments of calls.
#pragma once

#include "harness/explore/program.hpp"

namespace svmcheck::explore {

using Arguments = std::vector<Argument>;
using Form = Argument::Form;

inline constexpr const char* bytes_type = "unsigned char *";
inline constexpr Number work_items = 256;

inline Argument number(Number value) { return {Form::number, "", value}; }
inline Argument constants(std::string names) { return {Form::constants, std::move(names)}; }
inline Argument null() { return constants("NULL"); }
inline Argument truth(bool value) { return constants(value ? "CL_TRUE" : "CL_FALSE"); }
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

inline Argument map_flags(Mode mode) {
  static const std::map<Mode, const char*> names{{Mode::read, "CL_MAP_READ"},
                                                 {Mode::write, "CL_MAP_WRITE"},
                                                 {Mode::read_write, "CL_MAP_READ | CL_MAP_WRITE"},
                                                 {Mode::invalidate, "CL_MAP_WRITE_INVALIDATE_REGION"}};
  return constants(names.at(mode));
}

inline std::string flags_of(Storage kind, Mode mode) {
  static const std::map<Mode, const char*> access{{Mode::none, "CL_MEM_READ_WRITE"},
                                                  {Mode::read_only, "CL_MEM_READ_ONLY"},
                                                  {Mode::write_only, "CL_MEM_WRITE_ONLY"},
                                                  {Mode::host_read_only, "CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY"},
                                                  {Mode::host_write_only, "CL_MEM_READ_WRITE | CL_MEM_HOST_WRITE_ONLY"},
                                                  {Mode::host_no_access, "CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS"}};
  static const std::map<Storage, const char*> placement{
      {Storage::copy_host_ptr, " | CL_MEM_COPY_HOST_PTR"},
      {Storage::alloc_host_ptr, " | CL_MEM_ALLOC_HOST_PTR"},
      {Storage::alloc_copy_host_ptr, " | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR"},
      {Storage::use_host_ptr, " | CL_MEM_USE_HOST_PTR"},
      {Storage::svm_fine, " | CL_MEM_SVM_FINE_GRAIN_BUFFER"},
      {Storage::svm_atomics, " | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS"}};
  return std::string(access.at(mode)) + (placement.contains(kind) ? placement.at(kind) : "");
}

}  // namespace svmcheck::explore
