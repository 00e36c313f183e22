#include "harness/verdict/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "harness/results/known_cases.hpp"
#include "harness/results/uses.hpp"
#include "harness/text/text.hpp"

namespace svmcheck {
namespace {

bool is_kind_word(const std::string& name) {
  const std::vector<UseWord>& words = built_in_catalog().use_words;
  const auto word = std::ranges::find(words, name, &UseWord::name);
  return word == words.end() || word->is_kind;
}

// The cases outside a profile, by what keeps them out.
class Outsiders {
 public:
  explicit Outsiders(const Profile& profile) : meaning_(meaning_of(profile)) {}

  void add(const Needs& needs) {
    ++count_;
    if (!needs.valid_program) return void(++invalid_);
    std::vector<std::string> lacking;
    std::ranges::set_difference(needs.uses, meaning_, std::back_inserter(lacking));
    const bool of_kind = std::ranges::any_of(lacking, is_kind_word);
    Reason& reason = of_kind ? kinds_ : features_;
    ++reason.cases;
    for (const std::string& word : lacking) {
      if (is_kind_word(word) == of_kind) ++reason.words[word];
    }
  }

  std::size_t count() const { return count_; }

  std::string reasons() const {
    std::vector<std::string> parts;
    if (invalid_ > 0) parts.push_back(fmt::format("{} with invalid calls", invalid_));
    for (const auto& [reason, what] :
         {std::pair(&kinds_, "on other memory kinds"), {&features_, "with other features"}}) {
      std::vector<std::string> words;
      for (const auto& [word, cases] : reason->words) words.push_back(fmt::format("{} {}", word, cases));
      if (!words.empty()) parts.push_back(fmt::format("{} {} ({})", reason->cases, what, fmt::join(words, ", ")));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  std::string note(std::size_t total, std::string_view noun) const {
    return fmt::format("Left out by --uses: {} of {}{}{}.", count_, counted(total, noun), count_ > 0 ? ": " : "",
                       reasons());
  }

 private:
  struct Reason {
    std::size_t cases = 0;
    std::map<std::string, std::size_t> words;
  };

  std::set<std::string> meaning_;
  std::size_t count_ = 0;
  std::size_t invalid_ = 0;
  Reason kinds_;
  Reason features_;
};

void narrow_selection(Selection& selection, const Profile& profile, const std::string& source) {
  if (!is_within(selection.uses, Needs{.uses = meaning_of(profile)})) {
    throw InputError(fmt::format("{} was run with --uses {}, so it lacks cases that --uses {} asks for", source,
                                 fmt::join(selection.uses, ","), fmt::join(profile, ",")));
  }
  selection.uses = profile;
  for (Selection& part : selection.parts) narrow_selection(part, profile, source);
}

void keep_causes_of_results(Device& device) {
  std::set<std::string_view> kept;
  for (const Result& result : device.results) kept.insert(result.name);
  for (Cause& cause : device.causes) {
    std::erase_if(cause.cases, [&](const std::string& name) { return !kept.contains(name); });
    if (cause.cases.empty() || cause.cases.front() == cause.id) continue;
    cause.id = cause.cases.front();
    cause.reproducer.clear();
    cause.no_reproducer = "it was made of a case outside --uses; 'svmcheck repro' makes one of this case";
  }
  std::erase_if(device.causes, [](const Cause& cause) { return cause.cases.empty(); });
}

}  // namespace

std::string left_out_note(const Catalog& all, Selection selection) {
  const Profile profile = std::exchange(selection.uses, {});
  // Every shard says the same, so that a merge keeps one note.
  selection.shard = {};
  Outsiders outsiders(profile);
  std::size_t total = 0;
  for (const CaseInfo& info : all.cases) {
    if (!selection.includes(info.name)) continue;
    ++total;
    if (!is_within(profile, info.name)) outsiders.add(needs_of(info.name));
  }
  return outsiders.note(total, "case");
}

std::string narrow(Run& run, const Profile& profile, const std::string& source) {
  if (profile.empty() || run.selection.uses == profile) return "";
  if (run.kind != "run")
    return run.notes.emplace_back(fmt::format("--uses leaves the results of 'svmcheck {}' whole.", run.kind));
  narrow_selection(run.selection, profile, source);
  Outsiders outsiders(profile);
  std::size_t total = 0;
  for (Device& device : run.devices) {
    total += device.results.size();
    std::erase_if(device.results, [&](const Result& result) {
      const Needs needs = needs_of(run, result);
      const bool outside = !is_within(profile, needs);
      if (outside) outsiders.add(needs);
      return outside;
    });
    keep_causes_of_results(device);
  }
  return run.notes.emplace_back(outsiders.note(total, "result"));
}

Verdict judge_within(Run& run, Baseline baseline, const GateOptions& options, const Profile& profile,
                     const std::string& source) {
  if (profile.empty()) return judge(run, &baseline, options);
  // The results know more of a case that this build does not have than its name says.
  std::map<std::string, Needs> needs;
  for (const Device& device : run.devices) {
    for (const Result& result : device.results) needs.try_emplace(result.name, needs_of(run, result));
  }
  const auto needs_for = [&](const std::string& name) {
    const auto found = needs.find(name);
    return found != needs.end() ? found->second : needs_of(name);
  };
  Outsiders stopping(profile);
  for (const Change& change : judge(run, &baseline, options).changes) {
    for (const ChangedCase& changed : change.cases) {
      if (change.stops && !is_within(profile, needs_for(changed.name))) stopping.add(needs_for(changed.name));
    }
  }
  narrow(run, profile, source);
  if (run.selection.uses.empty()) return judge(run, &baseline, options);
  for (BaselineDevice& device : baseline.devices)
    std::erase_if(device.cases, [&](const auto& known) { return !is_within(profile, needs_for(known.first)); });
  Verdict verdict = judge(run, &baseline, options);
  if (stopping.count() > 0) {
    verdict.notes.insert(verdict.notes.begin(), fmt::format("Outside --uses, {} would stop the gate: {}.",
                                                            counted(stopping.count(), "case"), stopping.reasons()));
  }
  return verdict;
}

bool depends_on(const Profile& profile, const std::string& claim) {
  const std::vector<UseWord>& words = built_in_catalog().use_words;
  const auto needs_it = [&](const UseWord& word) { return word.claim == claim; };
  const auto is_used = [&](const UseWord& word) {
    return needs_it(word) && is_within(profile, Needs{.uses = word.means});
  };
  return std::ranges::none_of(words, needs_it) || std::ranges::any_of(words, is_used);
}

Profile unclaimed(const Profile& profile, const Device& device) {
  const std::set<std::string> claims = device.claims();
  Profile lacking;
  for (const UseWord& word : built_in_catalog().use_words) {
    if (profile.contains(word.name) && !word.claim.empty() && !claims.contains(word.claim)) lacking.insert(word.name);
  }
  return lacking;
}

bool lacks_every_kind(const Profile& profile, const Device& device) {
  const Profile lacking = unclaimed(profile, device);
  return !profile.empty() && std::ranges::all_of(profile, [&](const std::string& word) {
    return lacking.contains(word) || !is_kind_word(word);
  });
}

}  // namespace svmcheck
