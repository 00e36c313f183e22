#include "harness/run/journal.hpp"

#include "harness/os/files.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

using Statuses = std::map<JournalContents::Key, Status>;
using CutOff = std::map<JournalContents::Key, unsigned>;

JournalHead sample_head() { return {"1.0", 7, {.filters = {"map.*"}}, {"libacme.so"}, {device_with({})}}; }

Statuses statuses_in(const JournalContents& contents) {
  Statuses statuses;
  for (const auto& [key, result] : contents.results) statuses[key] = result.status;
  return statuses;
}

JournalContents journal_in(const ScratchFolder& folder) {
  return read_journal(folder.path).value_or(JournalContents{});
}

TEST(Journal, CountsHowOftenACaseWasCutOffButNotAStopOnPurpose) {
  const ScratchFolder folder;
  for (const bool resuming : {false, true}) {
    Journal journal(folder.path, sample_head(), resuming);
    journal.started(0, "map.a");
    journal.started(0, "map.b");
    journal.stopped(0, "map.b");
  }
  const JournalContents contents = journal_in(folder);
  EXPECT_EQ(contents.cut_off, (CutOff{{{0, "map.a"}, 2}}));
  EXPECT_EQ(contents.head.seed, 7U);
  EXPECT_EQ(contents.head.selection, sample_head().selection);
}

TEST(Journal, AFreshRunForgetsTheLastAndKeepsOthersOut) {
  const ScratchFolder folder;
  Journal(folder.path, sample_head(), false).finished(0, outcome("map.a"));
  const Journal second(folder.path, sample_head(), false);
  EXPECT_EQ(statuses_in(journal_in(folder)), Statuses{});
  EXPECT_TRUE(holds(refusal([&] { Journal(folder.path, sample_head(), true); }), "another run is writing"));
}

TEST(JournalProperty, KeepsEveryWholeLineWhereverItIsTornAndGoesOnFromThere) {
  for_seeds(40, [](Dice& dice) {
    const ScratchFolder folder;
    const std::filesystem::path file = folder.path / "journal.jsonl";
    std::map<std::size_t, Statuses> by_size;  // What the journal holds once it is this long, its last newline aside.
    {
      Journal journal(folder.path, sample_head(), false);
      Statuses statuses = by_size[file_size(file)];
      for (int i = 0; i < 20; ++i) {
        const Result result = dice.result("map." + dice.text("ab", 2));
        const std::size_t device = dice.below(2);
        journal.started(device, result.name);
        journal.finished(device, result);
        statuses[{device, result.name}] = result.status;
        by_size[file_size(file) - 1] = statuses;
      }
    }
    const std::size_t head = by_size.begin()->first;
    const std::size_t size = head + dice.below(file_size(file) - head);
    // A loss of power can leave zeros where the data never arrived.
    resize_file(file, size);
    resize_file(file, size + dice.below(3));
    Statuses wanted = std::prev(by_size.upper_bound(size))->second;
    EXPECT_EQ(statuses_in(journal_in(folder)), wanted);

    Journal(folder.path, sample_head(), true).finished(0, outcome("map.later"));
    wanted[{0, "map.later"}] = pass;
    EXPECT_EQ(statuses_in(journal_in(folder)), wanted);
  });
}

}  // namespace
}  // namespace svmcheck
