// The list that a migration is given is the caller's again once the call returns.
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule migrates_what_was_named{"open.migration_list_is_reused", FaultClass::data, section::migrating, not_settled,
                                   "A migration that has to wait acts on the memory that its list named at the call."};

// The list given to a migration is overwritten as soon as the call returns.
// The specification says this of wait lists, and not of these. A driver that reads the list late discards the contents
// of the bystander.
SCENARIO(open, migration_list_is_reused, migrates_what_was_named, over(any::plain_buffer | any::coarse_svm)) {
  const bool svm = kind().has(trait::svm_calls);
  Memory& named = allocate();
  Memory& bystander = allocate();
  cl_mem& buffer = keep(named.buffer());
  const void*& pointer = keep<const void*>(svm ? named.address() : nullptr);
  constexpr cl_mem_migration_flags flags = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  Latch& held = latch();

  const char* call =
      svm ? check(cl::api::clEnqueueSVMMigrateMem(queue(), 1, &pointer, nullptr, flags, 1, held.event(), nullptr))
          : check(cl::api::clEnqueueMigrateMemObjects(queue(), 1, &buffer, flags, 1, held.event(), nullptr));
  buffer = bystander.buffer();
  if (svm) pointer = bystander.address();
  held.open();

  named.write(later(), named.whole());
  named.expect_read_gives();
  bystander.changed_by(call, {});
  bystander.expect_read_gives();
}

}  // namespace
}  // namespace svmcheck
