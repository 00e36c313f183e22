// Mapped images, above all over host pointers.
#include "suites/host_ptr/image.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Parameters<cl_mem_object_type> image_types{{"1d", CL_MEM_OBJECT_IMAGE1D},
                                                 {"2d", CL_MEM_OBJECT_IMAGE2D},
                                                 {"3d", CL_MEM_OBJECT_IMAGE3D},
                                                 {"1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                                 {"2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY}};

const auto images_from_host = over(kinds_named({"copy_host_ptr", "use_host_ptr"})).with(image_types);

Image& image_from_host(Case& test, cl_mem_object_type type) {
  return test.keep_new<Image>(test, type,
                              test.kind().has(trait::host_ptr) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR);
}

const Rule image_map_shows{"map_image.shows_latest", FaultClass::data, section::mapping_images, "1.2",
                           "A mapped region of an image holds its latest pixels, at the pitches that the map returns."};

SCENARIO(host_ptr, image_map_shows_latest, image_map_shows, images_from_host) {
  Image& image = image_from_host(*this, parameter());
  for (const auto& [origin, region] :
       {std::pair(Triple{}, image.extent()), image.inside(), std::pair(Triple{}, image.extent())}) {
    const Image::Mapped mapped = image.map(now(), CL_MAP_READ, origin, region);
    check<void*>(mapped);
    image.expect_mapped(mapped, origin, region);
    image.unmap(later(), mapped.value);
    image.write(later());
  }
}

const Rule image_unmap_publishes{
    "map_image.unmap_publishes", FaultClass::data, section::mapping_images, "1.2",
    "After an unmap, an image holds what the host wrote in the region, and its other pixels are as they were."};

SCENARIO(host_ptr, image_unmap_publishes, image_unmap_publishes, images_from_host) {
  Image& image = image_from_host(*this, parameter());
  const auto [origin, region] = image.inside();
  for (const cl_map_flags flags : {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    image.write(later());
    const Image::Mapped mapped = image.map(now(), flags, origin, region);
    check<void*>(mapped);
    image.write_mapped(mapped, origin, region);
    image.unmap(later(), mapped.value);
    image.expect_read_gives();
  }
}

const Rule image_map_address{"map_image.returns_host_ptr", FaultClass::data, section::mapping_images, "1.2",
                             "A map of a CL_MEM_USE_HOST_PTR image returns the origin's place in host_ptr, where the "
                             "newest pixels then lie at the host's pitches."};

SCENARIO(host_ptr, image_map_returns_host_ptr, image_map_address,
         over(kinds_named({"use_host_ptr"})).with(image_types)) {
  Image& image = image_from_host(*this, parameter());
  const auto [origin, region] = image.inside();
  image.write(later());

  Image::Mapped mapped = image.map(now(), CL_MAP_READ, origin, region);

  expect_address(check<void*>(mapped), image.host_address(origin), FaultClass::data, mapped.call, "the mapped address");
  mapped.value = const_cast<Byte*>(image.host_address(origin));
  mapped.row_pitch = image.row_pitch();
  mapped.slice_pitch = image.slice_pitch();
  image.expect_mapped(mapped, origin, region);
}

const Rule flat_slice_pitch{"map_image.flat_slice_pitch", FaultClass::query, section::mapping_images, "1.2",
                            "A map of a 1D or 2D image gives a slice pitch of 0."};

SCENARIO(host_ptr, image_flat_slice_pitch, flat_slice_pitch,
         over(kinds_named({"use_host_ptr"})).with(Parameters<cl_mem_object_type>{image_types[0], image_types[1]})) {
  Image& image = image_from_host(*this, parameter());
  const Image::Mapped mapped = image.map(now(), CL_MAP_READ, {}, image.extent());
  check<void*>(mapped);
  expect_value(mapped.slice_pitch, 0, FaultClass::query, mapped.call, "image_slice_pitch");
}

const Rule image_over_buffer{"map_image.over_buffer", FaultClass::data, section::svm_alloc, "1.2",
                             "A 1D image made from a buffer, one over SVM too, shares the buffer's bytes."};

SCENARIO(host_ptr, image_over_buffer, image_over_buffer,
         over(kinds_named({"buffer", "use_host_ptr", "svm_coarse_buffer"}))) {
  need_images(*this, CL_MEM_OBJECT_IMAGE1D_BUFFER);
  Memory& memory = allocate(4096);
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  description.image_width = memory.size() / Image::pixel;
  description.buffer = memory.buffer();
  cl_mem image = keep(cl::Buffer(check(cl::api::clCreateImage(context().get(), CL_MEM_READ_ONLY, &Image::format,
                                                              &description, nullptr))))
                     .get();
  memory.scramble(later(), memory.whole());
  finish();

  const Triple origin{10, 0, 0};
  const Triple region{500, 1, 1};
  std::size_t row_pitch = 0;
  void* mapped = check(cl::api::clEnqueueMapImage(queue(), image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, origin.data(),
                                                  region.data(), &row_pitch, nullptr, 0, nullptr, nullptr));
  const Range range{origin[0] * Image::pixel, region[0] * Image::pixel};
  const HostBlock seen({static_cast<Byte*>(mapped), range.size});
  const HostBlock before(memory.expected().part(range));
  Mapping(memory, range, static_cast<Byte*>(mapped), "clEnqueueMapImage").write();
  check(cl::api::clEnqueueUnmapMemObject(queue(), image, mapped, 0, nullptr, nullptr));
  finish();

  expect_bytes(seen, before, {"clEnqueueMapImage", "the mapped pixels held", range.offset});
  memory.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
