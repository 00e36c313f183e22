// Rectangular transfers, applied to the expected bytes as they are enqueued.
#pragma once

#include <array>

#include "harness/testing/scenario.hpp"

namespace svmcheck {

using Triple = std::array<std::size_t, 3>;

// One end of a rectangular transfer. A pitch of 0 means a tight one, as it does to OpenCL.
struct Side {
  Triple origin{};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  std::size_t offset_of(const Triple& region, std::size_t row, std::size_t slice) const;
  // The least size that holds the region: it then ends on the last byte.
  std::size_t extent(const Triple& region) const;
};

struct Rectangle {
  Triple region;
  Side source;
  Side destination;
};

// The arrays of a call. They are the caller's again once it returns, so they are then overwritten, with values that
// keep a driver which reads them late inside its memory.
class Passed {
 public:
  struct Triples {
    Triple from;
    Triple to;
    Triple region;
  };

  explicit Passed(const Triples& triples) : triples_(triples) {}
  Passed(const Passed&) = delete;
  Passed& operator=(const Passed&) = delete;
  ~Passed();

  const std::size_t* from() const { return triples_.from.data(); }
  const std::size_t* to() const { return triples_.to.data(); }
  const std::size_t* region() const { return triples_.region.data(); }

 private:
  Triples triples_;
};

void copy_rectangle(const Rectangle& shape, const Byte* source, Byte* destination);
// Host memory for a read of the rectangle, which `source` has the expected bytes of.
Arrival& await_rectangle(Case& test, const Rectangle& shape, const Byte* source, Placement placement = {});

const HostBlock& write_rectangle(Case& test, cl::On on, Memory& memory, const Rectangle& shape);
Arrival& read_rectangle(Case& test, cl::On on, const Memory& memory, const Rectangle& shape);
void copy_rectangle(cl::On on, const Memory& source, Memory& destination, const Rectangle& shape);

}  // namespace svmcheck
