// clSVMAlloc, clSVMFree and clEnqueueSVMFree.
#include <algorithm>

#include "suites/bare_memory.hpp"
#include "suites/boundaries.hpp"
#include "suites/callbacks.hpp"
#include "suites/ordering/holding.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Rule aligned{
    "svm_alloc.alignment", FaultClass::data, section::svm_alloc, "2.0",
    "clSVMAlloc aligns as it is asked, up to the size of the largest type, and to that size when asked for 0."};

// clSVMAlloc returns the alignment asked for.
SCENARIO(svm, alignment, aligned,
         over(any::allocated_svm).with(numbered({0, 1, 2, 4, 8, 16, 32, 64, 128}, "default"))) {
  expect_aligned(*this, parameter());
}

const Rule default_flags{"svm_alloc.default_flags", FaultClass::error_code, section::svm_alloc, "2.0",
                         "clSVMAlloc needs no access flag: CL_MEM_READ_WRITE is the default."};

// clSVMAlloc works with no access flag.
SCENARIO(svm, default_flags, default_flags, over(any::allocated_svm)) {
  expect_true(allocate_bare(*this, {.context = context().get(), .size = 64}).value != nullptr, FaultClass::error_code,
              "clSVMAlloc", "clSVMAlloc with no access flag: expected an address, got NULL.");
}

const Rule distinct{"svm_alloc.distinct", FaultClass::data, section::svm_alloc, "2.0",
                    "Each allocation has all the bytes that were asked for and shares none with another, also when "
                    "others are freed around it."};

// Live allocations never overlap.
SCENARIO(svm, allocations_are_distinct, distinct, over(kinds_with(trait::pointers, trait::host_ptr))) {
  std::vector<Memory*> kept;
  for (int round = 0; round < repetitions(kind()); ++round) {
    const std::size_t size = round % 50 == 7 ? 64_KiB + 1 : 1 + random().below(round % 4 == 0 ? 9000 : 300);
    const std::unique_ptr<Allocation> brief = create_allocation({kind(), context(), queue(), pattern(size)});
    kept.push_back(&allocate(size));
  }
  std::ranges::sort(kept, {}, [](const Memory* memory) { return memory->address(); });
  for (std::size_t i = 0; i < kept.size(); ++i) {
    expect_true(i == 0 || kept[i - 1]->address(kept[i - 1]->size()) <= kept[i]->address(), FaultClass::data,
                "the allocation", "Two live allocations overlap.");
    kept[i]->expect_read_gives();
  }
}

// A new allocation at a freed address owes nothing to the old one.
// A driver that remembers a freed allocation by its address takes the next one there for it.
SCENARIO(svm, address_reused, distinct, over(kinds_with(trait::pointers, trait::host_ptr))) {
  for (const std::size_t size : {1000, 9000, 1000, 70000, 9000}) {
    {
      const std::unique_ptr<Allocation> earlier = create_allocation({kind(), context(), queue(), pattern(size)});
      if (kind().has(trait::maps)) check(earlier->unmap(later(), check(earlier->map(now(), CL_MAP_READ, {0, size}))));
      finish();
    }
    Memory& memory = allocate(size + 64 * random().below(2));
    memory.scramble(later(), memory.whole());
    memory.expect_everywhere();
  }
}

struct BadAllocation {
  cl_svm_mem_flags flags;
  std::size_t size = 64;
  cl_uint alignment = 0;
  bool with_context = true;
};

Named<BadAllocation> refused_when(const char* name, const char* when, BadAllocation request) {
  const Rule rule{std::string("svm_alloc.") + name, FaultClass::error_code, section::svm_alloc, "2.0",
                  std::string("clSVMAlloc returns NULL when ") + when + "."};
  if (!request.with_context) rule.leave_to_loader();
  return {name, request, {}, rule};
}

// clSVMAlloc returns NULL for invalid flags, sizes and alignments.
SCENARIO(errors, svm_alloc, std::nullopt,
         over(any::coarse_svm)
             .with(Parameters<BadAllocation>{
                 refused_when("invalid_context", "the context is not valid",
                              {.flags = CL_MEM_READ_WRITE, .with_context = false}),
                 refused_when("atomics_without_fine_grain",
                              "CL_MEM_SVM_ATOMICS comes without CL_MEM_SVM_FINE_GRAIN_BUFFER",
                              {CL_MEM_READ_WRITE | CL_MEM_SVM_ATOMICS}),
                 refused_when("read_write_and_write_only", "CL_MEM_READ_WRITE comes with CL_MEM_WRITE_ONLY",
                              {CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY}),
                 refused_when("read_write_and_read_only", "CL_MEM_READ_WRITE comes with CL_MEM_READ_ONLY",
                              {CL_MEM_READ_WRITE | CL_MEM_READ_ONLY}),
                 refused_when("read_only_and_write_only", "CL_MEM_READ_ONLY comes with CL_MEM_WRITE_ONLY",
                              {CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY}),
                 refused_when("host_ptr_flag", "the flags hold a buffer's host-pointer flag",
                              {CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR}),
                 refused_when("host_access_flag", "the flags hold a buffer's host-access flag",
                              {CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY}),
                 refused_when("unknown_flag", "the flags hold a bit that means nothing",
                              {CL_MEM_READ_WRITE | cl_svm_mem_flags{1} << 62}),
                 refused_when("size_zero", "the size is zero", {CL_MEM_READ_WRITE, 0}),
                 refused_when("alignment_odd", "the alignment is no power of two", {CL_MEM_READ_WRITE, 64, 24})})) {
  const auto [flags, size, alignment, with_context] = parameter();
  const RawRequest request{with_context ? context().get() : nullptr, nullptr, size, alignment, flags};
  expect_address(allocate_bare(*this, request).value, nullptr, FaultClass::error_code, "clSVMAlloc", "its result");
}

const Rule mixed_endianness{"svm_alloc.mixed_endianness",
                            FaultClass::error_code,
                            section::svm_alloc,
                            "2.0",
                            "clSVMAlloc returns NULL when the context's devices differ in byte order and the driver "
                            "cannot bridge that, or cannot meet the alignment.",
                            "Both are left to what the driver can do, so either outcome is right."};

const Rule free_null{"svm_free.null", FaultClass::data, section::svm_free, "2.0", "clSVMFree of NULL does nothing."};

// clSVMFree of NULL does nothing.
SCENARIO(svm, free_null, free_null, over(any::coarse_svm)) {
  Memory& memory = allocate();
  cl::api::clSVMFree.raw(context().get(), nullptr);
  memory.changed_by("clSVMFree", {});
  memory.expect_everywhere();
}

const Rule storage_returned{"svm_free.returns_storage",
                            FaultClass::data,
                            section::svm_free,
                            "2.0",
                            "clSVMFree, and clEnqueueSVMFree without a callback, give the memory back.",
                            "No query shows free memory, and only exhausting the device would show a leak."};

const Rule free_callback{"svm_enqueued_free.callback", FaultClass::data, section::svm_enqueued_free, "2.0",
                         "clEnqueueSVMFree calls its callback once, with the queue, the pointers as they were at the "
                         "call and the user's data, and frees nothing itself."};

// clEnqueueSVMFree calls its callback once, with the right pointers.
SCENARIO(svm, free_callback, free_callback,
         over(any::svm).with(Parameters<std::size_t>{{"one", 1}, {"three", 3}, {"forty", 40}}).damaging_if_failed()) {
  std::vector<Memory*> memories;
  std::vector<std::uintptr_t> expected{reinterpret_cast<std::uintptr_t>(queue()), parameter()};
  while (memories.size() < parameter())
    expected.push_back(reinterpret_cast<std::uintptr_t>(memories.emplace_back(&allocate(200))->address()));
  const HostBlock& list = keep(HostBlock(bytes_of(expected).subspan(2 * sizeof(void*))));
  Callbacks& log = Callbacks::make();
  const auto note = [](cl_command_queue from, cl_uint count, void** pointers, void* data) {
    auto& calls = *static_cast<Callbacks*>(data);
    calls.add(reinterpret_cast<std::uintptr_t>(from));
    calls.add(count);
    for (cl_uint i = 0; i < count; ++i) calls.add(reinterpret_cast<std::uintptr_t>(pointers[i]));
  };
  HoldCheck hold_check(*this);
  Latch& held = latch();
  cl_event* const freed = event();

  const char* call = check(cl::api::clEnqueueSVMFree(queue(), parameter(), reinterpret_cast<void**>(list.data()), +note,
                                                     log.for_next_call(), 1, held.event(), freed));
  std::fill(list.begin(), list.end(), 0);
  hold_check.expect_held(held, {queue()}, *freed, call, [&] { return !log.seen().empty(); });
  finish();

  const std::vector<std::uintptr_t> seen = log.await(expected.size());
  cl::witness().checked_freed_list(&log, bytes_of(expected).subspan(2 * sizeof(void*)), seen == expected);
  expect_true(seen == expected, FaultClass::data, call,
              "The callback's queue, count and pointers: expected " + ::testing::PrintToString(expected) + ", got " +
                  ::testing::PrintToString(seen) + ".");
  // Had the driver freed them as well, these could take their places.
  for (std::size_t i = 0; i < 8; ++i) allocate(200);
  for (Memory* memory : memories) memory->expect_read_gives();
}

const Rule free_in_turn{"svm_enqueued_free.after_earlier_commands", FaultClass::ordering, section::svm_enqueued_free,
                        "2.0",
                        "Memory that clEnqueueSVMFree frees is still good for the commands before it, and only the "
                        "memory in its list, as that was at the call, is freed."};

// clEnqueueSVMFree waits for the commands before it.
SCENARIO(svm, free_after_use, free_in_turn,
         over(any::allocated_svm)
             .with(Parameters<std::size_t>{{"small", 1000}, {"past_1mib", 1_MiB + 1}})
             .damaging_if_failed()) {
  const std::array doomed{&allocate(parameter()), &allocate(parameter()), &allocate(parameter())};
  Memory& bystander = allocate(parameter());
  const std::span list(reinterpret_cast<void**>(keep(HostBlock(doomed.size() * sizeof(void*))).data()), doomed.size());
  std::vector<const Arrival*> arrivals;
  Latch& held = latch();
  for (std::size_t i = 0; i < doomed.size(); ++i) {
    doomed[i]->scramble(later().behind(held.event()), doomed[i]->whole());
    arrivals.push_back(&doomed[i]->start_read(later(), doomed[i]->whole()));
    list[i] = doomed[i]->address();
  }

  check(cl::api::clEnqueueSVMFree(queue(), list.size(), list.data(), nullptr, nullptr, 0, nullptr, nullptr));
  for (Memory* memory : doomed) memory->raw().give_up();
  std::ranges::fill(list, nullptr);
  list[0] = bystander.address();
  held.open();
  finish();

  for (const Arrival* arrival : arrivals) arrival->expect_right();
  for (std::size_t i = 0; i < 4; ++i) allocate(parameter());
  bystander.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
