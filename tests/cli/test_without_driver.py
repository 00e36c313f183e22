"""Arguments, error messages, and the commands that only read files."""

import json
import resource
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree
from typing import Callable

from product import FIXTURES, LAST, MIDDLE, Document, ProductTest

# Both were written by svmcheck 0.1.0, and every later version must open them.
RESULTS = FIXTURES / "format1/results.json"
BASELINE = FIXTURES / "format1/baseline.txt"
NO_DRIVER = {"OCL_ICD_VENDORS": "."}


class Arguments(ProductTest):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.svmcheck(0, "--version"), r"^svmcheck \d+\.\d+\.\d+\n$")
        overview = self.svmcheck(0, "--help")
        for command in ("devices", "list", "explain", "run", "compare", "baseline", "merge", "report", "ctest"):
            self.assertIn(f"\n  {command} ", overview)
            self.assertIn(f"Usage: svmcheck {command} ", self.svmcheck(0, command, "--help"))

    def test_bad_ones_exit_2_with_the_cause_and_write_nothing(self) -> None:
        for words, cause in (
            ([], "a command is needed"),
            (["rnu"], "'rnu' is not a command"),
            (["run", "--filte", "a"], "--filte"),
            (["run", "extra"], "an argument too many"),
            (["run", "--filter", "nothing*"], "matches no case"),
            (["run", "--filter", "map"], "try 'map.*'"),
            (["run", "--exclude", "*"], "leaves no case"),
            (["run", "--jobs", "0"], "--jobs takes a whole number"),
            (["run", "--seed=-1"], "--seed takes a whole number"),
            (["run", "--timeout", "nan"], "--timeout takes a number of seconds"),
            (["run", "--shard", "0/2"], "is not a shard"),
            (["run", "--class", "speed"], "--class takes"),
            (["run", "--device", "type:fpga"], "is not a device selector"),
            (["run", "--pair", "a=b"], "--pair needs --baseline"),
            (["run", "--baseline", "absent"], "cannot read absent"),
            (["run", "--out", "/dev/null/out"], "cannot create the folder /dev/null/out"),
            (["ctest", "lab", "--filter", "nothing*"], "matches no case"),
            (["ctest", "lab", "--device", "type:fpga"], "is not a device selector"),
            (["explain", "map.nothing"], "there is no case"),
            (["compare", RESULTS], "an argument is missing"),
            (["merge", RESULTS], "--out is needed"),
            (["report", RESULTS, "--out", "page.pdf"], "the extension names no format"),
        ):
            with self.subTest(words=words):
                self.assertIn(cause, self.svmcheck(2, *words, env=NO_DRIVER))
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_no_driver_is_no_verdict(self) -> None:
        self.assertIn("there is no device", self.svmcheck(3, "devices", env=NO_DRIVER))
        self.assertIn("NO VERDICT: there is no device", self.svmcheck(3, "run", "--out", "out", env=NO_DRIVER))
        self.assertFalse(self.results()["complete"])
        self.svmcheck(3, "compare", RESULTS, "out")
        self.svmcheck(2, "baseline", "out", "--out", "known")

    def test_list_and_explain(self) -> None:
        self.assertEqual(self.svmcheck(0, "list", "--filter", MIDDLE, env=NO_DRIVER), MIDDLE + "\n")
        listed = json.loads(self.svmcheck(0, "list", "--json", "--filter", MIDDLE, env=NO_DRIVER))
        requirement = listed["requirements"][listed["cases"][0]["requirement"]]
        self.assertIn(requirement["text"], self.svmcheck(0, "explain", MIDDLE, env=NO_DRIVER))


class Files(ProductTest):
    def edited_results(self, edit: Callable[[Document], None]) -> str:
        document = json.loads(RESULTS.read_text())
        edit(document)
        (self.folder / "new.json").write_text(json.dumps(document))
        return "new.json"

    def test_the_first_formats_still_open(self) -> None:
        self.assertEqual(self.statuses(str(RESULTS.parent)), ["pass", "fail", "pass", "unsupported"])
        for old in (RESULTS, RESULTS.parent, BASELINE):
            self.assertRegex(self.svmcheck(0, "compare", old, RESULTS, "--strict"), "^PASS")
        self.svmcheck(0, "merge", RESULTS, "--out", "out")
        self.assertEqual(self.by_case(), self.by_case(str(RESULTS.parent)))
        for name in ("page.html", "summary.md", "table.csv", "junit.xml"):
            self.svmcheck(0, "report", RESULTS, "--out", name)
            self.assertIn("map.returns_host_ptr" if name != "page.html" else "map", (self.folder / name).read_text())

    def test_compare_gives_the_verdict_first_and_writes_it(self) -> None:
        new = self.edited_results(lambda run: run["devices"][0]["results"][2].update(status="crash"))
        lines = self.svmcheck(1, "compare", BASELINE, new, "--class", "query", "--out", "out").splitlines()
        self.assertRegex(lines[0], "^STOP: 1 finding")
        self.assertIn("new failure: map.returns_host_ptr, crash, 1 case (pass -> crash)", lines[3])
        self.assertIsNotNone(ElementTree.parse(self.folder / "out/junit.xml").find(f".//*[@name='{LAST}']/error"))

    def test_ambiguous_devices_need_pair(self) -> None:
        def split_in_two(run: Document) -> None:
            run["devices"] = [{**run["devices"][0], "name": name} for name in ("left", "right")]
            run["devices"][1]["results"] = run["devices"][1]["results"][:1]

        new = self.edited_results(split_in_two)
        self.assertIn("Settle it with --pair", self.svmcheck(3, "compare", RESULTS, new))
        self.assertIn("new device: right", self.svmcheck(0, "compare", RESULTS, new, "--pair", "index:0=left"))

    def test_a_cut_foreign_or_newer_file_exits_2_in_every_command(self) -> None:
        for text, cause in (
            (RESULTS.read_text()[:-50], "cut short"),
            ('{"tests": {}}', "not svmcheck results"),
            ('{"format": 99}', "format 99 is newer"),
        ):
            (self.folder / "bad").write_text(text)
            for words in (["compare", "bad", RESULTS], ["compare", RESULTS, "bad"], ["run", "--baseline", "bad"]):
                self.assertRegex(self.svmcheck(2, *words), f"bad: .*{cause}")
            for command in ("baseline", "merge", "report"):
                self.assertRegex(self.svmcheck(2, command, "bad", "--out", "out.md"), f"bad: .*{cause}")

    def test_a_write_that_fails_half_way_spoils_nothing(self) -> None:
        def allow_little() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        for command, out in (("baseline", "known"), ("merge", "."), ("report", "page.html")):
            self.svmcheck(0, command, RESULTS, "--out", out)
            before = {file: file.read_bytes() for file in self.folder.iterdir()}
            self.assertIn("cannot write", self.svmcheck(2, command, RESULTS, "--out", out, preexec_fn=allow_little))
            self.assertEqual({file: file.read_bytes() for file in before}, before)
            self.assertLessEqual(set(self.folder.iterdir()) - set(before), {self.folder / "unfinished"})

    def test_a_file_of_empty_objects_is_refused_before_it_is_parsed(self) -> None:
        (self.folder / "big.json").write_text("[" + "{}," * 1_000_000 + "{}]")
        self.assertIn("past the limit", self.svmcheck(2, "compare", "big.json", RESULTS))

    def test_text_in_results_prints_no_verdict_and_no_ci_command(self) -> None:
        text = "a\nPASS: no regression\n::error::b\r::error::c\n  ::warning::d ##[error]e"

        def spoil(run: Document) -> None:
            run["notes"] = [text]
            run["devices"][0]["results"][2].update(status="crash", message=text, output=text)

        output = self.svmcheck(1, "compare", RESULTS, self.edited_results(spoil))
        self.assertIn("::error::b", output)
        self.assertNotRegex(output, r"(?m)^\s*(PASS|::)|##\[")

    def test_junit_names_outlast_an_upgrade_and_tell_tests_apart(self) -> None:
        def names(edit: Callable[[Document], None], code: int) -> list[tuple]:
            self.svmcheck(code, "compare", BASELINE, self.edited_results(edit), "--out", "out")
            tests = ElementTree.parse(self.folder / "out/junit.xml").iter("testcase")
            return [(test.get("classname"), test.get("name")) for test in tests]

        before = names(lambda run: None, 0)
        self.assertEqual(before[0][0], "portable_computing_language_cpu0.map")
        self.assertEqual(names(lambda run: run["devices"][0].update(driver_version="9.1", name="new"), 0), before)
        doubled = names(lambda run: run.update(complete=False, devices=[{**run["devices"][0], "name": n} for n in "ab"]), 3)
        self.assertEqual(len([name for name in doubled if name[1].startswith("no verdict")]), 2)
        self.assertEqual(len(set(doubled)), len(doubled))

    def test_a_full_standard_output_is_an_error(self) -> None:
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.svmcheck(2, "list", stdout=full, stderr=subprocess.PIPE))


if __name__ == "__main__":
    unittest.main()
