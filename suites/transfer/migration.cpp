// Migration moves memory, and must not change it.
#include <array>

#include "suites/boundaries.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule buffer_migration{"migrate.keeps_contents", FaultClass::data, section::migrating, "1.2",
                            "A buffer holds the same bytes after a migration to the device or to the host."};
const Rule svm_migration{"svm_migrate.keeps_contents", FaultClass::data, section::svm_migrate, "2.1",
                         "SVM holds the same bytes after a migration, of whole allocations or of ranges."};
const Rule usm_migration{"usm_migrate.keeps_contents", FaultClass::data, section::usm, "1.0",
                         "Shared USM holds the same bytes after clEnqueueMigrateMemINTEL."};
const Rule discarding_migration{
    "migrate.undefined_is_confined", FaultClass::data, section::migrating, "1.2",
    "CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED gives up the contents of what it names only, and leaves it usable."};
const Rule migration_residence{"migrate.residence",
                               FaultClass::query,
                               section::migrating,
                               "1.2",
                               "Migrated memory stays on its device until a command moves it away.",
                               "No query tells where memory is."};

// A migration (prefetch) to the device or the host changes no byte.
SCENARIO(transfer, migrate, buffer_migration,
         over(kinds_with(trait::migrates))
             .citing(trait::svm_calls, svm_migration)
             .citing(trait::usm_calls, usm_migration)
             .with(Parameters<cl_mem_migration_flags>{{"to_device", 0}, {"to_host", CL_MIGRATE_MEM_OBJECT_HOST}})) {
  Memory& memory = allocate(std::max(68_KiB, paged(8_KiB)) + 1);
  memory.host_writes(paged({100, 5000}));
  memory.migrate(later(), parameter());
  memory.expect_kernel_sees();

  memory.scramble(later(), memory.whole());
  memory.migrate(later(), parameter());
  memory.expect_host_sees();

  memory.write(later(), paged({3000, 5000}));
  memory.migrate(later(), parameter());
  memory.expect_everywhere();
}

// A migration that discards one allocation's contents leaves all others alone.
SCENARIO(transfer, migrate_undefined, discarding_migration, over(kinds_with(trait::migrates, trait::usm_calls))) {
  Memory& before = allocate();
  Memory& memory = allocate();
  Memory& after = allocate();

  memory.migrate(later(), CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  memory.stamp(later(), memory.whole());
  // The flag must not outlive its command.
  for (Memory* each : {&before, &memory, &after}) each->migrate(later(), 0);

  for (Memory* each : {&before, &memory, &after}) each->expect_everywhere();
}

// One call migrates buffers of several kinds.
SCENARIO(transfer, migrate_several_buffers, buffer_migration,
         once().with(Parameters<cl_mem_migration_flags>{{"to_device", 0}, {"to_host", CL_MIGRATE_MEM_OBJECT_HOST}})) {
  std::vector<Memory*> memories;
  std::vector<cl_mem> buffers;
  for (const Kind* each : kinds_with(trait::buffer_calls, trait::pointers)) {
    Memory& memory = *memories.emplace_back(&allocate(*each));
    memory.scramble(later(), memory.whole());
    buffers.push_back(memory.buffer());
  }
  const HostBlock list(bytes_of(buffers));

  const char* call = check(cl::api::clEnqueueMigrateMemObjects(
      queue(), buffers.size(), reinterpret_cast<cl_mem*>(list.data()), parameter(), 0, nullptr, nullptr));
  finish();

  for (Memory* memory : memories) {
    memory->changed_by(call, {});
    memory->expect_everywhere();
  }
}

struct SvmRanges {
  std::size_t offset;
  std::optional<std::size_t> size;  // Absent: the list of sizes is NULL.
  cl_mem_migration_flags flags;
};

// clEnqueueSVMMigrateMem with ranges inside several allocations.
SCENARIO(transfer, migrate_svm_ranges, svm_migration,
         over(kinds_with(trait::svm_calls | trait::migrates))
             .with(Parameters<SvmRanges>{{"interior_no_sizes", {paged(4097), std::nullopt, 0}},
                                         {"interior_size_zero", {paged(4097), 0, 0}},
                                         {"part", {100, paged(4000), 0}},
                                         {"part_to_host", {paged(4096), paged(4096), CL_MIGRATE_MEM_OBJECT_HOST}},
                                         {"to_the_last_byte", {Case::usual_size - 1, 1, 0}},
                                         {"part_undefined", {1001, 3000, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}}})) {
  const auto [offset, size, flags] = parameter();
  const std::array memories{&allocate(), &allocate(), &allocate()};
  std::vector<const void*> pointers;
  for (Memory* memory : memories) {
    memory->scramble(later(), memory->whole());
    pointers.push_back(memory->address(offset));
  }
  const HostBlock& pointer_list = keep(HostBlock(bytes_of(pointers)));
  const HostBlock& size_list = keep(HostBlock(bytes_of(std::vector(pointers.size(), size.value_or(0)))));

  const char* call = check(cl::api::clEnqueueSVMMigrateMem(
      queue(), pointers.size(), reinterpret_cast<const void**>(pointer_list.data()),
      size ? reinterpret_cast<std::size_t*>(size_list.data()) : nullptr, flags, 0, nullptr, nullptr));

  for (Memory* memory : memories) {
    if (flags == CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) memory->write(later(), {offset, size.value_or(0)});
    memory->changed_by(call, {});
    memory->expect_everywhere();
  }
}

// After the host has written all of an allocation, a part is migrated (prefetch), and a kernel reads all.
SCENARIO(transfer, migrate_part_after_host_writes, svm_migration,
         over(kinds_with(trait::svm_calls | trait::migrates))) {
  need(device().version >= 210, "clEnqueueSVMMigrateMem needs OpenCL 2.1");
  Memory& memory = allocate(4 * page_size());
  for (const Range part : {Range{0, page_size()}, Range{3 * page_size(), page_size()}, Range{page_size() + 8, 64}}) {
    memory.scramble(later(), memory.whole());
    memory.host_writes(memory.whole());
    const char* call = check(cl::api::clEnqueueSVMMigrateMem(
        queue(), 1, &keep<const void*>(memory.address(part.offset)), &keep(part.size), 0, 0, nullptr, nullptr));
    memory.changed_by(call, {});
    memory.expect_kernel_sees();
  }
}

}  // namespace
}  // namespace svmcheck
