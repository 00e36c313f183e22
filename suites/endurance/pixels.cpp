#include "suites/endurance/pixels.hpp"

#include <algorithm>

#include "harness/memory/buffer_allocation.hpp"
#include "suites/rectangle.hpp"

namespace svmcheck::endurance {
namespace {

Passed in_pixels(std::size_t from, Range range) {
  return Passed({{from / pixel_size, 0, 0}, {range.offset / pixel_size, 0, 0}, {range.size / pixel_size, 1, 1}});
}

class Pixels final : public BufferAllocation {
 public:
  using BufferAllocation::BufferAllocation;

  cl::Outcome read(cl::On on, Range range, void* destination) override {
    const Passed box = in_pixels(0, range);
    return cl::api::clEnqueueReadImage(on.queue, buffer(), on.blocking, box.to(), box.region(), 0, 0, destination,
                                       SVMCHECK_EVENTS(on));
  }

  cl::Outcome write(cl::On on, Range range, const void* source) override {
    const Passed box = in_pixels(0, range);
    return cl::api::clEnqueueWriteImage(on.queue, buffer(), on.blocking, box.to(), box.region(), 0, 0, source,
                                        SVMCHECK_EVENTS(on));
  }

  cl::Outcome copy_from(cl::On on, Range range, const Allocation& source, std::size_t from) override {
    const Passed box = in_pixels(from, range);
    if (dynamic_cast<const Pixels*>(&source) != nullptr) {
      return cl::api::clEnqueueCopyImage(on.queue, source.buffer(), buffer(), box.from(), box.to(), box.region(),
                                         SVMCHECK_EVENTS(on));
    }
    return cl::api::clEnqueueCopyBufferToImage(on.queue, source.buffer(), buffer(), from, box.to(), box.region(),
                                               SVMCHECK_EVENTS(on));
  }

  cl::Outcome fill(cl::On on, Range range, const void* pattern, std::size_t /*pattern_size*/) override {
    std::array<cl_uint, pixel_size> colour{};
    std::copy_n(static_cast<const Byte*>(pattern), colour.size(), colour.begin());
    const Passed box = in_pixels(0, range);
    return cl::api::clEnqueueFillImage(on.queue, buffer(), colour.data(), box.to(), box.region(), SVMCHECK_EVENTS(on));
  }

 private:
  cl::Made<void*> enqueue_map(cl::On on, cl_map_flags flags, Range range) override {
    const Passed box = in_pixels(0, range);
    std::size_t pitch = 0;
    return cl::api::clEnqueueMapImage(on.queue, buffer(), on.blocking, flags, box.to(), box.region(), &pitch, nullptr,
                                      SVMCHECK_EVENTS(on));
  }
};

}  // namespace

std::unique_ptr<Allocation> make_pixels(const cl::Context& context, const Allocation& buffer) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                      .image_width = std::min<std::size_t>(buffer.size() / pixel_size, 2048)};
  shape.buffer = buffer.buffer();
  cl::Buffer image(check(cl::api::clCreateImage(context.get(), 0, &format, &shape, nullptr)));
  return std::make_unique<Pixels>(buffer.kind(), shape.image_width * pixel_size, std::move(image));
}

cl::Outcome copy_pixels_to_buffer(cl::On on, const Allocation& image, std::size_t from, const Allocation& buffer,
                                  Range range) {
  const Passed box = in_pixels(from, range);
  return cl::api::clEnqueueCopyImageToBuffer(on.queue, image.buffer(), buffer.buffer(), box.from(), box.region(),
                                             range.offset, SVMCHECK_EVENTS(on));
}

}  // namespace svmcheck::endurance
