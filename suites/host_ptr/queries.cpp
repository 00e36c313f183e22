// What clGetMemObjectInfo answers.
#include <array>

#include "suites/host_ptr/buffers.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

constexpr const char* memory_info = "clGetMemObjectInfo";

// Also checks the size that the driver gives for the answer.
template <class T>
std::uint64_t answer(cl_mem buffer, cl_mem_info name) {
  std::size_t size = 0;
  check(cl::api::clGetMemObjectInfo(buffer, name, 0, nullptr, &size));
  expect_value(size, sizeof(T), FaultClass::query, memory_info, "the size of the answer");
  const HostBlock value(sizeof(T));
  std::fill(value.begin(), value.end(), 0xee);
  check(cl::api::clGetMemObjectInfo(buffer, name, sizeof(T), value.data(), nullptr));
  return *reinterpret_cast<const T*>(value.data());
}

std::uint64_t as_number(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// A buffer, or a sub-buffer of it, with all that went into it.
struct Queried {
  cl_mem buffer;
  cl_mem parent;
  Range range;
  cl_mem_flags flags;
  const Byte* host_ptr;
  bool over_svm;
};

struct Query {
  void (*check)(Case&, const Queried&);
  bool of_sub_buffer;
};

Parameters<Query> queries() {
  Parameters<Query> all;
  const auto add = [&](const std::string& name, const char* since, const char* text,
                       void (*check)(Case&, const Queried&)) {
    const Rule rule{"mem_info." + name, FaultClass::query, section::memory_queries, since, text};
    all.push_back({name, {check, false}, {}, rule});
    all.push_back({name + "_of_sub_buffer", {check, true}, {}, rule});
  };
  static constexpr auto same = [](std::uint64_t got, std::uint64_t expected, const char* what) {
    expect_value(got, expected, FaultClass::query, memory_info, what);
  };
  add("type", "1.0", "CL_MEM_TYPE of a buffer or a sub-buffer is CL_MEM_OBJECT_BUFFER.", [](Case&, const Queried& it) {
    same(answer<cl_uint>(it.buffer, CL_MEM_TYPE), CL_MEM_OBJECT_BUFFER, "CL_MEM_TYPE");
  });
  add("flags", "1.2", "CL_MEM_FLAGS gives the flags from creation, and of a sub-buffer those that it inherits too.",
      [](Case&, const Queried& it) { same(answer<cl_mem_flags>(it.buffer, CL_MEM_FLAGS), it.flags, "CL_MEM_FLAGS"); });
  add("size", "1.0", "CL_MEM_SIZE gives the size from creation.", [](Case&, const Queried& it) {
    same(answer<std::size_t>(it.buffer, CL_MEM_SIZE), it.range.size, "CL_MEM_SIZE");
  });
  add("host_ptr", "1.2",
      "CL_MEM_HOST_PTR gives host_ptr, plus a sub-buffer's origin, under CL_MEM_USE_HOST_PTR, and otherwise NULL.",
      [](Case&, const Queried& it) {
        same(answer<std::uintptr_t>(it.buffer, CL_MEM_HOST_PTR),
             it.host_ptr != nullptr ? as_number(it.host_ptr + it.range.offset) : 0, "CL_MEM_HOST_PTR");
      });
  add("context", "1.0", "CL_MEM_CONTEXT gives the context in which the buffer was made.",
      [](Case& test, const Queried& it) {
        same(answer<std::uintptr_t>(it.buffer, CL_MEM_CONTEXT), as_number(test.context().get()), "CL_MEM_CONTEXT");
      });
  add("parent", "1.1", "CL_MEM_ASSOCIATED_MEMOBJECT gives a sub-buffer's parent, and NULL for a buffer.",
      [](Case&, const Queried& it) {
        same(answer<std::uintptr_t>(it.buffer, CL_MEM_ASSOCIATED_MEMOBJECT), as_number(it.parent),
             "CL_MEM_ASSOCIATED_MEMOBJECT");
      });
  add("offset", "1.1", "CL_MEM_OFFSET gives a sub-buffer's origin, and 0 for a buffer.", [](Case&, const Queried& it) {
    same(answer<std::size_t>(it.buffer, CL_MEM_OFFSET), it.range.offset, "CL_MEM_OFFSET");
  });
  // The specification calls the answer stale at once, and meant for finding leaks.
  add("reference_count", not_settled, "CL_MEM_REFERENCE_COUNT follows clRetainMemObject and clReleaseMemObject.",
      [](Case&, const Queried& it) {
        const std::uint64_t before = answer<cl_uint>(it.buffer, CL_MEM_REFERENCE_COUNT);
        check(cl::api::clRetainMemObject(it.buffer));
        cl::Buffer second(it.buffer);
        same(answer<cl_uint>(it.buffer, CL_MEM_REFERENCE_COUNT), before + 1, "CL_MEM_REFERENCE_COUNT after a retain");
        check(second.reset());
        same(answer<cl_uint>(it.buffer, CL_MEM_REFERENCE_COUNT), before, "CL_MEM_REFERENCE_COUNT after a release");
      });
  add("uses_svm_pointer", "2.0",
      "CL_MEM_USES_SVM_POINTER is true of a CL_MEM_USE_HOST_PTR buffer over SVM and of its sub-buffers, and of no "
      "other.",
      [](Case& test, const Queried& it) {
        need(test.device().version >= 200 || test.device().has_svm(), "CL_MEM_USES_SVM_POINTER needs OpenCL 2.0");
        // With system SVM every pointer is an SVM pointer in one sense, so either answer can be defended.
        const std::uint64_t got = answer<cl_bool>(it.buffer, CL_MEM_USES_SVM_POINTER);
        const bool either =
            it.host_ptr != nullptr && !it.over_svm && test.device().has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
        same(got, it.over_svm || (either && got == CL_TRUE) ? CL_TRUE : CL_FALSE, "CL_MEM_USES_SVM_POINTER");
      });
  add("properties", "3.0", "CL_MEM_PROPERTIES is empty for a buffer that was made without a list of properties.",
      [](Case& test, const Queried& it) {
        need(test.device().version >= 300, "CL_MEM_PROPERTIES needs OpenCL 3.0");
        std::size_t size = 1;
        check(cl::api::clGetMemObjectInfo(it.buffer, CL_MEM_PROPERTIES, 0, nullptr, &size));
        same(size, 0, "the size of CL_MEM_PROPERTIES");
      });
  return all;
}

// clGetMemObjectInfo answers rightly for buffers and sub-buffers.
// The buffer is made here and never used, so that no command holds a reference to it.
SCENARIO(host_ptr, query, std::nullopt,
         over(any::buffer_storage | any::copied_buffer | any::buffer_over_svm).with(queries())) {
  const Range part{device().base_alignment, 1001};
  const std::size_t size = part.end() + 100;
  const bool over_svm = kind().has(trait::pointers);
  Byte* const host = over_svm ? allocate(kind_named("svm_coarse"), size).address()
                              : keep(pattern(size, Placement{page_size()})).data();
  const bool uses_host = kind().has(trait::host_ptr);
  const cl_mem_flags flags = kind().flags | (over_svm ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY);
  const bool passes_host = kind().has_any(trait::host_ptr | trait::copied);

  Queried it{nullptr, nullptr, {0, size}, flags, uses_host ? host : nullptr, over_svm};
  it.buffer =
      keep(cl::Buffer(check(cl::api::clCreateBuffer(context().get(), flags, size, passes_host ? host : nullptr))))
          .get();
  if (parameter().of_sub_buffer) {
    it.parent = it.buffer;
    it.buffer = keep(cl::Buffer(check(make_sub_buffer(it.parent, part)))).get();
    it.range = part;
  }
  parameter().check(*this, it);
}

const Rule narrowed_flags{
    "sub_buffer.own_flags", FaultClass::query, section::sub_buffers, "1.2",
    "A sub-buffer may narrow its parent's access flags, and inherits the group of flags that it does not give."};

// A sub-buffer inherits or narrows the flags of its parent.
SCENARIO(
    host_ptr, sub_buffer_flags, narrowed_flags,
    over(any::plain_buffer)
        .with(Parameters<std::array<cl_mem_flags, 3>>{
            {"kernel_narrowed",
             {CL_MEM_READ_WRITE | CL_MEM_HOST_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY}},
            {"host_narrowed", {CL_MEM_READ_ONLY, CL_MEM_HOST_NO_ACCESS, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS}}})) {
  const auto [of_parent, given, expected] = parameter();
  const cl::Buffer parent(check(cl::api::clCreateBuffer(context().get(), of_parent, usual_size, nullptr)));
  const cl::Buffer part(check(make_sub_buffer(parent.get(), {0, 100}, given)));
  expect_value(answer<cl_mem_flags>(part.get(), CL_MEM_FLAGS), expected, FaultClass::query, memory_info,
               "CL_MEM_FLAGS");
}

const Rule with_properties{"create_buffer.with_properties", FaultClass::data, section::creating_buffers, "3.0",
                           "clCreateBufferWithProperties with no list, or an empty one, makes the buffer that "
                           "clCreateBuffer would, and reports the list back."};

// clCreateBufferWithProperties works with no properties and with an empty list.
SCENARIO(host_ptr, with_properties, with_properties,
         over(any::copied_buffer).with(Parameters<bool>{{"no_list", false}, {"empty_list", true}})) {
  const cl_mem_properties end = 0;
  HostBlock contents = pattern(usual_size);
  cl_mem buffer = check(cl::api::clCreateBufferWithProperties(context().get(), parameter() ? &end : nullptr,
                                                              CL_MEM_COPY_HOST_PTR, usual_size, contents.data()));
  adopt_buffer(buffer, std::move(contents)).expect_everywhere();

  std::size_t size = 1;
  check(cl::api::clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, 0, nullptr, &size));
  expect_value(size, parameter() ? sizeof end : 0, FaultClass::query, memory_info, "the size of CL_MEM_PROPERTIES");
}

}  // namespace
}  // namespace svmcheck
