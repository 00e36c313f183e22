#include "harness/verdict/baseline_writer.hpp"

#include "harness/verdict/case_inventory.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

std::string edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(BaselineWriter, KeepsCommentsAndReportsStaleLines) {
  std::string text = baseline_text(run_with({outcome("map.a", fail), outcome("map.b", fail), outcome("map.c", fail)}));
  text = edited(text, "map.a,Fail,data", "# Reported to Acme.\nMAP.A; fail; data");
  text = edited(text, "map.b,Fail,data", "map.b,Fail,data # bug 2");
  text = edited(text, "map.c,Fail,data", "map.c,Fail,data # bug 3");
  const BaselineUpdate update =
      update_baseline(run_with({outcome("map.a", fail), outcome("map.b"), outcome("map.c", crash)}), text, "old");
  EXPECT_TRUE(holds(update.text, "# Reported to Acme.\nMAP.A; fail; data\n# bug 2\nmap.c,Crash  # bug 3\n"));
  ASSERT_EQ(update.changes.size(), 2U);
  EXPECT_TRUE(holds(update.changes[0], "stale, removed: map.b,Fail,data"));
  EXPECT_TRUE(holds(update.changes[1], "stale, now map.c,Crash: map.c,Fail,data"));
}

TEST(BaselineWriter, ACommentAboveADeviceStaysAboveIt) {
  const Results run = run_on({device_with({outcome("map.a")}, "left"), device_with({outcome("map.a")}, "right")});
  const std::string text =
      edited(baseline_text(run), "#@ device gpu\n#@ name right", "# The spare card.\n#@ device gpu\n#@ name right");
  EXPECT_EQ(baseline_text(run, text), text);
}

TEST(BaselineWriter, GivesTheLinesOfABareListTheirClassWhereTheyStand) {
  const Results run = run_with(
      {outcome("map.a.x", fail, error_code), outcome("map.a.y", fail, error_code), outcome("map.b", fail, query)});
  EXPECT_TRUE(holds(baseline_text(run, "# one\nmap.a.*,Fail\n# two\nmap.b,Fail\n"),
                    "# one\nmap.a.*,Fail,error_code\n# two\nmap.b,Fail,query\n\n#@ device"));
}

TEST(BaselineWriter, AGlobThatStillHoldsGetsItsExceptions) {
  const std::string text =
      baseline_text(run_with({outcome("map.a.x", fail), outcome("map.a.y")}), "map.a.*,Fail,data\n");
  EXPECT_TRUE(holds(text, "map.a.*,Fail,data\n"));
  EXPECT_EQ(findings(judged_by(text, run_with({outcome("map.a.x", fail), outcome("map.a.y", fail)}))),
            Lines{"stop new failure: map.a"});
}

TEST(BaselineWriter, LeavesAloneWhatTheRunDidNotSelect) {
  const std::vector<Result> results{outcome("map.a", fail), outcome("chase.b", fail)};
  Results all = run_on({device_with(results, "left"), device_with(results, "right")});
  Results part = run_on({device_with({outcome("map.a")}, "left")});
  part.selection.filters = {"map.*"};
  const std::string text = baseline_text(part, baseline_text(all));
  all.devices[0].results[0].status = pass;
  EXPECT_EQ(text, baseline_text(all));
}

TEST(BaselineWriter, KeepsAGlobWhoseCasesWereExcluded) {
  Results part = run_with({outcome("map.a")});
  part.selection.excludes = {"map.hangs"};
  EXPECT_TRUE(holds(baseline_text(part, "map.*,Timeout\n"), "map.*,Timeout\n"));
}

TEST(BaselineWriter, ALineAppendedToSeveralDevicesHoldsForAllAndMovesUp) {
  const std::vector<Result> results{outcome("map.a")};
  const Results run = run_on({device_with(results, "left"), device_with(results, "right")});
  EXPECT_TRUE(holds(baseline_text(run, baseline_text(run) + "map.a,Flake # at times\n"),
                    "map.a,Flake # at times\n\n#@ device gpu\n#@ name left"));
}

TEST(BaselineWriter, ADeletedNameStaysDeletedAndMatchesAnyProcessor) {
  const std::string text = edited(baseline_text(run_with({outcome("map.a")})), "#@ name chip\n", "");
  const Results elsewhere = run_on({device_with({outcome("map.a")}, "another chip")});
  EXPECT_EQ(findings(judged_by(text, elsewhere)), Lines{});
  EXPECT_EQ(baseline_text(elsewhere, text), text);
}

TEST(BaselineWriter, RefusesAnIncompleteRun) {
  EXPECT_TRUE(holds(refusal([] { baseline_text(run_with({outcome("map.a", notrun)})); }), "the run is incomplete"));
  EXPECT_TRUE(holds(refusal([] { baseline_text(run_on({})); }), "the run is incomplete"));
}

TEST(BaselineProperty, AnUpdateFitsItsRunKeepsEveryCommentAndThenChangesNoMore) {
  for_seeds(300, [](Dice& dice) {
    std::string text = baseline_text(dice.run());
    const Lines comments{"# first remark", "# second remark", "map.read.*,Fail # third remark"};
    for (const std::string& comment : comments)
      text.insert(text.find('\n', dice.below(text.size())) + 1, comment + "\n");
    const Results run = dice.run();
    const std::string updated = baseline_text(run, text);

    for (const std::string& finding : findings(judged_by(updated, run))) {
      EXPECT_TRUE(finding.starts_with("stop missing device")) << finding << "\n" << updated;
    }
    for (const std::string& comment : comments) EXPECT_TRUE(holds(updated, comment.substr(comment.find('#'))));
    EXPECT_EQ(baseline_text(run, updated), updated);
  });
}

TEST(InventoryProperty, UnfoldsToTheNamesThatWereFolded) {
  for_seeds(300, [](Dice& dice) {
    std::set<std::string> names;
    for (int i = 0; i < 30; ++i) names.insert("s" + dice.text("ab..", 8));
    Lines unfolded;
    std::size_t room = 10'000;
    for (const std::string& line : fold_names({names.begin(), names.end()})) {
      for (const std::string& name : unfold_names(line, room)) unfolded.push_back(name);
    }
    std::sort(unfolded.begin(), unfolded.end());
    EXPECT_EQ(unfolded, Lines(names.begin(), names.end()));
  });
}

}  // namespace
}  // namespace svmcheck
