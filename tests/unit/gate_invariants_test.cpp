// The promises of docs/gate.md, "What the gate promises", each tried on generated runs, selections, shards and files.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/results/json.hpp"
#include "harness/results/process_cases.hpp"
#include "harness/results/repeats.hpp"
#include "harness/text/text.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

bool passes(const Verdict& verdict) { return verdict.code == ExitCode::ok; }

Selection some_selection(Dice& dice) {
  const Lines globs{"map.*", "map.read.*", "map.write.*", "chase.*", "*.buffer", "*.n_1", "*.svm.*"};
  Selection selection;
  while (dice.one_in(2)) selection.filters.push_back(globs[dice.below(globs.size())]);
  while (dice.one_in(4)) selection.excludes.push_back(globs[dice.below(globs.size())]);
  return selection;
}

// The run as a lab might get it: whole, filtered, from shards, or joined from runs with different selections.
Results gathered(const Results& whole, Dice& dice) {
  Results run = dice.one_in(2) ? whole : selected(whole, some_selection(dice));
  if (dice.one_in(3)) return merge_runs(shards_of(run, 1 + dice.below(4)));
  if (dice.one_in(2) || run.selection.filters.empty()) return run;
  Selection rest = some_selection(dice);
  rest.excludes.insert(rest.excludes.end(), run.selection.filters.begin(), run.selection.filters.end());
  return merge_runs({{"one", run}, {"other", selected(whole, rest)}});
}

void die(Results& run, Dice& dice) {
  const CaseInfo& info = process::catalog().cases[dice.below(process::catalog().cases.size())];
  process::add_death(run, run.devices[dice.below(run.devices.size())],
                     {info.name, crash, error_code, info.requirement});
}

// Two runs of one svmcheck on drivers that differ in a few results, so that one result can decide the verdict.
struct Upgrade {
  explicit Upgrade(Dice& dice) : all(dice.run()) {
    all.catalog = "one";
    Results changed = all;
    for (std::size_t i = dice.below(4); i > 0; --i) {
      std::vector<Result>& results = changed.devices[dice.below(changed.devices.size())].results;
      Result& result = results[dice.below(results.size())];
      result = dice.result(result.name);
    }
    before = gathered(all, dice);
    after = gathered(changed, dice);
    if (dice.one_in(6)) die(before, dice);
    if (dice.one_in(6)) die(after, dice);
    baseline = dice.one_in(2) ? baseline_of(before, "old") : parse_baseline(baseline_text(before), "old");
    options.whole = dice.one_in(4);
  }

  bool passes_with(const Results& run) const { return passes(judge(run, &baseline, options)); }

  Results all;
  Results before;
  Results after;
  Baseline baseline;
  GateOptions options;
};

// Tries the property on upgrades that do not pass, and makes sure that there were many.
void for_stopped_upgrades(unsigned seeds, const std::function<void(Upgrade&, Dice&)>& property) {
  unsigned stopped = 0;
  for_seeds(seeds, [&](Dice& dice) {
    Upgrade upgrade(dice);
    if (upgrade.passes_with(upgrade.after)) return;
    ++stopped;
    property(upgrade, dice);
  });
  EXPECT_GT(stopped, seeds / 4);
  EXPECT_LT(stopped, seeds);
}

// The run's file, once with each single result, and once with each device, cut out of it.
void for_each_loss(const Results& run, const std::function<void(const Results&)>& check) {
  const Results read = parse_results(results_json(run), "file");
  for (std::size_t d = 0; d < read.devices.size(); ++d) {
    const std::size_t count = read.devices[d].results.size();
    for (std::size_t r = 0; r <= count && count > 0; ++r) {
      Results less = read;
      if (r < count) less.devices[d].results.erase(less.devices[d].results.begin() + r);
      if (r == count) less.devices.erase(less.devices.begin() + d);
      less.lost_results = r < count ? 1 : count;
      check(less);
    }
  }
}

TEST(GateInvariant, AWorseResultNeverTurnsAStopIntoAPass) {
  for_stopped_upgrades(150, [](Upgrade& upgrade, Dice& dice) {
    Results worse = upgrade.after;
    for (Device& device : worse.devices) {
      for (Result& result : device.results) {
        const Result other = dice.one_in(20) ? outcome(result.name, notrun) : dice.result(result.name);
        // A case that is no longer offered is neither better nor worse than a known failure.
        if (other.status != notrun && (result.status == unsupported || other.severity() <= result.severity())) continue;
        const Result kept = std::exchange(result, other);
        EXPECT_FALSE(upgrade.passes_with(worse)) << result.name;
        result = kept;
      }
    }
    die(worse, dice);
    EXPECT_FALSE(upgrade.passes_with(worse));
  });
}

TEST(GateInvariant, AFileKnowsThatItHasLostAResult) {
  for_seeds(30, [](Dice& dice) {
    Json file = Json::parse(results_json(dice.run()));
    Json& results = file["devices"][0]["results"];
    results.erase(dice.below(results.size()));
    EXPECT_EQ(parse_results(file.dump(), "file").lost_results, 1U);
  });
}

TEST(GateInvariant, ALostResultOnEitherSideNeverTurnsAStopIntoAPass) {
  for_stopped_upgrades(60, [](Upgrade& upgrade, Dice& /*dice*/) {
    for_each_loss(upgrade.after, [&](const Results& less) { EXPECT_FALSE(upgrade.passes_with(less)); });
    for_each_loss(upgrade.before,
                  [&](const Results& less) { EXPECT_FALSE(passes(compared(less, upgrade.after, upgrade.options))); });
  });
}

TEST(GateInvariant, ALostShardGivesNoPass) {
  for_seeds(100, [](Dice& dice) {
    const Results run = selected(dice.run(), some_selection(dice));
    std::vector<NamedRun> shards = shards_of(run, 2 + dice.below(3));
    shards.erase(shards.begin() + dice.below(shards.size()));
    EXPECT_FALSE(passes(compared(run, merge_runs(shards))));
    EXPECT_FALSE(passes(compared(merge_runs(shards), run)));
  });
}

TEST(GateInvariant, ALostListOfCasesInABaselineNeverTurnsAStopIntoAPass) {
  for_stopped_upgrades(60, [](Upgrade& upgrade, Dice& /*dice*/) {
    const std::string text = baseline_text(upgrade.before);
    for (const char* key : {"\n#@ ran ", "\n#@ unsupported ", "\n#@ cases ", "\n#@ catalog ", "\n#@ exclude "}) {
      for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
        const std::string less = text.substr(0, at) + text.substr(text.find('\n', at + 1));
        bool passed = false;
        refusal([&] { passed = passes(judged_by(less, upgrade.after, upgrade.options)); });
        EXPECT_FALSE(passed) << less;
      }
    }
  });
}

TEST(GateInvariant, ACrashPassesOnlyWhereTheOldRunHadOneOrItsSvmcheckLackedTheCase) {
  for_seeds(150, [](Dice& dice) {
    Upgrade upgrade(dice);
    // Another svmcheck with the same cases can go by the old selection alone.
    if (dice.one_in(2)) upgrade.after.catalog = "other";
    for (std::size_t d = 0; d < upgrade.after.devices.size(); ++d) {
      for (Result& result : upgrade.after.devices[d].results) {
        const std::vector<Result>& old = upgrade.before.devices[d].results;
        const auto known = std::ranges::find(old, result.name, &Result::name);
        if (known != old.end() && known->deviation() == Severity::fatal) continue;
        const Status kept = std::exchange(result.status, crash);
        EXPECT_FALSE(upgrade.passes_with(upgrade.after)) << result.name;
        result.status = kept;
      }
    }
  });
}

TEST(GateInvariant, WholePassesOnlyARunWithEveryOldCase) {
  for_seeds(200, [](Dice& dice) {
    Upgrade upgrade(dice);
    upgrade.options.whole = true;
    if (!upgrade.passes_with(upgrade.after)) return;
    for (std::size_t d = 0; d < upgrade.before.devices.size(); ++d) {
      for (const Result& old : upgrade.before.devices[d].results) {
        const auto times = std::ranges::count(upgrade.after.devices[d].results, old.name, &Result::name);
        EXPECT_TRUE(times == 1 || process::is_case(old.name)) << old.name;
      }
    }
  });
}

TEST(GateInvariant, ABaselineLearnedFromRepeatsPassesEachOfThem) {
  for_seeds(100, [](Dice& dice) {
    std::vector<NamedRun> runs(2 + dice.below(3), {"", dice.run()});
    for (NamedRun& each : runs) {
      for (Result& result : each.run.devices[0].results) {
        const Result other = dice.result(result.name);
        if (dice.one_in(4) && result.status != unsupported && other.status != unsupported) result = other;
      }
      if (dice.one_in(4)) die(each.run, dice);
    }
    const std::string learned = baseline_text(join_repeats(runs));
    for (const NamedRun& each : runs) EXPECT_TRUE(passes(judged_by(learned, each.run))) << learned;
  });
}

}  // namespace
}  // namespace svmcheck
