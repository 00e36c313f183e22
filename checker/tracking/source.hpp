// What a kernel's source shows about its parameters. No driver says which arguments a kernel writes.
//
// It reads the text as it stands, with no preprocessor, and claims only what is plain to see.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace checker {

enum class Writes { no, maybe, surely };

struct Parameter {
  std::string type;  // what it points to, if that is a built-in type
  Writes writes = Writes::maybe;
  bool used = true;
  bool only_stored_to = false;
  bool stores_first = false;  // to the element that it points to
  bool by_global_id = false;  // each work-item uses the one element at get_global_id(0)
  bool guarded = false;       // but some may leave it out
};

struct Signature {
  std::vector<Parameter> parameters;
  bool has_atomics = false;
};

// Of a built-in scalar or vector type, which is also its alignment; zero for any other.
size_t size_of_type(std::string_view type);

// By the kernels' names. A kernel that is defined twice has no parameters.
std::map<std::string, Signature> read_signatures(std::string_view source);

}  // namespace checker
