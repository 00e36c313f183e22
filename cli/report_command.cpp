#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "harness/results/json.hpp"
#include "harness/text/text.hpp"
#include "harness/verdict/profile.hpp"
#include "reports/formats.hpp"

namespace svmcheck {

ExitCode report_command(const Invocation& invocation) {
  std::optional<std::string> out;
  Profile profile;
  Arguments arguments("report RESULTS... --out FILE",
                      "Writes one report in which the devices of all RESULTS stand side by side.");
  const std::vector<std::string> sources =
      arguments.text("out", "FILE", out, "its extension names the format: .html, .md, .csv, .xml (JUnit) or .json")
          .uses(profile)
          .parse(invocation.words, 1, SIZE_MAX);
  const std::string& file = arguments.required("out", out);

  try {
    std::vector<Run> runs;
    runs.reserve(sources.size());
    for (const std::string& source : sources) {
      const std::string left_out = narrow(runs.emplace_back(load_results(source)), profile, source);
      if (!left_out.empty()) say(fmt::format("{}{}\n", sources.size() > 1 ? one_line(source) + ": " : "", left_out));
    }
    write_report(file, report_for(file, std::move(runs)), sources);
  } catch (const InputError&) {
    retire_results(file, sources);
    throw;
  }
  say("Wrote " + one_line(file) + "\n");
  return ExitCode::ok;
}

}  // namespace svmcheck
