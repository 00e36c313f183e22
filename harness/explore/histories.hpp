// The histories of the default run: fixed programs that enumerate what `coverage` counts. Baselines hold their names,
// so a name stands for the same program in every release, on every device. A test pins them.
#pragma once

#include <functional>

#include "harness/explore/histories/stage.hpp"

namespace svmcheck::explore {

// The cases `explore.SERIES.KIND.NAME`.
struct History {
  std::string name;
  Kinds kinds;
  std::function<void(Stage&)> play;

  // Its offsets and sizes grow with the pages.
  Script script(const Kind* kind, Number page = paged(stage_page)) const;
};

struct Series {
  std::string_view name;
  std::vector<History> (*histories)();  // Makes no program yet.
};

std::vector<History> each_write();
std::vector<History> two_writes();
std::vector<History> two_reads();
std::vector<History> in_between();
std::vector<History> one_change();
std::vector<History> queued_pair();
std::vector<History> long_run();
std::vector<History> kernel_arguments();
std::vector<History> kernel_exec_info();

std::span<const Series> all_series();

// Empty for a name that is no such case.
std::optional<Script> script_of_case(std::string_view name);

// Those of `kinds` for which `fits` holds.
Kinds kinds_where(Kinds kinds, const std::function<bool(const Kind*)>& fits);

}  // namespace svmcheck::explore
