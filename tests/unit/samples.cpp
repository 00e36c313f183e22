#include "tests/unit/samples.hpp"

#include <cstdlib>

#include "harness/verdict/baseline_writer.hpp"

namespace svmcheck {

Result outcome(const std::string& name, Status status, FaultClass fault_class) {
  Result result{name, status, fault_class, std::string(scenario_of(name))};
  if (status == Status::warn) result.first_status = Status::fail;
  return result;
}

Device device_with(std::vector<Result> results, const std::string& name) {
  return {.name = name,
          .platform = "Acme CL",
          .vendor = "Acme",
          .type = "gpu",
          .icd = "libacme.so",
          .driver_version = "1.0",
          .capabilities = {{"opencl_version", std::string("3.0")}, {"svm_coarse", true}, {"svm_fine", false}},
          .results = std::move(results)};
}

Results run_on(std::vector<Device> devices) { return {.complete = true, .devices = std::move(devices)}; }

Results run_with(std::vector<Result> results) { return run_on({device_with(std::move(results))}); }

Results selected(Results run, const Selection& selection) {
  run.selection = selection;
  for (Device& device : run.devices)
    std::erase_if(device.results, [&](const Result& result) { return !selection.includes(result.name); });
  return run;
}

std::vector<NamedRun> shards_of(const Results& whole, unsigned count) {
  std::vector<NamedRun> shards;
  for (Selection part = whole.selection; shards.size() < count;) {
    part.shard = {static_cast<unsigned>(shards.size() + 1), count};
    shards.push_back({"part" + std::to_string(part.shard.index), selected(whole, part)});
  }
  return shards;
}

Verdict compared(const Results& old_run, const Results& new_run, const GateOptions& options) {
  const Baseline baseline = baseline_of(old_run, "old");
  return judge(new_run, &baseline, options);
}

Verdict judged_by(const std::string& baseline_text, const Results& run, const GateOptions& options) {
  const Baseline baseline = parse_baseline(baseline_text, "old");
  return judge(run, &baseline, options);
}

std::string baseline_text(const Results& run, const std::string& earlier) {
  return update_baseline(run, earlier, "old").text;
}

Lines findings(const Verdict& verdict) {
  Lines lines;
  for (const Change& change : verdict.changes) {
    lines.push_back((change.stops ? "stop " : "show ") + std::string(name_of(change.kind)) + ": " + change.subject);
  }
  return lines;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(it was accepted)";
}

::testing::AssertionResult holds(const std::string& text, const std::string& part) {
  return ::testing::AssertionResult(text.find(part) != std::string::npos) << "looking for \"" << part << "\" in:\n"
                                                                          << text;
}

std::string Dice::text(std::string_view alphabet, std::size_t longest) {
  std::string drawn(below(longest + 1), ' ');
  for (char& c : drawn) c = alphabet[below(alphabet.size())];
  return drawn;
}

Result Dice::result(const std::string& name) {
  const Status status = one_in(2) ? Status::pass : all_statuses.at(below(all_statuses.size() - 1));
  Result drawn = outcome(name, status, all_classes.at(below(all_classes.size())));
  if (status == Status::flaky || status == Status::warn) drawn.first_status = one_in(3) ? Status::crash : Status::fail;
  return drawn;
}

Results Dice::run() {
  Lines names{"map.first"};
  for (const char* scenario : {"map.read.", "map.write.", "chase.list."}) {
    for (const char* rest : {"buffer", "buffer.n_1", "svm.n_1", "svm.n_2"}) {
      if (!one_in(12)) names.push_back(std::string(scenario) + rest);
    }
  }
  Results drawn = run_on({});
  for (const char* type : {"gpu", "cpu", "accelerator"}) {
    if (!drawn.devices.empty() && one_in(3)) continue;
    Device& device = drawn.devices.emplace_back(device_with({}, "chip " + text("ab,;|\"%#' 2", 8) + "x"));
    device.type = type;
    device.capabilities["svm_fine"] = !one_in(8);
    for (const std::string& name : names) device.results.push_back(result(name));
  }
  return drawn;
}

void for_seeds(unsigned seeds, const std::function<void(Dice&)>& property) {
  for (unsigned seed = 1; seed <= seeds && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    property(dice);
  }
}

}  // namespace svmcheck
