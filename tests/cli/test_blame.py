"""Whatever a driver does costs one case, and the right one."""

import os
import shlex
import shutil
import xml.etree.ElementTree as ElementTree

from product import (
    FIRST,
    ICD,
    MIDDLE,
    THREE_CASES,
    Document,
    Environment,
    ProductTest,
    is_alive,
    layer,
    main_with_driver,
    misbehaving,
)


class Blame(ProductTest):
    def blamed(self, status: str, driver: Environment, *words: str) -> Document:
        self.output = self.run_three(1, *words, env=driver)
        self.assertEqual(self.statuses(), ["pass", status, "pass"])
        self.assertTrue(self.results()["complete"])
        self.assertIn(f"{status.upper()}  {MIDDLE}", self.output)
        junit = ElementTree.parse(self.folder / "out/junit.xml")
        cause, case = (test for test in junit.iter("testcase") if len(test))
        self.assertEqual(case.get("name"), MIDDLE)
        self.assertIn(MIDDLE, cause.findtext("failure", ""))
        return self.by_case()[MIDDLE]

    def repeat_the_printed_command(self, driver: Environment) -> None:
        self.svmcheck(1, *shlex.split(self.output.partition("Again: svmcheck")[2].splitlines()[0]), env=driver)
        self.assertEqual(self.by_case("svmcheck-results")[MIDDLE]["status"], "fail")

    def test_wrong_data(self) -> None:
        result = self.blamed("fail", misbehaving("corrupt"))
        self.assertEqual(result["class"], "data")
        self.assertNotEqual(result["bytes"]["expected"], result["bytes"]["got"])
        self.assertIn("WRONG DATA", self.output)
        self.repeat_the_printed_command(misbehaving("corrupt"))

    def test_a_leak_is_a_warning_on_the_first_case_of_each_scenario_that_has_it(self) -> None:
        layer_path = os.path.abspath(os.environ["SVMCHECK_FAULTY_LAYER"])
        words = ["run", "--icd", ICD, "--filter", "map.doubled_ints.*", "--filter", "map.count.buffer", "--out", "out"]
        self.svmcheck(0, *words, env={"OPENCL_LAYERS": layer_path, "FAULTY_BUG": "argument_retains_buffer"})
        leaks = [each for each in self.by_case().values() if each.get("message", "").startswith("A leak")]
        self.assertEqual([(each["case"], each["status"]) for each in leaks], [("map.doubled_ints.alloc_copy_host_ptr", "warn")])
        self.svmcheck(0, *words)
        self.assertNotIn("A leak", "".join(each.get("message", "") for each in self.by_case().values()))

    def test_error_code(self) -> None:
        result = self.blamed("fail", misbehaving("error"))
        self.assertEqual((result["class"], result["call"]), ("error_code", "clEnqueueMapBuffer"))
        self.assertIn("expected CL_SUCCESS, got CL_OUT_OF_RESOURCES", result["message"])
        self.assertIn("None is wrong data", self.output)

    def test_crash(self) -> None:
        result = self.blamed("crash", misbehaving("crash"))
        self.assertIn("SIGSEGV in clEnqueueMapBuffer", result["message"])
        self.assertIn("the driver's last words", result["output"])

    def test_a_worker_that_goes_on_unasked_gives_the_results_of_one_that_waits(self) -> None:
        (self.folder / "known.txt").write_text("*,Crash\n")
        words = ["run", "--icd", ICD, "--filter", "map.*", "--filter", "host_ptr.*", "--exclude", "*mib", "--jobs", "1"]
        outcomes = []
        # Only a long batch on a CPU goes on unasked.
        for disguise in ({}, {"gpu": "1"}):
            driver = misbehaving("crash", once="1", log=f"log{len(outcomes)}", **disguise)
            self.svmcheck(0, *words, "--baseline", "known.txt", "--out", "out", env=driver)
            results = self.by_case()
            self.assertGreater(len(results), 500)
            (crash,) = (each for each in results.values() if "last words" in each.get("output", ""))
            passes = {case: "evidence" in each for case, each in results.items() if each["status"] == "pass"}
            outcomes.append((crash["case"], crash["status"], crash["evidence"], passes))
        self.assertEqual(*outcomes)

    def test_late_crash_in_the_thread_that_fails_an_event(self) -> None:
        case = "errors.behind_failed_event.buffer.map.failing_event"
        self.svmcheck(1, "run", "--filter", case, "--out", "out", env=misbehaving("crash", call="clSetUserEventStatus"))
        self.assertEqual(self.statuses(), ["crash"])

    def test_exit_with_code_0(self) -> None:
        self.assertIn("exited with code 0 in clEnqueueMapBuffer", self.blamed("crash", misbehaving("exit"))["message"])

    def test_hang(self) -> None:
        result = self.blamed("timeout", misbehaving("hang", log="log"), "--timeout", "3")
        self.assertEqual(result["call"], "clEnqueueMapBuffer")
        # The run, the retry and the recording.
        self.assertEqual([is_alive(worker) for worker in self.logged_workers()], [False, False, False])

    def test_failure_that_does_not_return_is_flaky(self) -> None:
        result = self.blamed("flaky", misbehaving("corrupt", log="log", once="1"))
        self.assertEqual(result["first_status"], "fail")
        self.assertIn("bytes", result)

    def test_failure_that_needs_an_earlier_case_names_it(self) -> None:
        driver = misbehaving("corrupt", after_offset="1")
        self.assertEqual(self.blamed("fail", driver)["after"], [FIRST])
        self.repeat_the_printed_command(driver)

    def test_flood_of_output_goes_nowhere(self) -> None:
        output = self.run_three(0, env=misbehaving("flood", log="log"))
        self.assertTrue(self.logged_workers())
        self.assertNotIn("xxxx", output)
        self.assertLess(max(file.stat().st_size for file in (self.folder / "out").iterdir()), 4 << 20)

    def test_expected_crash_is_not_retried_and_a_worse_failure_stops(self) -> None:
        (self.folder / "known").write_text(f"{MIDDLE},Crash\n")
        self.run_three(0, "--baseline", "known", env=misbehaving("crash", log="log"))
        self.assertEqual(len(self.logged_workers()), 1)
        (self.folder / "known").write_text(f"{MIDDLE},Fail,error_code\n")
        self.assertIn("worse failure", self.run_three(1, "--baseline", "known", env=misbehaving("corrupt")))

    def test_fail_fast_leaves_the_rest_not_run(self) -> None:
        self.assertIn("--fail-fast stopped", self.run_three(1, "--fail-fast", env=misbehaving("crash")))
        self.assertEqual(self.statuses(), ["pass", "crash", "notrun"])

    def test_driver_that_gives_no_context_gets_no_verdict(self) -> None:
        for misdeed in ("crash", "error"):
            self.assertIn("clCreateContext", self.run_three(3, env=misbehaving(misdeed, call="clCreateContext")))
            self.assertEqual(self.statuses(), ["notrun"] * 3)


class DeathOutsideACase(ProductTest):
    def deaths(self) -> dict[str, str]:
        return {case: result["status"] for case, result in self.by_case().items() if result["status"] != "pass"}

    def test_is_a_result_that_stops_the_gate_until_a_baseline_knows_it(self) -> None:
        self.run_three(0, out="sound")
        self.svmcheck(0, "baseline", "sound", "--out", "sound.txt")
        for call, case in (
            ("clReleaseContext", "process.end"),
            ("clReleaseProgram", "process.end"),
            ("exit", "process.exit"),
        ):
            with self.subTest(call=call):
                driver = misbehaving("crash", call=call)
                self.assertIn(f"CRASH  {case}", self.run_three(1, "--baseline", "sound.txt", env=driver))
                self.assertEqual(self.deaths(), {case: "crash"})
                self.assertIn(f"SIGSEGV in {call.replace('exit', 'its exit')}", self.by_case()[case]["message"])
                junit = ElementTree.parse(self.folder / "out/junit.xml")
                cause, *names = (test.get("name", "") for test in junit.iter("testcase") if len(test))
                self.assertEqual(names, [case])
                self.assertIn("The driver crashes", cause)
                self.svmcheck(1, "compare", "sound", "out")
                self.svmcheck(0, "baseline", "out", "--out", call)
                self.svmcheck(0, "compare", call, "out", "--strict")

    def test_of_some_workers_only_is_flaky(self) -> None:
        self.run_three(1, env=misbehaving("crash", call="clCreateContext", log="log", once="1"))
        self.assertEqual(self.deaths(), {"process.start": "flaky"})

    def test_by_a_hang_is_not_waited_for_longer_than_a_case(self) -> None:
        output = self.run_three(1, "--timeout", "3", env=misbehaving("hang", call="clReleaseContext"))
        self.assertRegex(output, r"hung for 3\.\d s in clReleaseContext")
        self.assertEqual(self.deaths(), {"process.end": "timeout"})

    def test_of_a_driver_that_is_being_loaded(self) -> None:
        vendors = shutil.copytree(ICD, self.folder / "vendors")
        (vendors / "dying.icd").write_text(layer()["OPENCL_LAYERS"])
        drivers = {"OCL_ICD_VENDORS": str(vendors), "MISBEHAVE": "crash", "MISBEHAVE_CALL": "load"}
        self.assertIn("CRASH  process.start", self.svmcheck(1, "run", *THREE_CASES, "--out", "out", env=drivers))
        self.svmcheck(0, "baseline", "out", "--out", "known")
        self.svmcheck(0, "run", *THREE_CASES, "--baseline", "known", env=drivers)
        self.assertIn("No longer dies", self.run_three(0, "--baseline", "known"))


if __name__ == "__main__":
    main_with_driver()
