// Small runs to test with, made by hand or drawn from a seed.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "harness/os/files.hpp"
#include "harness/results/merge.hpp"
#include "harness/verdict/gate.hpp"

namespace svmcheck {

// Inside a test, `Run` names a member of GoogleTest's base class.
using Results = Run;
using Lines = std::vector<std::string>;
using enum Status;
using enum FaultClass;

// Its requirement is named after its scenario.
Result outcome(const std::string& name, Status status = Status::pass, FaultClass fault_class = FaultClass::data);
Device device_with(std::vector<Result> results, const std::string& name = "chip");
Results run_on(std::vector<Device> devices);
Results run_with(std::vector<Result> results);
// The run as it would have been with that selection, or in so many shards.
Results selected(Results run, const Selection& selection);
std::vector<NamedRun> shards_of(const Results& whole, unsigned count);

Verdict compared(const Results& old_run, const Results& new_run, const GateOptions& options = {});
Verdict judged_by(const std::string& baseline_text, const Results& run, const GateOptions& options = {});
std::string baseline_text(const Results& run, const std::string& earlier = "");
// A line for each change: "stop new failure: map.a" or "show fixed: map.a".
Lines findings(const Verdict& verdict);

// The message of the InputError that `action` throws.
std::string refusal(const std::function<void()>& action);
::testing::AssertionResult holds(const std::string& text, const std::string& part);

class ScratchFolder {
 public:
  os::TemporaryFolder folder;
  std::filesystem::path path = folder.path();
};

// Draws without the standard distributions, so that a seed means the same under every library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t times) { return below(times) == 0; }
  std::string text(std::string_view alphabet, std::size_t longest);
  // Any status but notrun.
  Result result(const std::string& name);
  // A complete run on some of three devices, with some of a fixed set of cases.
  Results run();

 private:
  std::mt19937 engine_;
};

// Tries a property with each seed from 1 to `seeds`, and stops at the first that fails.
void for_seeds(unsigned seeds, const std::function<void(Dice&)>& property);

}  // namespace svmcheck
