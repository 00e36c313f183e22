"""Ctrl-C, kill -9 and --resume."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

from product import ICD, MIDDLE, SVMCHECK, THREE_CASES, ProductTest, is_alive, layer, main_with_driver, misbehaving

KILLED = -signal.SIGKILL


class Interruption(ProductTest):
    def stuck_run(self, misdeed: str = "hang", **settings: str) -> subprocess.Popen:
        command = [SVMCHECK, "run", "--icd", ICD, *THREE_CASES, "--out", "out", "--timeout", "200"]
        process = self.start(command, misbehaving(misdeed, log="log", **settings))
        self.wait_until(self.logged_workers)
        return process

    def test_ctrl_c_leaves_a_partial_result_that_resumes_and_no_child(self) -> None:
        process = self.stuck_run()
        self.assertIn("another run is writing to out", self.run_three(2))
        process.send_signal(signal.SIGINT)
        self.assertIn("The run was interrupted", self.finish(process, 3))
        self.assertFalse(is_alive(self.logged_workers()[0]))
        self.assertEqual(self.statuses(), ["pass", "notrun", "notrun"])
        self.assertFalse(self.results()["complete"])

        self.assertIn("1 case had finished", self.svmcheck(0, "run", "--resume", "--out", "out", env=layer()))
        self.assertEqual(self.statuses(), ["pass"] * 3)

    def test_sigterm_during_discovery_does_not_blame_the_driver_for_a_hang(self) -> None:
        process = self.stuck_run(call="clGetDeviceIDs")
        process.terminate()
        self.assertIn("was interrupted in clGetDeviceIDs", self.finish(process, 3))
        self.assertFalse(is_alive(self.logged_workers()[0]))

    def test_worker_that_cannot_be_killed_is_reported_and_left_behind(self) -> None:
        process = self.stuck_run("unkillable")
        worker = self.logged_workers()[0]
        deadline = time.monotonic() + 10
        while "TracerPid:\t0\n" in Path(f"/proc/{worker}/status").read_text():
            if time.monotonic() > deadline:
                process.terminate()
                self.finish(process, 3)
                self.skipTest("this system does not allow ptrace")
            time.sleep(0.02)
        process.terminate()
        self.assertIn(f"process id {worker} cannot be killed, and is left behind", self.finish(process, 3))

    def test_a_hang_on_a_gpu_has_no_neighbour_to_spoil(self) -> None:
        command = [SVMCHECK, "run", "--icd", ICD, *THREE_CASES, "--timeout", "1"]
        process = self.start(command, {"MISBEHAVE": "hang", **layer(gpu="1", log="log")})
        # After the first hang, its retry and the rest of the batch are both ready to start.
        self.wait_until(lambda: len(self.logged_workers()) >= 3 or process.poll() is not None)
        self.assertEqual([is_alive(worker) for worker in self.logged_workers()[:2]], [False, False])
        process.terminate()
        self.finish(process, 1)

    def test_resume_after_kill_9_keeps_finished_results(self) -> None:
        self.run_three(KILLED, env=misbehaving("kill_supervisor", log="log"))
        self.wait_until(lambda: not is_alive(self.logged_workers()[0]))
        # The first case would now fail, were it run again.
        self.run_three(0, "--resume", env={"MISBEHAVE": "crash", **layer(offset="1")})
        self.assertEqual(self.statuses(), ["pass"] * 3)

    def test_resume_of_a_finished_run_tests_again(self) -> None:
        self.run_three(0, env=layer())
        self.assertIn("run again from the start", self.run_three(1, "--resume", env=misbehaving("crash")))
        self.assertEqual(self.statuses(), ["pass", "crash", "pass"])

    def test_resume_refuses_another_library_of_the_same_version(self) -> None:
        self.run_three(KILLED, env=misbehaving("kill_supervisor"))
        self.assertIn("the library of device 0 has changed", self.run_three(2, "--resume"))
        library = json.loads(self.svmcheck(0, "devices", "--json", "--icd", ICD))["devices"][0]["library"]
        journal = self.folder / "out/journal.jsonl"
        head, rest = journal.read_text().split("\n", 1)
        self.assertIn(library, head)
        journal.write_text(re.sub(r'"library_digest":"\w+"', '"library_digest":"0"', head) + "\n" + rest)
        self.assertIn("the library of device 0 has changed", self.run_three(2, "--resume", env=layer()))

    def test_resume_does_not_loop_on_the_case_that_takes_the_machine_down(self) -> None:
        for code in (KILLED, KILLED, 1):
            self.run_three(code, "--resume", env=misbehaving("kill_supervisor"))
        self.assertEqual(self.statuses(), ["pass", "crash", "pass"])
        self.assertIn("went down twice", self.by_case()[MIDDLE]["message"])

    def test_results_that_a_killed_run_did_not_replace_do_not_pass_for_its_own(self) -> None:
        self.run_three(0)
        self.svmcheck(0, "baseline", "out", "--out", "known")
        self.run_three(KILLED, env=misbehaving("kill_supervisor"))
        self.assertIn("is from an earlier run", self.svmcheck(3, "compare", "known", "out"))

        self.assertIn("begun with --seed 1", self.run_three(2, "--resume", "--seed", "2"))
        self.assertIn("another selection", self.run_three(2, "--resume", "--shuffle"))
        self.assertIn("device 0 has changed", self.run_three(2, "--resume", env=layer(name="other")))
        self.run_three(0, "--resume", env=layer())
        self.svmcheck(0, "compare", "known", "out")


if __name__ == "__main__":
    main_with_driver()
