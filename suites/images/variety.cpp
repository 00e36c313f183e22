// The formats, sizes, pitches and flags at which a driver takes another path for an image.
#include "suites/images/rules.hpp"
#include "suites/images/ways.hpp"

namespace svmcheck {
namespace {

constexpr PixelFormat sixteen_bytes{{CL_RGBA, CL_UNSIGNED_INT32}, 4, 4};

Parameters<ImageShape> forms_by_formats() {
  Parameters<ImageShape> all;
  for (Named<ImageShape> form : main_image_forms()) {
    for (const auto& [name, pixel] :
         std::initializer_list<std::pair<const char*, PixelFormat>>{{"r8", {{CL_R, CL_UNSIGNED_INT8}, 1, 1}},
                                                                    {"rg8", {{CL_RG, CL_UNSIGNED_INT8}, 2, 1}},
                                                                    {"r32", {{CL_R, CL_UNSIGNED_INT32}, 1, 4}},
                                                                    {"rgba16", {{CL_RGBA, CL_UNSIGNED_INT16}, 4, 2}},
                                                                    {"rgba32", sixteen_bytes}}) {
      form.value.pixel = pixel;
      all.push_back({form.name + "." + name, form.value, form.kinds});
    }
  }
  return citing_their_rules(all);
}

// Every image command, with formats of each pixel size.
SCENARIO(images, pixel_size, std::nullopt, once().with(forms_by_formats())) {
  Easel easel(*this, parameter());
  tour(easel);
}

Parameters<ImageShape> special_shapes() {
  constexpr cl_mem_object_type cube = CL_MEM_OBJECT_IMAGE3D;
  constexpr cl_mem_object_type rows = CL_MEM_OBJECT_IMAGE1D_ARRAY;
  constexpr cl_mem_object_type sheets = CL_MEM_OBJECT_IMAGE2D_ARRAY;
  constexpr cl_mem_object_type line = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  const Kinds from_host = any::copied_buffer | any::host_ptr_buffer;
  const Kinds& plain = any::plain_buffer;
  const Kinds own = any::plain_buffer | kinds_with(trait::copied | trait::host_allocated) | any::copied_buffer;
  return citing_their_rules({
      {"1d", {CL_MEM_OBJECT_IMAGE1D}, own},
      {"1d_array", {rows}, own},
      {"2d", {}, any::plain_buffer | kinds_with(trait::copied | trait::host_allocated)},
      {"2d_array", {sheets}, own},
      {"3d", {cube}, own},
      {"1d_over_buffer", {line}, any::pinned_buffer | any::plain_sub_buffer | any::buffer_over_svm},
      {"2d_over_buffer", {.over_buffer = true}, any::pinned_buffer},
      {"1d_array_tight", {.type = rows, .padding = Padding::none}, from_host},
      {"1d_array_spread", {.type = rows, .padding = Padding::spread}, from_host},
      {"2d_tight", {.padding = Padding::none}, from_host},
      {"2d_array_tight", {.type = sheets, .padding = Padding::none}},
      {"2d_array_unaligned", {.type = sheets, .padding = Padding::odd}, from_host},
      {"3d_tight", {.type = cube, .padding = Padding::none}, from_host},
      {"one_pixel", {.extent = {1, 1, 1}}},
      {"one_column", {.extent = {1, 70, 1}}},
      {"one_row", {.extent = {70, 1, 1}}},
      {"array_of_one", {.type = sheets, .extent = {21, 9, 1}}},
      {"long_array", {.type = sheets, .extent = {3, 2, 67}, .padding = Padding::odd}},
      {"whole_tiles", {.extent = {64, 64, 1}, .padding = Padding::none}},
      {"parts_of_tiles", {.extent = {131, 67, 1}}},
      {"wide", {.extent = {4099, 3, 1}}},
      {"tall", {.extent = {3, 4099, 1}, .padding = Padding::odd}},
      {"wide_over_buffer", {.type = line, .extent = {20001, 1, 1}}, plain},
  });
}

// Every image command, on unusual sizes and pitches.
SCENARIO(images, shape, std::nullopt, over(any::host_ptr_buffer).with(special_shapes())) {
  Easel easel(*this, parameter());
  tour(easel);
}

// Every image command, on images of more than a megabyte.
// Larger than a staging block, which then ends inside a row.
SCENARIO(images, past_1mib, std::nullopt,
         over(any::host_ptr_buffer)
             .with(citing_their_rules({{"2d", {.extent = {263, 257, 1}, .pixel = sixteen_bytes}},
                                       {"3d",
                                        {.type = CL_MEM_OBJECT_IMAGE3D,
                                         .extent = {37, 33, 55},
                                         .pixel = sixteen_bytes,
                                         .padding = Padding::odd}}}))) {
  Easel easel(*this, parameter());
  const unsigned offered = means_of(easel);
  const auto readers = ways_with(image_readers(), offered);
  // Nearly all of it, so that every command is large.
  Box box = easel.image.whole();
  box.origin[0] = 1;
  --box.region[0];
  std::size_t turn = 0;
  for (const ImageWriter* writer : ways_with(image_writers(), offered)) {
    writer->write(easel, queue(), box);
    readers[turn++ % readers.size()]->expect_right(easel, easel.image.whole());
  }
}

struct Restricted {
  ImageShape shape;
  cl_mem_flags flags;
};

Parameters<Restricted> forms_by_flags() {
  Parameters<Restricted> all;
  for (const Named<ImageShape>& form : main_image_forms()) {
    for (const auto& [name, flags] :
         std::initializer_list<std::pair<const char*, cl_mem_flags>>{{"read_only", CL_MEM_READ_ONLY},
                                                                     {"write_only", CL_MEM_WRITE_ONLY},
                                                                     {"host_read_only", CL_MEM_HOST_READ_ONLY},
                                                                     {"host_write_only", CL_MEM_HOST_WRITE_ONLY},
                                                                     {"host_no_access", CL_MEM_HOST_NO_ACCESS}}) {
      if (form.value.type != CL_MEM_OBJECT_IMAGE3D)
        all.push_back({form.name + "." + name, {form.value, flags}, form.kinds, rule_for(form.value)});
    }
  }
  return all;
}

// Every image command that each access flag allows.
// A driver may skip a copy that the flags seem to rule out, although fills and copies are free of them.
SCENARIO(images, access_flags, std::nullopt, once().with(forms_by_flags())) {
  Easel easel(*this, parameter().shape, parameter().flags);
  tour(easel);
}

const Rule fill_converts{"fill_image.converts_colour", FaultClass::data, section::filling_images, "1.2",
                         "clEnqueueFillImage converts its colour to the image's order and type of channels."};

struct Colouring {
  PixelFormat format;
  std::vector<Byte> colour;
  std::vector<Byte> pixel;
};

template <class Given, class Stored>
Colouring colouring(cl_image_format format, const std::vector<Given>& colour, const std::vector<Stored>& pixel) {
  const auto copy = [](std::span<const Byte> bytes) { return std::vector<Byte>(bytes.begin(), bytes.end()); };
  return {{format, pixel.size(), sizeof(Stored)}, copy(bytes_of(colour)), copy(bytes_of(pixel))};
}

// clEnqueueFillImage converts the colour to the image's format.
// Only values that need no rounding.
SCENARIO(
    images, fill_colour, fill_converts,
    over(any::host_ptr_buffer)
        .with(Parameters<Colouring>{
            {"bgra_unorm8", colouring<cl_float, cl_uchar>({CL_BGRA, CL_UNORM_INT8}, {1, 0, 0, 1}, {0, 0, 255, 255})},
            {"unorm16", colouring<cl_float, cl_ushort>({CL_RGBA, CL_UNORM_INT16}, {0, 1, 0, 1}, {0, 65535, 0, 65535})},
            {"signed16",
             colouring<cl_int, cl_short>({CL_RGBA, CL_SIGNED_INT16}, {-1, 2, -300, 400}, {-1, 2, -300, 400})},
            {"half",
             colouring<cl_float, cl_ushort>({CL_RGBA, CL_HALF_FLOAT}, {1, -2, 0.5F, 0}, {0x3c00, 0xc000, 0x3800, 0})},
            {"float",
             colouring<cl_float, cl_float>({CL_RGBA, CL_FLOAT}, {1.5F, -2, 0.25F, 1e9F}, {1.5F, -2, 0.25F, 1e9F})},
            {"zero", colouring<cl_uint, cl_uchar>({CL_RGBA, CL_UNSIGNED_INT8}, {0, 0, 0, 0}, {0, 0, 0, 0})},
            {"nearly_zero", colouring<cl_uint, cl_uchar>({CL_RGBA, CL_UNSIGNED_INT8}, {0, 0, 0, 1}, {0, 0, 0, 1})}})) {
  Image& image = image_of_kind(*this, {.pixel = parameter().format});
  // A GPU clears a whole image by a mark beside it.
  for (const Box& box : {image.inside(), image.whole()}) {
    image.fill(later(), box, parameter().colour, parameter().pixel);
    image.write(later(), {{3, 2, 0}, {2, 2, 1}});
    image.expect_read_gives();
  }
}

const Rule fill_reads_four_channels{
    "fill_image.reads_only_its_colour", FaultClass::data, section::filling_images, "1.2",
    "clEnqueueFillImage reads the four channels of its colour, and nothing behind them."};

// clEnqueueFillImage does not read past the end of the colour.
SCENARIO(images, colour_ends_at_a_page, fill_reads_four_channels,
         over(any::plain_buffer)
             .with(Parameters<ImageShape>{{"1d", {CL_MEM_OBJECT_IMAGE1D}},
                                          {"1d_array", {CL_MEM_OBJECT_IMAGE1D_ARRAY}},
                                          {"2d", {CL_MEM_OBJECT_IMAGE2D}},
                                          {"2d_array", {CL_MEM_OBJECT_IMAGE2D_ARRAY}},
                                          {"3d", {CL_MEM_OBJECT_IMAGE3D}}})) {
  Image& image = image_of_kind(*this, parameter());
  history() = "The page behind the colour could not be read.";
  for (const Box& box : {image.inside(), image.whole()}) {
    image.fill(later(), box, Placement{sizeof(cl_uint4)});
    image.expect_read_gives();
  }
}

}  // namespace
}  // namespace svmcheck
