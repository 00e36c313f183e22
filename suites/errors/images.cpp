// Invalid reads, writes, fills and copies of images. Their maps are in maps.cpp.
#include "suites/errors/refusals.hpp"
#include "suites/images/image.hpp"
#include "suites/sections.hpp"

namespace svmcheck {
namespace {

// A valid call on an image of 21 x 9 pixels, for a row to spoil.
struct ImageCall {
  cl_mem_flags flags = 0;
  Triple origin{};
  Triple region{4, 4, 1};

  cl_mem image(const Attempt& a) const {
    return a.test.keep_new<Image>(a.test, CL_MEM_OBJECT_IMAGE2D, CL_MEM_COPY_HOST_PTR | flags).get();
  }
  template <class Call>
  cl::Outcome transfer(const Call& call, const Attempt& a) const {
    return call(a.on.queue, image(a), a.on.blocking, origin.data(), region.data(), 0, 0, a.host, SVMCHECK_EVENTS(a.on));
  }
  cl::Outcome read(const Attempt& a) const { return transfer(cl::api::clEnqueueReadImage, a); }
  cl::Outcome write(const Attempt& a) const { return transfer(cl::api::clEnqueueWriteImage, a); }
  cl::Outcome fill(const Attempt& a) const {
    return cl::api::clEnqueueFillImage(a.on.queue, image(a), a.host, origin.data(), region.data(),
                                       SVMCHECK_EVENTS(a.on));
  }
  cl::Outcome copy(const Attempt& a, cl_mem source, cl_mem destination) const {
    const Triple corner{};
    return cl::api::clEnqueueCopyImage(a.on.queue, source, destination, corner.data(), origin.data(), region.data(),
                                       SVMCHECK_EVENTS(a.on));
  }
  cl::Outcome to_buffer(const Attempt& a, std::size_t offset) const {
    return cl::api::clEnqueueCopyImageToBuffer(a.on.queue, image(a), a.memory().buffer(), origin.data(), region.data(),
                                               offset, SVMCHECK_EVENTS(a.on));
  }
  cl::Outcome from_buffer(const Attempt& a, std::size_t offset) const {
    return cl::api::clEnqueueCopyBufferToImage(a.on.queue, a.memory().buffer(), image(a), offset, origin.data(),
                                               region.data(), SVMCHECK_EVENTS(a.on));
  }
};

constexpr ImageCall one_pixel_too_far{.origin = {18, 0, 0}};
constexpr const char* region_too_far = "the region ends beyond the image";
constexpr std::size_t one_pixel_short = Attempt::size - 60;

// Invalid calls of clEnqueueReadImage.
COMMAND_REFUSALS(read_image, Kinds{}, one_way,
                 {{"past_the_edge", CL_INVALID_VALUE, region_too_far,
                   [](const Attempt& a) { return one_pixel_too_far.read(a); }},
                  {"host_write_only", CL_INVALID_OPERATION, "the image is CL_MEM_HOST_WRITE_ONLY",
                   [](const Attempt& a) { return ImageCall{CL_MEM_HOST_WRITE_ONLY}.read(a); }},
                  {"no_access", CL_INVALID_OPERATION, "the image is CL_MEM_HOST_NO_ACCESS",
                   [](const Attempt& a) { return ImageCall{CL_MEM_HOST_NO_ACCESS}.read(a); }}})

// Invalid calls of clEnqueueWriteImage.
COMMAND_REFUSALS(write_image, Kinds{}, one_way,
                 {{"past_the_edge", CL_INVALID_VALUE, region_too_far,
                   [](const Attempt& a) { return one_pixel_too_far.write(a); }},
                  {"host_read_only", CL_INVALID_OPERATION, "the image is CL_MEM_HOST_READ_ONLY",
                   [](const Attempt& a) { return ImageCall{CL_MEM_HOST_READ_ONLY}.write(a); }},
                  {"no_access", CL_INVALID_OPERATION, "the image is CL_MEM_HOST_NO_ACCESS",
                   [](const Attempt& a) { return ImageCall{CL_MEM_HOST_NO_ACCESS}.write(a); }}})

// Invalid calls of clEnqueueFillImage.
COMMAND_REFUSALS(fill_image, Kinds{}, one_way,
                 {{"past_the_edge", CL_INVALID_VALUE, region_too_far,
                   [](const Attempt& a) { return one_pixel_too_far.fill(a); }}})

// Invalid calls of clEnqueueCopyImage.
COMMAND_REFUSALS(copy_image, Kinds{}, one_way,
                 {{"past_the_edge", CL_INVALID_VALUE, region_too_far,
                   [](const Attempt& a) { return one_pixel_too_far.copy(a, a.image(), a.image()); }},
                  {"overlap", CL_MEM_COPY_OVERLAP, "the two regions share a pixel of one image",
                   [](const Attempt& a) {
                     cl_mem image = a.image();
                     return ImageCall{.origin = {3, 3, 0}}.copy(a, image, image);
                   }},
                  {"two_formats", CL_IMAGE_FORMAT_MISMATCH, "the images have different formats of one size",
                   [](const Attempt& a) {
                     const ImageShape shape{.pixel = {{CL_RGBA, CL_UNORM_INT8}}};
                     return ImageCall().copy(a, a.image(),
                                             a.test.keep_new<Image>(a.test, shape, CL_MEM_READ_ONLY).get());
                   }}})

// Invalid calls of clEnqueueCopyImageToBuffer.
COMMAND_REFUSALS(image_to_buffer, any::plain_buffer, one_way,
                 {{"past_the_edge", CL_INVALID_VALUE, region_too_far,
                   [](const Attempt& a) { return one_pixel_too_far.to_buffer(a, 0); }},
                  {"past_the_end", CL_INVALID_VALUE, "the pixels end beyond the buffer",
                   [](const Attempt& a) { return ImageCall().to_buffer(a, one_pixel_short); }}})

// Invalid calls of clEnqueueCopyBufferToImage.
COMMAND_REFUSALS(buffer_to_image, any::plain_buffer, one_way,
                 {{"past_the_edge", CL_INVALID_VALUE, region_too_far,
                   [](const Attempt& a) { return one_pixel_too_far.from_buffer(a, 0); }},
                  {"past_the_end", CL_INVALID_VALUE, "the pixels end beyond the buffer",
                   [](const Attempt& a) { return ImageCall().from_buffer(a, one_pixel_short); }}})

}  // namespace
}  // namespace svmcheck
