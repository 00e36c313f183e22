// When images may be made and used.
#include "harness/explore/model/rules.hpp"

namespace svmcheck::explore {

Box pixel_box(const Step& step, const Object& image) {
  const Number row = image.row_size();
  require((step.offset + step.size) * pixel_size <= row && step.y + step.rows <= image.rows &&
              step.z + step.slices <= image.slices,
          "the region is out of bounds");
  const Step bytes{.size = step.size * pixel_size, .rows = step.rows, .slices = step.slices};
  return box_of(bytes, step.offset * pixel_size, step.y, step.z, row, row * image.rows);
}

Box host_box(const Step& step) {
  require(step.row_pitch % pixel_size == 0, "the row pitch is no multiple of a pixel");
  const Step bytes{.size = step.size * pixel_size, .rows = step.rows, .slices = step.slices};
  Box box = box_of(bytes, step.source_offset, 0, 0, step.row_pitch, step.slice_pitch);
  box.length = box.slice_pitch * step.slices;
  return box;
}

const Object& Model::image(Id id) const {
  require(is_image(id) && objects_.at(id).live, "it names an image that was never made, or is freed");
  return objects_.at(id);
}

void Model::require_fit_for_pixels(const Step& step) const {
  const auto is_pixels = [&](Id id) { return objects_.contains(id) && objects_.at(id).pixels; };
  require(std::none_of(step.list.begin(), step.list.end(), is_pixels), "it cannot take an image");
  const bool writes = is_pixels(step.memory);
  if (!writes && !is_pixels(step.source)) return;
  require(step.op == Op::copy || step.op == Op::check || step.op == Op::fill || step.op == Op::map ||
              step.op == Op::mix || step.op == Op::free,
          "it cannot take an image");
  require(((writes ? step.offset : step.source_offset) | step.size | step.skew) % pixel_size == 0 &&
              step.pieces + step.again == 0,
          "it takes whole pixels of an image, in one call");
  require(step.op != Op::fill || step.pattern == pixel_size, "an image is filled with one pixel");
  require(step.op != Op::mix || (step.mode == Mode::overwrite && writes == (step.source == 0)),
          "a kernel overwrites an image from no source, or other memory from an image");
  if (step.op != Op::copy) return;
  const Object& other = object(writes ? step.source : step.memory);
  require(!other.pixels && other.extent.root != objects_.at(writes ? step.memory : step.source).extent.root &&
              is_aligned(other, writes ? step.source_offset : step.offset, pixel_size),
          "an image is copied to and from other memory that is aligned to a pixel");
}

void Model::make_image(const Step& step) {
  require(features_.images, "it needs images");
  require(std::max({step.size, step.rows, step.slices}) <= 2048, "not every device has images that large");
  require(step.slices > 1 || step.slice_pitch == 0, "only a 3D image has a slice pitch");
  const Number on_the_host = host_box(step).length;
  require_room(on_the_host);
  require_open_latch();
  Extent extent{step.id, 0, step.size * pixel_size * step.rows * step.slices};
  if (step.memory != 0) {
    const Object& parent = object(step.memory);
    require(bears_image(parent) && !parent.kind->has(trait::host_ptr),
            "an image lies only over a whole buffer that has no access flags, and memory of its own");
    require(step.kind == nullptr && step.rows * step.slices == 1 && step.row_pitch == 0,
            "an image over a buffer has one row, and no kind or pitch");
    const Access access = use(parent, 0, extent.end, true);
    on_host(access);
    extent = access.extent;
  } else {
    require(step.kind != nullptr && is_allocatable(step.kind) && takes_host_ptr(step.kind),
            "an image is made from host memory");
    allocated_ += on_the_host;
  }
  objects_[step.id] = {.id = step.id, .kind = &image_kind, .extent = extent, .rows = step.rows, .slices = step.slices};
}

void Model::copy_image(const Step& step) {
  const bool reads = !is_image(step.memory);
  const Object& pixels = image(reads ? step.source : step.memory);
  const Object& host = object(reads ? step.memory : step.source);
  require(host.kind == &host_kind && is_aligned(host, step.source_offset, pixel_size),
          "an image is read and written through ordinary host memory that is aligned to a pixel");
  require(pixels.slices > 1 || step.slice_pitch == 0, "only a 3D image has a slice pitch");
  const Box region = pixel_box(step, pixels);
  const Access in_image = use(pixels, region.start, region.length, !reads);
  const Access in_host = use(host, step.source_offset, host_box(step).length, reads);
  on_host(in_host);
  enqueue(step, {in_image, in_host}, step.blocking != 0);
}

// The map blocks, and the step's event is that of the unmap, which does not.
void Model::map_image(const Step& step) {
  require_mode(step, Mode::read, Mode::invalidate, false);
  const Object& pixels = image(step.memory);
  const Box region = pixel_box(step, pixels);
  require_open_latch();
  enqueue(step, {use(pixels, region.start, region.length, true)}, false);
}

}  // namespace svmcheck::explore
