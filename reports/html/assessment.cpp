#include "reports/html/assessment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/text.hpp"

namespace svmcheck::html {
namespace {

PlainVerdict plain_verdict(Outcome look, std::string_view words, std::string reason, const Outcomes& outcomes) {
  return {look_of(look).symbol, look_of(look).tone,   words,
          std::move(reason),    outcomes.breakdown(), outcomes.tally().failures() > 0};
}

std::string counts_behind(Outcome worst, const Outcomes& outcomes) {
  const Tally& tally = outcomes.tally();
  if (worst == Outcome::pass) return counted(tally.tested(), "case");
  if (worst == Outcome::warning)
    return fmt::format("{}, {} △", counted(tally.tested(), "case"), outcomes.of(Outcome::warning));
  if (worst == Outcome::not_run) {
    const std::string failed = tally.failures() > 0 ? fmt::format(", {} failed", tally.failures()) : "";
    return fmt::format("{} not run{}", tally.of(Status::notrun), failed);
  }
  const std::size_t others = tally.failures() - outcomes.of(worst);
  return fmt::format("{} of {}{}", outcomes.of(worst), tally.tested(),
                     others > 0 ? fmt::format(", +{} other", others) : "");
}

}  // namespace

Assessment::Assessment(const Column& column) : column_(column) {
  for (const Result& result : column.device->results) {
    by_kind_[result.kind].add(*column.run, result);
    all_.add(*column.run, result);
    const bool about_svm = result.name.find("svm") != std::string::npos || result.call.find("SVM") != std::string::npos;
    if (result.kind.empty() && about_svm) kindless_svm_.add(*column.run, result);
  }
}

bool Assessment::disclaims(const KindRow& row) const {
  const auto claim = column_.device->capabilities.find(row.claim);
  return claim != column_.device->capabilities.end() && claim->second == Capability(false);
}

Outcomes Assessment::outcomes_of(const KindRow& row) const {
  const auto found = by_kind_.find(row.kind);
  if (found == by_kind_.end()) return {};
  // Cases can pass on a kind that is not offered, by checking that it is refused. That does not make it work.
  return disclaims(row) && found->second.tally().failures() == 0 ? Outcomes() : found->second;
}

bool Assessment::is_untested(const KindRow& row) const {
  return !disclaims(row) && outcomes_of(row).tally().tested() == 0;
}

PlainVerdict Assessment::of_kinds(std::span<const KindRow> rows) const {
  Outcomes outcomes;
  for (const KindRow& row : rows) outcomes.add(outcomes_of(row));
  const Outcome worst = outcomes.worst().value_or(Outcome::unsupported);
  const auto offered = static_cast<std::size_t>(
      std::count_if(rows.begin(), rows.end(), [&](const KindRow& row) { return !disclaims(row); }));
  if (offered == 0) {
    const std::size_t failures = outcomes.tally().failures();
    if (failures == 0) return plain_verdict(Outcome::unsupported, "Not offered", "", outcomes);
    return plain_verdict(worst, "Not offered", fmt::format("but fails {}", counted(failures, "case")), outcomes);
  }
  if (worst == Outcome::unsupported) {
    const bool claimed = column_.device->claims().contains(rows.front().claim);
    if (outcomes.worst() && !claimed) return plain_verdict(worst, "Not offered", "", outcomes);
    return plain_verdict(Outcome::not_run, "Not tested", claimed ? "claimed" : "", outcomes);
  }
  if (worst > Outcome::not_run && !column_.run->complete && all_.of(Outcome::not_run) == 0)
    return plain_verdict(Outcome::not_run, "Incomplete", "the run did not finish", outcomes);
  if (worst > Outcome::not_run &&
      std::any_of(rows.begin(), rows.end(), [&](const KindRow& row) { return is_untested(row); }))
    return plain_verdict(Outcome::not_run, "Incomplete", "some kinds not tested", outcomes);
  const std::string share = offered < rows.size() ? fmt::format("; {} offered", counted(offered, "kind")) : "";
  return plain_verdict(worst == Outcome::warning ? Outcome::pass : worst, look_of(worst).verdict,
                       counts_behind(worst, outcomes) + share, outcomes);
}

PlainVerdict Assessment::of_svm(std::span<const KindRow> rows) const {
  Outcomes svm;
  bool offered = false;
  bool untested = !column_.run->complete;
  for (const KindRow& row : rows) {
    if (disclaims(row)) continue;
    offered = true;
    untested = untested || is_untested(row);
    svm.add(outcomes_of(row));
  }
  if (!offered) return plain_verdict(Outcome::unsupported, "No", "it offers none", svm);
  svm.add(kindless_svm_);

  const std::size_t tested = svm.tally().tested();
  const Outcome worst = svm.worst().value_or(Outcome::not_run);
  if (is_harmful(worst)) {
    return plain_verdict(worst, svm.harmful() * 2 > tested ? "No, it is broken" : "Only with care",
                         fmt::format("fails badly in {} of {}", svm.harmful(), tested), svm);
  }
  if (worst == Outcome::refused) {
    return plain_verdict(worst, svm.of(worst) * 2 > tested ? "No, it is broken" : "Mostly",
                         fmt::format("refused in {} of {}", svm.of(worst), tested), svm);
  }
  if (untested || worst == Outcome::not_run)
    return plain_verdict(Outcome::not_run, "Not known", tested > 0 ? "only partly tested" : "not tested", svm);
  const bool partial = column_.run->selection.is_partial() || column_.run->kind != "run";
  const char* reason = worst == Outcome::crash_on_misuse ? "but invalid calls can crash"
                       : worst == Outcome::wrong_query   ? "but with wrong queries"
                       : worst == Outcome::wrong_code    ? "but with wrong codes"
                       : all_.tally().failures() > 0     ? "but other cases fail"
                                                         : "no case fails";
  return plain_verdict(Outcome::pass, partial ? "Yes, as tested" : "Yes", reason, svm);
}

}  // namespace svmcheck::html
