// A 1D image over a buffer, behind the calls of an Allocation. Ranges are in bytes, and cover whole pixels.
#pragma once

#include "harness/memory/kind.hpp"

namespace svmcheck::endurance {

inline constexpr std::size_t pixel_size = 4;

// Over as many whole pixels as `buffer` has, up to the least that a device must offer.
std::unique_ptr<Allocation> make_pixels(const cl::Context& context, const Allocation& buffer);
cl::Outcome copy_pixels_to_buffer(cl::On on, const Allocation& image, std::size_t from, const Allocation& buffer,
                                  Range range);

}  // namespace svmcheck::endurance
