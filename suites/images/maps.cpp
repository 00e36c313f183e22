// Several maps of an image at once, and what may go on beside them.
#include "suites/images/rules.hpp"
#include "suites/images/ways.hpp"

namespace svmcheck {
namespace {

const Rule several_image_maps{"map_image.several", FaultClass::data, section::mapped_regions, "1.2",
                              "Regions of an image that share no pixel may be mapped for writing at once, and each "
                              "unmap publishes its own region."};

// Neighbouring regions of an image are mapped for writing at once.
// Side by side their rows interleave, so a driver that tracks or copies spans of bytes mixes them up.
SCENARIO(images, write_maps_side_by_side, several_image_maps, once().with(image_forms())) {
  Image& image = image_of_kind(*this, parameter());
  for (std::size_t axis = 0; axis < 3 && parameter().extent[axis] > 1; ++axis) {
    for (const bool near_first : {true, false}) {
      const auto [near, far] = parameter().neighbours(axis);
      image.write(later());
      const ImageMapping one = image.map(now(), CL_MAP_READ | CL_MAP_WRITE, near);
      image.write_mapped(one);
      const ImageMapping other = image.map(now(), CL_MAP_READ | CL_MAP_WRITE, far);
      image.expect_mapped(other);
      image.write_mapped(other);
      image.unmap(later(), near_first ? one : other);
      finish();
      // The region that is still mapped is still the host's.
      const ImageMapping& last = near_first ? other : one;
      image.expect_mapped(last);
      image.write_mapped(last);
      image.unmap(later(), last);
      image.expect_read_gives();
    }
  }
}

const Rule image_read_while_mapped{"map_image.shared_reading", FaultClass::data, section::mapped_regions, "1.2",
                                   "While an image is mapped for reading, other maps and commands may read it, and the "
                                   "mapped pixels stay valid."};

// Commands read an image that is mapped for reading.
SCENARIO(images, read_while_mapped, image_read_while_mapped, once().with(image_forms())) {
  Easel easel(*this, parameter());
  Image& image = easel.image;
  image.write(later());
  const ImageMapping part = image.map(now(), CL_MAP_READ, image.inside());
  for (const ImageReader* reader : ways_with(image_readers(), means_of(easel) & ~means::unmapped)) {
    reader->expect_right(easel, image.whole());
    finish();
    image.expect_mapped(part);
  }
  image.unmap(later(), part);
  image.write(later());
  image.expect_read_gives();
}

const Rule behind_image_unmap{"map_image.commands_queued_behind", FaultClass::ordering, section::mapped_regions, "1.2",
                              "A command that is enqueued behind an image's unmap, while that still waits for an "
                              "event, finds what the host wrote."};

// A command that waits for an image's unmap sees what the host wrote.
SCENARIO(images, queued_behind_unmap, behind_image_unmap, once().with(main_image_forms())) {
  Easel easel(*this, parameter());
  Image& image = easel.image;
  cl_command_queue other = make_queue();
  for (const ImageReader* reader : ways_with(image_readers(), means_of(easel) & ~means::waiting)) {
    reader->expect_right(easel, image.whole());
    const ImageMapping mapping = image.map(now(), CL_MAP_WRITE, image.inside());
    image.write_mapped(mapping);
    Latch& held = latch();
    cl_event* const unmapped = event();
    held.open_within(std::chrono::milliseconds(200));

    image.unmap(later().behind(held.event()).signalling(unmapped), mapping);
    check(cl::api::clFlush(queue()));
    check(cl::api::clEnqueueBarrierWithWaitList(other, 1, unmapped, nullptr));
    const Arrival* const arrival = reader->start(easel, other, image.whole());
    check(cl::api::clFlush(other));
    held.open();

    check(cl::api::clFinish(other));
    arrival->expect_right();
  }
}

const Rule image_host_address{"map_image.host_ptr_is_current", FaultClass::data, section::mapping_images, "1.2",
                              "After a map of a CL_MEM_USE_HOST_PTR image, host_ptr holds the region's latest pixels, "
                              "whichever command wrote them."};

Parameters<ImageShape> forms_over_host() {
  Parameters<ImageShape> forms = image_forms();
  std::erase_if(forms, [](const Named<ImageShape>& form) { return form.value.over_buffer; });
  for (Named<ImageShape>& form : forms) form.kinds = any::host_ptr_buffer;
  return forms;
}

// Mapping an image brings its host pointer up to date.
SCENARIO(images, map_refreshes_host_ptr, image_host_address, once().with(forms_over_host())) {
  Easel easel(*this, parameter());
  Image& image = easel.image;
  for (const ImageWriter* writer : ways_with(image_writers(), means_of(easel))) {
    writer->write(easel, queue(), image.whole());
    const ImageMapping mapping = image.map(now(), CL_MAP_READ, easel.box(random().below(8)));
    ImageMapping in_host = mapping;
    in_host.value = image.host()->data() + image.span(mapping.box).offset;
    in_host.pitches = image.pitches();
    expect_address(mapping.value, in_host.value, FaultClass::data, mapping.call, "the mapped address");
    image.expect_mapped(in_host);
    image.unmap(later(), mapping);
  }
}

const Rule host_padding{"images.host_padding", FaultClass::data, section::mapping_images, not_settled,
                        "The host's bytes between the rows and slices of a CL_MEM_USE_HOST_PTR image stay as they "
                        "were."};

// The padding between the rows of an image's host memory is left alone.
SCENARIO(images, host_padding_is_kept, host_padding, once().with(forms_over_host())) {
  Easel easel(*this, parameter());
  Image& image = easel.image;
  const HostBlock expected(image.host()->part({0, image.host()->size()}));
  tour(easel, 1);

  const ImageMapping mapping = image.map(now(), CL_MAP_READ, image.whole());
  const Side rows = parameter().side(image.pitches());
  copy_rectangle({parameter().in_bytes(parameter().extent), rows, rows}, image.host()->data(), expected.data());
  expect_bytes(*image.host(), expected, {"commands on an image", "the padding of host_ptr held"});
  image.unmap(later(), mapping);
}

}  // namespace
}  // namespace svmcheck
