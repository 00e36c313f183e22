// What cl_intel_unified_shared_memory has beyond being three memory kinds.
#include "suites/bare_memory.hpp"
#include "suites/boundaries.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Kinds usm_kinds = kinds_with(trait::usm_calls);
constexpr const char* allocation_info = "clGetMemAllocInfoINTEL";

const Rule usm_aligned{"usm_alloc.alignment", FaultClass::data, section::usm, "1.0",
                       "A USM allocation is aligned as asked, and to the size of the largest type when asked for 0."};

// A USM allocation has the alignment asked for.
SCENARIO(usm, alignment, usm_aligned, over(usm_kinds).with(numbered({0, 4, 64, 128}, "default"))) {
  expect_aligned(*this, parameter());
}

const Rule usm_required{"usm.device_memory_is_required", FaultClass::query, section::usm, "1.0",
                        "A device with the extension can access USM device memory."};

// A device with the USM extension offers device memory.
SCENARIO(usm, device_memory_is_claimed, usm_required, once()) {
  need(device().has("cl_intel_unified_shared_memory"), "the device does not claim cl_intel_unified_shared_memory");
  expect_value(device().usm_device & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL, CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL,
               FaultClass::query, "clGetDeviceInfo", "the access bit of CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL");
}

struct UsmFacts {
  cl_uint type = CL_MEM_TYPE_UNKNOWN_INTEL;
  const void* base = nullptr;
  std::size_t size = 0;
  cl_device_id device = nullptr;
  cl_bitfield flags = 0;
};

void expect_facts(Case& test, const void* pointer, const UsmFacts& facts) {
  const auto ask = [&]<class T>(cl_uint name, T /*type*/) {
    return cl::query<T>(cl::api::clGetMemAllocInfoINTEL, test.context().get(), pointer, name);
  };
  expect_value(ask(CL_MEM_ALLOC_TYPE_INTEL, facts.type), facts.type, FaultClass::query, allocation_info,
               "CL_MEM_ALLOC_TYPE_INTEL");
  expect_address(ask(CL_MEM_ALLOC_BASE_PTR_INTEL, facts.base), facts.base, FaultClass::query, allocation_info,
                 "CL_MEM_ALLOC_BASE_PTR_INTEL");
  expect_value(ask(CL_MEM_ALLOC_SIZE_INTEL, facts.size), facts.size, FaultClass::query, allocation_info,
               "CL_MEM_ALLOC_SIZE_INTEL");
  expect_address(ask(CL_MEM_ALLOC_DEVICE_INTEL, facts.device), facts.device, FaultClass::query, allocation_info,
                 "CL_MEM_ALLOC_DEVICE_INTEL");
  expect_value(ask(CL_MEM_ALLOC_FLAGS_INTEL, facts.flags), facts.flags, FaultClass::query, allocation_info,
               "CL_MEM_ALLOC_FLAGS_INTEL");
}

UsmFacts facts_of(Case& test, const Memory& memory, cl_bitfield flags = 0) {
  cl_device_id device = test.kind().has(trait::one_device) ? test.context().device() : nullptr;
  return {test.kind().usm_type, memory.address(), memory.size(), device, flags};
}

const Rule usm_described{
    "usm_info.describes_allocation", FaultClass::query, section::usm, "1.0",
    "For any pointer into a USM allocation, clGetMemAllocInfoINTEL gives its type, base, size, device and flags."};

// clGetMemAllocInfoINTEL gives an allocation's type, base and size.
SCENARIO(usm, query, usm_described,
         over(usm_kinds).with(Parameters<std::size_t>{{"base", 0}, {"interior", 500}, {"last_byte", 1000}})) {
  allocate(2000);
  const Memory& memory = allocate(1001);
  allocate(3000);
  expect_facts(*this, memory.address(parameter()), facts_of(*this, memory));
}

const Rule usm_unknown{
    "usm_info.unknown_pointer", FaultClass::query, section::usm, "1.0",
    "For a pointer into no USM allocation, clGetMemAllocInfoINTEL succeeds, with CL_MEM_TYPE_UNKNOWN_INTEL and zeros."};

// clGetMemAllocInfoINTEL calls an ordinary host pointer unknown.
SCENARIO(usm, query_unknown_pointer, usm_unknown, over(any::device_usm)) {
  allocate();
  expect_facts(*this, keep(pattern(64)).data(), {});
}

const Rule usm_forgotten{
    "usm_info.freed_pointer", FaultClass::query, section::usm, not_settled,
    "Once USM is freed, clGetMemAllocInfoINTEL calls its addresses unknown. The extension does not "
    "say so outright."};

// clGetMemAllocInfoINTEL forgets an allocation that it was asked about, once that is freed.
SCENARIO(usm, query_after_free, usm_forgotten,
         over(usm_kinds).with(Parameters<bool>{{"free", false}, {"blocking_free", true}})) {
  const Memory& memory = allocate(1001);
  Byte* const address = memory.address();
  finish();
  cl::query<std::size_t>(cl::api::clGetMemAllocInfoINTEL, context().get(), address, CL_MEM_ALLOC_SIZE_INTEL);

  check(parameter() ? cl::api::clMemBlockingFreeINTEL(context().get(), address)
                    : kind().free(context().get(), address));

  memory.raw().give_up();
  expect_facts(*this, address, {});
}

const Rule usm_flags_work{"usm_alloc.flags", FaultClass::data, section::usm, "1.0",
                          "Write-combining and an initial placement change no result, and the flags can be queried."};

// USM allocation flags, such as write-combined, work and are reported.
SCENARIO(usm, allocation_flags, usm_flags_work,
         over(any::shared_usm)
             .with(Parameters<cl_mem_flags>{{"write_combined", CL_MEM_ALLOC_WRITE_COMBINED_INTEL, usm_kinds},
                                            {"placed_on_host", CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL},
                                            {"placed_on_device", CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL}})) {
  Memory& memory = allocate(usual_size, parameter());
  memory.scramble(later(), memory.whole());
  memory.expect_everywhere();
  expect_facts(*this, memory.address(), facts_of(*this, memory, parameter()));
}

const Rule usm_without_device{"usm_shared_alloc.no_device", FaultClass::query, section::usm, "1.0",
                              "Shared USM may be allocated with no device, and is then associated with none."};

// Shared USM is allocated with no device.
SCENARIO(usm, shared_without_device, usm_without_device, over(any::shared_usm)) {
  need((device().usm_cross_device & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) != 0,
       "the device does not claim cross-device shared USM");
  const void* pointer = check(allocate_bare(*this, {.context = context().get(), .size = 1000}));
  expect_facts(*this, pointer, {CL_MEM_TYPE_SHARED_INTEL, pointer, 1000});
}

const Rule usm_free_null{"usm_free.null", FaultClass::error_code, section::usm, "1.0",
                         "Freeing NULL, in either way, succeeds and does nothing."};

// A USM free of NULL succeeds.
SCENARIO(usm, free_null, usm_free_null, over(any::device_usm)) {
  expect_error(cl::api::clMemFreeINTEL(context().get(), nullptr), CL_SUCCESS);
  expect_error(cl::api::clMemBlockingFreeINTEL(context().get(), nullptr), CL_SUCCESS);
}

const Rule blocking_free_waits{"usm_blocking_free.waits", FaultClass::ordering, section::usm, "1.0",
                               "clMemBlockingFreeINTEL waits for the commands that use the memory before it frees it."};

// clMemBlockingFreeINTEL waits for the commands that use the memory.
SCENARIO(usm, blocking_free_waits, blocking_free_waits,
         over(any::device_usm).with(Parameters<bool>{{"kernel", true}, {"copy", false}})) {
  Memory& doomed = allocate();
  Memory& copy = allocate();
  Launch& gather = kernel("bytes.cl", "gather").with(doomed, copy, 0U, usual_size, 1U, usual_size);
  Latch& held = latch();
  const cl::On on = later().behind(held.event());
  const char* call =
      parameter() ? gather.run(on, usual_size) : check(copy.raw().copy_from(on, copy.whole(), doomed.raw(), 0));
  copy.given_by(call, doomed.expected());
  held.open_within(std::chrono::milliseconds(10));
  check(cl::api::clFlush(queue()));

  call = check(cl::api::clMemBlockingFreeINTEL(context().get(), doomed.address()));

  doomed.raw().give_up();
  if (!held.was_waited_for()) {
    // The command must never run now: its memory is gone.
    abandon();
    return report(
        {FaultClass::ordering, call,
         "clMemBlockingFreeINTEL returned while a command that uses the memory was still held by a user event."});
  }
  copy.expect_read_gives();
}

const Rule usm_unclaimed{"usm_alloc.unclaimed_kind",
                         FaultClass::error_code,
                         section::usm,
                         "1.0",
                         "Allocating a kind of USM that the device does not claim, or setting its indirect-access "
                         "flag, gives CL_INVALID_OPERATION.",
                         "It needs a device that has the extension and lacks one of its kinds."};

}  // namespace
}  // namespace svmcheck
