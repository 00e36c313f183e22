#include "harness/explore/histories.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace svmcheck::explore {

Script History::script(const Kind* kind, Number page) const {
  // A driver with one of these faults would fail now and then, and so put noise in a baseline.
  Stage stage({.blocking_writes_complete = false, .avoided = {Hazard::early_source}, .base_alignment = stage_page},
              kind, page / stage_page);
  play(stage);
  Script made = stage.script();
  if (!made.whole) throw std::logic_error(fmt::format("the history {} is not legal on {}", name, kind->name));
  return made;
}

std::span<const Series> all_series() {
  static constexpr Series series[] = {{"each_write", each_write},
                                      {"two_writes", two_writes},
                                      {"two_reads", two_reads},
                                      {"in_between", in_between},
                                      {"one_change", one_change},
                                      {"queued_pair", queued_pair},
                                      {"long_run", long_run},
                                      {"kernel_arguments", kernel_arguments},
                                      {"kernel_exec_info", kernel_exec_info}};
  return series;
}

std::optional<Script> script_of_case(std::string_view name) {
  for (const Series& series : all_series()) {
    for (const History& history : series.histories()) {
      for (const Kind* kind : history.kinds) {
        if (name == fmt::format("explore.{}.{}.{}", series.name, kind->name, history.name)) return history.script(kind);
      }
    }
  }
  return std::nullopt;
}

Kinds kinds_where(Kinds kinds, const std::function<bool(const Kind*)>& fits) {
  std::erase_if(kinds, [&](const Kind* kind) { return !fits(kind); });
  return kinds;
}

}  // namespace svmcheck::explore
