"""What `svmcheck check` does around the layer. A shell plays the layer's part, so none of it needs a driver."""

import os
import pty
import re
import select
import signal
import subprocess
import unittest
from typing import Any

from checking import CheckTest
from product import HERE, PATIENCE, SVMCHECK, is_alive

START = "loaded\tversion=1\tpid=1\tprogram=app\ncalled\ndevice\tname=cpu\tdriver=1.0\n"
# Each argument is copied as the log of a process.
PLAY = 'n=0; for log; do n=$((n+1)); cp "$log" "$SVMCHECK_CHECK_DIR/$n-a.log"; done'


def finding(number: int, check: str, *frames: str, **fields: str) -> str:
    pairs = [("number", number), ("check", check), *{"what": "It happened.", **fields}.items()]
    pairs += [("stack", frame) for frame in frames]
    return "\t".join(["finding", *(f"{key}={value}" for key, value in pairs)]) + "\n"


THREE = (START + finding(1, "leak", "/lib/libfoo.so.2+0x10", "/bin/app+0x20")
         + finding(2, "svm_without_map", "/bin/app+0x30")
         + finding(3, "undeclared_memory", "/bin/app+0x40", kernel="walk"))


class Played(CheckTest):
    def play(self, code: int, *logs: str, options: tuple[str, ...] = (), then: str = "", **more: Any) -> str:
        for i, log in enumerate(logs):
            (self.folder / f"log{i}").write_bytes(log.encode(errors="surrogateescape"))
        names = [f"log{i}" for i in range(len(logs))]
        return self.check(code, *options, "--", "sh", "-c", f"{PLAY}; {then}", "sh", *names, **more)


class Reports(Played):
    def test_repeats_add_up_and_errors_come_first(self) -> None:
        cut_off = finding(9, "double_free", "/bin/app+0x50")[:-1]
        counts = "count\tnumber=2\ttimes=40\ncount\tnumber=2\ttimes=16\ncount\tnumber=77\ttimes=5\nnews\ta=b\n"
        summary = self.play(1, THREE + counts + cut_off, START + finding(1, "svm_without_map", "/bin/app+0x30"))
        self.assertEqual([(each["check"], each["times"]) for each in self.report()["findings"]],
                         [("svm_without_map", 41), ("undeclared_memory", 1), ("leak", 1)])
        self.assertIn("FAIL: 2 errors, 1 warning", summary)
        self.assertEqual(self.junit().get("failures"), "2")

    def test_a_check_that_was_off_is_said_and_does_not_pass(self) -> None:
        off = "off\tcheck=svm_without_map\treason=The device is a GPU.\n"
        summary = self.play(0, START + off, START + off)
        self.assertEqual(summary.count("svm_without_map: The device is a GPU."), 1)
        self.assertIn("PASS: no error, 1 check off", summary)
        self.assertIsNotNone(self.junit().find(".//testcase[@name='svm_without_map']/skipped"))
        self.assertEqual(list(self.junit().find(".//testcase[@name='double_free']")), [])

    def test_the_manual_lists_every_check(self) -> None:
        self.play(0, START)
        manual = (HERE.parents[1] / "docs/check.md").read_text(encoding="utf-8")
        listed = re.findall(r"(?m)^\| `(\w+)` \|.*\| (?:error|warning) \|$", manual)
        self.assertEqual(listed, [test.get("name") for test in self.junit().iter("testcase")][1:])

    def test_a_failed_program_is_no_verdict_unless_it_has_an_error(self) -> None:
        self.assertIn("NO VERDICT\n  The program exited with code 7.", self.play(3, START, then="exit 7"))
        self.assertIn("The program exited with code 7.", self.play(1, THREE, then="exit 7"))

    def test_text_from_the_program_stays_text(self) -> None:
        nasty = "<script>&\"'\x1b[2J\udcff\\n::error::x # {{style}} ]]>"
        log = START + finding(1, "double_free", f"/{nasty}+0x1", what=nasty, kernel=nasty, allocation=nasty)
        summary = self.play(1, log + f"device\tname={nasty}\tdriver=1\noff\tcheck=leak\treason={nasty}\n")
        self.assertNotRegex(summary, "\x1b|\n *::error")
        self.assertNotIn("<script", (self.folder / "out/check.html").read_text(encoding="utf-8"))
        self.assertIn("<script>&", self.junit().find(".//failure").get("message"))
        self.assertIn("<script>&", self.report()["findings"][0]["kernel"])
        self.play(0, log, options=("--suppress", "out/check.supp"))

    def test_a_flood_of_findings_is_cut_short_only_in_the_terminal(self) -> None:
        summary = self.play(1, START + "".join(finding(i, "double_free", f"/bin/app+{i:#x}") for i in range(3000)))
        self.assertLess(summary.count("\n"), 200)
        self.assertIn("and 2970 more, in the report", summary)
        self.assertEqual(len(self.found()), 3000)

    def test_no_file_of_an_earlier_check_stays_and_no_other_is_lost(self) -> None:
        self.play(1, THREE + "uses\tword=svm_fine\n")
        self.assertIn("cannot run 'no-such-program'", self.check(2, "--", "no-such-program"))
        self.assertEqual(len(list((self.folder / "out").iterdir())), 5)
        self.play(0, START)
        self.assertEqual(sorted(os.listdir(self.folder / "out")), ["check.html", "check.json", "check.xml"])
        (self.folder / "out/check.supp").write_text("leak\n")
        self.assertIn("would be lost", self.check(2, "--", "touch", "ran"))
        self.assertFalse((self.folder / "ran").exists())
        self.play(1, THREE, options=("--suppress", "out/check.supp"))
        self.assertEqual((self.folder / "out/check.supp").read_text(), "leak\n")


class Suppressions(Played):
    def suppressed(self, text: str | bytes, code: int = 1) -> list[str]:
        (self.folder / "known").write_bytes(text if isinstance(text, bytes) else text.encode())
        self.summary = self.play(code, THREE, options=("--suppress", "known"))
        return [] if code == 2 else [each["check"] for each in self.report()["suppressed"]]

    def test_conditions(self) -> None:
        for line, checks in {"leak": ["leak"], "leak in:app": ["leak"], "leak at:app": [], "* at:libfoo.so": ["leak"],
                             "* kernel:wa*": ["undeclared_memory"], "* in:app in:libfoo*": ["leak"],
                             "* at:app+0x30": ["svm_without_map"], "* in:pp": [], "# leak": []}.items():
            with self.subTest(line):
                self.assertEqual(self.suppressed(line), checks)

    def test_it_says_what_each_line_did(self) -> None:
        self.suppressed("svm_*\n\nundeclared_memory kernel:walk\ndouble_free at:gone\n", 0)
        self.assertIn("Suppressed:\n  known:1: svm_* (1 finding)\n  known:3: undeclared_memory kernel:walk",
                      self.summary)
        self.assertIn("matched nothing:\n  known:4: double_free at:gone", self.summary)
        self.assertEqual((self.junit().get("failures"), self.junit().get("skipped")), ("0", "3"))

    def test_files_as_people_save_them(self) -> None:
        clean = "leak in:libfoo.so\nundeclared_memory kernel:walk\n"
        for text in ("\ufeffLEAK;IN:LIBFOO.SO;\r\n;;\r\nUndeclared-Memory\tKernel = walk # ours\r\n",
                     clean.encode("utf-16"), "in:libfoo.so,leak\nkernel:walk,undeclared_memory\n",
                     "Known findings\n\n- leaks:libfoo.so\n\"undeclared_memory\",\"kernel: walk\"",
                     "sep=,\nticket,check,in,kernel,reason\n12,leak,libfoo.so,,\"theirs, not ours\"\n"
                     ",undeclared_memory,,walk,later"):
            with self.subTest(text):
                self.assertEqual(self.suppressed(text), ["undeclared_memory", "leak"])

    def test_a_bad_line_is_named_before_the_program_runs(self) -> None:
        for text, message in {"leak\nsvm_without_mop":
                              "known:2: 'svm_without_mop' is no check; did you mean svm_without_map",
                              "leek": "known:1: 'leek' is no check", "leak at:": "known:1: 'at:' names nothing",
                              "leak at:f ours": "known:1: 'ours' is no condition", 'leak "x': "a quote is not closed",
                              "leak\n" * 300_000: "larger than the limit"}.items():
            with self.subTest(text[:30]):
                self.suppressed(text, 2)
                self.assertIn(message, self.summary)
        self.assertIn("cannot read absent", self.check(2, "--suppress", "absent", "--", "true"))
        self.assertFalse((self.folder / "out").exists())


class Running(Played):
    def test_arguments(self) -> None:
        self.assertIn("--suppress FILE", self.svmcheck(0, "check", "--help"))
        self.assertIn("a program is needed", self.svmcheck(2, "check", "--"))
        self.assertIn("--bogus", self.svmcheck(2, "check", "--bogus", "--", "true"))
        self.assertIn("cannot create the folder", self.svmcheck(2, "check", "--out", "/dev/null/out", "true"))
        (self.folder / "app").touch()
        self.assertIn("try ./app", self.check(2, "app"))
        self.check(3, "printf", "[%s]", "--help", "--", "", "a b")
        self.assertEqual(self.printed, "[--help][--][][a b]")

    def test_the_program_has_the_streams_and_signal_settings_that_it_would_have_alone(self) -> None:
        (self.folder / "input").write_text("typed\n")
        show = "cat; grep '^Sig[BI]' /proc/self/status; ls /proc/self/fd"
        with open(self.folder / "input") as given:
            alone = self.finish(self.start(["nohup", "sh", "-c", show], stdin=given), 0)
        with open(self.folder / "input") as given:
            process = self.start(["nohup", SVMCHECK, "check", "sh", "-c", show], stdin=given, stderr=subprocess.DEVNULL)
        self.assertEqual(self.finish(process, 3), alone)
        self.assertIn("typed", alone)

    def waiting(self, script: str) -> subprocess.Popen:
        (self.folder / "log").write_text(THREE)
        process = self.start([SVMCHECK, "check", "--out", "out", "sh", "-c",
                              f"{PLAY}; {script}; while :; do sleep 0.05; done", "sh", "log"],
                             {"TMPDIR": str(self.folder)})
        self.pid = int(process.stdout.readline())
        return process

    def test_a_signal_reaches_the_program_and_the_report_is_written(self) -> None:
        process = self.waiting("trap 'echo told' USR1; echo $$")
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(process.stdout.readline(), "told\n")
        process.terminate()
        self.assertIn("was killed by signal 15", self.finish(process, 1))
        self.assertEqual(len(self.found()), 3)

    def test_the_program_dies_with_svmcheck(self) -> None:
        with self.waiting("echo $$") as process:
            process.kill()
        self.wait_until(lambda: not is_alive(self.pid))

    def test_the_terminal_is_the_programs_and_ctrl_c_comes_once(self) -> None:
        (self.folder / "log").write_text(START)
        script = (f"{PLAY}; trap 'echo caught; over=1' INT; test -t 0 -a -t 1 && echo ready; "
                  'until [ "$over" ]; do sleep 0.05; done; read word </dev/tty; echo got $word')
        ours, theirs = pty.openpty()
        process = self.start(["setsid", "--ctty", SVMCHECK, "check", "sh", "-c", script, "sh", "log"],
                             stdin=theirs, stdout=theirs, stderr=theirs)
        shown = b""
        for awaited, typed in ((b"ready", b"\x03"), (b"caught", b"it\n"), (b"got it", b""), (b"Report:", b"")):
            while awaited not in shown:
                self.assertTrue(select.select([ours], [], [], PATIENCE)[0], shown)
                shown += os.read(ours, 4096)
            os.write(ours, typed)
        self.assertEqual((process.wait(PATIENCE), shown.count(b"caught\r")), (0, 1), shown)

    def test_a_temporary_folder_that_no_loader_could_use(self) -> None:
        (self.folder / "a:b").mkdir()
        self.assertIn("set TMPDIR", self.check(3, "true", env={"TMPDIR": "a:b"}))
        self.assertEqual(os.listdir(self.folder / "a:b"), [])


if __name__ == "__main__":
    unittest.main()
