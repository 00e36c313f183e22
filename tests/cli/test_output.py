"""Shards, the terminal, and a run whose results cannot be written."""

import os
import pty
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


class FullDisk(ProductTest):
    def test_spoils_no_earlier_result(self) -> None:
        self.run_three(0)
        kept = {file: file.read_bytes() for file in (self.folder / "out/results.json", self.folder / "out/report.html")}
        (self.folder / "out/junit.xml").unlink()
        (self.folder / "out/junit.xml").symlink_to("/dev/full")
        self.assertIn("No space left on device", self.run_three(2, env=misbehaving("error")))
        self.assertEqual({file: file.read_bytes() for file in kept}, kept)
        self.assertEqual(list((self.folder / "out").glob(".*")), [])
        self.svmcheck(0, "compare", "out", "out")


class OwnBaseline(ProductTest):
    def test_is_not_overwritten(self) -> None:
        self.run_three(0)
        kept = (self.folder / "out/results.json").read_bytes()
        self.assertIn("its own baseline", self.run_three(2, "--baseline", "out", env=misbehaving("error")))
        self.assertEqual((self.folder / "out/results.json").read_bytes(), kept)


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
