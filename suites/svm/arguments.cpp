// Pointers as kernel arguments.
#include "suites/boundaries.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule svm_argument{
    "svm_argument.any_offset", FaultClass::data, section::svm_arguments, "2.0",
    "A kernel's SVM argument may point anywhere in an allocation, and the kernel gets that very address."};
const Rule usm_argument{
    "usm_argument.any_offset", FaultClass::data, section::usm, "1.0",
    "A kernel's USM argument may point anywhere in an allocation, and the kernel gets that very address."};
const Rule address_argument{
    "device_address_argument.any_offset", FaultClass::data, section::device_address, "3.0",
    "A kernel's device-address argument may point anywhere in its buffer, and the kernel gets that very address."};

const auto pointer_arguments = over(kinds_with(trait::pointers, trait::host_ptr))
                                   .citing(trait::usm_calls, usm_argument)
                                   .citing(trait::buffer_calls, address_argument);

// A kernel argument points into the middle of an allocation.
SCENARIO(svm, interior_argument, svm_argument,
         pointer_arguments.with(Parameters<Part>{{"start", {Case::usual_size, {0, 100}}},
                                                 {"offset_1", {Case::usual_size, {1, 100}}},
                                                 {"offset_64", {Case::usual_size, paged({64, 8000})}},
                                                 {"offset_4097", {Case::usual_size, paged({4097, 100})}},
                                                 {"last_byte", {Case::usual_size, {Case::usual_size - 1, 1}}},
                                                 {"past_1mib", {1_MiB + 300, {1_MiB + 4, 200}}}})) {
  const auto [whole, range] = parameter();
  Memory& memory = allocate(whole);

  memory.scramble_with(scrambler(*this).with(PointerInto{memory, range.offset}), later(), range, range.offset);

  memory.expect_host_sees();
}

// Two kernel arguments point into the same allocation.
SCENARIO(svm, two_arguments_in_one_allocation, svm_argument, pointer_arguments) {
  Memory& memory = allocate();
  const char* call = kernel("bytes.cl", "gather")
                         .with(PointerInto{memory, 3}, PointerInto{memory, paged(5000)}, 0U, 3000U, 1U, 3000U)
                         .run(later(), 3000);
  memory.given_by(call, memory.expected().part({3, 3000}), paged(5000));
  memory.expect_host_sees();
}

const Rule constant_argument{"svm_argument.constant", FaultClass::data, section::svm_arguments, "2.0",
                             "An SVM or USM pointer may be given for a pointer to constant memory too."};

// A shared pointer is passed as a __constant kernel argument.
SCENARIO(svm, constant_argument, constant_argument, over(kinds_with(trait::pointers, trait::buffer_calls))) {
  // The least constant buffer that the embedded profile allows.
  Memory& memory = allocate(1_KiB);
  Memory& seen = allocate(kind_named("buffer"), 700);
  Launch& gather = kernel("bytes.cl", "gather_constant").with(PointerInto{memory, 256}, seen, seen.size());
  for (int round = 0; round < 2; ++round) {
    memory.host_writes(memory.whole());
    seen.given_by(gather.run(later(), seen.size()), memory.expected().part({256, seen.size()}));
    seen.expect_read_gives();
  }
}

const Rule argument_stays{
    "svm_argument.stays_until_changed", FaultClass::data, section::svm_arguments, "1.0",
    "An argument holds for every later launch, whatever has become of the memory's contents, until it is set anew."};

// A kernel argument stays set over several launches, and sees each new content.
SCENARIO(svm, argument_stays, argument_stays, over(all_kinds())) {
  Memory& memory = allocate();
  Launch& launch = scrambler(*this).with(memory);
  for (int round = 0; round < 4; ++round) {
    memory.scramble_with(launch, later(), memory.whole());
    if (round % 2 == 0) memory.host_writes({1000, 3000});
    if (round % 2 == 1) memory.write(later(), paged({2000, 3000}));
  }
  memory.expect_everywhere();
}

// A kernel's pointer argument changes between launches.
// One kernel object goes from allocation to allocation, to another place in the same one, and to a plain buffer.
SCENARIO(svm, argument_changes, argument_stays, over(kinds_with(trait::pointers))) {
  const std::array memories{&allocate(512), &allocate(512), &allocate(kind_named("buffer"), 512)};
  Launch& launch = scrambler(*this);
  for (int round = 0; round < repetitions(kind()); ++round) {
    Memory& memory = *memories.at(round < 6 ? round / 2 : random().below(3));
    const std::size_t offset = memory.kind().has(trait::pointers) ? random().below(256) : 0;
    if (memory.kind().has(trait::pointers)) launch.with(PointerInto{memory, offset});
    if (!memory.kind().has(trait::pointers)) launch.with(memory);
    memory.scramble_with(launch, later(), {offset, 256}, offset);
  }
  for (Memory* memory : memories) memory->expect_host_sees();
}

const Rule argument_captured{
    "svm_argument.captured_at_enqueue", FaultClass::ordering, section::svm_arguments, "1.0",
    "A launch uses the arguments that were set when it was enqueued, however much later it runs."};

// A pending launch keeps the arguments that it was enqueued with.
SCENARIO(svm, argument_captured, argument_captured, over(any::transfer_path | any::system_svm)) {
  const std::array memories{&allocate(), &allocate(), &allocate()};
  Launch& launch = scrambler(*this);
  Latch& held = latch();

  memories[0]->scramble_with(launch.with(*memories[0]), later().behind(held.event()), paged({0, 5000}));
  memories[1]->scramble_with(launch.with(*memories[1]), later(), {100, 3000});
  launch.with(*memories[2]);
  held.open();

  for (Memory* memory : memories) memory->expect_host_sees();
}

const Rule clone_arguments{"clone.copies_arguments", FaultClass::data, section::cloning, "2.1",
                           "A clone starts with its source's pointer arguments, and from then on each has its own."};

// clCloneKernel copies SVM pointer arguments.
SCENARIO(svm, clone_copies_arguments, clone_arguments, over(any::svm)) {
  Memory& first = allocate();
  Memory& second = allocate();
  Launch& source = scrambler(*this).with(PointerInto{first, 100});
  Launch& clone = keep_new<Launch>(context(), source.clone());
  source.with(second);

  first.scramble_with(clone, later(), paged({100, 5000}), 100);
  clone.with(first);
  second.scramble_with(source, later(), paged({0, 5000}));

  first.expect_host_sees();
  second.expect_host_sees();
}

const Rule concurrent_kernels{
    "svm.concurrent_kernels", FaultClass::data, section::svm, "2.0",
    "Kernels on one device may work on one SVM allocation at the same time, coarse-grained too."};

// Kernels on several queues write different parts of one SVM allocation at once.
SCENARIO(svm, concurrent_kernels, concurrent_kernels, over(kinds_with(trait::svm_calls))) {
  Memory& memory = allocate();
  const std::array queues{make_queue(), make_queue(), make_queue()};
  Latch& start = latch();
  for (std::size_t i = 0; i < queues.size(); ++i)
    memory.scramble(cl::On{queues[i]}.behind(start.event()), paged({i * 2001, 2001}));

  start.open();
  for (cl_command_queue each : queues) check(cl::api::clFlush(each));
  for (cl_command_queue each : queues) check(cl::api::clFinish(each));

  memory.expect_everywhere();
}

const Rule host_to_host{"svm_memcpy.host_to_host", FaultClass::data, section::svm_memcpy, "2.0",
                        "Both ends of clEnqueueSVMMemcpy may be plain host memory."};

// clEnqueueSVMMemcpy copies between two ordinary host pointers.
SCENARIO(svm, copy_from_host_to_host, host_to_host, over(any::coarse_svm)) {
  const HostBlock& source = keep(pattern(paged(5001)));
  const HostBlock& destination = keep(HostBlock(source.size()));
  poison(destination, source);

  const char* call = check(cl::api::clEnqueueSVMMemcpy(queue(), CL_TRUE, destination.data(), source.data(),
                                                       source.size(), 0, nullptr, nullptr));

  expect_bytes(destination, source, {call, "the host received"});
  expect_guards(destination.damage(), call);
}

}  // namespace
}  // namespace svmcheck
