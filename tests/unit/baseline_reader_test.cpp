#include "harness/os/files.hpp"
#include "harness/text/csv_line.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

std::string why_unreadable(const std::string& text) {
  return refusal([&] { parse_baseline(text, "list"); });
}

std::optional<Expectation> expected_of(const std::string& text, const std::string& name) {
  return parse_baseline(text, "list").expectation(nullptr, name);
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

// The same file as a hurried person or a spreadsheet might leave it.
std::string sloppy(const std::string& text, Dice& dice) {
  const std::string end = dice.one_in(2) ? "\r\n" : "\n";
  const std::string separator(1, ",;\t"[dice.below(3)]);
  std::string copy = dice.one_in(2) ? "\xef\xbb\xbf" : "";
  if (dice.one_in(2)) copy += "Name" + separator + "Status" + end;
  for (const std::string& line : text_lines(text)) {
    const CsvLine split = split_csv_line(line);
    if (dice.one_in(4)) copy += dice.text(" \t", 2) + end;
    for (std::string field : split.fields.empty() ? Lines{split.comment} : split.fields) {
      const bool shout = !split.fields.empty() && dice.one_in(3);
      for (char& c : field) c = shout ? static_cast<char>(std::toupper(c)) : c;
      const char* quote = dice.one_in(3) ? "\"" : "";
      copy.append(dice.text(" ", 2)).append(quote).append(field).append(quote).append(dice.text(" ", 2));
      copy += separator;
    }
    if (dice.one_in(2)) copy.pop_back();
    copy += end;
  }
  return copy;
}

TEST(BaselineProperty, GivesTheVerdictOfTheResultsThatItCameFromHoweverItIsSaved) {
  for_seeds(300, [](Dice& dice) {
    const Results old_run = dice.run();
    const Results new_run = dice.run();
    GateOptions options{.strict = dice.one_in(3)};
    if (dice.one_in(3)) options.classes = {data};
    const Verdict wanted = compared(old_run, new_run, options);
    const std::string clean = baseline_text(old_run);
    for (const std::string& text : {clean, sloppy(clean, dice)}) {
      const Verdict verdict = judged_by(text, new_run, options);
      EXPECT_EQ(findings(verdict), findings(wanted)) << text;
      EXPECT_EQ(verdict.code, wanted.code);
      EXPECT_EQ(verdict.known_failures, wanted.known_failures);
    }
  });
}

TEST(BaselineProperty, ASpoiledFileIsReadOrRefusedByName) {
  for_seeds(500, [](Dice& dice) {
    std::string text = baseline_text(dice.run());
    for (int i = 0; i < 3; ++i) {
      const std::size_t place = dice.below(text.size());
      text.replace(place, 2, dice.text("{}\"',#@%*\n\xff ", 3));
    }
    const std::string why = why_unreadable(text);
    EXPECT_TRUE(why == "(it was accepted)" || why.starts_with("list:")) << why;
  });
}

TEST(BaselineReader, RefusesAFileThatIsCutAnywhere) {
  const std::string text = baseline_text(run_with({outcome("map.a", fail), outcome("map.b")}));
  for (std::size_t size = 2; size + 1 < text.size(); ++size) {
    EXPECT_TRUE(why_unreadable(text.substr(0, size)).starts_with("list:")) << text.substr(0, size);
  }
}

TEST(BaselineReader, TakesTheOwnLineThenTheLongestGlobThenTheLast) {
  const std::string text = "map.a.b,Crash\nmap.a.*,Timeout\nmap.*,Fail\n*.x.y,Warn\n";
  EXPECT_EQ(expected_of(text, "map.a.b"), Expectation{crash});
  EXPECT_EQ(expected_of(text, "map.a.c"), Expectation{timeout});
  EXPECT_EQ(expected_of(text, "map.b"), Expectation{fail});
  EXPECT_EQ(expected_of(text, "map.x.y"), Expectation{warn});
}

TEST(BaselineReader, TakesDeqpRunnersWordsAndDurations) {
  EXPECT_EQ(expected_of("map.a,ExpectedFail,0.25", "map.a"), Expectation{fail});
  EXPECT_EQ(expected_of("map.a,Skip", "map.a"), Expectation{unsupported});
  EXPECT_EQ(expected_of("map.a,Fail,Error Code  # why", "map.a"), (Expectation{fail, error_code}));
  EXPECT_EQ(expected_of(std::string("\xff\xfe"
                                    "a\0,\0F\0l\0a\0k\0e\0",
                                    16),
                        "a"),
            Expectation{flaky});
}

TEST(BaselineReader, TakesColumnsOfRemarksInAnyOrder) {
  for (const char* text :
       {"Name,Status,Class,Remarks\nmap.a,Fail,query,ticket\n", "Name;Status;Remarks\nmap.a;Fail;query;since May\n",
        "Owner,Class,Test,Result\nAda,query,map.a,Fail\n", "map.a,Fail,query,\"two\nlines\"\n"}) {
    EXPECT_EQ(expected_of(text, "map.a"), (Expectation{fail, query})) << text;
    const Results run = run_with({outcome("map.a", fail, query)});
    EXPECT_EQ(findings(judged_by(baseline_text(run, text), run, {.strict = true})), Lines{}) << text;
  }
  EXPECT_EQ(expected_of("Name,Status,Remarks\nmap.a,Fail,ticket\n", "map.a"), Expectation{fail});
  const std::string updated =
      baseline_text(run_with({outcome("map.a", fail, query)}), "Name,Status,Remarks\nmap.a,Fail,ticket\n");
  EXPECT_TRUE(holds(updated, "# ticket"));
}

TEST(BaselineReader, TakesATitleAboveTheEntriesAndKeepsItAsAComment) {
  const Results run = run_with({outcome("map.a", fail)});
  for (const std::string& table : {std::string("Name,Status\nmap.a,Fail\n"), baseline_text(run)}) {
    const std::string text = "Known faults of PoCL 7.1,,\nMay\n\n" + table;
    EXPECT_EQ(judged_by(text, run).code, ExitCode::ok);
    EXPECT_TRUE(holds(baseline_text(run, text), "# Known faults of PoCL 7.1"));
  }
  EXPECT_TRUE(holds(why_unreadable("404 Not Found\n"), "line 1 is no entry"));
  EXPECT_TRUE(holds(why_unreadable("map.a,Fail\nsome words\n"), "list:2: 'some words' has no status"));
}

TEST(BaselineReader, AFailureThatWasNotTestedIsNotStale) {
  const Verdict verdict = judged_by("map.a,Fail\n", run_with({outcome("map.a", unsupported), outcome("map.b")}));
  ASSERT_EQ(verdict.notes.size(), 1U);
  EXPECT_TRUE(holds(verdict.notes[0], "bare list"));
}

TEST(BaselineReader, ABareListSaysWhatItCannotJudgeAndWhatIsStale) {
  const Verdict verdict =
      judged_by("map.a,Fail\nmap.b,Fail\nmap.gone,Crash\n", run_with({outcome("map.a", fail), outcome("map.b")}));
  EXPECT_EQ(verdict.code, ExitCode::ok);
  ASSERT_EQ(verdict.notes.size(), 3U);
  EXPECT_TRUE(holds(verdict.notes[0], "bare list, so these cannot be judged"));
  EXPECT_EQ(verdict.notes[1], "old:2: stale entry, map.b no longer fails");
  EXPECT_EQ(verdict.notes[2], "old:3: stale entry, map.gone matches no case");
}

TEST(BaselineReader, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"# note\nmap.a\n", "list:2: 'map.a' has no status"},
      {"map.a,Broken\n", "list:1: 'Broken' is not a status"},
      {"map.a,Fail,bytes\n", "list:1: 'bytes' is not a class"},
      {"map.a,Fail\r\n\r\nMAP.A,Crash\r\n", "list:3: line 1 expects something else of map.a"},
      {"\"map.a,Fail\n", "list:1: a quote is not closed"},
      {"dEQP-VK.api,Fail\n", "list:1: 'dEQP-VK.api' is not a case name"},
      {"#@ format 3\n", "list:1: format 3 is newer"},
      {"#@ device gpu\n", "list:1: '#@ format' must come before"},
      {"#@ format 1\n#@ device gpu\n#@ ran a.{b\n", "list:3: its braces do not pair up"},
      {std::string("map.a,Fail\0", 11), "list:1: it holds a NUL byte"},
      {"", "list: the file is empty"},
      {" \r\n\n", "list: the file is empty"},
  };
  for (const auto& [text, message] : rows) EXPECT_TRUE(holds(why_unreadable(text), message));
}

TEST(BaselineReader, RefusesWhatIsPastItsLimits) {
  const std::string head = "#@ format 1\n#@ device gpu\n#@ ran ";
  std::string globs;
  for (std::size_t i = 0; i <= max_baseline_globs; ++i) globs += std::to_string(i) + "*,Fail\n";
  EXPECT_TRUE(holds(why_unreadable(globs), "limit of 10000 globs"));
  EXPECT_TRUE(holds(why_unreadable(std::string(max_baseline_line + 1, '#')), "limit of 65536 bytes"));
  EXPECT_TRUE(holds(why_unreadable(std::string(max_baseline_lines + 1, '\n')), "limit of 1000000 lines"));
  EXPECT_TRUE(holds(why_unreadable(head + repeated("{a b c d}", 40)), "more cases than the limit"));
  // Each of these lines is small, and together they stand for five million names.
  std::string lines = head;
  for (int i = 0; i < 300; ++i) lines += "n" + std::to_string(i) + repeated("{a b c d}", 7) + "\n#@ ran ";
  EXPECT_TRUE(holds(why_unreadable(lines), "more names than the limit"));
  EXPECT_TRUE(holds(why_unreadable(head + "{" + std::string(300, 'a') + " b}"), "limit of 256 bytes"));
}

TEST(BaselineReader, ReadsABaselineWhateverItsFileIsCalled) {
  const ScratchFolder folder;
  os::write_file(folder.path / "known.json", baseline_text(run_with({outcome("map.a", fail)})));
  EXPECT_EQ(load_baseline(folder.path / "known.json").devices.size(), 1U);
}

}  // namespace
}  // namespace svmcheck
