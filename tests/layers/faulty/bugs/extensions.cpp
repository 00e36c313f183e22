// Bugs in the calls of Intel USM and of buffer device addresses.
#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/allocations.hpp"
#include "tests/layers/faulty/emulation/registry.hpp"
#include "tests/layers/faulty/extension_calls.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

const void* base_of(const void* pointer) {
  const AllocationRef allocation = allocation_at(pointer);
  return allocation ? allocation->base : pointer;
}

void skew_usm() {
  static Registry<size_t> skews;
  on<UsmDeviceAlloc>([](auto& call) -> void* {
    const size_t extra = call.size == 0 ? 0 : call.alignment / 2;
    call.size += extra;
    auto* base = static_cast<char*>(call.run());
    if (base == nullptr) return nullptr;
    skews.set(base + extra, extra);
    return base + extra;
  });
  edit<UsmFree, UsmBlockingFree>(
      [](auto& call) { call.pointer = static_cast<char*>(call.pointer) - skews.take(call.pointer); });
}

constexpr Bug extension_table[] = {
    {"usm_copy_drops_tail", data, "A USM copy of more than 4 KiB rounds its length down to a multiple of 4.",
     [] {
       edit<UsmCopy>([](auto& call) {
         if (call.size > page) call.size -= call.size % 4;
       });
     }},
    {"usm_fill_two_bytes_stops_short", data,
     "A USM fill with a 2-byte pattern rounds its length down to a multiple of 4.",
     [] {
       edit<UsmFill>([](auto& call) {
         if (call.pattern_size == 2 && call.size > 4 && call.size % 4 == 2) call.size -= 2;
       });
     }},
    {"usm_arg_interior_offset_dropped", data,
     "An argument that points into a USM allocation reaches the kernel as the allocation's base.",
     [] {
       track_allocations();
       edit<SetUsmArg>([](auto& call) { call.pointer = base_of(call.pointer); });
     }},
    {"usm_base_query_echoes_pointer", query,
     "The base address of a USM allocation is reported as the pointer that was asked about.",
     [] {
       misreport<GetUsmInfo, const void*>(CL_MEM_ALLOC_BASE_PTR_INTEL, [](auto& call, const void* base) {
         return base != nullptr ? call.pointer : base;
       });
     }},
    {"usm_size_query_rounded_to_page", query, "The size of a USM allocation is reported rounded up to a page.",
     [] {
       misreport<GetUsmInfo, size_t>(CL_MEM_ALLOC_SIZE_INTEL,
                                     [](auto&, size_t size) { return (size + page - 1) / page * page; });
     }},
    {"usm_shared_reported_as_host", query, "A shared USM allocation is reported as a host allocation.",
     [] {
       misreport<GetUsmInfo, cl_uint>(CL_MEM_ALLOC_TYPE_INTEL, [](auto&, cl_uint type) -> cl_uint {
         return type == CL_MEM_TYPE_SHARED_INTEL ? CL_MEM_TYPE_HOST_INTEL : type;
       });
     }},
    {"device_address_arg_offset_dropped", data,
     "A device address inside a buffer reaches the kernel as the buffer's start.",
     [] {
       track_allocations();
       edit<SetAddressArg>([](auto& call) {
         call.address = reinterpret_cast<uintptr_t>(base_of(reinterpret_cast<void*>(call.address)));
       });
     }},
    {"usm_alloc_alignment_halved", data, "Device USM gets only half of the alignment that was asked for.", skew_usm},
    {"usm_alloc_flags_dropped", query, "A shared USM allocation forgets its flags.",
     [] { edit<UsmSharedAlloc>([](auto& call) { call.properties = nullptr; }); }},
    {"usm_blocking_free_does_not_wait", ordering,
     "A blocking USM free discards the memory at once, whatever still uses it.",
     [] {
       track_allocations();
       // The real free would wait, so the memory is leaked.
       on<UsmBlockingFree>([](auto& call) {
         if (!allocation_at(call.pointer)) return call.run();
         zeroing(call.pointer)();
         return CL_SUCCESS;
       });
     }},
};

}  // namespace

std::span<const Bug> extension_bugs() { return extension_table; }

}  // namespace faulty
