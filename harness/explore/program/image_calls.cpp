// The calls on images.
#include "harness/explore/program/lowering.hpp"

#include "harness/explore/reference.hpp"

namespace svmcheck::explore {
namespace {

Argument origin_at(Number byte) { return triple(byte / pixel_size, 0, 0); }
Argument region_of(Number bytes) { return triple(bytes / pixel_size, 1, 1); }

}  // namespace

void Lowering::transfer_pixels(const Step& step, const End& to, const End& from, Number bytes, bool blocks) {
  const End& image = to.pixels ? to : from;
  const End& other = to.pixels ? from : to;
  const Argument origin = origin_at(image.offset);
  const Argument region = region_of(bytes);
  if (!is_buffer(other.kind)) {
    enqueue(step, to.pixels ? "clEnqueueWriteImage" : "clEnqueueReadImage",
            {variable(image.name), truth(blocks), origin, region, number(0), number(0), other.pointer()});
  } else if (to.pixels) {
    enqueue(step, "clEnqueueCopyBufferToImage",
            {variable(from.name), variable(to.name), number(from.offset), origin, region});
  } else {
    enqueue(step, "clEnqueueCopyImageToBuffer",
            {variable(from.name), variable(to.name), origin, region, number(to.offset)});
  }
}

void Lowering::fill_pixels(const Step& step) {
  std::array<unsigned char, pixel_size> pixel{};
  write_fill_pattern(pixel.data(), pixel.size(), step.key, fill_variant(step));
  Arguments colour;
  for (const unsigned char channel : pixel) colour.push_back(number(channel));
  enqueue(step, "clEnqueueFillImage",
          {variable(name(step.memory)), list_of("cl_uint", colour), origin_at(step.offset), region_of(step.size)});
}

void Lowering::map_pixels(const Step& step) {
  program_.variables["row_pitch"] = "size_t";
  enqueue(step, "clEnqueueMapImage",
          {variable(name(step.memory)),
           truth(step.blocking != 0),
           map_flags(step.mode),
           origin_at(step.offset),
           region_of(step.size),
           {Form::address, "row_pitch"},
           null()},
          mapped_.at(step.id).text);
}

void Lowering::mix_pixels(const Step& step) {
  const bool reads = step.source != 0;
  const Argument mixer = kernel(reads ? "read_pixels" : "write_pixels", step.kernel);
  set_memory(step, mixer, 0, step.memory, step.offset);
  if (reads) set_memory(step, mixer, 2, step.source, step.source_offset);
  set_numbers(step, mixer, reads ? 4 : 2, {step.size, step.key});
  launch(step, mixer);
  expect_mixed(step, {step.memory, step.offset}, reads ? expected(step.source, step.source_offset) : null());
}

// Copies the step's region between two layouts. A pitch may be known only when the program runs.
Arguments Lowering::pixel_copy(const Step& step, const Pixels& to, const Pixels& from) {
  return {to.first,
          to.row_pitch,
          to.slice_pitch,
          from.first,
          from.row_pitch,
          from.slice_pitch,
          number(step.size * pixel_size),
          number(step.rows),
          number(step.slices)};
}

Pixels Lowering::laid_out(Argument base, const Box& box) {
  base.number += box.start;
  return {base, number(box.row_pitch), number(box.slice_pitch)};
}

void Lowering::make_image(const Step& step) {
  const Object& image = object(step.id);
  const Argument contents = expected(step.id, 0);
  const Argument memory = address(step.id, 0);
  const Box host = host_box(step);
  const bool over_buffer = step.memory != 0;
  if (!over_buffer) {
    assign(bytes_type, contents.text, "plain_memory", {number(image.size())});
    call("write_pattern", {contents, number(image.size()), number(step.key)});
    host_memory(memory.text, host.length, {});
    call("write_pattern", {memory, number(host.length), number(0)});
    call("model_rect", pixel_copy(step, laid_out(memory, host), laid_out(contents, pixel_box(step, image))));
  }
  assign("cl_mem", name(step.id), "make_image",
         {variable("context"), flags_of(step.kind, Mode::read_only), number(step.size), number(step.rows),
          number(step.slices), number(step.row_pitch), number(step.slice_pitch),
          over_buffer ? variable(name(step.memory)) : null(), over_buffer ? null() : memory});
  block().call = "clCreateImage";
  program_.writes.push_back({image.extent, block().call});
  if (!over_buffer && step.kind->has(trait::copied)) call("write_pattern", {memory, number(host.length), number(0)});
}

void Lowering::copy_image(const Step& step) {
  const bool reads = object(step.source).kind == &image_kind;
  const Id image = reads ? step.source : step.memory;
  const Id host = reads ? step.memory : step.source;
  enqueue(step, reads ? "clEnqueueReadImage" : "clEnqueueWriteImage",
          {variable(name(image)), truth(step.blocking != 0), triple(step.offset, step.y, step.z),
           triple(step.size, step.rows, step.slices), number(step.row_pitch), number(step.slice_pitch),
           address(host, step.source_offset)});
  const Box to = reads ? host_box(step) : pixel_box(step, object(image));
  const Box from = reads ? pixel_box(step, object(image)) : host_box(step);
  effect(step, extent(step.memory, to.start, to.length), "model_rect",
         pixel_copy(step, laid_out(expected(step.memory, 0), to), laid_out(expected(step.source, 0), from)));
}

void Lowering::map_image(const Step& step) {
  const Object& image = object(step.memory);
  const Box region = pixel_box(step, image);
  const Pixels mapped{variable(named("mapped", step.id)), variable(named("row_pitch", step.id)),
                      variable(named("slice_pitch", step.id))};
  program_.variables[mapped.row_pitch.text] = program_.variables[mapped.slice_pitch.text] = "size_t";
  enqueue({.queue = step.queue, .after = step.after}, "clEnqueueMapImage",
          {variable(name(image.id)),
           truth(true),
           map_flags(step.mode),
           triple(step.offset, step.y, step.z),
           triple(step.size, step.rows, step.slices),
           {Form::address, mapped.row_pitch.text},
           {Form::address, mapped.slice_pitch.text}},
          mapped.first.text);
  const Argument copy = stage(step, image.size());
  const Argument contents = expected(image.extent);
  if (step.mode != Mode::invalidate) {
    call("memcpy", {copy, contents, number(image.size())});
    call("model_rect", pixel_copy(step, laid_out(copy, region), mapped));
    compare(copy, image.extent);
  }
  if (step.mode != Mode::read) {
    call("write_pattern", {copy, number(image.size()), number(step.key)});
    call("model_rect", pixel_copy(step, mapped, laid_out(copy, region)));
    effect(step, extent(image.id, region.start, region.length), "model_rect",
           pixel_copy(step, laid_out(contents, region), laid_out(copy, region)));
  }
  enqueue({.id = step.id, .queue = step.queue}, "clEnqueueUnmapMemObject", {variable(name(image.id)), mapped.first});
  block().call = "clEnqueueMapImage";
}

}  // namespace svmcheck::explore
