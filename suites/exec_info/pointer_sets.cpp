// The sets of pointers that declare memory which is no argument.
#include <future>

#include "suites/boundaries.hpp"
#include "suites/chase/elements.hpp"
#include "suites/exec_info/indirect.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds declarable = kinds_with(trait::declared, trait::view);
const Kinds one_of_each_set = any::allocated_svm | any::device_usm | any::addressed_buffer;
const auto declaring =
    over(declarable).citing(trait::usm_calls, usm_declared).citing(trait::buffer_calls, addresses_declared);

// A kernel follows pointers into other allocations, which clSetKernelExecInfo declares.
// The classic program: the second allocation is no argument. Then several of them.
SCENARIO(exec_info, elements, svm_declared,
         declaring.with(Parameters<std::size_t>{{"second_allocation", 1}, {"several_allocations", 5}})) {
  sum_elements(*this, 64, parameter(), &Launch::declare);
}

// Exec info with one pointer, a few and hundreds.
SCENARIO(exec_info, count, svm_declared,
         declaring.with(numbered({1, 2, 3, 9, 33}))
             .with(Parameters<std::size_t>{{"257", 257, any::allocated_svm | any::device_usm}})) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), parameter()));
  indirect.run_and_check(indirect.kernel().declare(indirect.targets()));
}

// Exec info for allocations from a few pages to megabytes.
SCENARIO(exec_info, size, svm_declared,
         declaring.with(Parameters<std::size_t>{
             {"past_page", paged(8_KiB + 1)}, {"past_64kib", 128_KiB + 1}, {"past_1mib", 2_MiB + 1}})) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2, parameter()));
  indirect.run_and_check(indirect.kernel().declare(indirect.targets()));
}

// A kernel finds its declared pointers in a plain buffer.
// No argument of the kernel is a shared pointer at all.
SCENARIO(exec_info, table_in_a_buffer, svm_declared, declaring) {
  Indirect indirect(*this, kind_named("buffer"), allocate_several(*this, kind(), 2));
  indirect.run_and_check(indirect.kernel().declare(indirect.targets()));
}

// Exec info declares a read-only SVM allocation.
SCENARIO(exec_info, read_only_allocation, svm_declared, over(any::allocated_svm)) {
  Indirect indirect(*this, kind(), {&allocate(300, CL_MEM_READ_ONLY), &allocate(300)}, Indirect::Access::read);
  indirect.run_and_check(indirect.kernel().declare(indirect.targets()));
}

// What a kernel writes through a declared pointer reaches later kernels and copies.
// Nothing but the next kernel looks at what the first one wrote.
SCENARIO(exec_info, writes_reach_later_commands, svm_declared, declaring) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Memory& copy = allocate(300);
  indirect.run(indirect.kernel().declare(indirect.targets()), later());

  indirect.targets()[0]->expect_kernel_sees();
  copy.copy_from(later(), copy.whole(), *indirect.targets()[1], 0);
  copy.expect_read_gives();
}

const Rule list_has_its_size{"exec_info.list_has_its_size", FaultClass::data, section::exec_info, "2.0",
                             "param_value_size counts the bytes of a set's list, and the driver reads no further."};

// The driver does not read past the end of the list of pointers.
SCENARIO(exec_info, list_ends_at_a_page, list_has_its_size,
         over(any::coarse_svm | any::device_usm | any::addressed_buffer)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Launch& launch = indirect.kernel().reach(indirect.targets());
  check(launch.declare_pointers(
      kind().declared_by, {indirect.targets()[0]->address(), indirect.targets()[1]->address()}, Launch::List::exact));
  indirect.run_and_check(launch);
}

const Rule any_pointer{
    "exec_info.any_pointer_declares_all", FaultClass::data, section::exec_info, "2.0",
    "One pointer anywhere in an allocation declares all of it; more pointers, or one to an argument, do no harm."};

// A pointer into the middle of an allocation declares all of it.
SCENARIO(exec_info, interior_pointer, any_pointer,
         over(one_of_each_set)
             .with(Parameters<std::size_t>{
                 {"offset_1", 1}, {"middle", paged(4100)}, {"last_byte", Case::usual_size - 1}})) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2, usual_size));
  Launch& launch = indirect.kernel();
  check(launch.declare_pointers(
      kind().declared_by, {indirect.targets()[0]->address(parameter()), indirect.targets()[1]->address(parameter())}));
  indirect.run_and_check(launch);
}

// The same pointer is declared more than once.
SCENARIO(exec_info, repeated_pointers, any_pointer, over(one_of_each_set)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  const std::vector<Memory*>& targets = indirect.targets();
  indirect.run_and_check(
      indirect.kernel().declare({targets[0], targets[0], &indirect.table(), targets[1], targets[0]}));
}

const Rule set_stays{
    "exec_info.set_stays", FaultClass::data, section::exec_info, "2.0",
    "A set holds for every later launch of its kernel, through changes of arguments and of the memory's contents."};

// Exec info stays in force over many launches.
SCENARIO(exec_info, set_stays, set_stays, over(one_of_each_set)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Launch& launch = indirect.kernel().declare(indirect.targets());
  for (int round = 0; round < repetitions(kind()); ++round) {
    indirect.run(launch, later());
    Memory& target = *indirect.targets()[round % 2];
    if (round % 5 == 0) target.host_writes(target.whole());
    if (round % 5 == 1) target.write(later(), target.whole());
    if (round % 5 == 2) target.fill(later(), target.whole(), 4);
    if (round % 5 == 3) target.scramble(later(), target.whole());
    if (round < 10) indirect.expect_right();
  }
  indirect.run_and_check(launch);
}

// Exec info is set before the kernel's arguments, and outlasts their change.
SCENARIO(exec_info, set_before_arguments, set_stays, over(one_of_each_set)) {
  Indirect first(*this, kind(), allocate_several(*this, kind(), 2));
  Indirect second(*this, kind_named("buffer"), first.targets());
  Launch& launch = kernel("pointers.cl", "follow").declare(first.targets());
  first.run_and_check(first.aim(launch));
  second.run_and_check(second.aim(launch));
}

// Exec info is set on one host thread, and the kernel is launched on another.
SCENARIO(exec_info, set_on_another_thread, set_stays, over(one_of_each_set)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 2));
  Launch& launch = indirect.kernel();
  std::async(std::launch::async, [&] { launch.declare(indirect.targets()); }).get();
  indirect.run_and_check(launch);
}

const Rule set_replaced{"exec_info.set_is_replaced", FaultClass::data, section::exec_info, "2.0",
                        "Each call gives the whole set anew: what it names is declared. USM that it leaves out "
                        "may be freed."};

// New exec info replaces the old, with more pointers, fewer or as many.
SCENARIO(exec_info, set_is_replaced, set_replaced,
         over(one_of_each_set)
             .with(Parameters<std::vector<std::size_t>>{
                 {"same_size", {2, 2, 2}}, {"growing", {1, 3, 9}}, {"shrinking", {9, 3, 1}}})) {
  Launch& launch = kernel("pointers.cl", "follow");
  for (const std::size_t count : parameter()) {
    Indirect indirect(*this, kind(), allocate_several(*this, kind(), count));
    indirect.run_and_check(indirect.aim(launch).declare(indirect.targets()));
  }
}

// New exec info differs from the old in its last pointer only.
// The first pointer and the length stay the same, so a driver cannot tell the sets apart by those.
SCENARIO(exec_info, set_changes_in_its_tail, set_replaced, over(one_of_each_set)) {
  Memory& constant = allocate(300);
  Launch& launch = kernel("pointers.cl", "follow");
  for (int round = 0; round < 3; ++round) {
    Indirect indirect(*this, kind(), {&constant, &allocate(300)});
    indirect.run_and_check(indirect.aim(launch).declare(indirect.targets()));
  }
}

const Rule old_svm_set_dropped{"exec_info.old_svm_set_is_dropped", FaultClass::data, section::exec_info, "3.0.17",
                               "SVM that a kernel's new set leaves out may be freed or mapped while the kernel runs."};
const Rule old_addresses_dropped{
    "exec_info.old_address_set_is_dropped", FaultClass::data, section::device_address, not_settled,
    "A buffer that a kernel's new set of device addresses leaves out may be released or mapped while the kernel runs."};

// Memory that is no longer in the exec info can be freed or mapped.
// A driver that only ever adds to the set trips over the freed allocation, or moves the mapped one under the host.
SCENARIO(exec_info, dropped_memory_is_left_alone, set_replaced,
         over(one_of_each_set)
             .citing(trait::svm_calls, old_svm_set_dropped)
             .citing(trait::buffer_calls, old_addresses_dropped)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 1));
  Memory& dropped = allocate();
  Launch& launch = indirect.kernel();
  {
    const std::unique_ptr<Allocation> freed = create_allocation({kind(), context(), queue(), pattern(1_MiB)});
    check(launch.declare_pointers(kind().declared_by, {freed->address(), dropped.address()}));
    launch.declare(indirect.targets());
  }
  std::optional<Mapping> mapping;
  if (kind().has(trait::maps)) mapping = dropped.map(now(), CL_MAP_WRITE, dropped.whole()).write();

  indirect.run_and_check(launch);

  if (mapping) mapping->unmap(later());
  dropped.expect_everywhere();
}

const Rule empty_set{"exec_info.empty_set", FaultClass::error_code, section::exec_info, "3.0.17",
                     "A size of zero with a NULL list is a valid, empty set."};

// Exec info with no pointers is accepted.
SCENARIO(exec_info, empty_set, empty_set, over(any::coarse_svm)) {
  Indirect indirect(*this, kind(), allocate_several(*this, kind(), 1));
  Indirect nothing(*this, kind(), {});
  Launch& launch = nothing.kernel().declare(indirect.targets());

  check(launch.declare_pointers(CL_KERNEL_EXEC_INFO_SVM_PTRS, {}));

  nothing.run_and_check(launch);
  indirect.run_and_check(indirect.aim(launch).declare(indirect.targets()));
}

const Rule own_set{"exec_info.each_kernel_has_its_own", FaultClass::data, section::exec_info, "2.0",
                   "Each kernel object has a set of its own, also when two are of the same function."};

// Two kernel objects each keep their own exec info.
SCENARIO(exec_info, each_kernel_has_its_own, own_set, over(one_of_each_set)) {
  Indirect first(*this, kind(), allocate_several(*this, kind(), 2));
  Indirect second(*this, kind(), allocate_several(*this, kind(), 3));
  Launch& one = first.kernel().declare(first.targets());
  Launch& other = second.kernel().declare(second.targets());
  first.run_and_check(one);
  second.run_and_check(other);
  first.run_and_check(one);
}

const Rule clone_set{"clone.copies_exec_info", FaultClass::data, section::cloning, "2.1",
                     "A clone starts with its source's exec info, and from then on each has its own."};

// clCloneKernel copies the exec info, and then clone and source change apart.
SCENARIO(exec_info, clone, clone_set,
         over(one_of_each_set).with(Parameters<bool>{{"source_changes", true}, {"clone_changes", false}})) {
  Indirect first(*this, kind_named("buffer"), allocate_several(*this, kind(), 2));
  Indirect second(*this, kind_named("buffer"), allocate_several(*this, kind(), 2));
  Launch& source = first.kernel().declare(first.targets());
  Launch& clone = keep_new<Launch>(context(), source.clone());

  second.run_and_check(second.aim(parameter() ? source : clone).declare(second.targets()));

  first.run_and_check(parameter() ? clone : source);
}

const Rule set_captured{"exec_info.captured_at_enqueue", FaultClass::ordering, section::exec_info, "2.0",
                        "A launch uses the set that its kernel had when it was enqueued, however much later it runs."};

// A pending launch keeps the exec info that it was enqueued with.
SCENARIO(exec_info, captured_at_enqueue, set_captured, over(one_of_each_set)) {
  Indirect first(*this, kind(), allocate_several(*this, kind(), 2));
  Indirect second(*this, kind(), allocate_several(*this, kind(), 2));
  Memory& unused = allocate();
  Launch& launch = first.kernel().declare(first.targets());
  Latch& held = latch();

  // What the launch finds in its memory is decided later too.
  first.targets()[0]->write(later().behind(held.event()), first.targets()[0]->whole());
  first.run(launch, later());
  second.run(second.aim(launch).declare(second.targets()), later());
  launch.declare({&unused});
  held.open();

  first.expect_right();
  second.expect_right();
}

}  // namespace
}  // namespace svmcheck
