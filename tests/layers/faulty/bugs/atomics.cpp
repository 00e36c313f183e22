// Bugs in atomic operations, made by redefining a built-in function ahead of every program's source.
#include <initializer_list>
#include <string>
#include <vector>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

// Macros rather than edits of the text, so that names which a program pastes together are caught too.
void redefine(std::initializer_list<const char*> names, const std::string& parameters, const std::string& body) {
  std::string prelude;
  for (const char* name : names) {
    prelude.append("#undef ").append(name).append("\n#define ").append(name);
    prelude.append("(").append(parameters).append(") ").append(body).append("\n");
  }
  prelude += "#line 1\n";
  on<CreateProgram>([prelude](CreateProgram& call) {
    if (call.count == 0 || call.strings == nullptr) return call.run();
    std::vector<const char*> strings{prelude.c_str()};
    strings.insert(strings.end(), call.strings, call.strings + call.count);
    std::vector<size_t> lengths{0};
    if (call.lengths != nullptr) lengths.insert(lengths.end(), call.lengths, call.lengths + call.count);
    lengths.resize(strings.size());
    ++call.count;
    call.strings = strings.data();
    call.lengths = lengths.data();
    return call.run();
  });
}

constexpr Bug atomic_table[] = {
    {"atomic_min_is_max", data, "atomic_fetch_min computes the maximum.",
     [] {
       redefine({"atomic_fetch_min", "atomic_fetch_min_explicit"}, "p, v, ...", "atomic_fetch_max(p, v)");
     }},
    {"atomic_xor_is_or", data, "atomic_fetch_xor computes an inclusive or.",
     [] {
       redefine({"atomic_fetch_xor", "atomic_fetch_xor_explicit"}, "p, v, ...", "atomic_fetch_or(p, v)");
     }},
    {"atomic_sub_returns_new_value", data, "atomic_fetch_sub returns the value after the subtraction.",
     [] {
       redefine({"atomic_fetch_sub", "atomic_fetch_sub_explicit"}, "p, v, ...",
                "({ __typeof__(atomic_load(p)) v_ = (v); atomic_fetch_add(p, -v_) - v_; })");
     }},
    {"atomic_compare_exchange_always_stores", data,
     "A strong compare-and-exchange stores its value even when the comparison fails.",
     [] {
       redefine({"atomic_compare_exchange_strong", "atomic_compare_exchange_strong_explicit"}, "p, e, v, ...",
                "({ __typeof__(*(e)) e_ = *(e); *(e) = atomic_exchange(p, v); *(e) == e_; })");
     }},
    {"atomic_add_not_atomic", data,
     "atomic_fetch_add is a load and a later store, so that concurrent additions are lost.",
     [] {
       redefine({"atomic_fetch_add", "atomic_fetch_add_explicit"}, "p, v, ...",
                "({ __typeof__(p) p_ = (p); __typeof__(atomic_load(p_)) old_ = atomic_load(p_);"
                " for (int i_ = 0; i_ < 256; ++i_) atomic_load(p_);"
                " atomic_store(p_, old_ + (v)); old_; })");
     }},
};

}  // namespace

std::span<const Bug> atomic_bugs() { return atomic_table; }

}  // namespace faulty
