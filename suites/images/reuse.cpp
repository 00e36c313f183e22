// What a driver keeps from one image, or one command on it, to the next: descriptors, staging blocks, clear colours.
#include <fmt/format.h>

#include "suites/images/rules.hpp"
#include "suites/images/ways.hpp"
#include "suites/traffic.hpp"

namespace svmcheck {
namespace {

// Images that are alike but for their sides or their format are made and released in turn.
// Each may get the last one's handle, storage and descriptor, and is given to the same kernel objects.
SCENARIO(images, one_after_another, image_shows_latest, over(any::copied_buffer | any::host_ptr_buffer)) {
  constexpr PixelFormat four{}, eight{{CL_RGBA, CL_UNSIGNED_INT16}, 4, 2}, one_channel{{CL_R, CL_UNSIGNED_INT32}, 1, 4};
  const Image* last = nullptr;
  for (const auto& [width, height, pixel] : std::initializer_list<std::tuple<std::size_t, std::size_t, PixelFormat>>{
           {64, 32, four}, {32, 64, four}, {32, 64, one_channel}, {32, 32, eight}, {32, 32, four}, {64, 32, four}}) {
    const ImageShape shape{.extent = {width, height, 1}, .pixel = pixel};
    if (last != nullptr && !lists_format(*this, shape, CL_MEM_READ_WRITE)) continue;
    history() = fmt::format("An image of {} x {} pixels with {} channels of {} bytes, after others much like it.",
                            width, height, pixel.channels, pixel.depth);
    Easel easel(*this, shape);
    if (last != nullptr) easel.image.share_kernels_of(*last);
    for (const ImageReader* reader : ways_with(image_readers(), means_of(easel)))
      reader->expect_right(easel, shape.whole());
    easel.image.write(later(), shape.whole(), Padding::odd);
    tour(easel, 1);
    finish();
    easel.image.release();
    last = &easel.image;
  }
}

// Hundreds of small transfers to and from an image, with no wait, among transfers of a few bytes to a buffer.
// They pass through one ring, where an odd number of bytes leaves the next pixels unaligned.
SCENARIO(images, stream, image_shows_latest,
         over(any::copied_buffer).with(Parameters<bool>{{"free", false}, {"held", true}})) {
  constexpr std::size_t tile = 16, across = 17, down = 16;
  Image& image =
      image_of_kind(*this, {.extent = {tile * across, tile * down, 1}, .pixel = {{CL_RGBA, CL_UNSIGNED_INT32}, 4, 4}});
  Traffic& buffer = traffic_on(*this, kind_named("buffer"), 1_KiB);
  history() = fmt::format("{} tiles were written, and every fourth read, with no wait.", across * down);
  std::vector<const Arrival*> arrivals;

  Latch* const latch = parameter() ? &hold(*this, queue()) : nullptr;
  for (std::size_t i = 0; i < across * down; ++i) {
    const Box box{{i % across * tile, i / across * tile, 0}, {tile - i % 3, tile - i % 2, 1}};
    if (i % 5 == 0) buffer.run(i % 2 == 0 ? Use::write : Use::read, later(), {i, 1 + 2 * (i % 7)});
    image.write(later(), box, i % 7 == 0 ? Padding::odd : Padding::none);
    if (i % 4 == 0) arrivals.push_back(&image.start_read(later(), box));
  }
  if (latch != nullptr) latch->open();

  buffer.expect_right(queue());
  for (const Arrival* arrival : arrivals) arrival->expect_right();
  image.expect_read_gives();
}

// An image is cleared to zeros, changed in part in each way, and cleared again.
// A GPU only notes that an image is clear, and a change must end that; so a second clear must not be skipped.
SCENARIO(images, cleared, image_shows_latest, over(any::copied_buffer | any::host_ptr_buffer)) {
  Easel easel(*this, {.extent = {64, 48, 1}});
  const unsigned offered = means_of(easel);
  InTurn readers{ways_with(image_readers(), offered)};
  const std::array<Byte, 16> zeros{};
  const auto clear = [&] { easel.image.fill(later(), easel.image.whole(), zeros, std::span(zeros).first(4)); };
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    history() = fmt::format("The image was cleared, changed by a {}, and cleared again.", writer->name);
    for (const bool looks_between : {true, false}) {
      clear();
      if (looks_between) readers.next()->expect_right(easel, easel.image.whole());
      writer->write(easel, queue(), {{5, 3, 0}, {9, 7, 1}});
      if (!looks_between) clear();
      readers.next()->expect_right(easel, easel.image.whole());
    }
  }
}

// An image over a sub-buffer shares its bytes with that sub-buffer's parent.
// A note that one of them has changed must travel two steps.
SCENARIO(images, two_steps_from_parent, image_shares_buffer, over(any::plain_buffer | any::host_ptr_buffer)) {
  const ImageShape shape{CL_MEM_OBJECT_IMAGE1D_BUFFER};
  const Range range{paged(4_KiB), shape.in_bytes(shape.extent)[0]};
  Traffic& parent = traffic_on(*this, kind(), range.end() + 256);
  const Alias alias = sub_buffer_of(*this, parent.memory(), range);
  Easel easel(*this, keep_new<Image>(*this, shape, CL_MEM_READ_WRITE, alias.part));
  const unsigned offered = means_of(easel) & ~(means::buffer | means::parent);
  InTurn readers{ways_with(image_readers(), offered)};
  const Uses changes = uses_of(kind(), writes), looks = uses_of(kind(), [](Use use) { return !writes(use); });
  std::size_t turn = 0;
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    const Use change = changes[turn % changes.size()], look = looks[turn++ % looks.size()];
    history() = fmt::format("A {} of the parent, and a {} of the image.", name_of(change), writer->name);
    const ImageReader* const reader = readers.next();
    reader->expect_right(easel, shape.whole());
    parent.run(change, later());
    alias.whole_changed();
    reader->expect_right(easel, shape.whole());
    parent.expect_right(queue(), look);
    writer->write(easel, queue(), shape.inside());
    alias.part_changed();
    parent.expect_right(queue(), look);
  }
}

}  // namespace
}  // namespace svmcheck
