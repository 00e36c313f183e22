"""svmcheck.exe under Wine: isolation, deadlines, the journal, and how drivers are found.

SVMCHECK starts svmcheck.exe, and SVMCHECK_FORWARDER is the library of forwarder.hpp.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from product import CASES, MIDDLE, SVM_CASE, SVMCHECK, THREE_CASES, Document, Environment, ProductTest

FORWARDER = os.environ["SVMCHECK_FORWARDER"]
VENDORS = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors"


def misbehaving(misdeed: str) -> Environment:
    """A driver that misbehaves in the case MIDDLE."""
    return {"MISBEHAVE": misdeed, "MISBEHAVE_OFFSET": "4096", "MISBEHAVE_LOG": "log"}


def on_drive(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class UnderWine(ProductTest):
    def three(self, *words: str) -> list[str]:
        return [SVMCHECK, "run", "--icd", FORWARDER, *THREE_CASES, "--out", "out", *words]

    def middle(self, status: str, misdeed: str, *words: str) -> Document:
        self.finish(self.start(self.three(*words), misbehaving(misdeed)), 1)
        self.assertEqual(self.statuses(), ["pass", status, "pass"])
        self.assertIn("the driver's last words", self.by_case()[MIDDLE]["output"])
        self.wait_until(lambda: not self.processes())
        return self.by_case()[MIDDLE]

    def processes(self) -> list[Path]:
        """Those that work in this test's folder."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                found += [entry] if (entry / "cwd").readlink() == self.folder else []
        return found


class Isolation(UnderWine):
    def test_a_crash_costs_one_case(self) -> None:
        result = self.middle("crash", "crash")
        self.assertIn("an access violation (0xC0000005)", result["message"])
        self.assertEqual(result["call"], "clEnqueueMapBuffer")

    def test_a_hang_costs_one_case(self) -> None:
        self.assertEqual(self.middle("timeout", "hang", "--timeout", "2")["call"], "clEnqueueMapBuffer")

    def test_a_read_past_host_memory_meets_a_guard_page(self) -> None:
        self.assertIn("a guard page is next", self.middle("crash", "overrun")["output"])


class Endings(UnderWine):
    def test_a_crash_on_a_thread_of_the_driver(self) -> None:
        self.assertIn("an access violation", self.middle("crash", "crash_on_thread")["message"])

    def test_abort(self) -> None:
        self.assertIn("was killed by abort()", self.middle("crash", "abort")["message"])

    def test_exit_with_code_0(self) -> None:
        self.assertIn("exited with code 0", self.middle("crash", "exit")["message"])


class Journal(UnderWine):
    def stuck_run(self) -> subprocess.Popen:
        process = self.start(self.three("--timeout", "200"), misbehaving("hang"))
        self.wait_until((self.folder / "log").exists)
        return process

    def resume(self) -> None:
        self.wait_until(lambda: not self.processes())
        self.assertIn("1 case had finished", self.finish(self.start(self.three("--resume")), 0))
        self.assertEqual(self.statuses(), ["pass"] * len(CASES))

    def test_a_killed_run_leaves_no_worker_and_resumes(self) -> None:
        process = self.stuck_run()
        self.assertIn("another run is writing to out", self.finish(self.start(self.three()), 2))
        self.assertEqual(len(self.processes()), 2)
        process.kill()
        self.finish(process, -signal.SIGKILL)
        self.resume()

    def test_ctrl_c_leaves_a_partial_result_that_resumes(self) -> None:
        process = self.stuck_run()
        process.send_signal(signal.SIGINT)
        self.assertIn("The run was interrupted", self.finish(process, 3))
        self.assertEqual(self.statuses(), ["pass", "notrun", "notrun"])
        self.resume()


class Drivers(UnderWine):
    def registry(self, *words: str) -> None:
        subprocess.run(["wine", "reg", *words, "/f"], check=True, stdout=subprocess.DEVNULL)

    def devices(self, env: Environment | None = None) -> list[Document]:
        return json.loads(self.svmcheck(0, "devices", "--json", env=env, stderr=subprocess.DEVNULL))["devices"]

    def copy_of_driver(self, name: str) -> str:
        return on_drive(shutil.copy(FORWARDER, self.folder / name))

    def test_the_vendors_key_and_the_environment_name_drivers(self) -> None:
        first, second = self.copy_of_driver("größe 1.dll"), self.copy_of_driver("second.dll")
        self.addCleanup(self.registry, "delete", VENDORS)
        for name, kind, value in (
            (self.copy_of_driver("a text.dll"), "REG_SZ", "more than four bytes"),
            (first, "REG_DWORD", "0"),
            (self.copy_of_driver("turned off.dll"), "REG_DWORD", "1"),
            (r"C:\absent.dll", "REG_DWORD", "0"),
        ):
            self.registry("add", VENDORS, "/v", name, "/t", kind, "/d", value)
        self.assertEqual([device["icd"] for device in self.devices()], [first])
        self.assertIn(r"C:\absent.dll does not load", self.svmcheck(0, "devices"))
        named = self.devices({"OCL_ICD_FILENAMES": f"{second};{first}"})
        self.assertEqual([device["icd"] for device in named], [second, first])

    def test_a_file_that_is_no_library_is_named_as_that(self) -> None:
        (self.folder / "text.dll").write_text("This is no library.")
        self.assertIn("it is no library for this architecture", self.svmcheck(3, "devices", "--icd", "text.dll"))

    def test_with_no_driver_listed_it_is_wines_library_of_opencl_1_2(self) -> None:
        # It refuses the callback by which svmcheck frees host memory, so this buffer copies the host's.
        copied = "map.untouched_bytes_survive.copy_host_ptr"
        self.svmcheck(0, "run", "--device", "type:cpu", "--filter", copied, "--filter", SVM_CASE, "--out", "out")
        self.assertEqual([self.by_case()[case]["status"] for case in (copied, SVM_CASE)], ["pass", "unsupported"])
        self.assertIn("Wine", self.results()["host"]["os"])


class Commands(UnderWine):
    def test_names_outside_ascii_and_wildcards_stay_as_they_are(self) -> None:
        (self.folder / (SVM_CASE + ".txt")).touch()
        out = "größe 日本"
        said = self.svmcheck(0, "run", "--icd", FORWARDER, "--filter", SVM_CASE + "*", "--label", out, "--out", out)
        self.assertIn(out + "\\report.html", said)
        self.assertEqual((self.results(out)["label"], self.by_case(out)[SVM_CASE]["status"]), (out, "pass"))
        self.svmcheck(0, "baseline", out, "--out", out + ".txt")
        self.svmcheck(0, "compare", out + ".txt", out, "--out", out)
        self.assertNotIn(b"\r", (self.folder / (out + ".txt")).read_bytes())

    def test_explore_and_measure(self) -> None:
        sequence = Path(__file__).resolve().parents[2] / "docs/sequences/fill-unaligned-sub-buffer.txt"
        self.svmcheck(0, "explore", "--icd", FORWARDER, "--replay", on_drive(sequence), "--out", "explored")
        self.assertEqual(self.statuses("explored"), ["pass"])
        self.svmcheck(0, "measure", "--icd", FORWARDER, "--filter", "launch.svm_coarse", "--out", "measured")
        self.assertTrue(self.results("measured")["devices"][0]["measurements"][0]["figures"])


if __name__ == "__main__":
    unittest.main()
