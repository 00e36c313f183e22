#include "reports/html/assessment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/memory/kind.hpp"
#include "harness/results/uses.hpp"
#include "harness/text/text.hpp"
#include "reports/html/markup.hpp"

namespace svmcheck::html {

bool can_touch_svm(const Run& run, const Result& result) {
  bool other_memory = false;
  for (const std::string& word : needs_of(run, result).uses) {
    const Kind* kind = find_kind(word);
    if (kind != nullptr && kind->family() == Family::svm) return true;
    other_memory = other_memory || kind != nullptr;
  }
  return !other_memory;
}

// The filters end with their list of kinds.
void Assessment::Share::add(const Share& more, std::string_view kind) {
  valid.add(more.valid);
  invalid.add(more.invalid);
  filters += (filters.ends_with('=') ? "" : ",") + url_value(kind_key(kind));
}

std::vector<std::string> Assessment::Share::counts() const {
  std::vector<std::string> parts;
  const auto link = [&](std::string_view more, const std::string& text) {
    return count_link(fmt::format("{}&{}", filters, more), text);
  };
  const auto count = [&](std::size_t number, std::string_view more, std::string_view words) {
    if (number > 0) parts.push_back(link(more, fmt::format("{} {}", number, words)));
  };
  const Tally& tally = valid.tally();
  if (tally.failures() > 0) {
    parts.push_back(fmt::format("{} of {} fail", link("program=valid&status=failing", std::to_string(tally.failures())),
                                link("program=valid&status=tested", std::to_string(tally.tested()))));
  } else {
    count(valid.of(Outcome::pass), "program=valid&outcome=pass", "pass");
    count(valid.of(Outcome::warning), "program=valid&status=warn", "△");
    if (const std::size_t fatal = invalid.of(Outcome::crash_on_misuse); fatal > 0) {
      count(fatal, "outcome=crash_on_misuse", fatal == 1 ? "invalid call is fatal" : "invalid calls are fatal");
    } else {
      const std::size_t wrong = invalid.tally().failures();
      count(wrong, "program=invalid&status=failing",
            wrong == 1 ? "invalid call mishandled" : "invalid calls mishandled");
    }
  }
  count(not_run(), "status=notrun", "not run");
  return parts;
}

PlainVerdict Assessment::Share::verdict(Outcome look, std::string_view words, std::string_view remark) const {
  PlainVerdict plain{look_of(look).symbol, look_of(look).tone, std::string(words), counts()};
  if (!remark.empty()) plain.reasons.emplace_back(remark);
  plain.worst_cause = valid.worst_cause();
  // The words open what they are about: good news never opens on a failure.
  if (look == Outcome::not_run && not_run() > 0) {
    plain.words = page_link(fmt::format("view=matrix&{}&status=notrun", filters), words);
  } else if (valid.tally().failures() > 0 && !(look == Outcome::pass && valid.of(Outcome::pass) > 0)) {
    plain.words = page_link(fmt::format("view=causes&{}&program=valid", filters), words);
  } else if (valid.of(Outcome::pass) > 0) {
    plain.words = page_link(fmt::format("view=matrix&{}&program=valid&outcome=pass", filters), words);
  }
  return plain;
}

Assessment::Assessment(const Column& column, std::size_t place) : column_(column), place_(place) {
  for (const Reading& reading : column.readings) {
    const Result& result = *reading.result;
    by_kind_[result.kind].add(reading);
    all_.add(reading);
    if (result.kind.empty() && can_touch_svm(*column.run, result)) kindless_svm_.add(reading);
  }
}

bool Assessment::disclaims(const KindRow& row) const {
  const auto claim = column_.device->capabilities.find(row.claim);
  return claim == column_.device->capabilities.end() ? row.rare : claim->second == Capability(false);
}

Assessment::Share Assessment::share_of(std::span<const KindRow> rows, bool offered_only) const {
  Share share{.filters = fmt::format("devices={}&kind=", place_)};
  for (const KindRow& row : rows) {
    const auto found = by_kind_.find(row.kind);
    if (found == by_kind_.end()) continue;
    // Cases can pass on a kind that is not offered, by checking that it is refused. That does not make it work.
    const bool fails = found->second.valid.tally().failures() + found->second.invalid.tally().failures() > 0;
    if (!disclaims(row) || (fails && !offered_only)) share.add(found->second, row.kind);
  }
  return share;
}

bool Assessment::is_untested(const KindRow& row) const {
  return !disclaims(row) && share_of({&row, 1}, true).valid.tally().tested() == 0;
}

PlainVerdict Assessment::of_kinds(std::span<const KindRow> rows) const {
  const Share share = share_of(rows, false);
  Outcome worst = share.valid.worst().value_or(Outcome::unsupported);
  if (share.not_run() > 0) worst = std::min(worst, Outcome::not_run);
  const auto offered =
      static_cast<std::size_t>(std::ranges::count_if(rows, [&](const KindRow& row) { return !disclaims(row); }));
  if (offered == 0)
    return share.verdict(share.valid.tally().failures() > 0 ? worst : Outcome::unsupported, "Not offered");
  if (worst > Outcome::pass) {
    const bool claimed = column_.device->claims().contains(rows.front().claim);
    if (share.valid.worst() && !claimed) return share.verdict(Outcome::unsupported, "Not offered");
    return share.verdict(Outcome::not_run, "Not tested", claimed ? "claimed" : "");
  }
  if (worst > Outcome::not_run && !column_.run->complete && all_.of(Outcome::not_run) == 0)
    return share.verdict(Outcome::not_run, "Incomplete", "the run did not finish");
  if (worst > Outcome::not_run && std::ranges::any_of(rows, [&](const KindRow& row) { return is_untested(row); }))
    return share.verdict(Outcome::not_run, "Incomplete", "some kinds not tested");
  return share.verdict(worst == Outcome::warning ? Outcome::pass : worst, look_of(worst).verdict,
                       offered < rows.size() ? "not all kinds offered" : "");
}

PlainVerdict Assessment::of_svm(std::span<const KindRow> rows) const {
  if (std::ranges::all_of(rows, [&](const KindRow& row) { return disclaims(row); }))
    return Share().verdict(Outcome::unsupported, "No", "it offers none");
  Share svm = share_of(rows, true);
  svm.add(kindless_svm_, "");
  svm.filters += "&set=svm";
  const bool untested = !column_.run->complete || svm.not_run() > 0 ||
                        std::ranges::any_of(rows, [&](const KindRow& row) { return is_untested(row); });
  const Tally& tally = svm.valid.tally();
  const char* const doubt = !untested ? "" : tally.tested() > 0 ? "only partly tested" : "not tested";

  if (tally.failures() == 0) {
    const bool partial = column_.run->selection.is_partial() || column_.run->kind != "run";
    return untested ? svm.verdict(Outcome::not_run, "Not known", doubt)
                    : svm.verdict(Outcome::pass, partial ? "Yes, as tested" : "Yes");
  }
  const std::size_t wrong_answers = svm.valid.of(Outcome::wrong_query) + svm.valid.of(Outcome::wrong_code);
  const bool broken = 2 * (tally.failures() - wrong_answers) > tally.tested();
  const std::string bugs = counted(svm.valid.cause_count(), "bug");
  PlainVerdict answer = svm.verdict(
      Outcome::refused, broken ? "No, it is broken" : (untested ? "Avoid " : "Yes, but avoid ") + bugs, doubt);
  answer.symbol = broken ? "✗" : "!";
  answer.tone = broken ? "bad alarm" : tally.failures() == wrong_answers ? "mild" : "poor";
  answer.worst_cause = nullptr;
  return answer;
}

}  // namespace svmcheck::html
