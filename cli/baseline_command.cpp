#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/results/repeats.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/baseline_writer.hpp"

namespace svmcheck {

ExitCode baseline_command(const Invocation& invocation) {
  std::optional<std::string> out;
  std::vector<std::string> pairs;
  Arguments arguments("baseline RESULTS... --out PATH",
                      "Writes the failures in RESULTS as a baseline. If PATH is one already it is updated: its "
                      "comments and globs\nstay, and its stale lines are reported and removed. Several RESULTS are "
                      "repeats on one driver: a case that\ndid not always end alike is written as a Flake.");
  const std::vector<std::string> sources =
      arguments.text("out", "PATH", out, "the baseline file")
          .list("pair", "OLD=NEW", pairs, "say which device of the baseline is which of the results")
          .parse(invocation.words, 1, SIZE_MAX);
  const std::string& path = arguments.required("out", out);

  std::vector<NamedRun> runs;
  runs.reserve(sources.size());
  for (const std::string& source : sources) runs.push_back({source, load_results(source)});
  const Run run = join_repeats(std::move(runs));
  std::error_code absent;
  const bool updating = std::filesystem::is_regular_file(path, absent);
  const BaselineUpdate update = update_baseline(run, updating ? os::read_file(path) : "", path, pairs);
  os::write_file(path, update.text);
  for (const std::string& change : update.changes) say(one_line(change) + "\n");
  say((updating ? "Updated " : "Wrote ") + one_line(path) + "\n");
  return ExitCode::ok;
}

}  // namespace svmcheck
