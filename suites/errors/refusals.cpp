#include "suites/errors/refusals.hpp"

#include "harness/cl/names.hpp"
#include "suites/images/image.hpp"

namespace svmcheck {
namespace {

const Rule leaves_no_trace{"errors.valid_calls_go_on", FaultClass::error_code, section::transfers, "1.0",
                           "After an invalid call has been refused, valid calls on its queue and memory succeed."};

// A wrong code has been reported already, and is the likely cause of a refusal that follows it.
void expect_no_trace(Memory& memory, cl::Outcome invalid, bool right_code) {
  memory.raw().unmap_all();
  memory.changed_by(invalid.call, {});
  try {
    memory.expect_read_gives();
  } catch (const cl::Refused& refused) {
    const std::string message = std::string("An invalid ") + invalid.call +
                                " was refused, as it must be, but then a valid read was too. " + refused.what();
    if (right_code) report({FaultClass::error_code, refused.call(), message, std::nullopt, true, leaves_no_trace.id()});
  }
}

// Valid calls work as before after an invalid one.
SCENARIO(errors, valid_calls_go_on, leaves_no_trace, over(any::plain_buffer)) {
  Memory& memory = allocate();
  const cl::Outcome outcome = memory.raw().read(now(), {usual_size, 1}, keep(pattern(1)).data());
  if (outcome.ok()) return not_tested("the driver accepted the invalid read");
  expect_no_trace(memory, outcome, true);
}

}  // namespace

cl::On enqueued(Case& test, Way way) {
  const cl::On on = way == Way::blocking || way == Way::blocking_with_event ? test.now() : test.later();
  return way == Way::with_event || way == Way::blocking_with_event ? on.signalling(test.event()) : on;
}

cl_mem Attempt::foreign_buffer() const {
  return test.keep(cl::Buffer(check(cl::api::clCreateBuffer(test.context().sibling().get(), 0, size, nullptr)))).get();
}

cl_mem Attempt::image() const { return test.keep_new<Image>(test, CL_MEM_OBJECT_IMAGE2D, 0).get(); }

cl::Outcome Attempt::make(const char* call, const std::function<bool(cl_int*)>& maker) const {
  if (way == Way::no_errcode) return {call, maker(nullptr) ? CL_SUCCESS : expected};
  cl_int code = 1;
  const bool made = maker(&code);
  expect_true(!made || code == CL_SUCCESS, FaultClass::error_code, call,
              std::string(call) + " returned an error, and an object too.");
  return {call, code};
}

Misuse a_read(Range range) {
  return [=](const Attempt& a) { return a.memory().read(a.on, range, a.host); };
}

Misuse a_write(Range range) {
  return [=](const Attempt& a) { return a.memory().write(a.on, range, a.host); };
}

Misuse a_copy_within(std::size_t from, std::size_t to) {
  return [=](const Attempt& a) { return a.memory().copy_from(a.on, {to, 64}, a.memory(), from); };
}

Misuse a_migration(cl_mem_migration_flags flags) {
  return [=](const Attempt& a) { return a.memory().migrate(a.on, flags); };
}

Misuse a_query(cl_uint name, std::size_t room) {
  return [=](const Attempt& a) {
    return a.test.kind().has(trait::usm_calls)
               ? cl::api::clGetMemAllocInfoINTEL(a.context(), a.memory().address(), name, room, a.host, nullptr)
               : cl::api::clGetMemObjectInfo(a.memory().buffer(), name, room, a.host, nullptr);
  };
}

Misuse without_host(Misuse call) {
  return [call = std::move(call)](Attempt a) {
    a.host = nullptr;
    return call(a);
  };
}

Misuse on_memory_with(cl_mem_flags flags, Misuse call) {
  return [flags, call = std::move(call)](Attempt a) {
    a.subject = &a.test.allocate(Attempt::size, flags);
    return call(a);
  };
}

Refusals operator+(Refusals some, const Refusals& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

Parameters<InvalidCall> refusals(const ApiCall& call, const Parameters<Way>& ways, const Refusals& rows) {
  Parameters<InvalidCall> all;
  for (const Refusal& row : rows) {
    const bool own_since = row.since != nullptr && (*row.since == '\0' || std::string_view(row.since) > call.since);
    const Rule rule =
        call.rule(row.name, FaultClass::error_code, "gives " + cl::error_name(row.code) + " when " + row.when + ".",
                  own_since ? row.since : nullptr);
    if (row.first_handle_null) rule.leave_to_loader();
    for (const Named<Way>& way : ways)
      all.push_back({row.name + (way.name.empty() ? "" : "." + way.name), {row, way.value}, {}, rule});
  }
  return all;
}

void attempt(Case& test, const InvalidCall& invalid) {
  const HostBlock& host = test.keep(test.pattern(2 * Attempt::size, Placement{page_size()}));
  const Attempt attempt{test,
                        invalid.way,
                        invalid.refusal.code,
                        enqueued(test, invalid.way),
                        test.has_kind() ? &test.allocate(Attempt::size) : nullptr,
                        host.data()};

  const cl::Outcome outcome = invalid.refusal.call(attempt);

  expect_error(outcome, invalid.refusal.code);
  if (outcome.ok() || attempt.subject == nullptr) return;
  expect_no_trace(*attempt.subject, outcome, outcome.code == invalid.refusal.code);
}

}  // namespace svmcheck
