// Invalid maps and unmaps, of buffers, SVM and images.
#include "suites/errors/refusals.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/images/image.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

Misuse a_map(cl_map_flags flags, Range range = {0, 64}) {
  return [=](const Attempt& a) -> cl::Outcome {
    const cl::Made<Byte*> mapped = a.memory().map(a.on, flags, range);
    expect_true(mapped.ok() || mapped.value == nullptr, FaultClass::error_code, mapped.call,
                std::string(mapped.call) + " returned an error, and a pointer too.");
    return mapped;
  };
}

cl::Outcome map_twice(const Attempt& a) {
  a.subject->map(a.test.now(), CL_MAP_WRITE, {0, 128});
  return a_map(CL_MAP_WRITE, {127, 64})(a);
}

cl::Outcome map_part_of_mapped(Attempt a) {
  Memory& parent = *std::exchange(a.subject, &sub_buffer_of(a.test, *a.subject, {0, 256}).part);
  parent.map(a.test.now(), CL_MAP_WRITE, {0, 128});
  const cl::Outcome outcome = a_map(CL_MAP_WRITE, {64, 128})(a);
  a.memory().unmap_all();
  return outcome;
}

Refusal barred_map(const char* name, const char* when, cl_mem_flags memory_flags, cl_map_flags flags) {
  return {name, CL_INVALID_OPERATION, when, on_memory_with(memory_flags, a_map(flags)), "1.2"};
}

const Refusals any_map_refusals{
    {"size_zero", CL_INVALID_VALUE, "the size is zero", a_map(CL_MAP_READ, {0, 0}), "1.2"},
    {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing", a_map(CL_MAP_READ | 1 << 20)},
    {"read_and_invalidate", CL_INVALID_VALUE, "CL_MAP_READ comes with CL_MAP_WRITE_INVALIDATE_REGION",
     a_map(CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION), "1.2"},
    {"write_and_invalidate", CL_INVALID_VALUE, "CL_MAP_WRITE comes with CL_MAP_WRITE_INVALIDATE_REGION",
     a_map(CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION), "1.2"}};

const Refusals buffer_map_refusals{
    {"past_the_end", CL_INVALID_VALUE, "the region ends beyond the buffer", a_map(CL_MAP_READ, {1, Attempt::size})},
    {"end_wraps", CL_INVALID_VALUE, "the region's end is too large for a size_t",
     a_map(CL_MAP_READ, {SIZE_MAX - 3, 8})},
    barred_map("read_of_host_write_only", "a CL_MEM_HOST_WRITE_ONLY buffer is to be mapped for reading",
               CL_MEM_HOST_WRITE_ONLY, CL_MAP_READ | CL_MAP_WRITE),
    barred_map("read_of_no_access", "a CL_MEM_HOST_NO_ACCESS buffer is to be mapped for reading", CL_MEM_HOST_NO_ACCESS,
               CL_MAP_READ),
    barred_map("write_of_host_read_only", "a CL_MEM_HOST_READ_ONLY buffer is to be mapped for writing",
               CL_MEM_HOST_READ_ONLY, CL_MAP_WRITE),
    barred_map("write_of_no_access", "a CL_MEM_HOST_NO_ACCESS buffer is to be mapped for writing",
               CL_MEM_HOST_NO_ACCESS, CL_MAP_WRITE),
    barred_map("invalidate_of_host_read_only", "a region of a CL_MEM_HOST_READ_ONLY buffer is to be invalidated",
               CL_MEM_HOST_READ_ONLY, CL_MAP_WRITE_INVALIDATE_REGION),
    barred_map("invalidate_of_no_access", "a region of a CL_MEM_HOST_NO_ACCESS buffer is to be invalidated",
               CL_MEM_HOST_NO_ACCESS, CL_MAP_WRITE_INVALIDATE_REGION),
    {"overlapping_writes", CL_INVALID_OPERATION,
     "the region overlaps one that is mapped for writing, and is to be written too", map_twice, "1.2"},
    {"overlapping_sub_buffer", CL_INVALID_OPERATION,
     "a sub-buffer is to be mapped for writing where its parent already is", map_part_of_mapped, "1.2"}};

cl::Outcome map_null(const Attempt& a) {
  return cl::api::clEnqueueSVMMap(a.on.queue, a.on.blocking, CL_MAP_READ, nullptr, 64, SVMCHECK_EVENTS(a.on));
}

cl::Outcome unmap_host(const Attempt& a) { return a.memory().unmap(a.on, a.host); }

// Invalid calls of clEnqueueMapBuffer.
COMMAND_REFUSALS(map, any::plain_buffer | any::host_ptr_buffer, perhaps_blocking,
                 any_map_refusals + buffer_map_refusals)
// Invalid calls of clEnqueueSVMMap.
COMMAND_REFUSALS(svm_map, any::allocated_svm, perhaps_blocking,
                 any_map_refusals + Refusals{{"null_pointer", CL_INVALID_VALUE, "the address is NULL", map_null}})
// Invalid calls of clEnqueueSVMUnmap.
COMMAND_REFUSALS(svm_unmap, any::coarse_svm, enqueuing,
                 {{"null_pointer", CL_INVALID_VALUE, "the address is NULL", without_host(unmap_host)}})

// Invalid calls of clEnqueueUnmapMemObject.
COMMAND_REFUSALS(
    unmap, any::plain_buffer | any::host_ptr_buffer, enqueuing,
    {
        {"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
         [](const Attempt& a) {
           return cl::api::clEnqueueUnmapMemObject(a.on.queue, nullptr, a.host, SVMCHECK_EVENTS(a.on));
         }},
        {"never_mapped", CL_INVALID_VALUE, "nothing of the buffer is mapped", unmap_host},
        {"null_pointer", CL_INVALID_VALUE, "the pointer is NULL", without_host(unmap_host)},
        {"inside_a_mapping", CL_INVALID_VALUE, "the pointer lies inside a mapped region, and is not its start",
         [](const Attempt& a) {
           return a.memory().unmap(a.on, a.subject->map(a.test.now(), CL_MAP_READ, {0, 128}).data() + 64);
         }},
        {"of_another_buffer", CL_INVALID_VALUE, "the pointer came from a map of another buffer",
         [](const Attempt& a) {
           return a.memory().unmap(a.on, a.test.allocate().map(a.test.now(), CL_MAP_READ, {0, 128}).data());
         }},
        {"twice", CL_INVALID_VALUE, "the region has been unmapped already",
         [](const Attempt& a) {
           Mapping mapping = a.subject->map(a.test.now(), CL_MAP_READ, {0, 128});
           mapping.unmap(a.test.later());
           a.test.finish();
           return a.memory().unmap(a.on, mapping.data());
         }},
    })

// A valid map of an image, for a row to spoil.
struct ImageMap {
  cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
  cl_mem_flags memory_flags = 0;
  cl_map_flags flags = CL_MAP_READ;
  std::optional<Triple> origin = Triple{};
  std::optional<Triple> region = Triple{4, 4, 1};
  bool row_pitch = true;
  bool slice_pitch = true;
  bool after_write_map = false;

  cl::Outcome operator()(const Attempt& a) const {
    Image& image = a.test.keep_new<Image>(a.test, type, CL_MEM_COPY_HOST_PTR | memory_flags);
    if (after_write_map) image.map(a.test.now(), CL_MAP_WRITE, {{1, 1, 0}, {4, 4, 1}});
    Triple pitches{};
    return image.track(cl::api::clEnqueueMapImage(a.on.queue, image.get(), a.on.blocking, flags,
                                                  origin ? origin->data() : nullptr, region ? region->data() : nullptr,
                                                  row_pitch ? pitches.data() : nullptr,
                                                  slice_pitch ? &pitches[1] : nullptr, SVMCHECK_EVENTS(a.on)));
  }
};

cl::Outcome map_as_image(const Attempt& a, cl_mem object) {
  need(a.test.device().images, "the device does not claim images");
  const Triple origin{};
  const Triple region{1, 1, 1};
  std::size_t pitch = 0;
  return cl::api::clEnqueueMapImage(a.on.queue, object, a.on.blocking, CL_MAP_READ, origin.data(), region.data(),
                                    &pitch, nullptr, SVMCHECK_EVENTS(a.on));
}

const Parameters<Way> two_ways{perhaps_blocking[1], perhaps_blocking[2]};

// Invalid calls of clEnqueueMapImage.
REFUSALS(
    map_image, Kinds{}, {"map_image", "clEnqueueMapImage", section::mapping_images, "1.2"}, two_ways,
    {
        {"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
         [](const Attempt& a) { return map_as_image(a, nullptr); }},
        {"buffer_as_image", CL_INVALID_MEM_OBJECT, "it is given a buffer",
         [](const Attempt& a) { return map_as_image(a, a.test.allocate(kind_named("buffer")).buffer()); }},
        {"null_origin", CL_INVALID_VALUE, "the origin is NULL", ImageMap{.origin = std::nullopt}, "3.0.6"},
        {"null_region", CL_INVALID_VALUE, "the region is NULL", ImageMap{.region = std::nullopt}, "3.0.6"},
        {"past_the_edge", CL_INVALID_VALUE, "the region ends beyond the image", ImageMap{.origin = Triple{18, 0, 0}}},
        {"width_zero", CL_INVALID_VALUE, "a side of the region is zero", ImageMap{.region = Triple{0, 4, 1}}},
        {"depth_in_2d", CL_INVALID_VALUE, "the region of a 2D image has a depth other than 1",
         ImageMap{.region = Triple{4, 4, 2}}},
        {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
         ImageMap{.flags = CL_MAP_READ | 1 << 20}},
        {"read_and_invalidate", CL_INVALID_VALUE, "CL_MAP_READ comes with CL_MAP_WRITE_INVALIDATE_REGION",
         ImageMap{.flags = CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION}},
        {"null_row_pitch", CL_INVALID_VALUE, "there is no place for the row pitch", ImageMap{.row_pitch = false}},
        {"null_slice_pitch_3d", CL_INVALID_VALUE, "there is no place for a 3D image's slice pitch",
         ImageMap{.type = CL_MEM_OBJECT_IMAGE3D, .slice_pitch = false}},
        {"null_slice_pitch_array", CL_INVALID_VALUE, "there is no place for an image array's slice pitch",
         ImageMap{.type = CL_MEM_OBJECT_IMAGE2D_ARRAY, .slice_pitch = false}},
        {"read_of_host_write_only", CL_INVALID_OPERATION, "a CL_MEM_HOST_WRITE_ONLY image is to be mapped for reading",
         ImageMap{.memory_flags = CL_MEM_HOST_WRITE_ONLY}},
        {"write_of_host_read_only", CL_INVALID_OPERATION, "a CL_MEM_HOST_READ_ONLY image is to be mapped for writing",
         ImageMap{.memory_flags = CL_MEM_HOST_READ_ONLY, .flags = CL_MAP_WRITE}},
        {"no_access", CL_INVALID_OPERATION, "the image is CL_MEM_HOST_NO_ACCESS",
         ImageMap{.memory_flags = CL_MEM_HOST_NO_ACCESS}},
        {"overlapping_writes", CL_INVALID_OPERATION,
         "the region overlaps one that is mapped for writing, and is to be written too",
         ImageMap{.flags = CL_MAP_WRITE, .after_write_map = true}},
    })

}  // namespace
}  // namespace svmcheck
