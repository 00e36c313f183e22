#include "harness/measure/timings.hpp"

#include <algorithm>
#include <cstring>

#include "harness/measure/model/measurement.hpp"

namespace svmcheck {
namespace {

constexpr unsigned fewest_rounds = 5;
constexpr unsigned most_rounds = 41;
constexpr double usual_seconds = 0.06;
constexpr double extra_seconds = 0.4;
// For a step that ends within one tick of the clock.
constexpr double least_seconds = 1e-12;

}  // namespace

void Timings::take_rounds(const std::function<void()>& round) {
  round();
  series_.clear();
  double spent = 0;
  for (unsigned done = 0; done < fewest_rounds || (done < most_rounds && spent < usual_seconds); ++done)
    spent += seconds_of(round);
}

void Timings::take_more_rounds(const std::function<void()>& round, const std::function<bool()>& enough) {
  for (double spent = 0; spent < extra_seconds && !enough();) spent += seconds_of(round);
}

void Timings::record(const char* metric, std::uint64_t at, double seconds, double yardstick) {
  Series& series = series_[{metric, at}];
  series.seconds.push_back(std::max(seconds, least_seconds));
  if (yardstick > 0) series.yardstick.push_back(yardstick);
}

std::vector<Figure> Timings::figures() const {
  std::vector<Figure> figures;
  figures.reserve(series_.size());
  for (const auto& [key, series] : series_)
    figures.push_back(figure_of(key.first, key.second, series.seconds, series.yardstick));
  return figures;
}

Memcpy::Memcpy(std::size_t largest) : from_(largest, {page_size()}), to_(largest, {page_size()}) {
  // Pages that were never written all read from one page of zeros.
  std::fill(from_.begin(), from_.end(), 1);
}

double Memcpy::seconds(std::size_t size) const {
  return seconds_of([&] { std::memcpy(to_.data(), from_.data(), size); });
}

}  // namespace svmcheck
