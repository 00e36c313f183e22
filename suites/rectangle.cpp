#include "suites/rectangle.hpp"

#include <algorithm>

namespace svmcheck {

Passed::~Passed() {
  for (Triple* each : {&triples_.from, &triples_.to, &triples_.region}) {
    for (volatile std::size_t& value : *each) value = each == &triples_.region ? 1 : 0;
  }
}

std::size_t Side::offset_of(const Triple& region, std::size_t row, std::size_t slice) const {
  const std::size_t rows = row_pitch != 0 ? row_pitch : region[0];
  const std::size_t slices = slice_pitch != 0 ? slice_pitch : region[1] * rows;
  return (origin[2] + slice) * slices + (origin[1] + row) * rows + origin[0];
}

std::size_t Side::extent(const Triple& region) const {
  return offset_of(region, region[1] - 1, region[2] - 1) + region[0];
}

void copy_rectangle(const Rectangle& shape, const Byte* source, Byte* destination) {
  const Triple& region = shape.region;
  for (std::size_t slice = 0; slice < region[2]; ++slice) {
    for (std::size_t row = 0; row < region[1]; ++row) {
      std::copy_n(source + shape.source.offset_of(region, row, slice), region[0],
                  destination + shape.destination.offset_of(region, row, slice));
    }
  }
}

const HostBlock& write_rectangle(Case& test, cl::On on, Memory& memory, const Rectangle& shape) {
  const HostBlock& source = test.keep(test.pattern(shape.source.extent(shape.region)));
  const Passed passed({shape.source.origin, shape.destination.origin, shape.region});
  const char* call = check(cl::api::clEnqueueWriteBufferRect(
      on.queue, memory.buffer(), on.blocking, passed.to(), passed.from(), passed.region(), shape.destination.row_pitch,
      shape.destination.slice_pitch, shape.source.row_pitch, shape.source.slice_pitch, source.data(),
      SVMCHECK_EVENTS(on)));
  copy_rectangle(shape, source.data(), memory.changed_by(call, memory.whole()).data());
  return source;
}

Arrival& await_rectangle(Case& test, const Rectangle& shape, const Byte* source, Placement placement) {
  const std::size_t size = shape.destination.extent(shape.region);
  Arrival& arrival = test.keep(Arrival{HostBlock(size, placement), test.pattern(size)});
  copy_rectangle(shape, source, arrival.expected.data());
  // The padding starts as it must end; the rectangle starts wrong.
  const HostBlock wrong(size);
  poison(wrong, arrival.expected);
  std::ranges::copy(arrival.expected, arrival.got.begin());
  copy_rectangle({shape.region, shape.destination, shape.destination}, wrong.data(), arrival.got.data());
  return arrival;
}

Arrival& read_rectangle(Case& test, cl::On on, const Memory& memory, const Rectangle& shape) {
  Arrival& arrival = await_rectangle(test, shape, memory.expected().data());
  const Passed passed({shape.source.origin, shape.destination.origin, shape.region});
  arrival.observation = {check(cl::api::clEnqueueReadBufferRect(
                             on.queue, memory.buffer(), on.blocking, passed.from(), passed.to(), passed.region(),
                             shape.source.row_pitch, shape.source.slice_pitch, shape.destination.row_pitch,
                             shape.destination.slice_pitch, arrival.got.data(), SVMCHECK_EVENTS(on))),
                         "the host received"};
  return arrival;
}

void copy_rectangle(cl::On on, const Memory& source, Memory& destination, const Rectangle& shape) {
  const Passed passed({shape.source.origin, shape.destination.origin, shape.region});
  const char* call = check(cl::api::clEnqueueCopyBufferRect(
      on.queue, source.buffer(), destination.buffer(), passed.from(), passed.to(), passed.region(),
      shape.source.row_pitch, shape.source.slice_pitch, shape.destination.row_pitch, shape.destination.slice_pitch,
      SVMCHECK_EVENTS(on)));
  copy_rectangle(shape, source.expected().data(), destination.changed_by(call, destination.whole()).data());
}

}  // namespace svmcheck
