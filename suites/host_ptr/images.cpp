// Mapped images, above all over host pointers.
#include "suites/images/image.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

const Parameters<cl_mem_object_type> image_types{{"1d", CL_MEM_OBJECT_IMAGE1D},
                                                 {"2d", CL_MEM_OBJECT_IMAGE2D},
                                                 {"3d", CL_MEM_OBJECT_IMAGE3D},
                                                 {"1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                                 {"2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY}};

const auto images_from_host = over(any::copied_buffer | any::host_ptr_buffer).with(image_types);

Image& image_from_host(Case& test, cl_mem_object_type type) {
  return test.keep_new<Image>(test, type,
                              test.kind().has(trait::host_ptr) ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR);
}

const Rule image_map_shows{"map_image.shows_latest", FaultClass::data, section::mapping_images, "1.2",
                           "A mapped region of an image holds its latest pixels, at the pitches that the map returns."};

// A mapped image shows its latest pixels.
SCENARIO(host_ptr, image_map_shows_latest, image_map_shows, images_from_host) {
  Image& image = image_from_host(*this, parameter());
  for (const Box& box : {image.whole(), image.inside(), image.whole()}) {
    const ImageMapping mapped = image.map(now(), CL_MAP_READ, box);
    image.expect_mapped(mapped);
    image.unmap(later(), mapped);
    image.write(later());
  }
}

const Rule image_unmap_publishes{
    "map_image.unmap_publishes", FaultClass::data, section::mapping_images, "1.2",
    "After an unmap, an image holds what the host wrote in the region, and its other pixels are as they were."};

// Pixels written through a mapped image are there after the unmap.
SCENARIO(host_ptr, image_unmap_publishes, image_unmap_publishes, images_from_host) {
  Image& image = image_from_host(*this, parameter());
  const Box box = image.inside();
  for (const cl_map_flags flags : {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    image.write(later());
    const ImageMapping mapped = image.map(now(), flags, box);
    image.write_mapped(mapped);
    image.unmap(later(), mapped);
    image.expect_read_gives();
  }
}

const Rule image_map_address{"map_image.returns_host_ptr", FaultClass::data, section::mapping_images, "1.2",
                             "A map of a CL_MEM_USE_HOST_PTR image returns the origin's place in host_ptr, where the "
                             "newest pixels then lie at the host's pitches."};

// Mapping an image over a host pointer returns an address in that memory.
SCENARIO(host_ptr, image_map_returns_host_ptr, image_map_address, over(any::host_ptr_buffer).with(image_types)) {
  Image& image = image_from_host(*this, parameter());
  const Box box = image.inside();
  image.write(later());

  ImageMapping mapped = image.map(now(), CL_MAP_READ, box);

  Byte* const in_host = image.host()->data() + image.span(box).offset;
  expect_address(mapped.value, in_host, FaultClass::data, mapped.call, "the mapped address");
  mapped.value = in_host;
  mapped.pitches = image.pitches();
  image.expect_mapped(mapped);
}

const Rule flat_slice_pitch{"map_image.flat_slice_pitch", FaultClass::query, section::mapping_images, "1.2",
                            "A map of a 1D or 2D image gives a slice pitch of 0."};

// Mapping a 1D or 2D image gives a slice pitch of 0.
SCENARIO(host_ptr, image_flat_slice_pitch, flat_slice_pitch,
         over(any::host_ptr_buffer).with(Parameters<cl_mem_object_type>{image_types[0], image_types[1]})) {
  Image& image = image_from_host(*this, parameter());
  const ImageMapping mapped = image.map(now(), CL_MAP_READ, image.whole());
  expect_value(mapped.pitches.slice, 0, FaultClass::query, mapped.call, "image_slice_pitch");
}

const Rule image_over_buffer{"map_image.over_buffer", FaultClass::data, section::svm_alloc, "1.2",
                             "A 1D image made from a buffer, one over SVM too, shares the buffer's bytes."};

// A mapped 1D image shares the bytes of the buffer under it.
SCENARIO(host_ptr, image_over_buffer, image_over_buffer,
         over(any::plain_buffer | any::host_ptr_buffer | any::buffer_over_svm)) {
  Memory& memory = allocate(4096);
  auto& image = keep_new<Image>(*this, ImageShape{.type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .extent = {1024, 1, 1}},
                                CL_MEM_READ_ONLY, memory);
  memory.scramble(later(), memory.whole());
  finish();

  const ImageMapping mapped = image.map(now(), CL_MAP_READ | CL_MAP_WRITE, {{10, 0, 0}, {500, 1, 1}});
  image.expect_mapped(mapped);
  image.write_mapped(mapped);
  image.unmap(later(), mapped);
  finish();

  memory.expect_everywhere();
}

}  // namespace
}  // namespace svmcheck
