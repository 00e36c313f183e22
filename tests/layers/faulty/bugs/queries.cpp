// Wrong answers about memory objects and events.
#include "tests/layers/faulty/catalogue.hpp"
#include "tests/layers/faulty/emulation/buffers.hpp"
#include "tests/layers/faulty/hooks.hpp"

namespace faulty {
namespace {

void misreport_command(cl_command_type real, cl_command_type reported) {
  misreport<GetEventInfo, cl_command_type>(CL_EVENT_COMMAND_TYPE,
                                           [=](auto&, cl_command_type type) { return type == real ? reported : type; });
}

constexpr Bug query_table[] = {
    {"sub_buffer_host_ptr_is_parents", query, "CL_MEM_HOST_PTR of a sub-buffer leaves out its origin.",
     [] {
       misreport<GetBufferInfo, char*>(CL_MEM_HOST_PTR, [](auto& call, char* host) {
         return host != nullptr ? host - origin_of(call.buffer) : host;
       });
     }},
    {"sub_buffer_flags_not_inherited", query,
     "CL_MEM_FLAGS of a sub-buffer leaves out the host-pointer flags of its parent.",
     [] {
       misreport<GetBufferInfo, cl_mem_flags>(CL_MEM_FLAGS, [](auto& call, cl_mem_flags flags) {
         constexpr cl_mem_flags inherited = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
         return parent_of(call.buffer) != nullptr ? flags & ~inherited : flags;
       });
     }},
    {"size_query_rounded_up", query, "CL_MEM_SIZE is rounded up to a multiple of 4.",
     [] { misreport<GetBufferInfo, size_t>(CL_MEM_SIZE, [](auto&, size_t size) { return (size + 3) / 4 * 4; }); }},
    {"uses_svm_pointer_always_false", query, "CL_MEM_USES_SVM_POINTER is false for every buffer.",
     [] {
       misreport<GetBufferInfo, cl_bool>(CL_MEM_USES_SVM_POINTER, [](auto&, cl_bool) -> cl_bool { return CL_FALSE; });
     }},
    {"svm_fill_reported_as_buffer_fill", query, "The event of an SVM fill has the command type of a buffer fill.",
     [] { misreport_command(CL_COMMAND_SVM_MEMFILL, CL_COMMAND_FILL_BUFFER); }},
    {"rect_read_reported_as_plain_read", query, "The event of a rectangular read has the command type of a plain read.",
     [] { misreport_command(CL_COMMAND_READ_BUFFER_RECT, CL_COMMAND_READ_BUFFER); }},
};

}  // namespace

std::span<const Bug> query_bugs() { return query_table; }

}  // namespace faulty
