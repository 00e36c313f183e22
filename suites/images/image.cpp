#include "suites/images/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/cl/witness.hpp"

namespace svmcheck {
namespace {

constexpr cl_mem_flags access_by_kernels = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags given_pixels = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

// What the specification asks of the memory under an image: whole rows and slices.
std::size_t storage_size(const ImageShape& shape, Pitches pitches) {
  const Side side = shape.side(pitches);
  const Triple extent = shape.in_bytes(shape.extent);
  return side.offset_of(extent, 0, extent[2]);
}

// One channel as the image stores it.
void store_channel(Byte* at, std::uint32_t value, std::size_t depth) {
  const auto low = static_cast<std::uint16_t>(value);
  if (depth == 1) *at = value;
  if (depth == 2) std::memcpy(at, &low, 2);
  if (depth == 4) std::memcpy(at, &value, 4);
}

std::uint32_t channel_mask(const PixelFormat& pixel) { return 0xffffffffU >> (32 - 8 * pixel.depth); }

}  // namespace

Image::Image(Case& test, const ImageShape& shape, cl_mem_flags flags, std::shared_ptr<HostBlock> host)
    : test_(test),
      queue_(test.queue()),
      shape_(shape),
      flags_(flags),
      pitches_(shape.pitches(shape.extent, shape.padding)),
      expected_(test.pattern(storage_size(shape, pitches_))),
      host_(std::move(host)) {
  need_images(test, shape, flags & access_by_kernels);
  if ((flags & given_pixels) == 0) {
    create(shape.description({}), nullptr);
    return;
  }
  const Placement placement{page_size(), shape.padding == Padding::odd ? shape.pixel.size() : 0};
  if (!host_) host_ = std::make_shared<HostBlock>(expected_.size(), placement);
  std::ranges::copy(expected_, host_->begin());
  create(shape.description(pitches_), host_->data());
  keep_until_destroyed(get(), host_);
  // Memory that was copied is the caller's again.
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) alter(*host_, 1);
}

Image::Image(Case& test, const ImageShape& shape, cl_mem_flags flags, Memory& buffer)
    : test_(test), queue_(test.queue()), shape_(shape), flags_(flags), buffer_(&buffer) {
  need_images(test, shape, flags & access_by_kernels);
  pitches_ = pitches_in_buffer(test, shape);
  cl_image_desc description = shape.description(pitches_);
  description.buffer = buffer.buffer();
  create(description, nullptr);
}

Image::~Image() {
  for (void* mapped : mapped_) cl::api::clEnqueueUnmapMemObject(queue_, get(), mapped, 0, nullptr, nullptr);
  if (!mapped_.empty()) cl::api::clFinish(queue_);
}

void Image::create(const cl_image_desc& description, void* host_ptr) {
  image_ = cl::Buffer(
      check(cl::api::clCreateImage(test_.context().get(), flags_, &shape_.pixel.format, &description, host_ptr)));
}

Side Image::place(const Box& box) const {
  const Side side = shape_.side(pitches_);
  const Triple extent = shape_.in_bytes(shape_.extent);
  return {shape_.in_bytes(box.origin), side.offset_of(extent, 1, 0), side.offset_of(extent, 0, 1)};
}

Range Image::span(const Box& box) const {
  const Triple region = shape_.in_bytes(box.region);
  const std::size_t first = place(box).offset_of(region, 0, 0);
  return {first, place(box).extent(region) - first};
}

Rectangle Image::from_image(const Box& box, const Side& other) const {
  return {shape_.in_bytes(box.region), place(box), other};
}

HostBlock Image::pixels(const Box& box) const {
  HostBlock packed(box.pixels() * shape_.pixel.size());
  copy_rectangle(from_image(box, {}), (buffer_ != nullptr ? buffer_->expected() : expected_).data(), packed.data());
  return packed;
}

HostBlock Image::new_pixels(const Box& box) {
  HostBlock packed = pixels(box);
  alter(packed, test_.random().next());
  return packed;
}

void Image::changed_by(const char* call, const Box& box, const Byte* packed) {
  last_call_ = call;
  Byte* const expected = buffer_ != nullptr ? buffer_->changed_by(call, buffer_->whole()).data() : expected_.data();
  copy_rectangle({shape_.in_bytes(box.region), {}, place(box)}, packed, expected);
}

Observation Image::observation(const Box& box, const std::string& how) const {
  return {buffer_ != nullptr ? buffer_->last_call() : last_call_,
          fmt::format("in {} pixels from {}, {}", fmt::join(box.region, " x "), fmt::join(box.origin, ","), how)};
}

void Image::expect_pixels(const Box& box, const Byte* first, Pitches pitches, const std::string& how) const {
  const HostBlock expected = pixels(box);
  const HostBlock seen(expected.size());
  const Triple region = shape_.in_bytes(box.region);
  for (std::size_t row = 0; row < region[1] * region[2]; ++row) {
    cl::copy_to_check(seen.part({row * region[0], region[0]}),
                      first + shape_.side(pitches).offset_of(region, row % region[1], row / region[1]));
  }
  expect_bytes(seen, expected, observation(box, how));
}

const HostBlock& Image::write(cl::On on, const Box& box, Padding padding) {
  const Pitches pitches = shape_.pitches(box.region, padding);
  const Rectangle to_source{shape_.in_bytes(box.region), {}, shape_.side(pitches)};
  const HostBlock fresh = new_pixels(box);
  const HostBlock& source =
      test_.keep(test_.pattern(to_source.destination.extent(to_source.region), Placement{shape_.pixel.size()}));
  copy_rectangle(to_source, fresh.data(), source.data());
  const Passed passed({box.origin, {}, box.region});
  changed_by(check(cl::api::clEnqueueWriteImage(on.queue, get(), on.blocking, passed.from(), passed.region(),
                                                pitches.row, pitches.slice, source.data(), SVMCHECK_EVENTS(on))),
             box, fresh.data());
  return source;
}

Arrival& Image::start_read(cl::On on, const Box& box, Padding padding) {
  const Pitches pitches = shape_.pitches(box.region, padding);
  Arrival& arrival =
      await_rectangle(test_, from_image(box, shape_.side(pitches)),
                      (buffer_ != nullptr ? buffer_->expected() : expected_).data(), Placement{shape_.pixel.size()});
  arrival.observation = observation(box, "clEnqueueReadImage gave");
  const Passed passed({box.origin, {}, box.region});
  check(cl::api::clEnqueueReadImage(on.queue, get(), on.blocking, passed.from(), passed.region(), pitches.row,
                                    pitches.slice, arrival.got.data(), SVMCHECK_EVENTS(on)));
  return arrival;
}

void Image::expect_read_gives(cl_command_queue queue) {
  start_read({queue != nullptr ? queue : queue_, CL_TRUE}, whole()).expect_right();
  if (host_) expect_guards(host_->damage(), last_call_);
}

// A pitch of 0 would stand for the region's, and not the image's.
Pitches Image::own_pitches() const {
  if (shape_.padding != Padding::none) return pitches_;
  const Side own = place(whole());
  if (shape_.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {own.row_pitch, own.row_pitch};
  return {own.row_pitch, shape_.extent[2] > 1 ? own.slice_pitch : 0};
}

void Image::write_in_place(cl_command_queue queue, const Box& box) {
  const Pitches pitches = own_pitches();
  const HostBlock fresh = new_pixels(box);
  const Side own = place(box);
  copy_rectangle({shape_.in_bytes(box.region), {}, own}, fresh.data(), host_->data());
  changed_by(
      check(cl::api::clEnqueueWriteImage(queue, get(), CL_TRUE, box.origin.data(), box.region.data(), pitches.row,
                                         pitches.slice, host_->data() + span(box).offset, 0, nullptr, nullptr)),
      box, fresh.data());
  check(cl::api::clFinish(queue));
}

void Image::expect_read_in_place(cl_command_queue queue, const Box& box) {
  const Pitches pitches = own_pitches();
  Byte* const first = host_->data() + span(box).offset;
  check(cl::api::clEnqueueReadImage(queue, get(), CL_TRUE, box.origin.data(), box.region.data(), pitches.row,
                                    pitches.slice, first, 0, nullptr, nullptr));
  expect_pixels(box, first, pitches, "clEnqueueReadImage into host_ptr gave");
}

void Image::fill(cl::On on, const Box& box, Placement placement) {
  const PixelFormat& format = shape_.pixel;
  std::vector<std::uint32_t> colour(4);
  std::vector<Byte> pixel(format.size());
  for (std::size_t channel = 0; channel < format.channels; ++channel) {
    colour[channel] = test_.random().next() & channel_mask(format);
    store_channel(&pixel[channel * format.depth], colour[channel], format.depth);
  }
  fill(on, box, bytes_of(colour), pixel, placement);
}

void Image::fill(cl::On on, const Box& box, std::span<const Byte> colour, std::span<const Byte> pixel,
                 Placement placement) {
  // The specification lets a program reuse a buffer's pattern at once, and does not say so of a colour.
  const HostBlock& given = test_.keep(HostBlock(colour, placement));
  const HostBlock filled(box.pixels() * pixel.size());
  repeat_pattern(filled, pixel);
  const Passed passed({{}, box.origin, box.region});
  changed_by(check(cl::api::clEnqueueFillImage(on.queue, get(), given.data(), passed.to(), passed.region(),
                                               SVMCHECK_EVENTS(on))),
             box, filled.data());
}

void Image::copy_from(cl::On on, const Box& box, const Image& source, const Triple& source_origin) {
  const Passed passed({source_origin, box.origin, box.region});
  changed_by(check(cl::api::clEnqueueCopyImage(on.queue, source.get(), get(), passed.from(), passed.to(),
                                               passed.region(), SVMCHECK_EVENTS(on))),
             box, source.pixels({source_origin, box.region}).data());
}

void Image::copy_from(cl::On on, const Box& box, const Memory& source, std::size_t source_offset) {
  const Passed passed({{}, box.origin, box.region});
  changed_by(check(cl::api::clEnqueueCopyBufferToImage(on.queue, source.buffer(), get(), source_offset, passed.to(),
                                                       passed.region(), SVMCHECK_EVENTS(on))),
             box, source.expected().data() + source_offset);
}

void Image::copy_to(cl::On on, const Box& box, Memory& destination, std::size_t offset) const {
  const Passed passed({box.origin, {}, box.region});
  const char* call = check(cl::api::clEnqueueCopyImageToBuffer(on.queue, get(), destination.buffer(), passed.from(),
                                                               passed.region(), offset, SVMCHECK_EVENTS(on)));
  destination.given_by(call, pixels(box), offset);
}

void Image::migrate(cl::On on, cl_mem_migration_flags flags) {
  last_call_ = check(cl::api::clEnqueueMigrateMemObjects(on.queue, 1, image_.address(), flags, SVMCHECK_EVENTS(on)));
  if (buffer_ != nullptr) buffer_->changed_by(last_call_, {});
}

Launch& Image::kernel(const std::string& verb, const Box& box) {
  const std::string name = verb + "_" + shape_.type_name();
  auto& [launch, argument] = (*kernels_)[name];
  if (launch == nullptr) launch = &test_.kernel("images.cl", name.c_str());
  if (std::exchange(argument, this) != this) launch->set(0, get());
  cl_uint index = 1;
  for (const std::size_t value :
       {box.origin[0], box.origin[1], box.origin[2], box.region[0], box.region[1], box.pixels()})
    launch->set(index++, value);
  return *launch;
}

// The host's half of colour_of() in kernels/images.cl.
void Image::colour_by_kernel(cl::On on, const Box& box, bool reads) {
  const PixelFormat& format = shape_.pixel;
  const std::uint32_t key = test_.random().next();
  Launch& launch = kernel(reads ? "tint" : "paint", box);
  launch.set(7, key);
  launch.set(8, channel_mask(format));
  const HostBlock packed = pixels(box);
  const HostBlock colours(packed.size());
  Byte* at = colours.data();
  for (std::uint32_t i = 0; i < box.pixels(); ++i) {
    for (std::uint32_t channel = 0; channel < format.channels; ++channel, at += format.depth) {
      const std::uint32_t mixed = (i * 4 + channel) * 2654435761U + key;
      store_channel(at, mixed ^ mixed >> 16, format.depth);
    }
  }
  if (reads) std::ranges::transform(colours, packed, colours.begin(), std::bit_xor<Byte>());
  changed_by(launch.run(on, box.pixels()), box, colours.data());
}

void Image::scan(cl::On on, const Box& box, Memory& seen) {
  Launch& launch = kernel("scan", box);
  launch.set(7, seen);
  launch.set(8, shape_.pixel.channels);
  launch.set(9, shape_.pixel.depth);
  seen.given_by(launch.run(on, box.pixels()), pixels(box));
}

void Image::blit_from(cl::On on, const Box& box, Image& source, const Triple& source_origin) {
  const Box from{source_origin, box.region};
  Launch& launch = source.kernel("blit", from);
  launch.set(7, get());
  launch.set(8, box.origin[0] - source_origin[0]);
  launch.set(9, box.origin[1] - source_origin[1]);
  changed_by(launch.run(on, box.pixels()), box, source.pixels(from).data());
}

ImageMapping Image::map(cl::On on, cl_map_flags flags, const Box& box) {
  ImageMapping mapping{{}, box};
  const Passed passed({box.origin, {}, box.region});
  static_cast<cl::Made<void*>&>(mapping) =
      cl::api::clEnqueueMapImage(on.queue, get(), on.blocking, flags, passed.from(), passed.region(),
                                 &mapping.pitches.row, &mapping.pitches.slice, SVMCHECK_EVENTS(on));
  track(mapping);
  check<void*>(mapping);
  return mapping;
}

cl::Outcome Image::track(const cl::Made<void*>& mapped) {
  if (mapped.ok() && mapped.value != nullptr) mapped_.push_back(mapped.value);
  return mapped;
}

void Image::unmap(cl::On on, const ImageMapping& mapping) {
  check(cl::api::clEnqueueUnmapMemObject(on.queue, get(), mapping.value, SVMCHECK_EVENTS(on)));
  mapped_.erase(std::ranges::find(mapped_, mapping.value));
}

void Image::expect_mapped(const ImageMapping& mapping) const {
  expect_pixels(mapping.box, static_cast<const Byte*>(mapping.value), mapping.pitches, "clEnqueueMapImage showed");
}

void Image::write_mapped(const ImageMapping& mapping, const Box& part) {
  const HostBlock fresh = new_pixels(part);
  Side side = shape_.side(mapping.pitches);
  for (std::size_t axis = 0; axis < 3; ++axis) side.origin[axis] = part.origin[axis] - mapping.box.origin[axis];
  side.origin = shape_.in_bytes(side.origin);
  copy_rectangle({shape_.in_bytes(part.region), {}, side}, fresh.data(), static_cast<Byte*>(mapping.value));
  changed_by("clEnqueueUnmapMemObject", part, fresh.data());
}

Image& image_of_kind(Case& test, const ImageShape& shape, cl_mem_flags flags) {
  if ((flags & access_by_kernels) == 0) flags |= widest_access(test, shape);
  if (shape.over_buffer) {
    need_images(test, shape, flags & access_by_kernels);
    // Beyond the image lie bytes that it must leave alone.
    Memory& buffer = test.allocate(storage_size(shape, pitches_in_buffer(test, shape)) + 256);
    return test.keep_new<Image>(test, shape, flags, buffer);
  }
  auto& image = test.keep_new<Image>(test, shape, flags | test.kind().flags);
  if (!image.host()) image.write(test.later());
  return image;
}

}  // namespace svmcheck
