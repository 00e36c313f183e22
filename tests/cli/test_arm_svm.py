"""cl_arm_shared_virtual_memory, on a device of OpenCL 1.2 that the lesser layer plays. A call of 2.0 aborts there."""

import json
import os
import subprocess
from pathlib import Path

from product import ICD, SVM_CASE, Environment, ProductTest, environment, main_with_driver

LAYER = str(Path(os.environ["SVMCHECK_LAYER"]).resolve().with_name("liblesser_layer.so"))
FULL_ICD = os.environ.get("SVMCHECK_TEST_FULL_ICD")
ARM_CASE = SVM_CASE.replace(".svm_", ".arm_svm_")
HASTY_CASE = "ordering.blocking.arm_svm_coarse.map_user_event"
# Between them they make each call of the extension, with each of its constants.
SELECTION = f"""{ARM_CASE} {HASTY_CASE} claims.arm_svm_* ordering.event.arm_svm_coarse.* svm.free_after_use.arm_*
    chase.list.arm_svm_coarse.* exec_info.count.arm_svm_fine.1 transfer.fill.arm_svm_atomics.*
    host_ptr.query.arm_svm_coarse_buffer.uses_svm_pointer""".split()


def mali(more: str = "") -> Environment:
    return {"OPENCL_LAYERS": LAYER, "LESSER": "1.2 arm_svm " + more}


def filters(globs: list[str]) -> list[str]:
    return [word for glob in globs for word in ("--filter", glob)]


class ArmSvm(ProductTest):
    def run_cases(self, code: int, globs: list[str], env: Environment, icd: str | None = ICD) -> dict[str, str]:
        self.svmcheck(code, "run", "--icd", icd, "--out", "out", *filters(globs), env=env)
        return {name: result["status"] for name, result in self.by_case().items()}

    def test_a_device_of_opencl_1_2_has_svm_through_it_alone(self) -> None:
        statuses = self.run_cases(0, [SVM_CASE, *SELECTION], mali())
        self.assertEqual(statuses.pop(SVM_CASE), "unsupported")
        self.assertEqual(set(statuses.values()), {"pass"})
        capabilities = self.results()["devices"][0]["capabilities"]
        self.assertEqual([capabilities[key] for key in ("svm_coarse", "arm_svm_coarse", "arm_svm_system")],
                         [False, True, False])
        page = (self.folder / "out/report.html").read_text()
        self.assertIn("OpenCL 1.2; coarse, fine, atomics SVM (Arm)", page)
        self.assertIn("Yes, as tested", page)

    def test_atomics_are_built_with_its_option(self) -> None:
        if not FULL_ICD:
            self.skipTest("SVMCHECK_TEST_FULL_ICD names no driver with atomics of all-device scope")
        statuses = self.run_cases(0, ["fine_grain.*lock*.arm_svm_atomics"], mali(), FULL_ICD)
        self.assertLessEqual(set(statuses.values()), {"pass", "warn"})  # A busy machine may leave it untested.
        self.assertNotIn("Only a warning", json.dumps(self.by_case()))

    def test_a_fault_is_a_failure_that_names_its_function_and_has_a_c_file(self) -> None:
        faulty = mali("arm_hasty_map")
        self.assertEqual(self.run_cases(1, [HASTY_CASE], faulty), {HASTY_CASE: "fail"})
        self.assertEqual(self.by_case()[HASTY_CASE]["call"], "clEnqueueSVMMapARM")
        self.assertIn("Confirmed:", self.svmcheck(0, "repro", HASTY_CASE, "--icd", ICD, "--out", "bug.c", env=faulty))
        self.finish(self.start(["cc", "-Wall", "-Wextra", "-Werror", "bug.c", "-lOpenCL", "-pthread"]), 0)
        correct = environment({"OCL_ICD_VENDORS": ICD + "/", **mali()})
        self.assertEqual(subprocess.run([self.folder / "a.out"], env=correct, capture_output=True).returncode, 0)

    def test_a_device_with_both_runs_each_kind_through_its_own_calls(self) -> None:
        core_case = HASTY_CASE.replace(".arm_", ".")
        both = {"OPENCL_LAYERS": LAYER, "LESSER": "arm_svm arm_hasty_map"}
        self.assertEqual(self.run_cases(1, [HASTY_CASE, core_case], both), {HASTY_CASE: "fail", core_case: "pass"})

    def test_without_it_its_cases_are_unsupported_and_its_loss_stops_the_gate(self) -> None:
        self.run_cases(0, [SVM_CASE, ARM_CASE], {"OPENCL_LAYERS": LAYER, "LESSER": "arm_svm"})
        (self.folder / "out").rename(self.folder / "with")
        self.assertEqual(self.run_cases(0, [SVM_CASE, ARM_CASE], {}), {SVM_CASE: "pass", ARM_CASE: "unsupported"})
        self.assertIn("lost capability: arm_svm_coarse", self.svmcheck(1, "compare", "with", "out"))

    def test_uses_chooses_its_kinds_as_it_does_those_of_the_core(self) -> None:
        def chosen(kind: str) -> set[str]:
            names = self.svmcheck(0, "list", "--uses", kind + ",exec_info", "--filter", "map.*", "--filter", "chase.*")
            return {name for name in names.split() if "svm_" in name}

        self.assertEqual(chosen("arm_svm_fine"), {name.replace(".svm_", ".arm_svm_") for name in chosen("svm_fine")})
        self.assertGreater(len(chosen("arm_svm_fine")), 20)
        self.assertEqual([name for name in self.svmcheck(0, "list").split() if "arm_" in name and "migrat" in name], [])


if __name__ == "__main__":
    main_with_driver()
