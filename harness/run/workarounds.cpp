#include "harness/run/workarounds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "harness/results/causes/detours.hpp"
#include "harness/results/causes/features.hpp"
#include "harness/run/ideas.hpp"
#include "harness/run/trials.hpp"

namespace svmcheck {
namespace {

constexpr std::size_t most_causes_tried = 20;
constexpr std::size_t most_cases_tried = 3;  // Of a cause.
constexpr std::size_t confirmations = 3;
constexpr double seconds_for_trials = 12;  // Or more, on a machine whose run was slow.
// A treatment may make a case hang, which must not take all of the time.
constexpr double longest_trial = seconds_for_trials / 4;

// One idea on one case.
struct Attempt {
  const Result* failure = nullptr;
  Idea idea;
  std::size_t place = 0;            // Of its first run in the batch.
  std::optional<Status> first_try;  // Once that has run.
};
using Attempts = std::vector<Attempt>;

struct Inquiry {
  Cause* cause = nullptr;
  std::vector<const Result*> failures;
  std::vector<const Result*> tried;
  Attempts tries;
  Attempts chosen;                      // Those that are to be confirmed.
  std::vector<causes::Detour> detours;  // Where no first idea works. Each has one passing case.
  std::size_t place = 0;                // Of the runs for the detours.
};

// The passes of the first idea that was tried on every case, and left none failing.
Attempts one_idea_for_all(const Inquiry& inquiry) {
  for (const Attempt& first : inquiry.tries) {
    Attempts all = inquiry.tries;
    std::erase_if(all, [&](const Attempt& each) { return each.idea != first.idea; });
    const auto failed = [](const Attempt& each) { return is_failure(each.first_try.value()); };
    if (all.size() < inquiry.tried.size() || std::ranges::any_of(all, failed)) continue;
    std::erase_if(all, [](const Attempt& each) { return each.first_try != Status::pass; });
    if (!all.empty()) return all;
  }
  return {};
}

// A fault may have two forms, and a cause may hold two faults. None unless every case has passed with some idea.
Attempts an_idea_for_each(const Inquiry& inquiry) {
  Attempts firsts;
  for (const Result* failure : inquiry.tried) {
    const auto first = std::ranges::find_if(
        inquiry.tries, [&](const Attempt& each) { return each.failure == failure && each.first_try == Status::pass; });
    if (first == inquiry.tries.end()) return {};
    firsts.push_back(*first);
  }
  return firsts;
}

bool have_one_idea(const Attempts& attempts) {
  return std::ranges::all_of(attempts, [&](const Attempt& each) { return each.idea == attempts.front().idea; });
}

std::string in_words(const Attempts& mended, const Inquiry& inquiry) {
  if (have_one_idea(mended)) {
    std::set<std::string> calls;
    for (const Attempt& each : mended) calls.insert(each.failure->call);
    const std::size_t others = inquiry.tried.size() - mended.size();
    return fmt::format(
        "{0}. With that, {1} passed {2} of {2} runs; without it, none.{3}", advice_of(mended.front().idea, calls),
        inquiry.failures.size() == 1 ? "the case" : fmt::format("{} of its cases", mended.size()),
        mended.size() * confirmations, others == 0 ? "" : fmt::format(" On {} more, the try showed nothing.", others));
  }
  std::vector<std::string> advices;
  for (const Attempt& each : mended) {
    const std::string advice = advice_of(each.idea, {each.failure->call});
    const auto is_given = [&](const std::string& earlier) { return earlier.starts_with(advice); };
    if (std::ranges::none_of(advices, is_given)) advices.push_back(fmt::format("{} ({}).", advice, each.failure->name));
  }
  return fmt::format(
      "No one change mends all its cases. {0} With those, {1} of them passed {2} of {2} runs; without, none.",
      fmt::join(advices, " "), mended.size(), mended.size() * confirmations);
}

class Experiments {
 public:
  Experiments(const Run& run, const Device& device, const Catalog& catalog, unsigned workers)
      : trials_(device, run.seed, std::max(seconds_for_trials, run.seconds / 4), longest_trial),
        workers_(workers),
        neighbours_(device),
        infos_(cases_by_name(catalog)) {
    for (const Result& result : device.results) results_.emplace(result.name, &result);
  }

  void run(std::span<Cause* const> found) {
    // With a change, a long program may take a hundred times as long as it took to fail. Those get what time is left.
    std::vector<Inquiry> quick, slow;
    for (Cause* cause : found) {
      Inquiry inquiry = inquiry_into(*cause);
      if (!inquiry.tried.empty())
        (causes::is_long_program(*inquiry.tried.front()) ? slow : quick).push_back(std::move(inquiry));
    }
    inquire(quick);
    inquire(slow);
  }

 private:
  static bool crashes(const Result& failure) { return failure.status == Status::crash; }

  void inquire(std::vector<Inquiry>& inquiries) {
    // Each crash costs a new worker, so those come last when time is short.
    std::stable_partition(inquiries.begin(), inquiries.end(),
                          [](const Inquiry& each) { return !crashes(*each.failures.front()); });
    for (Inquiry& inquiry : inquiries) plan_tries(inquiry, first_ideas(inquiry.failures));
    run_batch(inquiries);
    std::vector<Inquiry*> unsolved;
    for (Inquiry& inquiry : inquiries) {
      plan_confirmation(inquiry, one_idea_for_all(inquiry));
      if (inquiry.chosen.empty()) plan_detours(*unsolved.emplace_back(&inquiry));
    }
    // These go last, so that they take no time from a workaround that is found already.
    for (Inquiry* inquiry : unsolved) plan_tries(*inquiry, last_resorts());
    run_batch(inquiries);
    for (Inquiry& inquiry : inquiries) inquiry.chosen.empty() ? conclude_detours(inquiry) : conclude(inquiry);
    for (Inquiry* inquiry : unsolved) {
      const Attempts common = one_idea_for_all(*inquiry);
      plan_confirmation(*inquiry, common.empty() ? an_idea_for_each(*inquiry) : common);
    }
    run_batch(inquiries);
    for (Inquiry* inquiry : unsolved) conclude(*inquiry);
  }

  Inquiry inquiry_into(Cause& cause) const {
    Inquiry inquiry{&cause};
    for (const std::string& name : cause.cases) inquiry.failures.push_back(results_.at(name));
    std::vector<const Result*> fit = inquiry.failures;
    std::erase_if(fit, [&](const Result* each) { return !can_run_again(*each, infos_); });
    const auto is_long = [](const Result* each) { return causes::is_long_program(*each); };
    if (!std::ranges::all_of(fit, is_long)) std::erase_if(fit, is_long);
    // The first case, then some that blame other calls, then some of other scenarios.
    const std::size_t most = crashes(*inquiry.failures.front()) ? 1 : most_cases_tried;
    for (const bool by_call : {true, false}) {
      for (const Result* failure : fit) {
        const auto is_alike = [&](const Result* other) {
          return by_call ? other->call == failure->call : scenario_of(other->name) == scenario_of(failure->name);
        };
        if (inquiry.tried.size() < most && std::ranges::none_of(inquiry.tried, is_alike))
          inquiry.tried.push_back(failure);
      }
    }
    return inquiry;
  }

  void add(const Result& result, const std::optional<protocol::Remedy>& remedy = std::nullopt) {
    batch_.push_back(*infos_.at(result.name));
    if (remedy) batch_.back().treatment = remedy->treatment();
  }

  void run_batch(std::vector<Inquiry>& inquiries) {
    outcomes_ = trials_.run(std::exchange(batch_, {}), workers_);
    for (Inquiry& inquiry : inquiries) {
      for (Attempt& attempt : inquiry.tries) {
        if (!attempt.first_try) attempt.first_try = outcomes_[attempt.place].status;
      }
    }
  }

  void plan_tries(Inquiry& inquiry, const std::vector<Idea>& ideas) {
    for (const Idea idea : ideas) {
      for (const Result* failure : inquiry.tried) {
        const std::optional<protocol::Remedy> remedy = remedy_for(idea, *failure);
        if (!remedy) continue;
        inquiry.tries.push_back({failure, idea, batch_.size()});
        add(*failure, remedy);
      }
    }
  }

  void plan_confirmation(Inquiry& inquiry, Attempts chosen) {
    inquiry.chosen = std::move(chosen);
    for (Attempt& attempt : inquiry.chosen) {
      attempt.place = batch_.size();
      for (std::size_t i = 0; i < confirmations; ++i) {
        add(*attempt.failure);
        add(*attempt.failure, remedy_for(attempt.idea, *attempt.failure));
      }
    }
  }

  void plan_detours(Inquiry& inquiry) {
    // A detour that two cases take is in the workaround already.
    if (!inquiry.cause->workaround.empty()) return;
    inquiry.detours = neighbours_.detours(inquiry.failures);
    std::erase_if(inquiry.detours,
                  [&](const causes::Detour& each) { return !can_run_again(*each.passing.front(), infos_); });
    inquiry.detours.resize(std::min(inquiry.detours.size(), most_cases_tried));
    inquiry.place = batch_.size();
    for (std::size_t i = 0; i < confirmations && !inquiry.detours.empty(); ++i) {
      add(*inquiry.tried.front());
      for (const causes::Detour& detour : inquiry.detours) add(*detour.passing.front());
    }
  }

  // Whether in each round of `length` runs the first failed, and the one at `offset` passed.
  bool confirmed(std::size_t place, std::size_t length, std::size_t offset) const {
    for (std::size_t i = 0; i < confirmations; ++i, place += length) {
      if (!is_failure(outcomes_[place].status) || outcomes_[place + offset].status != Status::pass) return false;
    }
    return true;
  }

  bool failed_with_remedy(const Attempt& attempt) const {
    for (std::size_t i = 0; i < confirmations; ++i) {
      if (is_failure(outcomes_[attempt.place + 2 * i + 1].status)) return true;
    }
    return false;
  }

  void conclude_detours(Inquiry& inquiry) const {
    std::vector<causes::Detour> detours;
    for (std::size_t i = 0; i < inquiry.detours.size(); ++i) {
      if (confirmed(inquiry.place, inquiry.detours.size() + 1, i + 1)) detours.push_back(inquiry.detours[i]);
    }
    if (!detours.empty())
      inquiry.cause->workaround =
          fmt::format("It passed {0} of {0} runs {1}.", confirmations, causes::in_words(detours));
  }

  void conclude(Inquiry& inquiry) const {
    Attempts mended;
    for (const Attempt& attempt : inquiry.chosen) {
      if (failed_with_remedy(attempt)) return;
      if (confirmed(attempt.place, 2, 1)) mended.push_back(attempt);
    }
    if (mended.empty() || (!have_one_idea(inquiry.chosen) && mended.size() < inquiry.chosen.size())) return;
    // What neighbours show stays, behind it.
    std::string& workaround = inquiry.cause->workaround;
    workaround = in_words(mended, inquiry) + (workaround.empty() ? "" : " ") + workaround;
  }

  Trials trials_;
  unsigned workers_;
  causes::Neighbours neighbours_;
  CasesByName infos_;
  std::unordered_map<std::string_view, const Result*> results_;
  std::vector<CaseInfo> batch_;
  std::vector<Result> outcomes_;  // Of the last batch.
};

}  // namespace

void find_workarounds(const Run& run, const Device& device, const Catalog& catalog, const std::vector<Cause*>& causes,
                      unsigned workers) {
  Experiments(run, device, catalog, workers).run(std::span(causes).first(std::min(causes.size(), most_causes_tried)));
}

}  // namespace svmcheck
