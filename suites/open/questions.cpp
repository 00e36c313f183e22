// Questions that the specification leaves open. Each case expects what a program's author would, and any other
// outcome is only a warning. Those whose names start with `open.unsafe_` may do anything to their process.
#include "suites/chase/addresses.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

Rule open_question(const char* id, FaultClass fault_class, Section section, const char* text) {
  return {std::string("open.") + id, fault_class, section, not_settled, text};
}

const auto on_coarse = over(any::coarse_svm);

// clEnqueueSVMMemcpy with a size of zero.
SCENARIO(open, copy_of_nothing,
         open_question("copy_of_nothing", FaultClass::error_code, section::svm_memcpy,
                       "An SVM copy of 0 bytes succeeds, and does nothing."),
         on_coarse) {
  Memory& memory = allocate();
  check(memory.raw().write(now(), {0, 0}, keep(pattern(64)).data()));
  memory.expect_read_gives();
}

// clEnqueueSVMMemFill with a size of zero.
SCENARIO(open, fill_of_nothing,
         open_question("fill_of_nothing", FaultClass::error_code, section::svm_fill,
                       "An SVM fill of 0 bytes succeeds, and does nothing."),
         on_coarse) {
  Memory& memory = allocate();
  check(memory.raw().fill(later(), {0, 0}, keep(pattern(4)).data(), 4));
  memory.expect_read_gives();
}

// clEnqueueSVMFree with no pointers.
SCENARIO(open, free_of_nothing,
         open_question("free_of_nothing", FaultClass::error_code, section::svm_enqueued_free,
                       "clEnqueueSVMFree of 0 pointers and a NULL list succeeds: no listed error covers it."),
         on_coarse) {
  expect_error(cl::api::clEnqueueSVMFree(queue(), 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr), CL_SUCCESS);
}

// Two maps for reading start at one offset, and differ in size.
SCENARIO(open, read_maps_at_one_offset,
         open_question(
             "read_maps_at_one_offset", FaultClass::data, section::mapped_regions,
             "Two maps for reading at one offset, of different sizes, each show their bytes and can each be unmapped."),
         over(any::plain_buffer | any::host_ptr_buffer | any::coarse_svm)) {
  Memory& memory = allocate();
  memory.scramble(later(), memory.whole());
  Mapping small = memory.map(now(), CL_MAP_READ, {128, 100});
  Mapping large = memory.map(now(), CL_MAP_READ, paged({128, 8000}));
  small.expect_current();
  large.expect_current().unmap(later());
  small.unmap(later());
  memory.expect_kernel_sees();
}

// A CL_MEM_USE_HOST_PTR buffer starts in the middle of an SVM allocation.
SCENARIO(open, unsafe_buffer_inside_svm,
         open_question("buffer_inside_svm", FaultClass::data, section::creating_buffers,
                       "A CL_MEM_USE_HOST_PTR buffer at an address inside an SVM allocation shares its storage."),
         over(any::allocated_svm)) {
  Memory& svm = allocate();
  const Alias alias = buffer_over_svm(*this, svm, paged({4096, 1000}));
  alias.part.scramble(later(), alias.part.whole());
  alias.part_changed();
  svm.expect_read_gives();
}

// A kernel sees a buffer over SVM at the SVM address.
SCENARIO(open, buffer_at_svm_address,
         open_question("buffer_at_svm_address", FaultClass::data, section::creating_buffers,
                       "A kernel sees a buffer over SVM at the host's address."),
         over(any::buffer_over_svm)) {
  const Memory& memory = allocate();
  expect_argument_address(*this, address_noter(*this).with(memory), memory.address());
}

// clSetKernelArgSVMPointer with NULL.
SCENARIO(open, null_svm_argument,
         open_question("null_svm_argument", FaultClass::error_code, section::svm_arguments,
                       "NULL can be set as an SVM argument."),
         on_coarse) {
  expect_error(cl::api::clSetKernelArgSVMPointer(scrambler(*this).get(), 0, nullptr), CL_SUCCESS);
}

// clEnqueueSVMUnmap of a region that was never mapped.
SCENARIO(open, unsafe_unmap_without_map,
         open_question("unmap_without_map", FaultClass::data, section::svm_unmap,
                       "An SVM unmap of a region that was never mapped, accepted or not, leaves the memory as it was."),
         on_coarse.isolated()) {
  Memory& memory = allocate();
  memory.changed_by(memory.raw().unmap(later(), memory.address()).call, {});
  memory.expect_read_gives();
}

// Only where the device claims all of the host's memory: on any other, such a pointer is a wild one.
const auto on_system = over(any::system_svm).isolated();

// clEnqueueSVMMemFill on malloc memory, with system SVM.
SCENARIO(open, unsafe_fill_of_system_memory,
         open_question("fill_of_system_memory", FaultClass::data, section::svm_fill,
                       "With system SVM, memory that is not from clSVMAlloc can be filled."),
         on_system) {
  Memory& memory = allocate();
  memory.fill(later(), paged({128, 4096}), 4);
  memory.expect_host_sees();
}

// clEnqueueSVMMap on malloc memory, with system SVM.
SCENARIO(open, unsafe_map_of_system_memory,
         open_question("map_of_system_memory", FaultClass::data, section::svm_map,
                       "With system SVM, memory that is not from clSVMAlloc can be mapped and unmapped."),
         on_system) {
  Memory& memory = allocate();
  memory.map(now(), CL_MAP_WRITE, paged({128, 4096})).expect_current().write().unmap(later());
  memory.expect_read_gives();
}

// A non-blocking command waits for an event that has failed.
SCENARIO(open, behind_failed_event,
         open_question("behind_failed_event", FaultClass::error_code, section::events,
                       "A command that does not block, behind a failed event, reports the failure: from its call, or "
                       "else from a wait for it."),
         over(any::plain_buffer | any::coarse_svm).isolated()) {
  Memory& memory = allocate();
  Latch& doomed = latch();
  cl_event* const done = event();
  abandon();
  doomed.fail();

  const cl::Outcome enqueued = memory.raw().read(later().behind(doomed.event()).signalling(done), memory.whole(),
                                                 keep(HostBlock(memory.size())).data());

  expect_error(enqueued.ok() ? cl::api::clWaitForEvents(1, done) : enqueued,
               CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

}  // namespace
}  // namespace svmcheck
