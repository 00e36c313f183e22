#include "harness/run/workarounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "harness/results/causes/detours.hpp"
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

// Some runs of a case, among those of all causes.
struct Attempt {
  const Result* failure = nullptr;
  Idea idea;
  std::size_t place = 0;  // Of its first run in the batch.
};

struct Inquiry {
  Cause* cause = nullptr;
  std::vector<const Result*> failures;
  std::vector<const Result*> tried;
  std::vector<Attempt> attempts;
  std::vector<causes::Detour> detours;  // Where no first idea works. Each has one passing case.
  std::size_t place = 0;                // Of the runs for the detours.
};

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
    std::vector<Inquiry> inquiries;
    for (Cause* cause : found) inquiries.push_back(inquiry_into(*cause));
    // Each crash costs a new worker, so those come last when time is short.
    std::stable_partition(inquiries.begin(), inquiries.end(),
                          [](const Inquiry& each) { return !crashes(*each.failures.front()); });
    for (Inquiry& inquiry : inquiries) plan_tries(inquiry, first_ideas(inquiry.failures));
    run_batch();
    std::vector<Inquiry*> unsolved;
    for (Inquiry& inquiry : inquiries) {
      plan_confirmation(inquiry);
      if (inquiry.attempts.empty()) plan_detours(*unsolved.emplace_back(&inquiry));
    }
    // These go last, so that they take no time from a workaround that is found already.
    for (Inquiry* inquiry : unsolved) plan_tries(*inquiry, last_resorts());
    run_batch();
    for (Inquiry& inquiry : inquiries)
      std::ranges::count(unsolved, &inquiry) > 0 ? conclude_detours(inquiry) : conclude(inquiry);
    for (Inquiry* inquiry : unsolved) plan_confirmation(*inquiry);
    run_batch();
    for (Inquiry* inquiry : unsolved) conclude(*inquiry);
  }

 private:
  static bool crashes(const Result& failure) { return failure.status == Status::crash; }

  Inquiry inquiry_into(Cause& cause) const {
    Inquiry inquiry{&cause};
    for (const std::string& name : cause.cases) inquiry.failures.push_back(results_.at(name));
    // The first case, then some that blame other calls, then some of other scenarios.
    const std::size_t most = crashes(*inquiry.failures.front()) ? 1 : most_cases_tried;
    for (const bool by_call : {true, false}) {
      for (const Result* failure : inquiry.failures) {
        const auto is_alike = [&](const Result* other) {
          return by_call ? other->call == failure->call : scenario_of(other->name) == scenario_of(failure->name);
        };
        if (inquiry.tried.size() < most && can_run_again(*failure, infos_) &&
            std::ranges::none_of(inquiry.tried, is_alike))
          inquiry.tried.push_back(failure);
      }
    }
    return inquiry;
  }

  void add(const Result& result, const std::optional<protocol::Remedy>& remedy = std::nullopt) {
    batch_.push_back(*infos_.at(result.name));
    if (remedy) batch_.back().treatment = remedy->treatment();
  }

  void run_batch() { outcomes_ = trials_.run(std::exchange(batch_, {}), workers_); }

  void plan_tries(Inquiry& inquiry, const std::vector<Idea>& ideas) {
    for (const Idea idea : ideas) {
      const auto fits = [&](const Result* failure) { return remedy_for(idea, *failure).has_value(); };
      if (!std::ranges::all_of(inquiry.tried, fits)) continue;
      for (const Result* failure : inquiry.tried) {
        inquiry.attempts.push_back({failure, idea, batch_.size()});
        add(*failure, remedy_for(idea, *failure));
      }
    }
  }

  // Keeps the passes of the first idea that left no case failing.
  void keep_best_idea(std::vector<Attempt>& attempts) const {
    std::vector<Idea> failed;
    for (const Attempt& attempt : attempts) {
      if (is_failure(outcomes_[attempt.place].status)) failed.push_back(attempt.idea);
    }
    std::erase_if(attempts, [&](const Attempt& each) {
      return std::ranges::count(failed, each.idea) > 0 || outcomes_[each.place].status != Status::pass;
    });
    const Idea best = attempts.empty() ? Idea{} : attempts.front().idea;
    std::erase_if(attempts, [&](const Attempt& each) { return each.idea != best; });
  }

  void plan_confirmation(Inquiry& inquiry) {
    keep_best_idea(inquiry.attempts);
    for (Attempt& attempt : inquiry.attempts) {
      attempt.place = batch_.size();
      for (std::size_t i = 0; i < confirmations; ++i) {
        add(*attempt.failure);
        add(*attempt.failure, remedy_for(attempt.idea, *attempt.failure));
      }
    }
  }

  void plan_detours(Inquiry& inquiry) {
    // A detour that two cases take is in the workaround already.
    if (inquiry.tried.empty() || !inquiry.cause->workaround.empty()) return;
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
    std::set<std::string> calls;
    std::size_t mended = 0;
    for (const Attempt& attempt : inquiry.attempts) {
      if (failed_with_remedy(attempt)) return;
      if (!confirmed(attempt.place, 2, 1)) continue;
      calls.insert(attempt.failure->call);
      ++mended;
    }
    if (mended == 0) return;
    // What neighbours show stays, behind it.
    std::string& workaround = inquiry.cause->workaround;
    workaround = fmt::format("{0}. With that, {1} passed {2} of {2} runs; without it, none.{3}{4}",
                             advice_of(inquiry.attempts.front().idea, calls),
                             inquiry.failures.size() == 1 ? "the case" : fmt::format("{} of its cases", mended),
                             mended * confirmations, workaround.empty() ? "" : " ", workaround);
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
