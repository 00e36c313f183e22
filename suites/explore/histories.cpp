// The fixed histories, a scenario for each series.
#include "harness/explore/histories.hpp"

#include <fmt/format.h>

#include "harness/explore/interpreter/executor.hpp"
#include "suites/explore/rule.hpp"

namespace svmcheck::explore {
namespace {

Plan<History> plan_of(std::vector<History> histories) {
  Parameters<History> parameters;
  for (History& history : histories) {
    Kinds kinds = std::move(history.kinds);
    parameters.push_back({history.name, std::move(history), std::move(kinds)});
  }
  return once().with(parameters);
}

void run_history(Case& test, const char* series, const History& history) {
  const Script script = history.script(&test.kind());
  execute(test, script.sequence, [&](Id step) {
    return fmt::format("\nIt had last done:{}\nTo shrink it to a C file: svmcheck explore --case explore.{}.{}.{}",
                       script.acts_up_to(step), series, test.kind().name, history.name);
  });
}

#define SVMCHECK_SERIES(name) \
  SCENARIO(explore, name, legal_sequence(), plan_of(name())) { run_history(*this, #name, parameter()); }
SVMCHECK_SERIES(each_write)
SVMCHECK_SERIES(two_writes)
SVMCHECK_SERIES(two_reads)
SVMCHECK_SERIES(in_between)
SVMCHECK_SERIES(one_change)
SVMCHECK_SERIES(queued_pair)
SVMCHECK_SERIES(long_run)
SVMCHECK_SERIES(kernel_arguments)
SVMCHECK_SERIES(kernel_exec_info)
#undef SVMCHECK_SERIES

}  // namespace
}  // namespace svmcheck::explore
