// The bytes of a transfer or a map: slices of rows.
#pragma once

#include "checker/os/span.hpp"

namespace checker {

struct Pitches {
  size_t row = 0;  // zero for rows with no gap, as in OpenCL
  size_t slice = 0;
};

class Shape {
 public:
  Shape() = default;
  Shape(Span span) : begin_(span.begin), row_(span.size()) {}
  // `origin` and `region` are triples whose first number counts elements. Empty if one is null.
  Shape(uintptr_t base, const size_t* origin, const size_t* region, Pitches pitches, size_t element = 1);

  Span bounds() const;
  bool solid() const { return rows_ * slices_ == 1; }
  // The first `most` runs of bytes, in order.
  std::vector<Span> runs(size_t most) const;
  // False also where there are too many runs to tell.
  bool overlaps(const Shape& other) const;
  bool covers(Span span) const { return solid() && bounds().contains(span); }

 private:
  uintptr_t begin_ = 0;
  size_t row_ = 0;
  size_t rows_ = 1;
  size_t slices_ = 1;
  Pitches pitches_;
};

}  // namespace checker
