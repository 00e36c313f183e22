"""Shards, repeats, the terminal, and what becomes of the files that were there before."""

import os
import pty
import resource
import shutil
import signal

from product import CASES, ICD, SVMCHECK, THREE_CASES, Environment, ProductTest, layer, main_with_driver, misbehaving


class Shards(ProductTest):
    def test_merged_shards_are_the_whole_run(self) -> None:
        # Four shards of three cases: one at least has nothing to run.
        shards = [f"shard{index}" for index in range(1, 5)]
        for index, shard in enumerate(shards, 1):
            self.run_three(0, "--shard", f"{index}/4", "--shuffle", out=shard)
        self.svmcheck(0, "merge", *shards, "--out", "out")
        self.assertEqual(list(self.by_case()), CASES)
        self.run_three(0, "--baseline", "out", "--strict", out="whole")

        self.assertIn("1 shard missing: 1/4", self.svmcheck(3, "merge", *shards[1:], "--out", "out"))
        self.svmcheck(3, "compare", "whole", "out")
        self.assertIn("shard 1/4 is there twice", self.svmcheck(2, "merge", *shards, shards[0], "--out", "out"))
        self.run_three(0, "--shard", "1/4", "--shuffle", out=shards[0], env=layer(name="other"))
        self.assertIn("mixed drivers", self.svmcheck(2, "merge", *shards, "--out", "out"))

    def test_some_of_them_pass_for_no_run(self) -> None:
        self.run_three(0, out="whole")
        for index in (1, 2, 3):
            self.run_three(0, "--shard", f"{index}/3", out=f"shard{index}")
        self.svmcheck(0, "report", "shard1", "shard2", "--out", "two.json")
        self.svmcheck(3, "compare", "whole", "two.json")
        self.svmcheck(0, "report", "shard1", "shard2", "shard3", "--out", "three.json")
        self.svmcheck(0, "compare", "whole", "three.json", "--whole")
        self.svmcheck(2, "report", "shard1", "absent", "--out", "three.json")
        self.svmcheck(2, "compare", "whole", "three.json")
        self.svmcheck(0, "compare", "whole", "earlier-1/three.json")
        self.svmcheck(0, "run", "--icd", ICD, "--filter", CASES[0], "--out", "part")
        self.svmcheck(0, "compare", "whole", "part")
        self.svmcheck(3, "run", "--icd", ICD, "--filter", CASES[0], "--baseline", "whole", "--whole")
        self.assertIn("lacks 2 cases", self.svmcheck(3, "compare", "whole", "part", "--whole"))

        self.svmcheck(0, "merge", "shard1", "shard2", "shard3", "--out", "out")
        self.svmcheck(2, "merge", "shard1", "shard1", "--out", "out")
        self.svmcheck(3, "compare", "whole", "out")


class FullDisk(ProductTest):
    def test_spoils_no_earlier_result(self) -> None:
        self.run_three(0)
        kept = {file: file.read_bytes() for file in (self.folder / "out/results.json", self.folder / "out/report.html")}
        shutil.copy(self.folder / "out/results.json", self.folder / "kept.json")
        (self.folder / "out/junit.xml").unlink()
        (self.folder / "out/junit.xml").symlink_to("/dev/full")
        self.assertIn("No space left on device", self.run_three(2, env=misbehaving("error")))
        self.assertEqual({file: file.read_bytes() for file in kept}, kept)
        self.assertEqual(list((self.folder / "out").glob(".*")), [])
        self.assertIn("is from an earlier run", self.svmcheck(3, "compare", "kept.json", "out"))
        self.assertIn("is from an earlier run", self.svmcheck(3, "compare", "out", "kept.json"))

    def test_a_limit_on_files_leaves_nothing_that_passes(self) -> None:
        self.run_three(0)
        shutil.copy(self.folder / "out/results.json", self.folder / "kept.json")
        for size, code in ((0, 3), (16384, 2)):
            self.run_three(0)
            self.run_three(code, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
            self.svmcheck(3, "compare", "kept.json", "out")


class NothingIsLost(ProductTest):
    def contents(self) -> set[bytes]:
        return {file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}

    def test_a_run_does_not_overwrite_its_own_baseline(self) -> None:
        self.run_three(0)
        kept = (self.folder / "out/results.json").read_bytes()
        self.assertIn("its own baseline", self.run_three(2, "--baseline", "out", env=misbehaving("error")))
        self.assertEqual((self.folder / "out/results.json").read_bytes(), kept)

    def test_a_run_is_set_aside_for_other_or_empty_results(self) -> None:
        for code, words in (
            (0, ["explore", "--icd", ICD, "--sequences", "1"]),
            (3, ["run", "--icd", "/typo"]),
        ):
            with self.subTest(words=words):
                self.run_three(0)
                run = (self.folder / "out/results.json").read_bytes()
                self.assertIn("results.json is kept in out/earlier-", self.svmcheck(code, *words, "--out", "out"))
                self.assertNotEqual((self.folder / "out/results.json").read_bytes(), run)
                self.assertIn(run, self.contents())

    def test_a_run_replaces_a_run(self) -> None:
        self.run_three(0)
        self.run_three(1, env=misbehaving("error"))
        self.assertEqual(list(self.folder.glob("out/earlier*")), [])

    def test_a_report_replaces_only_a_report(self) -> None:
        self.run_three(0)
        self.svmcheck(0, "baseline", "out", "--out", "known.csv")
        (self.folder / "notes.md").write_text("my notes")
        before = self.contents()
        self.assertIn("is a baseline", self.svmcheck(2, "report", "out", "--out", "known.csv"))
        self.svmcheck(0, "report", "out", "--out", "notes.md")
        self.svmcheck(0, "merge", "out", "--out", "out")
        self.svmcheck(2, "baseline", "out", "--out", "out/results.json")
        self.assertLessEqual(before, self.contents())
        for name in ("a.html", "a.md", "a.csv", "a.xml", "a.json"):
            self.svmcheck(0, "report", "out", "--out", name)
            self.assertNotIn("is kept in", self.svmcheck(0, "report", "out", "--out", name))


class UnstableCases(ProductTest):
    def test_are_learned_from_several_runs_or_from_repeats(self) -> None:
        self.run_three(0, out="good")
        self.assertIn("run --repeat", self.run_three(1, "--baseline", "good", env=misbehaving("crash"), out="bad"))
        self.run_three(0, env=layer(), out="good")
        self.svmcheck(0, "baseline", "good", "bad", "--out", "from_runs")
        self.run_three(1, "--repeat", "3", env=misbehaving("crash", log="log", once="1"))
        self.assertEqual(self.statuses(), ["pass", "flaky", "pass"])
        self.svmcheck(0, "baseline", "out", "--out", "from_repeats")
        for known in ("from_runs", "from_repeats"):
            self.assertIn(f"\n{CASES[1]},Flake,crash\n", (self.folder / known).read_text())
            for results in ("good", "bad"):
                self.svmcheck(0, "compare", known, results, "--strict")


class Terminal(ProductTest):
    def shown_on_a_terminal(self, variables: Environment, awaited: bytes) -> bytes:
        """All that a run shows, which hangs until `awaited` has appeared."""
        screen, device = pty.openpty()
        self.addCleanup(os.close, screen)
        command = [SVMCHECK, "run", "--icd", ICD, *THREE_CASES, "--timeout", "200"]
        process = self.start(command, {"TERM": "xterm", **variables, **misbehaving("hang")}, stdout=device)
        os.close(device)
        shown = b""
        while awaited not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while not shown.endswith(b"report.html\r\n"):
            shown += os.read(screen, 4096)
        self.finish(process, 3)
        return shown

    def test_has_colours_and_a_line_that_rewrites_itself(self) -> None:
        self.assertIn(b"\x1b[", self.shown_on_a_terminal({}, b"\r1/3 cases"))

    def test_no_color(self) -> None:
        self.assertNotIn(b"\x1b", self.shown_on_a_terminal({"NO_COLOR": "1"}, b"\r1/3 cases"))

    def test_ci_gets_plain_lines(self) -> None:
        self.assertNotRegex(self.shown_on_a_terminal({"CI": "true"}, b"/3 cases"), b"\r[^\n]")

    def test_a_pipe_gets_the_matrix_and_no_control_character(self) -> None:
        output = self.run_three(0, encoding=None)
        self.assertRegex(output, rb"passed/tested +\[0\]\nmap +3/3\n")
        self.assertNotRegex(output, b"[\r\x1b]")


if __name__ == "__main__":
    main_with_driver()
