#include <pugixml.hpp>

#include "harness/text/text.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "tests/unit/samples.hpp"

namespace svmcheck {
namespace {

Results failing_with(const std::string& device_name, const std::string& message) {
  Results run = run_on({device_with({outcome("map.a", fail)}, device_name)});
  run.devices[0].results[0].message = message;
  return run;
}

std::string in_junit(const Results& run, const Verdict& verdict, const char* query) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(junit_report(run, verdict).c_str()));
  return pugi::xpath_query(query).evaluate_string(document);
}

TEST(Text, PrintableKeepsUtf8AndReplacesTheRest) {
  EXPECT_EQ(printable("显卡\tx\r\n"), "显卡\tx\n");
  EXPECT_EQ(printable("\x1b[2J"), "\xef\xbf\xbd[2J");
  for (const char* bad : {"\xff", "\xc0\x80", "\xed\xa0\x80", "\xe6\x98", "\xc2\x9b", "\xef\xbf\xbf"}) {
    EXPECT_TRUE(printable(bad).starts_with("\xef\xbf\xbd"));
  }
#ifdef _WIN32
  EXPECT_EQ(shell_word("it's ‘$x’"), "'it''s ‘‘$x’’'");
#else
  EXPECT_EQ(shell_word("it's $x"), R"('it'\''s $x')");
#endif
}

TEST(JUnit, CarriesAnyTextAsItIs) {
  const Results run = failing_with("<b>&\"显卡", "got ]]> <a>\x01\nsecond line");
  const Verdict verdict = judge(run, nullptr, {});
  EXPECT_EQ(in_junit(run, verdict, "//testsuite[2]/@name"), "[0] <b>&\"显卡 (Acme CL 1.0)");
  EXPECT_EQ(in_junit(run, verdict, "//testsuite[2]//failure/@message"), "got ]]> <a>\xef\xbf\xbd");
  EXPECT_TRUE(holds(in_junit(run, verdict, "//failure"), "second line\nAgain: svmcheck run"));
}

TEST(JUnit, ShowsNothingUntestedOrKnownAsPassing) {
  const Results run = run_with({outcome("map.a"), outcome("map.b", fail), outcome("map.c", unsupported),
                                outcome("map.d", notrun), outcome("map.e", warn)});
  const Verdict verdict = judged_by("map.b,Fail", run);
  EXPECT_EQ(in_junit(run, verdict, "count(//testcase[not(*)])"), "1");
  EXPECT_TRUE(holds(in_junit(run, verdict, "//testcase[@name='map.b']/skipped/@message"), "known failure"));
  EXPECT_EQ(in_junit(run, verdict, "//testcase[@name='map.d']/error/@type"), "not run");
}

TEST(JUnitProperty, IsRedExactlyWhenTheGateIs) {
  for_seeds(100, [](Dice& dice) {
    const Results old_run = dice.run();
    Results run = old_run;
    Result& result = run.devices[0].results[0];
    result = dice.result(result.name);
    if (dice.one_in(5)) run.devices.pop_back();
    const Verdict verdict = compared(old_run, run, {.strict = dice.one_in(2)});
    EXPECT_EQ(in_junit(run, verdict, "/*/@failures + /*/@errors") == "0", verdict.code == ExitCode::ok);
  });
}

TEST(Markdown, LetsNoTextBecomeMarkup) {
  const Results run = failing_with("a|b\n<img>", "[x](y) *z* _u_ host_ptr");
  const std::string text = markdown_report(run, judge(run, nullptr, {}));
  EXPECT_TRUE(text.starts_with("## svmcheck: FAIL"));
  EXPECT_TRUE(holds(text, R"(| 0: a\|b &lt;img&gt; (Acme CL 1.0) |)"));
  EXPECT_TRUE(holds(text, R"(\[x\](y) \*z\* \_u\_ host_ptr)"));
}

TEST(Csv, QuotesFieldsAndDisarmsFormulas) {
  EXPECT_TRUE(holds(csv_report(failing_with("=1+1", "a,\"b\"\nc")),
                    "\r\n'=1+1,Acme CL,1.0,map.a,fail,data,map.a,,,\"a,\"\"b\"\"\nc\"\r\n"));
}

TEST(Terminal, SaysWhetherAnyFailureIsWrongData) {
  const auto summary = [](FaultClass fault_class) {
    const Results run = run_with({outcome("map.a", fail, fault_class)});
    return verdict_text(run, judge(run, nullptr, {}), Palette());
  };
  EXPECT_TRUE(holds(summary(error_code), "a command that repeats it. None is wrong data."));
  EXPECT_TRUE(holds(summary(ordering), "WRONG DATA OR ORDER in 1 case."));
}

}  // namespace
}  // namespace svmcheck
