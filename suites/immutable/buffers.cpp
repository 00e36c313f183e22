// cl_ext_immutable_memory_objects: buffers that can be read in every way, and changed in none.
#include "suites/host_ptr/buffers.hpp"
#include "suites/rectangle.hpp"
#include "suites/sections.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

void need_immutables(const Case& test) {
  need(test.device().has("cl_ext_immutable_memory_objects"), "the device lacks cl_ext_immutable_memory_objects");
}

Memory& immutable(Case& test) {
  need_immutables(test);
  return test.allocate(Case::usual_size, CL_MEM_IMMUTABLE_EXT);
}

Kinds kinds_with_contents() {
  return any::copied_buffer | kinds_with(trait::copied | trait::host_allocated) | any::host_ptr_buffer;
}

const Rule keeps_first_contents{
    "immutable.keeps_contents", FaultClass::data, section::immutable, "1.2",
    "An immutable buffer and its sub-buffers, which inherit the flag, give their first contents to every reader."};

// An immutable buffer can be read in every way.
SCENARIO(immutable, readers, keeps_first_contents,
         over(kinds_with_contents()).with(Parameters<bool>{{"whole", false}, {"sub_buffer", true}})) {
  Memory& whole = immutable(*this);
  Memory& memory = parameter() ? sub_buffer_of(*this, whole, {device().base_alignment, 1000}).part : whole;
  const auto flags = cl::query<cl_mem_flags>(cl::api::clGetMemObjectInfo, memory.buffer(), CL_MEM_FLAGS);
  expect_value(flags & CL_MEM_IMMUTABLE_EXT, CL_MEM_IMMUTABLE_EXT, FaultClass::query, "clGetMemObjectInfo",
               "CL_MEM_IMMUTABLE_EXT in CL_MEM_FLAGS");

  Traffic& traffic = keep_new<Traffic>(*this, memory);
  for (const cl_mem_migration_flags place : {CL_MIGRATE_MEM_OBJECT_HOST, 0}) {
    for (const Use use : uses_of(memory.kind(), [](Use each) { return !writes(each); }))
      traffic.expect_right(queue(), use);
    memory.migrate(later(), place);
  }
  memory.expect_everywhere();
}

using Tampering = cl::Outcome (*)(Case& test, Allocation& target, const Allocation& source, const Byte* host);

template <cl_map_flags flags>
cl::Outcome map_to_change(Case& test, Allocation& target, const Allocation& /*source*/, const Byte* /*host*/) {
  const cl::Made<Byte*> mapped = target.map(test.now(), flags, {0, 64});
  target.unmap_all();
  return mapped;
}

constexpr Triple corner{}, two_rows{16, 2, 1};

const Parameters<Tampering> tamperings{
    {"write",
     [](Case& test, Allocation& target, const Allocation& /*source*/, const Byte* host) {
       return target.write(test.now(), {0, 64}, host);
     }},
    {"write_rect",
     [](Case& test, Allocation& target, const Allocation& /*source*/, const Byte* host) {
       return cl::api::clEnqueueWriteBufferRect(test.queue(), target.buffer(), CL_TRUE, corner.data(), corner.data(),
                                                two_rows.data(), 0, 0, 0, 0, host, 0, nullptr, nullptr);
     }},
    {"copy",
     [](Case& test, Allocation& target, const Allocation& source, const Byte* /*host*/) {
       return target.copy_from(test.later(), {0, 64}, source, 0);
     }},
    {"copy_rect",
     [](Case& test, Allocation& target, const Allocation& source, const Byte* /*host*/) {
       return cl::api::clEnqueueCopyBufferRect(test.queue(), source.buffer(), target.buffer(), corner.data(),
                                               corner.data(), two_rows.data(), 0, 0, 0, 0, 0, nullptr, nullptr);
     }},
    {"fill",
     [](Case& test, Allocation& target, const Allocation& /*source*/, const Byte* host) {
       return target.fill(test.later(), {0, 64}, host, 4);
     }},
    {"map_write", map_to_change<CL_MAP_WRITE>},
    {"map_invalidate", map_to_change<CL_MAP_WRITE_INVALIDATE_REGION>}};

const Rule refuses_changes{"immutable.refuses_changes", FaultClass::error_code, section::immutable, "1.2",
                           "A write, copy, fill or map for writing gives CL_INVALID_OPERATION on an immutable buffer "
                           "and on its sub-buffers, and changes nothing."};

// Every command that would change an immutable buffer is refused.
SCENARIO(immutable, change, refuses_changes, over(kinds_with_contents()).with(tamperings)) {
  Memory& whole = immutable(*this);
  const Memory& source = allocate();
  for (Memory* target : {&whole, &sub_buffer_of(*this, whole, {0, 1000}).part})
    expect_error(parameter()(*this, target->raw(), source.raw(), source.expected().data()), CL_INVALID_OPERATION);
  whole.expect_read_gives();
}

const Rule refuses_flags{
    "immutable.refuses_flags", FaultClass::error_code, section::immutable, "1.2",
    "An immutable buffer needs first contents, and neither it nor a sub-buffer can have a flag that allows writing: "
    "CL_INVALID_VALUE. clSVMAlloc gives NULL for the flag."};

// An immutable buffer with a flag for writing is refused.
SCENARIO(immutable, flags, refuses_flags,
         over(any::copied_buffer | any::host_ptr_buffer)
             .with(Parameters<cl_mem_flags>{{"read_write", CL_MEM_READ_WRITE},
                                            {"write_only", CL_MEM_WRITE_ONLY},
                                            {"host_write_only", CL_MEM_HOST_WRITE_ONLY}})) {
  const Memory& parent = immutable(*this);
  const HostBlock& host = keep(pattern(64, Placement{page_size()}));
  for (const cl::Made<cl_mem>& made :
       {cl::api::clCreateBuffer(context().get(), CL_MEM_IMMUTABLE_EXT | kind().flags | parameter(), 64, host.data()),
        make_sub_buffer(parent.buffer(), {0, 64}, parameter())}) {
    keep(cl::Buffer(made.value));
    expect_error(made, CL_INVALID_VALUE);
  }
}

// Immutable memory with no initial contents is refused.
SCENARIO(immutable, no_contents, refuses_flags, over(any::plain_buffer | any::pinned_buffer | any::coarse_svm)) {
  need_immutables(*this);
  if (kind().has(trait::buffer_calls)) {
    const cl::Made<cl_mem> made =
        cl::api::clCreateBuffer(context().get(), CL_MEM_IMMUTABLE_EXT | kind().flags, 64, nullptr);
    keep(cl::Buffer(made.value));
    return expect_error(made, CL_INVALID_VALUE);
  }
  void* const pointer = kind().allocate({context().get(), context().device(), 64, 0, CL_MEM_IMMUTABLE_EXT}).value;
  kind().free(context().get(), pointer);
  expect_address(pointer, nullptr, FaultClass::error_code, "clSVMAlloc", "the pointer");
}

}  // namespace
}  // namespace svmcheck
