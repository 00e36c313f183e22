// Bugs in the compiler and in atomic operations, made by putting text ahead of every program's source.
#include <initializer_list>
#include <string>
#include <vector>

#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

void prepend(const std::string& text) {
  const std::string prelude = text + "#line 1\n";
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

// Macros rather than edits of the text, so that names which a program pastes together are caught too.
std::string macro(const std::string& name, const std::string& parameters, const std::string& body) {
  return "#undef " + name + "\n#define " + name + "(" + parameters + ") " + body + "\n";
}

void redefine(std::initializer_list<const char*> names, const std::string& parameters, const std::string& body) {
  std::string text;
  for (const char* name : names) text += macro(name, parameters, body);
  prepend(text);
}

void cut_operands() {
  std::string text;
  for (const std::string name :
       {"atomic_fetch_and", "atomic_fetch_or", "atomic_fetch_max", "atomic_exchange", "atomic_store"})
    text += macro(name + "_explicit", "p, v, ...", name + "(p, (v) & 0xffff)");
  prepend(text);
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
    {"atomic_operand_cut_to_16_bits", data,
     "Atomic and, or, max, exchange and store keep the low 16 bits of their operand.", cut_operands},
    {"atomic_add_applied_twice", data, "atomic_fetch_add is replayed, and so adds twice.",
     [] { redefine({"atomic_fetch_add_explicit"}, "p, v, ...", "atomic_fetch_add(p, 2 * (v))"); }},
    {"atomic_flag_returns_new_state", data, "atomic_flag_test_and_set returns the flag as it is afterwards.",
     [] { redefine({"atomic_flag_test_and_set_explicit"}, "p, ...", "(atomic_flag_test_and_set(p) || true)"); }},
    {"atomic_acquire_does_not_order", ordering,
     "A kernel goes on past an acquiring load before the store that it waits for.",
     [] {
       redefine({"atomic_load_explicit"}, "p, order, ...", "((order) == memory_order_acquire ? 1 : atomic_load(p))");
     }},
    {"structs_packed_on_device", data, "The device's compiler aligns the members of a struct to 4 bytes at most.",
     [] { prepend("#pragma pack(4)\n"); }},
};

}  // namespace

std::span<const Bug> atomic_bugs() { return atomic_table; }

}  // namespace faulty
