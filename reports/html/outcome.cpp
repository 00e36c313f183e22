#include "reports/html/outcome.hpp"

#include <fmt/format.h>

namespace svmcheck::html {

Outcome outcome_of(const Run& run, const Result& result) {
  if (result.status == Status::pass) return Outcome::pass;
  if (result.status == Status::warn) return Outcome::warning;
  if (result.status == Status::unsupported) return Outcome::unsupported;
  if (result.status == Status::notrun) return Outcome::not_run;
  if (result.severity() == Severity::fatal) {
    // A case about an error code makes an invalid call on purpose.
    if (run.requirement_of(result).fault_class == FaultClass::error_code) return Outcome::crash_on_misuse;
    return result.status == Status::timeout || result.first_status == Status::timeout ? Outcome::hang : Outcome::crash;
  }
  if (result.refused) return Outcome::refused;
  constexpr std::array by_class{Outcome::wrong_data, Outcome::wrong_order, Outcome::wrong_query, Outcome::wrong_code};
  return by_class.at(static_cast<std::size_t>(result.fault_class));
}

void Outcomes::add(const Run& run, const Result& result) {
  // That the loader refused a call says nothing of the driver.
  if (result.loader && result.status == Status::pass) {
    ++by_loader_;
    return;
  }
  ++counts_.at(static_cast<std::size_t>(outcome_of(run, result)));
  tally_.add(result.status);
}

void Outcomes::add(const Outcomes& more) {
  by_loader_ += more.by_loader_;
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += more.counts_[i];
  for (std::size_t i = 0; i < tally_.counts.size(); ++i) tally_.counts[i] += more.tally_.counts[i];
}

std::size_t Outcomes::harmful() const {
  std::size_t count = 0;
  for (std::size_t i = 0; is_harmful(static_cast<Outcome>(i)); ++i) count += counts_[i];
  return count;
}

std::optional<Outcome> Outcomes::worst() const {
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] > 0) return static_cast<Outcome>(i);
  }
  return std::nullopt;
}

std::string Outcomes::breakdown() const {
  std::string text;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] > 0) text += fmt::format("{}{}: {}", text.empty() ? "" : " · ", looks[i].word, counts_[i]);
  }
  return text;
}

}  // namespace svmcheck::html
