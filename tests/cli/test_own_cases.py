"""--cases, what a run says of its origin, and a CTest folder that travels."""

import os
import platform
import shlex
import shutil
from datetime import datetime, timedelta, timezone
from pathlib import Path

from product import FIRST, ICD, SVMCHECK, ProductTest, layer, main_with_driver, misbehaving

CTEST = os.environ.get("SVMCHECK_CTEST", "ctest")
CTEST_FAILED = 8

# The misbehaving layer goes by the offset of a map.
SEQUENCE = """\
# A map in the second page.
svmcheck-sequence 1
1 alloc kind=use_host_ptr size=8192 key=1 align=4096
2 map mode=read memory=1 offset={offset} size=64 blocking=1
3 unmap memory=2
4 check memory=1 size=8192
end
"""
OWN = ["--cases", "my cases", "--filter", "own.*"]


class OwnCases(ProductTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("finding-1/sequence.txt", SEQUENCE.format(offset=4096))
        self.write("finding-1/repro.c", "/*\nsvmcheck-sequence 1\n*/")
        self.write("Two Words.txt", SEQUENCE.format(offset=4160).replace("\n", "\r\n"), "utf-16")

    def write(self, name: str, text: str, encoding: str = "utf-8") -> Path:
        file = self.folder / "my cases" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding=encoding)
        return file

    def test_files_become_named_cases(self) -> None:
        self.assertEqual(self.svmcheck(0, "list", *OWN).split(), ["own.finding_1", "own.two_words"])
        self.assertIn("A map in the second page.", self.svmcheck(0, "explain", "own.two_words", "--cases", "my cases"))
        self.assertIn("need --cases", self.svmcheck(2, "run", "--filter", "own.two_words"))

    def test_a_bad_file_is_refused_with_its_name_and_line(self) -> None:
        good = SEQUENCE.format(offset=0)
        for name, text, cause in (("a.txt", good.replace("3 unmap", "3 unmapp"), "a.txt, line 5"),
                                  ("b.txt", good.replace("memory=2", "memory=9"), "b.txt, line 5: this is not a legal"),
                                  ("c.txt", good.replace("svmcheck-sequence 1\n", ""), "c.txt, line 2"),
                                  ("two_words.seq", good, "would both be the case own.two_words")):
            file = self.write(name, text)
            self.assertIn(cause, self.svmcheck(2, "list", *OWN))
            file.unlink()
        (self.folder / "empty").mkdir()
        self.assertIn("holds no sequence file", self.svmcheck(2, "list", "--cases", "empty"))
        self.assertIn("cannot read", self.svmcheck(2, "list", "--cases", "absent"))

    def test_they_are_run_repeated_and_gated(self) -> None:
        run = ["run", "--icd", ICD, "--filter", FIRST]
        self.svmcheck(0, *run, "--out", "before")
        said = self.svmcheck(1, *run, *OWN, "--baseline", "before", "--out", "out", env=misbehaving("error"))
        self.assertEqual(self.statuses(), ["pass", "fail", "pass"])
        self.assertIn("A map in the second page.", (self.folder / "out/results.json").read_text())
        again = shlex.split(said.split("Again: svmcheck")[1].replace("\\\n", " ").splitlines()[0])
        self.svmcheck(1, *again, "--out", "again", env=misbehaving("error"))
        self.assertEqual(list(self.by_case("again")), ["own.finding_1"])

        self.svmcheck(0, "baseline", "out", "--out", "known")
        self.svmcheck(0, "compare", "known", "out", "--whole")
        self.assertIn("without --cases", self.svmcheck(3, "compare", "known", "before", "--whole"))

    def test_results_say_when_where_and_what(self) -> None:
        self.run_three(0, "--label", "night 12", "--uses", "use_host_ptr")
        results = self.results()
        self.assertEqual((results["label"], results["host"]["name"]), ("night 12", platform.node()))
        self.assertEqual(results["selection"]["uses"], ["use_host_ptr"])
        began = datetime.strptime(results["date"], "%Y-%m-%dT%H:%M:%S%z")
        self.assertLess(abs(datetime.now(timezone.utc) - began), timedelta(minutes=10))

    def test_a_resumed_run_and_a_merge_keep_the_origin_and_the_cases(self) -> None:
        run = ["run", "--icd", ICD, *OWN, "--uses", "use_host_ptr", "--label", "night 12"]
        self.svmcheck(1, *run, "--fail-fast", "--jobs", "1", "--out", "out", env=misbehaving("error"))
        journal = self.folder / "out/journal.jsonl"
        journal.write_text(journal.read_text().replace(self.results()["date"], "2026-01-31T12:00:00Z"))
        self.assertIn("Resuming", self.svmcheck(1, "run", "--resume", "--out", "out", env=misbehaving("error")))
        self.run_three(0, "--label", "day", out="more", env=layer())
        self.svmcheck(0, "merge", "more", "out", "--out", "both")
        both = self.results("both")
        self.assertEqual((both["date"], both["label"]), ("2026-01-31T12:00:00Z", "day, night 12"))
        self.assertEqual(both["descriptions"]["own.two_words"], "A map in the second page.")

    def test_a_ctest_folder_works_wherever_it_is_copied(self) -> None:
        (self.folder / "home").mkdir()
        program = shutil.copy(SVMCHECK, self.folder / "home/svmcheck")
        (self.folder / "home/known").write_text("own.finding_1,Fail\n")
        (self.folder / "home/app").write_text("use_host_ptr\n")
        options = ["--icd", ICD, *OWN, "--filter", "map.count.*", "--baseline", "home/known", "--profile", "home/app"]
        self.finish(self.start([program, "ctest", "home/lab", "--label", "board", *options]), 0)
        board = self.folder / "the board; ${x}"
        shutil.copytree(self.folder / "home/lab", board)
        shutil.move(program, board)
        for original in ("home", "my cases"):
            shutil.rmtree(self.folder / original)

        said = self.finish(self.start([CTEST, "--test-dir", board], misbehaving("error")), 0)
        self.assertIn(f"Report: {board}/svmcheck-results/report.html", said)
        self.assertEqual(self.results(board / "svmcheck-results")["label"], "board")
        self.assertEqual(list(self.by_case(board / "svmcheck-results")),
                         ["map.count.use_host_ptr", "own.finding_1", "own.two_words"])

        (board / "svmcheck-inputs/baseline").write_text("# No fault is known.\n")
        said = self.finish(self.start([CTEST, "--test-dir", board], misbehaving("error")), CTEST_FAILED)
        advice = said.split("run against it:\n")[1].splitlines()[:2]
        self.finish(self.start(["sh", "-ec", "\n".join(advice)], misbehaving("error")), 0)


if __name__ == "__main__":
    main_with_driver()
