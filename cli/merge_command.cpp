#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "harness/results/json.hpp"
#include "harness/results/merge.hpp"
#include "harness/text/text.hpp"
#include "reports/terminal.hpp"

namespace svmcheck {

ExitCode merge_command(const Invocation& invocation) {
  std::optional<std::string> out;
  Arguments arguments(
      "merge RESULTS... --out DIR",
      "Joins the shards of a run, or results for different cases or devices, into one result. It does not judge\nthem: "
      "'svmcheck compare' does. The exit code is 3 when a shard is missing or a part is incomplete.");
  const std::vector<std::string> sources =
      arguments.text("out", "DIR", out, "where the joined results go").parse(invocation.words, 1, SIZE_MAX);
  const ResultsFolder folder(arguments.required("out", out), sources);

  std::vector<NamedRun> parts;
  parts.reserve(sources.size());
  for (const std::string& source : sources) parts.push_back({source, load_results(source)});
  const Run merged = merge_runs(std::move(parts));
  folder.write(merged, judge(merged, nullptr, {}));
  say(matrix_text(merged, Palette(stdout)));
  say(fmt::format("\nMerged {} into {}\n", counted(sources.size(), "result"),
                  one_line((folder.path() / "results.json").string())));
  if (merged.complete) return ExitCode::ok;
  for (const std::string& note : merged.notes) complain(note);
  complain("the merged run is incomplete");
  return ExitCode::no_verdict;
}

}  // namespace svmcheck
