#include "suites/errors/refusals.hpp"

#include "harness/cl/names.hpp"
#include "suites/host_ptr/image.hpp"

namespace svmcheck {

cl::On enqueued(Case& test, Way way) {
  const cl::On on = way == Way::blocking || way == Way::blocking_with_event ? test.now() : test.later();
  return way == Way::with_event || way == Way::blocking_with_event ? on.signalling(test.event()) : on;
}

cl_mem Attempt::foreign_buffer() const {
  return test.keep(cl::Buffer(check(cl::api::clCreateBuffer(test.context().sibling().get(), 0, size, nullptr)))).get();
}

cl_mem Attempt::image() const { return test.keep_new<Image>(test, CL_MEM_OBJECT_IMAGE2D, 0).get(); }

Parameters<InvalidCall> refusals(const RefusedCall& call, const Parameters<Way>& ways,
                                 const std::vector<Refusal>& rows) {
  Parameters<InvalidCall> all;
  for (const Refusal& row : rows) {
    const Rule rule{std::string(call.key) + "." + row.name, FaultClass::error_code, call.section,
                    row.since != nullptr ? row.since : call.since,
                    std::string(call.name) + " gives " + cl::error_name(row.code) + " when " + row.when + "."};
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
  attempt.memory().unmap_all();
  attempt.subject->changed_by(outcome.call, {});
  attempt.subject->expect_read_gives();
}

}  // namespace svmcheck
