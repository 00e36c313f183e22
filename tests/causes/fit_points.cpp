// fit_points FOLDER... prints harness/results/causes/points.cpp with new points for long programs, and tells how well
// such points do on bugs that they were not fitted to. It moves the points in force only as far as the runs demand.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "harness/os/side_by_side.hpp"
#include "harness/text/text.hpp"
#include "tests/causes/regression.hpp"

namespace svmcheck::fitting {
namespace {

using causes::Points;

constexpr std::size_t folds = 4;

std::size_t fold_of(const std::string& bug) { return stable_hash(bug) / 7 % folds; }

void tell(const char* label, const std::vector<Trial>& trials,
          const std::function<const Points&(const Trial&)>& points) {
  std::vector<Score> scores(trials.size());
  os::side_by_side(trials.size(), [&](std::size_t i) { scores[i] = trials[i].score(points(trials[i])); });
  const auto count = [&](std::size_t bugs, bool Score::*holds) {
    std::size_t hits = 0, all = 0;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      all += trials[i].bugs.size() == bugs ? 1 : 0;
      hits += trials[i].bugs.size() == bugs && scores[i].*holds ? 1 : 0;
    }
    return fmt::format("{} of {}", hits, all);
  };
  fmt::print(stderr, "{}:\n  one cause for {} bugs, with the driver's own failures for {};\n", label,
             count(1, &Score::counted_right), count(1, &Score::mixed));
  fmt::print(stderr, "  two for {} pairs, with no case misplaced for {}\n", count(2, &Score::counted_right),
             count(2, &Score::placed_right));
}

void print(const Points& points, const causes::Terms& terms) {
  fmt::print(
      "// Written by tests/causes/fit_points.cpp.\n#include \"harness/results/causes/kinship.hpp\"\n\n"
      "namespace svmcheck::causes {{\n\n// clang-format off\nconst Points fitted_points{{{{\n");
  for (std::size_t i = 0; i < points.size(); ++i)
    fmt::print("    {{{:5.2f}, {:5.2f}}},  // {}\n", points[i].between_groups + 0.0, points[i].for_long_program + 0.0,
               terms[i].name);
  fmt::print("}}}};\n// clang-format on\n\n}}  // namespace svmcheck::causes\n");
}

void fit_and_print(const std::vector<Trial>& trials) {
  std::vector<std::vector<Choice>> choices(trials.size());
  os::side_by_side(trials.size(), [&](std::size_t i) { choices[i] = choices_in(trials[i]); });
  // The last is fitted to all.
  std::array<Points, folds + 1> points{};
  for (std::size_t fold = 0; fold <= folds; ++fold) {
    std::vector<Choice> seen;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (std::ranges::count(trials[i].bugs, fold, fold_of) == 0)
        std::ranges::copy(choices[i], std::back_inserter(seen));
    }
    points.at(fold) = regress(causes::fitted_points, seen);
  }
  tell("The points in force", trials, [](const Trial& /*trial*/) -> const Points& { return causes::fitted_points; });
  tell("The new points", trials, [&](const Trial& /*trial*/) -> const Points& { return points.back(); });
  tell("Without the quarter of the bugs that holds the first", trials, [&](const Trial& trial) -> const Points& {
    return points.at(trial.bugs.empty() ? folds : fold_of(trial.bugs[0]));
  });
  const Trial& any = trials.back();
  const causes::Cluster group = causes::cluster_of(any.failures, *any.index);
  print(points.back(), causes::terms_of_groups(group, group, *any.index));
}

}  // namespace
}  // namespace svmcheck::fitting

int main(int argc, char** argv) try {
  using namespace svmcheck::fitting;
  std::vector<Trial> trials;
  for (int i = 1; i < argc; ++i) std::ranges::move(read_trials(argv[i]), std::back_inserter(trials));
  if (trials.empty()) throw std::runtime_error("give one folder or more that scripts/score-causes has filled");
  fit_and_print(trials);
} catch (const std::exception& error) {
  std::fprintf(stderr, "fit_points: %s\n", error.what());
  return 2;
}
