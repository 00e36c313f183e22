// Tables of invalid calls. Each row is one error condition that the specification lists, and so one requirement.
#pragma once

#include <functional>

#include "suites/commands.hpp"

namespace svmcheck {

// Error paths are where drivers crash, and they differ with how the call is made.
enum class Way { plain, with_event, blocking, blocking_with_event, no_errcode };

inline const Parameters<Way> one_way{{"", Way::plain}};
inline const Parameters<Way> creating{{"", Way::plain}, {"no_errcode", Way::no_errcode}};
inline const Parameters<Way> enqueuing{{"plain", Way::plain}, {"with_event", Way::with_event}};
inline const Parameters<Way> perhaps_blocking{{"plain", Way::plain},
                                              {"with_event", Way::with_event},
                                              {"blocking", Way::blocking},
                                              {"blocking_with_event", Way::blocking_with_event}};

cl::On enqueued(Case& test, Way way);

// What a row has to work with. Every row is wrong in one thing only, and by as little as it can be, so that a driver
// which accepts it does little harm.
struct Attempt {
  // No multiple of 16: a range that is a few bytes too long then stays inside any real allocation.
  static constexpr std::size_t size = 4100;

  Case& test;
  Way way;
  cl_int expected;
  cl::On on;
  Memory* subject;  // Of the case's kind, when it has one.
  Byte* host;       // Twice `size` bytes, page-aligned.

  Allocation& memory() const { return subject->raw(); }
  Allocation& other_memory() const { return test.allocate(size).raw(); }
  cl_context context() const { return test.context().get(); }
  cl_mem foreign_buffer() const;
  cl_mem image() const;

  // For a call that makes an object. `maker` is given its errcode_ret, and returns whether there was an object.
  cl::Outcome make(const char* call, const std::function<bool(cl_int*)>& maker) const;

  template <class Call, class... Arguments>
  cl::Outcome make_buffer(const Call& call, Arguments... arguments) const {
    return make(call.name(),
                [&](cl_int* code) { return test.keep(cl::Buffer(call.raw(arguments..., code))).get() != nullptr; });
  }
};

using Misuse = std::function<cl::Outcome(const Attempt& a)>;

// Calls on the case's memory, each in the form that its kind has.
Misuse a_read(Range range = {0, 64});
Misuse a_write(Range range = {0, 64});
Misuse a_copy_within(std::size_t from, std::size_t to);
Misuse a_migration(cl_mem_migration_flags flags);
Misuse a_query(cl_uint name, std::size_t room);
// The same call with NULL at the host's end, or on memory that was made with these flags.
Misuse without_host(Misuse call);
Misuse on_memory_with(cl_mem_flags flags, Misuse call);

struct Refusal {
  const char* name;
  cl_int code;
  const char* when;
  Misuse call;
  const char* since = nullptr;  // Where it may be later than the call.
  bool first_handle_null = false;
};

inline Refusal without_handle(Refusal row) {
  row.first_handle_null = true;
  return row;
}

using Refusals = std::vector<Refusal>;

Refusals operator+(Refusals some, const Refusals& more);

struct InvalidCall {
  Refusal refusal;
  Way way;
};

Parameters<InvalidCall> refusals(const ApiCall& call, const Parameters<Way>& ways, const Refusals& rows);

// Makes the call, and checks its code, and that a refused call has left the memory alone.
void attempt(Case& test, const InvalidCall& invalid);

#define REFUSALS(name, kinds, ...) \
  SCENARIO(errors, name, std::nullopt, over(kinds).with(refusals(__VA_ARGS__))) { attempt(*this, parameter()); }
// For a call that has its row in suites/commands.cpp under this key.
#define COMMAND_REFUSALS(key, kinds, ...) REFUSALS(key, kinds, enqueue_call(#key), __VA_ARGS__)

}  // namespace svmcheck
