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
// Each way to write memory, followed by each way to read it.
SVMCHECK_SERIES(each_write)
// Two writes of any sorts to the same memory, and then a read.
SVMCHECK_SERIES(two_writes)
// A read of a part, and then each way to read the whole.
SVMCHECK_SERIES(two_reads)
// Another command comes between a write and the read that must see it.
SVMCHECK_SERIES(in_between)
// A command is repeated with one thing changed.
SVMCHECK_SERIES(one_change)
// Two commands on the same memory wait in the queue together.
SVMCHECK_SERIES(queued_pair)
// Hundreds of commands with no wait, in one queue or in two.
SVMCHECK_SERIES(long_run)
// Histories of a kernel object whose arguments change between launches.
SVMCHECK_SERIES(kernel_arguments)
// Histories of a kernel object whose exec info changes between launches.
SVMCHECK_SERIES(kernel_exec_info)
#undef SVMCHECK_SERIES

}  // namespace
}  // namespace svmcheck::explore
