// Invalid allocations, frees and queries of Intel USM.
#include "suites/errors/refusals.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// A valid allocation of the case's kind, for a row to spoil.
struct UsmRequest {
  std::vector<cl_mem_properties_intel> properties{0};
  std::size_t size = 64;
  cl_uint alignment = 0;
  bool with_context = true;
  bool with_device = true;

  cl::Outcome operator()(const Attempt& a) const {
    const Kind& kind = a.test.kind();
    const RawRequest request{with_context ? a.context() : nullptr,
                             with_device ? a.test.context().device() : nullptr,
                             size,
                             alignment,
                             0,
                             properties.data()};
    return a.make(kind.allocator->call, [&](cl_int* code) {
      void* const made = kind.allocator->allocate(request, code);
      kind.free(a.context(), made);
      return made != nullptr;
    });
  }
};

constexpr cl_mem_properties_intel place_on_host = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
constexpr cl_mem_properties_intel place_on_device = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;

// The extension lists the errors for a large alignment and for no bytes, and then calls both questions unresolved.
const Refusals allocation_refusals{
    {"invalid_context", CL_INVALID_CONTEXT, "the context is not valid", UsmRequest{.with_context = false}},
    {"alignment_odd", CL_INVALID_VALUE, "the alignment is no power of two", UsmRequest{.alignment = 12}},
    {"alignment_too_large", CL_INVALID_VALUE, "the alignment is beyond that of the device's largest type",
     UsmRequest{.alignment = 256}, not_settled},
    {"unknown_property", CL_INVALID_PROPERTY, "a property is not one that it knows",
     UsmRequest{.properties = {0x7ffe, 1, 0}}},
    {"unknown_flag", CL_INVALID_PROPERTY, "the allocation flags hold a bit that means nothing",
     UsmRequest{.properties = {CL_MEM_ALLOC_FLAGS_INTEL, cl_mem_properties_intel{1} << 62, 0}}},
    {"repeated_property", CL_INVALID_PROPERTY, "a property is given twice",
     UsmRequest{.properties = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_WRITE_COMBINED_INTEL, CL_MEM_ALLOC_FLAGS_INTEL,
                               CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0}}},
    {"size_zero", CL_INVALID_BUFFER_SIZE, "the size is zero", UsmRequest{.size = 0}, not_settled},
};

const Refusal placement_refused{"placement", CL_INVALID_PROPERTY, "it is given an initial placement",
                                UsmRequest{.properties = {CL_MEM_ALLOC_FLAGS_INTEL, place_on_host, 0}}};

// Invalid calls of clHostMemAllocINTEL.
REFUSALS(usm_host_alloc, any::host_usm, {"usm_host_alloc", "clHostMemAllocINTEL", section::usm, "1.0"}, creating,
         allocation_refusals + Refusals{placement_refused})
// Invalid calls of clDeviceMemAllocINTEL.
REFUSALS(usm_device_alloc, any::device_usm, {"usm_device_alloc", "clDeviceMemAllocINTEL", section::usm, "1.0"},
         creating,
         allocation_refusals + Refusals{placement_refused,
                                        {"invalid_device", CL_INVALID_DEVICE, "the device is not valid",
                                         UsmRequest{.with_device = false}}})
// Invalid calls of clSharedMemAllocINTEL.
REFUSALS(usm_shared_alloc, any::shared_usm, {"usm_shared_alloc", "clSharedMemAllocINTEL", section::usm, "1.0"},
         creating,
         allocation_refusals +
             Refusals{{"both_placements", CL_INVALID_PROPERTY, "it is given both initial placements",
                       UsmRequest{.properties = {CL_MEM_ALLOC_FLAGS_INTEL, place_on_host | place_on_device, 0}}}})

template <auto& give_back>
Refusals free_refusals() {
  return {
      {"invalid_context", CL_INVALID_CONTEXT, "the context is not valid",
       [](const Attempt& a) { return give_back(nullptr, a.memory().address()); }},
      {"not_usm", CL_INVALID_VALUE, "the pointer is the program's own",
       [](const Attempt& a) { return give_back(a.context(), a.host); }},
      {"interior_pointer", CL_INVALID_VALUE, "the pointer lies inside an allocation, and is not its start",
       [](const Attempt& a) {
         Allocation& memory = a.other_memory();
         const cl::Outcome outcome = give_back(a.context(), memory.address() + 64);
         if (outcome.ok()) memory.give_up();
         return outcome;
       }},
  };
}

// Invalid calls of clMemFreeINTEL.
REFUSALS(usm_free, any::device_usm, {"usm_free", "clMemFreeINTEL", section::usm, "1.0"}, one_way,
         free_refusals<cl::api::clMemFreeINTEL>())
// Invalid calls of clMemBlockingFreeINTEL.
REFUSALS(usm_blocking_free, any::device_usm, {"usm_blocking_free", "clMemBlockingFreeINTEL", section::usm, "1.0"},
         one_way, free_refusals<cl::api::clMemBlockingFreeINTEL>())

// Invalid calls of clGetMemAllocInfoINTEL.
REFUSALS(usm_info, any::device_usm, {"usm_info", "clGetMemAllocInfoINTEL", section::usm, "1.0"}, one_way,
         {
             {"invalid_context", CL_INVALID_CONTEXT, "the context is not valid",
              [](const Attempt& a) {
                return cl::api::clGetMemAllocInfoINTEL(nullptr, a.memory().address(), CL_MEM_ALLOC_SIZE_INTEL, 64,
                                                       a.host, nullptr);
              }},
             {"unknown_name", CL_INVALID_VALUE, "the query is not one that it knows", a_query(0x7ffe, 64)},
             {"short_value", CL_INVALID_VALUE, "the room for the answer is too small",
              a_query(CL_MEM_ALLOC_SIZE_INTEL, 1)},
         })

cl::Outcome advise(const Attempt& a, cl::On on, cl_mem_advice_intel advice = 0) {
  return cl::api::clEnqueueMemAdviseINTEL(on.queue, a.memory().address(), 64, advice, SVMCHECK_EVENTS(on));
}

// Invalid calls of clEnqueueMemAdviseINTEL.
// The extension defines no advice, so no call is surely valid in all else; and it says both that unknown
// advice is an error and that it is ignored.
REFUSALS(usm_advise, any::shared_usm, {"usm_advise", "clEnqueueMemAdviseINTEL", section::usm, not_settled}, enqueuing,
         {
             {"invalid_queue", CL_INVALID_COMMAND_QUEUE, "the queue is not valid",
              [](const Attempt& a) { return advise(a, cl::On{}.signalling(a.on.event)); }},
             {"count_without_list", CL_INVALID_EVENT_WAIT_LIST, "the wait list has a length and is NULL",
              [](const Attempt& a) { return advise(a, a.on.behind(nullptr)); }},
             {"unknown_advice", CL_INVALID_VALUE, "the advice is none that the device knows",
              [](const Attempt& a) { return advise(a, a.on, 0x7ffe0000); }},
         })

}  // namespace
}  // namespace svmcheck
