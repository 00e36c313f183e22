#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "harness/os/files.hpp"
#include "harness/results/json.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/baseline_writer.hpp"

namespace svmcheck {

ExitCode baseline_command(const Invocation& invocation) {
  std::optional<std::string> out;
  std::vector<std::string> pairs;
  Arguments arguments("baseline RESULTS --out PATH",
                      "Writes the failures in RESULTS as a baseline. If PATH is one already it is updated: its "
                      "comments and globs\nstay, and its stale lines are reported and removed.");
  const std::string source =
      arguments.text("out", "PATH", out, "the baseline file")
          .list("pair", "OLD=NEW", pairs, "say which device of the baseline is which of the results")
          .parse(invocation.words, 1, 1)[0];
  const std::string& path = arguments.required("out", out);

  const Run run = load_results(source);
  std::error_code absent;
  const bool updating = std::filesystem::is_regular_file(path, absent);
  const BaselineUpdate update = update_baseline(run, updating ? os::read_file(path) : "", path, pairs);
  os::write_file(path, update.text);
  for (const std::string& change : update.changes) say(one_line(change) + "\n");
  say((updating ? "Updated " : "Wrote ") + one_line(path) + "\n");
  return ExitCode::ok;
}

}  // namespace svmcheck
