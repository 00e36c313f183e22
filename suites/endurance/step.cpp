#include "suites/endurance/step.hpp"

#include <algorithm>
#include <bit>

namespace svmcheck::endurance {

std::size_t Lots::size_up_to(std::size_t most) {
  const std::size_t power = std::size_t{1} << below(std::bit_width(most));
  return std::min(most, among({power, power + 1, 2 * power - 1, power + below(power), power + below(power)}));
}

Range share_of(Range within, Step::Share share, std::size_t most) {
  const std::size_t stride = std::clamp<std::size_t>(within.size / share.count, 1, most);
  return {within.offset + share.index * stride % within.size, share.with_gaps ? stride - stride / 3 : stride};
}

Range draw_range(Lots extent, Lots position, Range within, Range last, std::size_t most) {
  most = std::min(most, within.size);
  const std::size_t unit = std::size_t{1} << extent.below(8), part = 1 + extent.below(most);
  const std::size_t any = extent.size_up_to(most), other = extent.size_up_to(most);
  const std::size_t size = extent.among({most, most, most, any, any, std::max(any, other), part, part / unit * unit,
                                         most / 2 + part / 2, last.size, last.size, last.size + any, last.size / 2});
  return draw_place(position, std::clamp<std::size_t>(size, 1, most), within, last);
}

Range draw_place(Lots position, std::size_t size, Range within, Range last) {
  const std::size_t page = paged(4_KiB);
  const std::size_t room = within.size - size, unit = std::size_t{1} << position.below(std::bit_width(page));
  const std::size_t any = within.offset + position.below(room + 1), gap = position.size_up_to(page);
  const std::size_t offset =
      position.among({within.offset, within.offset, within.offset + room, any, any / unit * unit, any / unit * unit,
                      any / unit * unit - size / 2, last.offset, last.offset, last.end(), last.end(), last.end() + gap,
                      last.offset - size, last.offset - size - gap, last.offset + last.size / 2});
  // A series that runs off one end starts again from the other.
  const bool below = static_cast<std::ptrdiff_t>(offset - within.offset) < 0;
  return {below ? within.offset + room : offset > within.offset + room ? within.offset : offset, size};
}

}  // namespace svmcheck::endurance
