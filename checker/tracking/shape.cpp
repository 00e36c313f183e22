#include "checker/tracking/shape.hpp"

#include <utility>

namespace checker {

Shape::Shape(uintptr_t base, const size_t* origin, const size_t* region, Pitches pitches, size_t element) {
  if (origin == nullptr || region == nullptr || region[0] == 0 || region[1] == 0 || region[2] == 0) return;
  row_ = region[0] * element;
  rows_ = region[1];
  slices_ = region[2];
  pitches_.row = pitches.row != 0 ? pitches.row : row_;
  pitches_.slice = pitches.slice != 0 ? pitches.slice : pitches_.row * rows_;
  begin_ = base + origin[0] * element + origin[1] * pitches_.row + origin[2] * pitches_.slice;
  if (pitches_.row == row_) row_ *= std::exchange(rows_, 1);
  if (rows_ == 1 && pitches_.slice == row_) row_ *= std::exchange(slices_, 1);
}

Span Shape::bounds() const {
  return Span::at(begin_, (slices_ - 1) * pitches_.slice + (rows_ - 1) * pitches_.row + row_);
}

std::vector<Span> Shape::runs(size_t most) const {
  std::vector<Span> all;
  for (size_t i = 0; i < std::min(most, rows_ * slices_) && row_ > 0; ++i)
    all.push_back(Span::at(begin_ + i / rows_ * pitches_.slice + i % rows_ * pitches_.row, row_));
  return all;
}

bool Shape::overlaps(const Shape& other) const {
  if (!bounds().overlaps(other.bounds())) return false;
  if (covers(other.bounds()) || other.covers(bounds()) || (solid() && other.solid())) return true;
  constexpr size_t most = 4096;
  const std::vector<Span> own = runs(most);
  const std::vector<Span> others = other.runs(most);
  for (auto a = own.begin(), b = others.begin(); a != own.end() && b != others.end(); a->end < b->end ? ++a : ++b) {
    if (a->overlaps(*b)) return true;
  }
  return false;
}

}  // namespace checker
