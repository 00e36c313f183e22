// Sub-buffers and buffers over SVM: two names for the same bytes.
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

using Change = void (*)(Case&, Memory&);

const Parameters<Change> changes{
    {"kernel", [](Case& test, Memory& memory) { memory.scramble(test.later(), memory.whole()); }},
    {"write",
     [](Case& test, Memory& memory) {
       memory.write(test.later(), {1, memory.size() - 2});
     }},
    {"fill",
     [](Case& test, Memory& memory) {
       memory.fill(test.later(), {4, memory.size() / 4 * 4 - 8}, 4);
     }},
    {"map", [](Case& test, Memory& memory) {
       memory.map(test.now(), CL_MAP_WRITE, {1, memory.size() - 2}).write().unmap(test.later());
     }}};

// Twice over, since the second round finds whatever each name cached in the first.
void change_each_in_turn(Case& test, const Alias& alias, Change change) {
  for (int round = 0; round < 2; ++round) {
    change(test, alias.whole);
    test.finish();
    alias.whole_changed();
    alias.part.expect_everywhere();

    change(test, alias.part);
    test.finish();
    alias.part_changed();
    alias.whole.expect_everywhere();
  }
}

const Kinds parents = any::buffer_storage | any::copied_buffer | any::buffer_over_svm;

const Rule shares_storage{
    "sub_buffer.shares_storage", FaultClass::data, section::sub_buffers, "1.1",
    "A sub-buffer is its parent's bytes from the origin on: a change through either shows through the other."};

// A sub-buffer and its parent see each other's changes.
SCENARIO(host_ptr, sub_buffer_shares_storage, shares_storage, over(parents).with(changes)) {
  const std::size_t origin = device().base_alignment;
  Memory& parent = allocate(usual_size + origin);
  change_each_in_turn(*this, sub_buffer_of(*this, parent, {origin, 3001}), parameter());
}

// Sub-buffers at small and large origins lie over the right bytes.
SCENARIO(host_ptr, sub_buffer_origin, shares_storage,
         over(parents).with(Parameters<std::size_t>{
             {"zero", 0}, {"page", paged(4096)}, {"past_64kib", 68_KiB}, {"past_1mib", 1_MiB + paged(4096)}})) {
  const std::size_t origin = parameter() / device().base_alignment * device().base_alignment;
  // It ends on the parent's last byte, and is made after the parent has changed on the device.
  Memory& parent = allocate(origin + 1001);
  parent.scramble(later(), parent.whole());
  finish();
  const Alias alias = sub_buffer_of(*this, parent, {origin, 1001});

  alias.part.expect_everywhere();
  alias.part.scramble(later(), alias.part.whole());
  alias.part_changed();
  parent.expect_everywhere();
}

// Two overlapping sub-buffers see each other's changes.
SCENARIO(host_ptr, sub_buffers_overlap, shares_storage, over(parents)) {
  const std::size_t step = device().base_alignment;
  Memory& parent = allocate(usual_size + 2 * step);
  const Alias first = sub_buffer_of(*this, parent, {step, step + 2000});
  const Alias second = sub_buffer_of(*this, parent, {2 * step, paged(4000)});
  for (const Alias* alias : {&first, &second, &first}) {
    alias->whole_changed();
    alias->part.scramble(later(), alias->part.whole());
    alias->part_changed();
  }
  second.whole_changed();
  second.part.expect_everywhere();
  parent.expect_everywhere();
}

const Rule independent_parts{
    "sub_buffer.disjoint_are_independent", FaultClass::data, section::sub_buffers, "1.1",
    "Sub-buffers that do not overlap can be written, mapped and copied between at the same time."};

// Kernels on two queues write neighbouring sub-buffers at once.
SCENARIO(host_ptr, sub_buffers_side_by_side, independent_parts, over(parents)) {
  const std::size_t size = 4 * device().base_alignment;
  Memory& parent = allocate(3 * size);
  const Alias first = sub_buffer_of(*this, parent, {0, size});
  const Alias second = sub_buffer_of(*this, parent, {size, size});
  cl_command_queue other_queue = make_queue();

  first.part.scramble(later(), first.part.whole());
  second.part.scramble({other_queue}, second.part.whole());
  check(cl::api::clFlush(queue()));
  check(cl::api::clFinish(other_queue));
  Mapping one = first.part.map(now(), CL_MAP_WRITE, first.part.whole());
  Mapping other = second.part.map(now(), CL_MAP_WRITE, second.part.whole());
  one.expect_current().write({0, 10}).unmap(later());
  other.expect_current().write({size - 10, 10}).unmap(later());
  // The same offsets in the two are different bytes, and so no overlap.
  second.part.copy_from(later(), {0, size / 2}, first.part, 0);

  first.part_changed();
  second.part_changed();
  parent.expect_everywhere();
}

const Rule svm_under_buffer{
    "create_buffer.over_svm", FaultClass::data, section::creating_buffers, "2.0",
    "A CL_MEM_USE_HOST_PTR buffer over an SVM allocation, or over its start, has that allocation as its storage."};

// A CL_MEM_USE_HOST_PTR buffer over SVM shares its bytes.
SCENARIO(host_ptr, over_svm_shares_storage, svm_under_buffer, over(any::allocated_svm).with(changes)) {
  change_each_in_turn(*this, buffer_over_svm(*this, allocate(), {0, usual_size}), parameter());
}

// A buffer over only the first part of an SVM allocation shares its bytes.
SCENARIO(host_ptr, over_start_of_svm, svm_under_buffer, over(any::allocated_svm)) {
  change_each_in_turn(*this, buffer_over_svm(*this, allocate(), {0, 1001}), changes[0].value);
}

// Releasing a buffer over SVM does not free the SVM.
SCENARIO(host_ptr, svm_outlives_buffer, svm_under_buffer, over(any::allocated_svm)) {
  Memory& svm = allocate();
  check(cl::api::clReleaseMemObject(
      check(cl::api::clCreateBuffer(context().get(), CL_MEM_USE_HOST_PTR, svm.size(), svm.address()))));
  // If the buffer took the allocation with it, these may get its place.
  Memory& next = allocate();
  svm.stamp(later(), svm.whole());
  next.expect_everywhere();
  svm.expect_everywhere();
}

const Rule svm_copied{"create_buffer.copy_of_svm", FaultClass::data, section::creating_buffers, "2.0",
                      "CL_MEM_COPY_HOST_PTR from an SVM allocation makes a copy that goes its own way."};

// A CL_MEM_COPY_HOST_PTR buffer made from SVM is a copy of its own.
SCENARIO(host_ptr, copy_of_svm, svm_copied, over(any::allocated_svm)) {
  Memory& svm = allocate();
  Mapping mapping = svm.map(now(), CL_MAP_READ, svm.whole());
  Memory& copy =
      adopt_buffer(check(cl::api::clCreateBuffer(context().get(), CL_MEM_COPY_HOST_PTR, svm.size(), svm.address())),
                   HostBlock(svm.expected().part(svm.whole())));
  mapping.unmap(later());

  svm.scramble(later(), paged({0, 5000}));
  copy.scramble(later(), paged({3000, 5000}));

  copy.expect_everywhere();
  svm.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
