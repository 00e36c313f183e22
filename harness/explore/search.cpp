#include "harness/explore/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "harness/explore/program.hpp"
#include "harness/explore/shrinker.hpp"

namespace svmcheck::explore {
namespace {

using std::chrono::seconds;

constexpr std::size_t most_discoveries = 10;
constexpr Number largest_batch = 1000;

bool same_symptom(const Result& first, const Result& second) {
  return first.status == second.status && first.refused == second.refused &&
         (!first.refused || first.call == second.call);
}

// One failed assertion in a driver can be reached through several calls.
bool same_last_words(const Result& first, const Result& second) {
  return first.status == Status::crash && second.status == Status::crash && !first.output.empty() &&
         first.output == second.output;
}

std::string blame_of(const Result& result) {
  return fmt::format("{} {} {}", name_of(result.status), result.refused, result.call);
}

struct Calls {
  std::set<std::string> all;
  std::set<std::string> chosen;  // Without those that only make a context and memory, and read it back.

  bool cover(const Calls& needed) const {
    const auto member = needed.chosen.empty() ? &Calls::all : &Calls::chosen;
    return std::includes((this->*member).begin(), (this->*member).end(), (needed.*member).begin(),
                         (needed.*member).end());
  }
};

Calls calls_of(const Sequence& sequence) {
  Calls calls;
  const Program program = program_of(sequence);
  for (std::size_t i = 0; i < sequence.steps.size(); ++i) {
    const std::string& call = program.blocks[i].call;
    if (call.empty()) continue;
    calls.all.insert(call);
    const Op op = sequence.steps[i].op;
    if (op != Op::context && op != Op::alloc && op != Op::check) calls.chosen.insert(call);
  }
  return calls;
}

}  // namespace

bool Search::run(const Limits& limits, const std::function<void(const Discovery&)>& on_discovery) {
  limits_ = limits;
  // Those that a stopped batch left stay for the next, so that a number always names the same sequence.
  std::deque<Steering::Choice> waiting;
  // Small batches at first, so that little is generated in vain when a fault is near.
  for (Number size = 100; tried_ < limits.sequences; size = std::min(2 * size, largest_batch)) {
    if (tried_ > 0 && Clock::now() >= limits.deadline) break;
    while (waiting.size() < std::min(size, limits.sequences - tried_)) waiting.push_back(steering_.next());
    Batch batch{.deadline = limits.deadline, .stop_at_failure = discoveries_.empty()};
    for (const Steering::Choice& choice : waiting) batch.sequences.push_back(choice.sequence);
    const std::vector<Result> results = runner_(batch);
    if (results.empty()) return false;
    for (const Result& result : results) {
      take(waiting.front(), result, on_discovery);
      waiting.pop_front();
      if (result.status == Status::notrun) return false;
      if (is_failure(result.status) && (limits.fail_fast || discoveries_.size() == most_discoveries)) return true;
    }
  }
  return true;
}

bool Search::examine(const Sequence& sequence, const std::function<void(const Discovery&)>& on_discovery) {
  const std::vector<Result> results = runner_({{sequence}});
  if (!results.empty()) take({sequence, combinations_in(sequence)}, results[0], on_discovery);
  return tried_ > 0;
}

void Search::take(const Steering::Choice& choice, const Result& result,
                  const std::function<void(const Discovery&)>& on_discovery) {
  if (result.status == Status::notrun || result.status == Status::unsupported) untested_ = result;
  if (result.status == Status::notrun) return;
  const Number index = tried_++;
  if (result.status == Status::pass) {
    ++passed_;
    coverage_.add(choice.combinations);
  }
  if (!is_failure(result.status)) return;
  if (const Discovery* discovery = follow_up(index, choice.sequence, result)) on_discovery(*discovery);
}

Discovery* Search::known(const Sequence& sequence, const Result& result, bool by_calls) {
  const Calls calls = by_calls ? calls_of(sequence) : Calls{};
  for (Discovery& discovery : discoveries_) {
    bool same = discovery.blamed.contains(blame_of(result)) || same_last_words(discovery.result, result);
    if (!same && by_calls && !result.refused && !discovery.result.refused && discovery.result.status != Status::flaky) {
      same = calls.cover(calls_of(discovery.sequence));
    }
    if (!same) continue;
    ++discovery.sightings;
    return &discovery;
  }
  return nullptr;
}

const Discovery* Search::follow_up(Number index, const Sequence& sequence, const Result& result) {
  // A long sequence holds most calls by chance, so that counts only once shrinking has stopped paying.
  const bool late = Clock::now() >= limits_.deadline;
  if (known(sequence, result, late || shrunk_in_vain_ >= 3 * discoveries_.size()) != nullptr) return nullptr;
  if (late && !discoveries_.empty()) return nullptr;
  Discovery discovery{index, sequence.steps.size(), sequence, result, 1, {blame_of(result)}};
  const std::optional<bool> confirmed = confirm(discovery, 1);
  if (!confirmed) {
    discovery.result.message += "\nIt could not be run again, so it is not shrunk.";
  } else if (*confirmed) {
    shrink(discovery);
  } else if (!discoveries_.empty()) {
    // It followed failures in its worker, or is one more sign of a fault that comes and goes.
    ++shrunk_in_vain_;
    discoveries_.back().blamed.insert(blame_of(result));
    return nullptr;
  } else {
    discovery.result.first_status = result.status;
    discovery.result.status = Status::flaky;
    discovery.result.message += "\nIt did not fail again in a fresh process, so it is not shrunk.";
  }
  if (Discovery* earlier = known(discovery.sequence, discovery.result, true)) {
    ++shrunk_in_vain_;
    earlier->blamed.insert(blame_of(result));
    return nullptr;
  }
  discovery.blamed.insert(blame_of(discovery.result));
  return &discoveries_.emplace_back(std::move(discovery));
}

// Finds how many rounds make it fail in a fresh worker, and go on failing for `copies` runs. Empty when
// that could not be tried, as after an interrupt.
std::optional<bool> Search::confirm(Discovery& discovery, Number copies) const {
  const bool hangs = discovery.result.status == Status::timeout;
  const Clock::time_point give_up = Clock::now() + seconds(10);
  Sequence sequence = discovery.sequence;
  bool seen = false;
  for (; sequence.rounds <= most_rounds; sequence.rounds *= 8) {
    const Clock::time_point start = Clock::now();
    const std::vector<Result> results = runner_({std::vector(hangs ? 1 : copies, sequence), start + seconds(1)});
    if (results.empty() || results[0].status == Status::notrun) return seen ? std::optional(true) : std::nullopt;
    if (is_failure(results[0].status)) {
      seen = true;
      discovery.sequence = sequence;
      discovery.result = results[0];
      if (std::all_of(results.begin(), results.end(), [](const Result& each) { return is_failure(each.status); }))
        break;
    }
    if (Clock::now() + std::chrono::duration<double>(8 * results[0].seconds) > give_up) break;
  }
  return seen;
}

void Search::shrink(Discovery& discovery) const {
  const bool fatal = discovery.result.status != Status::fail;
  Clock::time_point deadline = Clock::now() + seconds(45);
  // A candidate that slips into an earlier fault would have this one taken for that.
  const auto is_earlier = [&](const Result& result) {
    return std::any_of(discoveries_.begin(), discoveries_.end(),
                       [&](const Discovery& earlier) { return earlier.blamed.contains(blame_of(result)); });
  };
  const Oracle oracle = [&](const std::vector<Sequence>& candidates) {
    std::vector<bool> failed;
    // Each crash costs a worker and each hang a deadline, so the first of those is taken.
    while (failed.size() < candidates.size() && Clock::now() < deadline &&
           std::find(failed.begin(), failed.end(), true) == failed.end()) {
      const std::vector<Result> results = runner_({{candidates.begin() + failed.size(), candidates.end()},
                                                   deadline,
                                                   fatal,
                                                   discovery.result.status == Status::timeout});
      if (results.empty()) break;
      for (const Result& result : results)
        failed.push_back(same_symptom(result, discovery.result) && !is_earlier(result));
    }
    return failed;
  };
  Discovery shorter = discovery;
  shorter.sequence = shorten(discovery.sequence, features_, oracle);
  Discovery plainer = shorter;
  deadline = Clock::now() + seconds(3);
  plainer.sequence = simplify(shorter.sequence, features_, oracle);
  // Candidates share a worker, so one may have failed only for what ran before it.
  for (Discovery* candidate : {&plainer, &shorter}) {
    if (candidate->sequence == discovery.sequence) return;
    if (!confirm(*candidate, 4).value_or(false)) continue;
    discovery = *candidate;
    return;
  }
}

}  // namespace svmcheck::explore
