// Invalid maps and unmaps, of buffers and of images.
#include "suites/errors/refusals.hpp"
#include "suites/host_ptr/buffers.hpp"
#include "suites/host_ptr/image.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

cl::Outcome map_range(const Attempt& a, Allocation& memory, cl_map_flags flags, Range range = {0, 64}) {
  const cl::Made<Byte*> mapped = memory.map(a.on, flags, range);
  expect_true(mapped.ok() || mapped.value == nullptr, FaultClass::error_code, mapped.call,
              std::string(mapped.call) + " returned an error, and a pointer too.");
  return mapped;
}

cl::Outcome map_twice(const Attempt& a, cl_map_flags first, cl_map_flags second) {
  a.subject->map(a.test.now(), first, {0, 128});
  return map_range(a, a.memory(), second, {127, 64});
}

REFUSALS(
    map, any::plain_buffer | any::host_ptr_buffer, {"map", "clEnqueueMapBuffer", section::mapping, "1.0"},
    perhaps_blocking,
    {
        {"past_the_end", CL_INVALID_VALUE, "the region ends beyond the buffer",
         [](const Attempt& a) {
           return map_range(a, a.memory(), CL_MAP_READ, {1, Attempt::size});
         }},
        {"end_wraps", CL_INVALID_VALUE, "the region's end is too large for a size_t",
         [](const Attempt& a) {
           return map_range(a, a.memory(), CL_MAP_READ, {SIZE_MAX - 3, 8});
         }},
        {"size_zero", CL_INVALID_VALUE, "the size is zero",
         [](const Attempt& a) {
           return map_range(a, a.memory(), CL_MAP_READ, {0, 0});
         },
         "1.2"},
        {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
         [](const Attempt& a) { return map_range(a, a.memory(), CL_MAP_READ | 1 << 20); }},
        {"read_and_invalidate", CL_INVALID_VALUE, "CL_MAP_READ comes with CL_MAP_WRITE_INVALIDATE_REGION",
         [](const Attempt& a) { return map_range(a, a.memory(), CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION); },
         "1.2"},
        {"write_and_invalidate", CL_INVALID_VALUE, "CL_MAP_WRITE comes with CL_MAP_WRITE_INVALIDATE_REGION",
         [](const Attempt& a) { return map_range(a, a.memory(), CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION); },
         "1.2"},
        {"read_of_host_write_only", CL_INVALID_OPERATION, "a CL_MEM_HOST_WRITE_ONLY buffer is to be mapped for reading",
         [](const Attempt& a) {
           return map_range(a, a.with_flags(CL_MEM_HOST_WRITE_ONLY), CL_MAP_READ | CL_MAP_WRITE);
         },
         "1.2"},
        {"read_of_no_access", CL_INVALID_OPERATION, "a CL_MEM_HOST_NO_ACCESS buffer is to be mapped for reading",
         [](const Attempt& a) { return map_range(a, a.with_flags(CL_MEM_HOST_NO_ACCESS), CL_MAP_READ); }, "1.2"},
        {"write_of_host_read_only", CL_INVALID_OPERATION, "a CL_MEM_HOST_READ_ONLY buffer is to be mapped for writing",
         [](const Attempt& a) { return map_range(a, a.with_flags(CL_MEM_HOST_READ_ONLY), CL_MAP_WRITE); }, "1.2"},
        {"write_of_no_access", CL_INVALID_OPERATION, "a CL_MEM_HOST_NO_ACCESS buffer is to be mapped for writing",
         [](const Attempt& a) { return map_range(a, a.with_flags(CL_MEM_HOST_NO_ACCESS), CL_MAP_WRITE); }, "1.2"},
        {"invalidate_of_host_read_only", CL_INVALID_OPERATION,
         "a region of a CL_MEM_HOST_READ_ONLY buffer is to be invalidated",
         [](const Attempt& a) {
           return map_range(a, a.with_flags(CL_MEM_HOST_READ_ONLY), CL_MAP_WRITE_INVALIDATE_REGION);
         },
         "1.2"},
        {"invalidate_of_no_access", CL_INVALID_OPERATION,
         "a region of a CL_MEM_HOST_NO_ACCESS buffer is to be invalidated",
         [](const Attempt& a) {
           return map_range(a, a.with_flags(CL_MEM_HOST_NO_ACCESS), CL_MAP_WRITE_INVALIDATE_REGION);
         },
         "1.2"},
        {"overlapping_writes", CL_INVALID_OPERATION,
         "the region overlaps one that is mapped for writing, and is to be written too",
         [](const Attempt& a) { return map_twice(a, CL_MAP_WRITE, CL_MAP_WRITE); }, "1.2"},
        {"overlapping_sub_buffer", CL_INVALID_OPERATION,
         "a sub-buffer is to be mapped for writing where its parent already is",
         [](const Attempt& a) {
           Memory& part = sub_buffer_of(a.test, *a.subject, {0, 256}).part;
           a.subject->map(a.test.now(), CL_MAP_WRITE, {0, 128});
           const cl::Outcome outcome = map_range(a, part.raw(), CL_MAP_WRITE, {64, 128});
           part.raw().unmap_all();
           return outcome;
         },
         "1.2"},
    })

cl::Outcome unmap_pointer(const Attempt& a, cl_mem buffer, void* pointer) {
  return cl::api::clEnqueueUnmapMemObject(a.on.queue, buffer, pointer, SVMCHECK_EVENTS(a.on));
}

REFUSALS(unmap, any::plain_buffer | any::host_ptr_buffer,
         {"unmap", "clEnqueueUnmapMemObject", section::unmapping, "1.0"}, enqueuing,
         {
             {"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
              [](const Attempt& a) { return unmap_pointer(a, nullptr, a.host); }},
             {"never_mapped", CL_INVALID_VALUE, "nothing of the buffer is mapped",
              [](const Attempt& a) { return unmap_pointer(a, a.memory().buffer(), a.host); }},
             {"null_pointer", CL_INVALID_VALUE, "the pointer is NULL",
              [](const Attempt& a) { return unmap_pointer(a, a.memory().buffer(), nullptr); }},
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
    if (after_write_map) check<void*>(image.map(a.test.now(), CL_MAP_WRITE, {1, 1, 0}, {4, 4, 1}));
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

REFUSALS(
    map_image, Kinds{}, {"map_image", "clEnqueueMapImage", section::mapping_images, "1.2"}, two_ways,
    {
        {"invalid_memory", CL_INVALID_MEM_OBJECT, "it is given no memory object",
         [](const Attempt& a) { return map_as_image(a, nullptr); }},
        {"buffer_as_image", CL_INVALID_MEM_OBJECT, "it is given a buffer",
         [](const Attempt& a) { return map_as_image(a, a.test.allocate(kind_named("buffer")).buffer()); }},
        {"null_origin", CL_INVALID_VALUE, "the origin is NULL",
         [](const Attempt& a) { return ImageMap{.origin = std::nullopt}(a); }, "3.0.6"},
        {"null_region", CL_INVALID_VALUE, "the region is NULL",
         [](const Attempt& a) { return ImageMap{.region = std::nullopt}(a); }, "3.0.6"},
        {"past_the_edge", CL_INVALID_VALUE, "the region ends beyond the image",
         [](const Attempt& a) {
           return ImageMap{.origin = Triple{18, 0, 0}}(a);
         }},
        {"width_zero", CL_INVALID_VALUE, "a side of the region is zero",
         [](const Attempt& a) {
           return ImageMap{.region = Triple{0, 4, 1}}(a);
         }},
        {"depth_in_2d", CL_INVALID_VALUE, "the region of a 2D image has a depth other than 1",
         [](const Attempt& a) {
           return ImageMap{.region = Triple{4, 4, 2}}(a);
         }},
        {"unknown_flag", CL_INVALID_VALUE, "the flags hold a bit that means nothing",
         [](const Attempt& a) { return ImageMap{.flags = CL_MAP_READ | 1 << 20}(a); }},
        {"read_and_invalidate", CL_INVALID_VALUE, "CL_MAP_READ comes with CL_MAP_WRITE_INVALIDATE_REGION",
         [](const Attempt& a) { return ImageMap{.flags = CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION}(a); }},
        {"null_row_pitch", CL_INVALID_VALUE, "there is no place for the row pitch",
         [](const Attempt& a) { return ImageMap{.row_pitch = false}(a); }},
        {"null_slice_pitch_3d", CL_INVALID_VALUE, "there is no place for a 3D image's slice pitch",
         [](const Attempt& a) { return ImageMap{.type = CL_MEM_OBJECT_IMAGE3D, .slice_pitch = false}(a); }},
        {"null_slice_pitch_array", CL_INVALID_VALUE, "there is no place for an image array's slice pitch",
         [](const Attempt& a) { return ImageMap{.type = CL_MEM_OBJECT_IMAGE2D_ARRAY, .slice_pitch = false}(a); }},
        {"read_of_host_write_only", CL_INVALID_OPERATION, "a CL_MEM_HOST_WRITE_ONLY image is to be mapped for reading",
         [](const Attempt& a) { return ImageMap{.memory_flags = CL_MEM_HOST_WRITE_ONLY}(a); }},
        {"write_of_host_read_only", CL_INVALID_OPERATION, "a CL_MEM_HOST_READ_ONLY image is to be mapped for writing",
         [](const Attempt& a) { return ImageMap{.memory_flags = CL_MEM_HOST_READ_ONLY, .flags = CL_MAP_WRITE}(a); }},
        {"no_access", CL_INVALID_OPERATION, "the image is CL_MEM_HOST_NO_ACCESS",
         [](const Attempt& a) { return ImageMap{.memory_flags = CL_MEM_HOST_NO_ACCESS}(a); }},
        {"overlapping_writes", CL_INVALID_OPERATION,
         "the region overlaps one that is mapped for writing, and is to be written too",
         [](const Attempt& a) { return ImageMap{.flags = CL_MAP_WRITE, .after_write_map = true}(a); }},
    })

}  // namespace
}  // namespace svmcheck
