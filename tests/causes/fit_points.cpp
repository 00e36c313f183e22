// fit_points FOLDER... prints harness/results/causes/points.cpp with new points, and tells how well such points do on
// bugs that they were not fitted to. The points in force have no say in the new ones.
#include <fmt/format.h>
#include <fmt/ranges.h>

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
// The points decide which choices are met, so each round begins with those of the one before.
constexpr int rounds = 3;
// The likeliest choice at each step splits one bug more often than it joins two. These are added to even that out,
// for wrong data or order only: the crashes and refusals of a real driver are most often faults of their own.
constexpr double leaning_between_groups = 0.8;
constexpr double leaning_of_long_programs = 0.5;

std::size_t fold_of(const std::string& bug) { return stable_hash(bug) / 7 % folds; }

void tell(const char* label, const std::vector<Trial>& trials,
          const std::function<const Points&(const Trial&)>& points) {
  std::vector<Score> scores(trials.size());
  os::side_by_side(trials.size(), [&](std::size_t i) { scores[i] = trials[i].score(points(trials[i])); });
  const auto count = [&](std::size_t bugs, bool Score::*holds) {
    std::size_t hits = 0, all = 0;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (trials[i].bugs.size() != bugs || trials[i].view != View::whole) continue;
      ++all;
      hits += scores[i].*holds ? 1 : 0;
    }
    return fmt::format("{} of {}", hits, all);
  };
  fmt::print(stderr, "{}:\n  one cause for {} bugs, with the driver's own failures for {};\n", label,
             count(1, &Score::counted_right), count(1, &Score::mixed));
  fmt::print(stderr, "  two for {} pairs, with no case misplaced for {}\n", count(2, &Score::counted_right),
             count(2, &Score::placed_right));
}

void print(const causes::Scale& scale, const char* name, const causes::Terms& terms) {
  fmt::print("    .{} = {{{{{{\n", name);
  for (std::size_t i = 0; i < terms.size(); ++i)
    fmt::print("        {{{:6.3f}}},  // {}\n", fmt::join(scale.of_terms[i], ", "), terms[i].name);
  fmt::print("    }}}}, {{{:6.3f}}}}},\n", fmt::join(scale.of_patterns, ", "));
}

void print(const Points& points, const causes::Terms& terms) {
  fmt::print(
      "// Written by tests/causes/fit_points.cpp.\n#include \"harness/results/causes/kinship.hpp\"\n\n"
      "namespace svmcheck::causes {{\n\n// clang-format off\nconst Points fitted_points{{\n");
  print(points.between_groups, "between_groups", terms);
  print(points.for_long_program, "for_long_program", terms);
  fmt::print("}};\n// clang-format on\n\n}}  // namespace svmcheck::causes\n");
}

// For their names.
causes::Terms any_terms(const std::vector<Trial>& trials) {
  const Trial& any = *std::ranges::max_element(trials, {}, [](const Trial& each) { return each.failures.size(); });
  const causes::Cluster group = causes::cluster_of({any.failures.at(0)}, *any.index);
  return causes::terms_of_groups(group, group, *any.index);
}

// To the trials that have no bug of this fold.
Points fitted(const std::vector<Trial>& trials, const std::vector<std::vector<Choice>>& choices, std::size_t fold) {
  Points points;
  for (const auto scale : {&Points::between_groups, &Points::for_long_program}) {
    std::vector<const Choice*> seen;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (std::ranges::count(trials[i].bugs, fold, fold_of) > 0) continue;
      for (const Choice& choice : choices[i]) {
        if (choice.scale == scale) seen.push_back(&choice);
      }
    }
    points.*scale = regress(seen);
  }
  const causes::Terms terms = any_terms(trials);
  const auto is_for_data = [](const causes::Term& each) {
    return each.name == std::string_view("both wrong data or order");
  };
  const std::size_t for_data = std::ranges::find_if(terms, is_for_data) - terms.begin();
  points.between_groups.of_terms.at(for_data)[0] += leaning_between_groups;
  points.for_long_program.of_terms.at(for_data)[0] += leaning_of_long_programs;
  return points;
}

void fit_and_print(const std::vector<Trial>& trials) {
  std::vector<std::vector<Choice>> choices(trials.size());
  // The last is fitted to all.
  std::array<Points, folds + 1> points{};
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) points.back() = fitted(trials, choices, folds);
    os::side_by_side(trials.size(), [&](std::size_t i) { choices[i] = choices_in(trials[i], points.back()); });
  }
  os::side_by_side(points.size(), [&](std::size_t fold) { points.at(fold) = fitted(trials, choices, fold); });
  tell("The points in force", trials, [](const Trial& /*trial*/) -> const Points& { return causes::fitted_points; });
  tell("The new points", trials, [&](const Trial& /*trial*/) -> const Points& { return points.back(); });
  tell("Without the quarter of the bugs that holds the first", trials, [&](const Trial& trial) -> const Points& {
    return points.at(trial.bugs.empty() ? folds : fold_of(trial.bugs[0]));
  });
  print(points.back(), any_terms(trials));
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
