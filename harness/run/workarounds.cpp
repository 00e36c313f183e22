#include "harness/run/workarounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "harness/protocol/remedies.hpp"
#include "harness/results/causes/detours.hpp"
#include "harness/results/causes/symptom.hpp"
#include "harness/results/causes/titles.hpp"
#include "harness/run/probes.hpp"
#include "harness/run/trials.hpp"

namespace svmcheck {
namespace {

using causes::How;
using protocol::Remedy;
using RemedyChange = Remedy::Change;

constexpr std::size_t most_causes_tried = 20;
constexpr std::size_t most_cases_tried = 3;  // Of a cause.
constexpr std::size_t confirmations = 3;
constexpr double seconds_for_trials = 12;  // Or more, on a machine whose run was slow.
// A treatment may make a case hang, which must not take all of the time.
constexpr double longest_trial = seconds_for_trials / 4;

// The same change for each case of a cause, each at its own call.
struct Idea {
  RemedyChange change;
  bool at_blamed_call;
  std::optional<evidence::Probe> probe;  // It is tried only if this has mended a case of the cause.
};

// The least intrusive first.
constexpr auto ideas = std::to_array<Idea>({{RemedyChange::indirect_access, false},
                                            {RemedyChange::plain_flags, false, evidence::Probe::plain_flags},
                                            {RemedyChange::finish_after, true},
                                            {RemedyChange::finish_before, true},
                                            {RemedyChange::non_blocking, true},
                                            {RemedyChange::in_order, false},
                                            {RemedyChange::fresh_kernels, false, evidence::Probe::fresh_kernels},
                                            {RemedyChange::padding, false, evidence::Probe::padding},
                                            {RemedyChange::keep_objects, false, evidence::Probe::keep_objects},
                                            {RemedyChange::finish_after, false}});

bool is_promising(Idea idea, const std::vector<const Result*>& failures) {
  return !idea.probe || std::ranges::any_of(failures, [&](const Result* each) {
    return evidence::responses_in(each->evidence).at(static_cast<std::size_t>(*idea.probe)) ==
           evidence::Response::passes;
  });
}

std::optional<Remedy> remedy_for(Idea idea, const Result& failure) {
  if (idea.probe) return suits(*idea.probe, failure) ? std::optional(Remedy{idea.change}) : std::nullopt;
  const causes::Symptom symptom = causes::symptom_of(failure);
  const auto seen = evidence::Record::parse(failure.evidence);
  const std::optional<std::size_t> command = evidence::command_index(symptom.call);
  const auto given = [&](bool fits) {
    return fits ? std::optional(Remedy{idea.change, idea.at_blamed_call ? symptom.call : ""}) : std::nullopt;
  };
  if (idea.change == RemedyChange::indirect_access)
    return seen.has(evidence::Setting::usm_list) ? std::optional(Remedy{idea.change, "clSetKernelExecInfo"})
                                                 : std::nullopt;
  if (idea.change == RemedyChange::in_order) return given(seen.has(evidence::Setting::out_of_order));
  // Waiting changes what a driver refuses or answers only where commands were held back.
  const bool about_state = symptom.how == How::refused || symptom.how == How::wrong_answer;
  if (about_state && !seen.has(evidence::Setting::user_event)) return std::nullopt;
  if (!idea.at_blamed_call) return given(true);
  if (idea.change == RemedyChange::finish_before) return given(!symptom.call.empty() && symptom.call != "clFinish");
  // A call that dies has no afterwards.
  if (idea.change == RemedyChange::finish_after) return given(command && symptom.how != How::crash);
  return given(command && (seen.manners.at(*command) & bit(evidence::Manner::blocking)) != 0);
}

std::string advice_of(Idea idea, const std::set<std::string>& calls) {
  const std::string where =
      idea.at_blamed_call ? causes::in_prose({calls.begin(), calls.end()}, most_cases_tried) : "every command";
  switch (idea.change) {
    case RemedyChange::finish_after:
      return "Call clFinish after " + where;
    case RemedyChange::finish_before:
      return "Call clFinish on every queue before " + where;
    case RemedyChange::non_blocking:
      return "Make " + where + " non-blocking, and call clFinish after it";
    case RemedyChange::in_order:
      return "Use in-order queues";
    case RemedyChange::plain_flags:
      return "Give memory no access flags, and map with CL_MAP_WRITE in place of CL_MAP_WRITE_INVALIDATE_REGION";
    case RemedyChange::fresh_kernels:
      return "Make a new kernel object with clCreateKernel for each launch";
    case RemedyChange::padding:
      return fmt::format("Make each allocation {} KiB larger than it need be", protocol::padding_bytes / 1024);
    case RemedyChange::keep_objects:
      return "Keep all memory, kernels and queues until the program has no more use for OpenCL";
    default:
      return "Beside the list of USM pointers, set the kernel's three flags "
             "CL_KERNEL_EXEC_INFO_INDIRECT_*_ACCESS_INTEL";
  }
}

// Some runs of a case, among those of all causes.
struct Attempt {
  const Result* failure = nullptr;
  std::size_t idea = 0;
  std::size_t place = 0;  // Of its first run in the batch.
};

struct Inquiry {
  Cause* cause = nullptr;
  std::vector<const Result*> failures;
  std::vector<const Result*> tried;
  std::vector<Attempt> attempts;
  std::vector<causes::Detour> detours;  // In place of attempts. Each has one passing case.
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
    for (Inquiry& inquiry : inquiries) plan_first_tries(inquiry);
    outcomes_ = trials_.run(std::exchange(batch_, {}), workers_);
    for (Inquiry& inquiry : inquiries) plan_confirmation(inquiry);
    outcomes_ = trials_.run(std::exchange(batch_, {}), workers_);
    for (Inquiry& inquiry : inquiries) conclude(inquiry);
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

  void add(const Result& result, const std::optional<Remedy>& remedy = std::nullopt) {
    batch_.push_back(*infos_.at(result.name));
    if (remedy) batch_.back().treatment = remedy->treatment();
  }

  void plan_first_tries(Inquiry& inquiry) {
    for (std::size_t idea = 0; idea < ideas.size(); ++idea) {
      const auto fits = [&](const Result* failure) { return remedy_for(ideas.at(idea), *failure).has_value(); };
      if (!is_promising(ideas.at(idea), inquiry.failures) || !std::ranges::all_of(inquiry.tried, fits)) continue;
      for (const Result* failure : inquiry.tried) {
        inquiry.attempts.push_back({failure, idea, batch_.size()});
        add(*failure, remedy_for(ideas.at(idea), *failure));
      }
    }
  }

  // Keeps the passes of the first idea that left no case failing.
  void keep_best_idea(std::vector<Attempt>& attempts) const {
    std::set<std::size_t> failed;
    for (const Attempt& attempt : attempts) {
      if (is_failure(outcomes_[attempt.place].status)) failed.insert(attempt.idea);
    }
    std::erase_if(attempts, [&](const Attempt& each) {
      return failed.contains(each.idea) || outcomes_[each.place].status != Status::pass;
    });
    const std::size_t best = attempts.empty() ? 0 : attempts.front().idea;
    std::erase_if(attempts, [&](const Attempt& each) { return each.idea != best; });
  }

  void plan_confirmation(Inquiry& inquiry) {
    keep_best_idea(inquiry.attempts);
    for (Attempt& attempt : inquiry.attempts) {
      attempt.place = batch_.size();
      for (std::size_t i = 0; i < confirmations; ++i) {
        add(*attempt.failure);
        add(*attempt.failure, remedy_for(ideas.at(attempt.idea), *attempt.failure));
      }
    }
    // A detour that two cases take is in the workaround already.
    if (!inquiry.attempts.empty() || inquiry.tried.empty() || !inquiry.cause->workaround.empty()) return;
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

  void conclude(Inquiry& inquiry) const {
    std::vector<causes::Detour> detours;
    for (std::size_t i = 0; i < inquiry.detours.size(); ++i) {
      if (confirmed(inquiry.place, inquiry.detours.size() + 1, i + 1)) detours.push_back(inquiry.detours[i]);
    }
    if (!detours.empty())
      inquiry.cause->workaround =
          fmt::format("It passed {0} of {0} runs {1}.", confirmations, causes::in_words(detours));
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
                             advice_of(ideas.at(inquiry.attempts.front().idea), calls),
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
