#include "reports/html/outcome.hpp"

#include <algorithm>
#include <unordered_map>

#include "harness/results/uses.hpp"

namespace svmcheck::html {
namespace {

Outcome outcome_of(const Result& result, bool valid_program) {
  // That the loader refused a call says nothing of the driver.
  if (result.status == Status::pass) return result.loader ? Outcome::loader : Outcome::pass;
  if (result.status == Status::warn) return Outcome::warning;
  if (result.status == Status::unsupported) return Outcome::unsupported;
  if (result.status == Status::notrun) return Outcome::not_run;
  if (result.severity() == Severity::fatal) {
    if (!valid_program) return Outcome::crash_on_misuse;
    return result.status == Status::timeout || result.first_status == Status::timeout ? Outcome::hang : Outcome::crash;
  }
  if (result.refused) return Outcome::refused;
  constexpr std::array by_class{Outcome::wrong_data, Outcome::wrong_order, Outcome::wrong_query, Outcome::wrong_code};
  return by_class.at(static_cast<std::size_t>(result.fault_class));
}

}  // namespace

std::vector<Reading> readings_of(const Run& run, const Device& device) {
  std::unordered_map<std::string_view, const Cause*> causes;
  for (const Cause& cause : device.causes) {
    for (const std::string& name : cause.cases) causes.emplace(name, &cause);
  }
  std::vector<Reading> readings;
  readings.reserve(device.results.size());
  for (const Result& result : device.results) {
    const auto found = causes.find(result.name);
    const Cause* cause = found != causes.end() ? found->second : nullptr;
    // A case about an invalid call can fail at a valid one, in its set-up.
    const bool valid = cause != nullptr ? cause->valid_program : is_valid_program(run, result);
    readings.push_back({&result, cause, outcome_of(result, valid), valid});
  }
  return readings;
}

void Outcomes::add(const Reading& reading) {
  ++counts_.at(static_cast<std::size_t>(reading.outcome));
  if (reading.outcome != Outcome::loader) tally_.add(reading.result->status);
  if (reading.cause != nullptr) add_cause(reading.cause, reading.outcome);
}

void Outcomes::add(const Outcomes& more) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += more.counts_[i];
  for (std::size_t i = 0; i < tally_.counts.size(); ++i) tally_.counts[i] += more.tally_.counts[i];
  for (const auto& [cause, outcome] : more.causes_) add_cause(cause, outcome);
}

void Outcomes::add_cause(const Cause* cause, Outcome outcome) {
  Outcome& worst = causes_.try_emplace(cause, outcome).first->second;
  worst = std::min(worst, outcome);
}

const Cause* Outcomes::worst_cause() const {
  const auto worst = std::ranges::min_element(causes_, {}, [](const auto& entry) { return entry.second; });
  return worst != causes_.end() ? worst->first : nullptr;
}

std::optional<Outcome> Outcomes::worst() const {
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] > 0) return static_cast<Outcome>(i);
  }
  return std::nullopt;
}

}  // namespace svmcheck::html
