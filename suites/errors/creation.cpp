// Invalid creations of buffers and sub-buffers, and invalid calls on memory objects.

#include "suites/errors/refusals.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

Misuse a_buffer(cl_mem_flags flags, std::size_t size = Attempt::size) {
  return [=](const Attempt& a) { return a.make_buffer(cl::api::clCreateBuffer, a.context(), flags, size, nullptr); };
}

Misuse with_host_ptr(cl_mem_flags flags) {
  return [=](const Attempt& a) {
    return a.make_buffer(cl::api::clCreateBuffer, a.context(), flags, Attempt::size, a.host);
  };
}

Misuse past_svm(cl_mem_flags flags) {
  return [=](const Attempt& a) {
    Memory& svm = a.test.allocate(kind_named("svm_coarse"), Attempt::size);
    if (flags == CL_MEM_COPY_HOST_PTR) svm.map(a.test.now(), CL_MAP_READ, svm.whole());
    return a.make_buffer(cl::api::clCreateBuffer, a.context(), flags, Attempt::size + 1, svm.address());
  };
}

// Invalid calls of clCreateBuffer.
REFUSALS(create_buffer, Kinds{}, {"create_buffer", "clCreateBuffer", section::creating_buffers, "1.0"}, creating,
         {
             without_handle({"invalid_context", CL_INVALID_CONTEXT, "the context is not valid",
                             [](const Attempt& a) {
                               return a.make_buffer(cl::api::clCreateBuffer, nullptr, 0, 64, nullptr);
                             }}),
             {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
              a_buffer(cl_mem_flags{1} << 62)},
             {"read_write_and_write_only", CL_INVALID_VALUE, "CL_MEM_READ_WRITE comes with CL_MEM_WRITE_ONLY",
              a_buffer(CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY), "1.1"},
             {"read_write_and_read_only", CL_INVALID_VALUE, "CL_MEM_READ_WRITE comes with CL_MEM_READ_ONLY",
              a_buffer(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY), "1.1"},
             {"read_only_and_write_only", CL_INVALID_VALUE, "CL_MEM_READ_ONLY comes with CL_MEM_WRITE_ONLY",
              a_buffer(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), "1.1"},
             {"use_and_alloc", CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR comes with CL_MEM_ALLOC_HOST_PTR",
              with_host_ptr(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)},
             {"use_and_copy", CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR comes with CL_MEM_COPY_HOST_PTR",
              with_host_ptr(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)},
             {"host_read_and_host_write", CL_INVALID_VALUE, "CL_MEM_HOST_READ_ONLY comes with CL_MEM_HOST_WRITE_ONLY",
              a_buffer(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY), "1.2"},
             {"host_read_and_no_access", CL_INVALID_VALUE, "CL_MEM_HOST_READ_ONLY comes with CL_MEM_HOST_NO_ACCESS",
              a_buffer(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS), "1.2"},
             {"host_write_and_no_access", CL_INVALID_VALUE, "CL_MEM_HOST_WRITE_ONLY comes with CL_MEM_HOST_NO_ACCESS",
              a_buffer(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS), "1.2"},
             {"size_zero", CL_INVALID_BUFFER_SIZE, "the size is zero", a_buffer(0, 0)},
             {"use_without_pointer", CL_INVALID_HOST_PTR, "CL_MEM_USE_HOST_PTR comes with a NULL host_ptr",
              a_buffer(CL_MEM_USE_HOST_PTR)},
             {"copy_without_pointer", CL_INVALID_HOST_PTR, "CL_MEM_COPY_HOST_PTR comes with a NULL host_ptr",
              a_buffer(CL_MEM_COPY_HOST_PTR)},
             {"pointer_without_flag", CL_INVALID_HOST_PTR, "there is a host_ptr and no flag that asks for one",
              with_host_ptr(CL_MEM_READ_WRITE)},
             {"pointer_with_alloc", CL_INVALID_HOST_PTR, "there is a host_ptr with CL_MEM_ALLOC_HOST_PTR alone",
              with_host_ptr(CL_MEM_ALLOC_HOST_PTR)},
             {"use_past_svm", CL_INVALID_BUFFER_SIZE, "it is to use more of an SVM allocation than there is",
              past_svm(CL_MEM_USE_HOST_PTR), "3.0.15"},
             {"copy_past_svm", CL_INVALID_BUFFER_SIZE, "it is to copy more of an SVM allocation than there is",
              past_svm(CL_MEM_COPY_HOST_PTR), "3.0.17"},
         })

Misuse a_buffer_with(const std::vector<cl_mem_properties>& list) {
  return [=](const Attempt& a) {
    if (list[0] == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT) require_kind(kind_named("device_address"), a.test.device());
    return a.make_buffer(cl::api::clCreateBufferWithProperties, a.context(), list.data(), 0, Attempt::size, nullptr);
  };
}

// Invalid calls of clCreateBufferWithProperties.
REFUSALS(create_with_properties, Kinds{},
         {"create_buffer", "clCreateBufferWithProperties", section::creating_buffers, "3.0"}, creating,
         {{"unknown_property", CL_INVALID_PROPERTY, "a property is not one that it knows",
           a_buffer_with({0x7ffe, 1, 0})},
          {"repeated_property", CL_INVALID_PROPERTY, "a property is given twice",
           a_buffer_with({CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0})}})

cl::Outcome carve(const Attempt& a, cl_mem parent, Range range = {0, 64}, cl_mem_flags flags = 0) {
  const cl_buffer_region region{range.offset, range.size};
  return a.make_buffer(cl::api::clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

Misuse a_sub_buffer(Range range, cl_mem_flags flags = 0) {
  return [=](const Attempt& a) { return carve(a, a.memory().buffer(), range, flags); };
}

Misuse widen(cl_mem_flags of_parent, cl_mem_flags flags) {
  return on_memory_with(of_parent, a_sub_buffer({0, 64}, flags));
}

// Invalid calls of clCreateSubBuffer.
REFUSALS(
    create_sub_buffer, any::plain_buffer, {"sub_buffer", "clCreateSubBuffer", section::sub_buffers, "1.1"}, creating,
    {
        without_handle({"invalid_parent", CL_INVALID_MEM_OBJECT, "the parent is no memory object",
                        [](const Attempt& a) { return carve(a, nullptr); }}),
        {"image_as_parent", CL_INVALID_MEM_OBJECT, "the parent is an image",
         [](const Attempt& a) { return carve(a, a.image()); }},
        {"nested", CL_INVALID_MEM_OBJECT, "the parent is itself a sub-buffer",
         [](const Attempt& a) { return carve(a, a.test.allocate(kind_named("sub_buffer")).buffer()); }},
        {"read_write_of_write_only", CL_INVALID_VALUE, "it is to be CL_MEM_READ_WRITE in a CL_MEM_WRITE_ONLY parent",
         widen(CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE)},
        {"read_only_of_write_only", CL_INVALID_VALUE, "it is to be CL_MEM_READ_ONLY in a CL_MEM_WRITE_ONLY parent",
         widen(CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY)},
        {"read_write_of_read_only", CL_INVALID_VALUE, "it is to be CL_MEM_READ_WRITE in a CL_MEM_READ_ONLY parent",
         widen(CL_MEM_READ_ONLY, CL_MEM_READ_WRITE)},
        {"write_only_of_read_only", CL_INVALID_VALUE, "it is to be CL_MEM_WRITE_ONLY in a CL_MEM_READ_ONLY parent",
         widen(CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY)},
        {"host_read_of_host_write", CL_INVALID_VALUE, "the host is to read it and may only write the parent",
         widen(CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY), "1.2"},
        {"host_write_of_host_read", CL_INVALID_VALUE, "the host is to write it and may only read the parent",
         widen(CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY), "1.2"},
        {"host_read_of_no_access", CL_INVALID_VALUE, "the host is to read it and has no access to the parent",
         widen(CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY), "1.2"},
        {"host_write_of_no_access", CL_INVALID_VALUE, "the host is to write it and has no access to the parent",
         widen(CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY), "1.2"},
        {"use_host_ptr", CL_INVALID_VALUE, "its flags hold CL_MEM_USE_HOST_PTR", widen(0, CL_MEM_USE_HOST_PTR)},
        {"alloc_host_ptr", CL_INVALID_VALUE, "its flags hold CL_MEM_ALLOC_HOST_PTR", widen(0, CL_MEM_ALLOC_HOST_PTR)},
        {"copy_host_ptr", CL_INVALID_VALUE, "its flags hold CL_MEM_COPY_HOST_PTR", widen(0, CL_MEM_COPY_HOST_PTR)},
        {"unknown_type", CL_INVALID_VALUE, "the type of creation is not one that it knows",
         [](const Attempt& a) {
           const cl_buffer_region region{0, 64};
           return a.make_buffer(cl::api::clCreateSubBuffer, a.memory().buffer(), 0, 0x7ffe, &region);
         }},
        {"null_region", CL_INVALID_VALUE, "the region is NULL",
         [](const Attempt& a) {
           return a.make_buffer(cl::api::clCreateSubBuffer, a.memory().buffer(), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                nullptr);
         }},
        {"past_the_end", CL_INVALID_VALUE, "the region ends beyond the parent", a_sub_buffer({0, Attempt::size + 1})},
        {"end_wraps", CL_INVALID_VALUE, "the region's end is too large for a size_t",
         [](const Attempt& a) {
           const std::size_t step = std::max<std::size_t>(4096, a.test.device().base_alignment);
           return carve(a, a.memory().buffer(), {0 - step, step + 64});
         }},
        {"size_zero", CL_INVALID_BUFFER_SIZE, "the region's size is zero", a_sub_buffer({0, 0})},
        {"misaligned", CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin suits no device's CL_DEVICE_MEM_BASE_ADDR_ALIGN",
         [](const Attempt& a) {
           return carve(a, a.memory().buffer(), {a.test.device().base_alignment / 2, 64});
         }},
    })

void ignore_death(cl_mem /*buffer*/, void* /*data*/) {}

// Invalid calls of clRetainMemObject.
REFUSALS(retain, Kinds{}, {"retain", "clRetainMemObject", section::releasing, "1.0"}, one_way,
         {
             without_handle({"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
                             [](const Attempt&) { return cl::api::clRetainMemObject(nullptr); }}),
         })

// Invalid calls of clReleaseMemObject.
REFUSALS(release, Kinds{}, {"release", "clReleaseMemObject", section::releasing, "1.0"}, one_way,
         {
             without_handle({"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
                             [](const Attempt&) { return cl::api::clReleaseMemObject(nullptr); }}),
         })

// Invalid calls of clSetMemObjectDestructorCallback.
REFUSALS(destructor, any::plain_buffer, {"destructor", "clSetMemObjectDestructorCallback", section::destructors, "1.1"},
         one_way,
         {
             without_handle({"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
                             [](const Attempt&) {
                               return cl::api::clSetMemObjectDestructorCallback(nullptr, ignore_death, nullptr);
                             }}),
             {"null_callback", CL_INVALID_VALUE, "the callback is NULL",
              [](const Attempt& a) {
                return cl::api::clSetMemObjectDestructorCallback(a.memory().buffer(), nullptr, nullptr);
              }},
         })

// Invalid calls of clGetMemObjectInfo.
REFUSALS(mem_info, any::plain_buffer, {"mem_info", "clGetMemObjectInfo", section::memory_queries, "1.0"}, one_way,
         {
             without_handle({"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
                             [](const Attempt& a) {
                               return cl::api::clGetMemObjectInfo(nullptr, CL_MEM_SIZE, 64, a.host, nullptr);
                             }}),
             {"unknown_name", CL_INVALID_VALUE, "the query is not one that it knows", a_query(0x7ffe, 64)},
             {"short_value", CL_INVALID_VALUE, "the room for the answer is too small",
              a_query(CL_MEM_SIZE, sizeof(std::size_t) - 1)},
         })

}  // namespace
}  // namespace svmcheck
