"""A fault is laid at the rule that it breaks, and a case passes only where it could have failed."""

import os
import subprocess
import unittest

from product import ICD, MIDDLE, SVMCHECK, Document, Environment, ProductTest, layer, main_with_driver

FULL_ICD = os.environ.get("SVMCHECK_TEST_FULL_ICD") and os.path.abspath(os.environ["SVMCHECK_TEST_FULL_ICD"])


def doing(misdeed: str, call: str, **settings: str) -> Environment:
    return {"MISBEHAVE": misdeed, **layer(call=call, **settings)}


class CaseTest(ProductTest):
    def outcomes(self, glob: str, driver: Environment, *words: str, icd: str = ICD) -> list[Document]:
        command = [SVMCHECK, "run", "--icd", icd, "--filter", glob, "--jobs", "1", "--out", "out", *words]
        self.output = self.start(command, driver, stdin=subprocess.DEVNULL).communicate()[0]
        return list(self.by_case().values())

    def outcome(self, case: str, driver: Environment, *words: str) -> Document:
        (result,) = self.outcomes(case, driver, *words)
        return result


class WhoseFault(CaseTest):
    def test_a_call_that_is_always_refused_breaks_its_own_rule(self) -> None:
        result = self.outcome("transfer.write.buffer.whole", doing("error", "clEnqueueMapBuffer"))
        self.assertEqual((result["status"], result["requirement"]), ("fail", "map.accepted"))
        self.assertEqual(result["case_requirement"], "write_buffer.data")

    def test_a_call_that_only_this_case_sees_refused_breaks_the_rule_of_the_case(self) -> None:
        result = self.outcome(MIDDLE, doing("error", "clEnqueueMapBuffer", offset="4096"))
        self.assertEqual((result["status"], result["requirement"]), ("fail", "map.returns_host_ptr"))
        self.assertNotIn("case_requirement", result)

    def test_a_refused_set_of_pointers_is_one_finding(self) -> None:
        results = self.outcomes("exec_info.set_*.svm_coarse", doing("error", "clSetKernelExecInfo"))
        results = [result for result in results if result["status"] != "unsupported"]
        self.assertEqual({result["requirement"] for result in results}, {"exec_info.svm_pointers"})
        self.assertGreater(len({result["case_requirement"] for result in results}), 1)

    def test_a_failed_read_after_an_invalid_call_has_a_rule_of_its_own(self) -> None:
        result = self.outcome("errors.read_buffer.buffer.past_the_end.blocking", doing("error", "clEnqueueReadBuffer"))
        self.assertEqual((result["status"], result["requirement"]), ("fail", "errors.valid_calls_go_on"))
        self.assertIn("was refused, as it must be", result["message"])

    def test_a_crash_in_a_kernel_is_not_laid_at_the_map_that_waits(self) -> None:
        result = self.outcome(MIDDLE, doing("wild_store", "kernel"))
        self.assertEqual((result["status"], result["call"]), ("crash", "clEnqueueNDRangeKernel"))
        self.assertIn("the kernel scramble unfinished", result["message"])
        self.assertEqual(self.outcome(MIDDLE, doing("wild_store", "clEnqueueMapBuffer"))["call"], "clEnqueueMapBuffer")

    def test_what_the_loader_answers_is_counted_apart(self) -> None:
        results = self.outcomes("errors.mem_info.*", {})
        self.assertEqual([result["case"] for result in results if result.get("loader")],
                         ["errors.mem_info.buffer.invalid_memory"])
        self.assertRegex(self.output, r"(?m)^errors +\d/2\b")
        self.assertRegex(self.output, r"(?m)^the ICD loader +1/1$")


class CanFail(CaseTest):
    def test_a_free_that_harms_a_neighbour(self) -> None:
        self.assertEqual(self.outcome("claims.svm_free", {})["status"], "pass")
        self.assertEqual(self.outcome("claims.svm_free", doing("corrupt", "clSVMFree"))["status"], "fail")

    def test_a_callback_that_never_comes(self) -> None:
        case = "fine_grain.visible_without_maps.svm_fine.callback"
        # A failure that is known is not tried again, and each try waits for seconds.
        (self.folder / "known").write_text(f"{case},Fail\n")
        result = self.outcome(case, doing("corrupt", "clSetEventCallback"), "--baseline", "known")
        self.assertEqual((result["status"], result["requirement"]), ("fail", "events.completion"))

    def test_no_overlap_of_host_and_kernel_is_no_pass(self) -> None:
        result = self.outcome("fine_grain.neighbouring_bytes.svm_fine", doing("corrupt", "clEnqueueNDRangeKernel"))
        self.assertEqual(result["status"], "warn")
        self.assertIn("Not tested", result["message"])

    @unittest.skipUnless(FULL_ICD, "SVMCHECK_TEST_FULL_ICD names no driver with SVM atomics")
    def test_plain_loads_and_stores_pass_for_no_atomic(self) -> None:
        driver = doing("corrupt", "clCreateProgramWithSource")
        results = self.outcomes("fine_grain.atomic.svm_atomics.*", driver, icd=FULL_ICD)
        self.assertEqual(len(results), 10)
        for result in results:
            with self.subTest(result["case"]):
                self.assertRegex(result.get("message", ""), "the cell that host and device shared|Not tested")


if __name__ == "__main__":
    main_with_driver()
