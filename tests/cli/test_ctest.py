"""`svmcheck ctest DIR`, under the real ctest."""

import json
import os

from product import (
    ICD,
    MIDDLE,
    SVM_CASE,
    THREE_CASES,
    TWO_DEVICES,
    Document,
    Environment,
    ProductTest,
    layer,
    main_with_driver,
    misbehaving,
)

CTEST = os.environ.get("SVMCHECK_CTEST", "ctest")
CTEST_FAILED = 8


class CTest(ProductTest):
    def prepare(self, *words: str, folder: str = "lab") -> None:
        self.lab = folder
        self.svmcheck(0, "ctest", folder, *words)

    def ctest(self, code: int, *words: str, env: Environment | None = None) -> str:
        return self.finish(self.start([CTEST, "--test-dir", self.lab, "--output-on-failure", *words], env), code)

    def listed(self, env: Environment) -> dict[str, Document]:
        tests = json.loads(self.ctest(0, "--show-only=json-v1", env=env))["tests"]
        return {test["name"]: {entry["name"]: entry["value"] for entry in test["properties"]} for test in tests}

    def test_devices_are_listed_when_ctest_starts_and_each_gpu_has_a_lock(self) -> None:
        self.prepare("--icd", ICD)
        on_cpu = self.listed({})
        self.assertEqual(set(on_cpu["cpu0.map"]["LABELS"]), {"device", "cpu", "cpu0", "map"})
        self.assertNotIn("RESOURCE_LOCK", on_cpu["cpu0.map"])
        on_gpus = self.listed({**TWO_DEVICES, **layer(gpu="1")})
        self.assertEqual([on_gpus[f"gpu{i}.map"]["RESOURCE_LOCK"] for i in (0, 1)], [["gpu0"], ["gpu1"]])

    def test_leaves_one_matrix_of_what_ran_whatever_the_folder_and_devices_are_called(self) -> None:
        self.prepare("--icd", ICD, *THREE_CASES, folder="my lab; ${x} ]] \"显卡\" 'a' #1")
        driver = {**TWO_DEVICES, **layer(name="]] ${x};\"$(true)")}
        out = self.lab + "/svmcheck-results"
        for words, positions in ((["-j2", "-L", "map"], [0, 1]), (["-R", "cpu1"], [1])):
            self.ctest(0, *words, env=driver)
            self.assertEqual([device["position"] for device in self.results(out)["devices"]], positions)
            self.assertEqual(self.statuses(out), ["pass"] * 3)
            self.assertTrue((self.folder / out / "report.html").exists())

    def test_a_mixed_batch_fails_unless_the_environment_names_a_baseline(self) -> None:
        self.prepare("--icd", ICD, *THREE_CASES, "--filter", SVM_CASE)
        driver = misbehaving("error", no_svm="1")
        output = self.ctest(CTEST_FAILED, env=driver)
        self.assertIn("cpu0.map (Failed)", output)
        self.assertIn(MIDDLE, output)
        self.svmcheck(0, "baseline", "lab/svmcheck-results", "--out", "known")
        self.assertNotIn("Skipped", self.ctest(0, env={**driver, "SVMCHECK_BASELINE": "known"}))
        self.assertIn("cannot read", self.ctest(CTEST_FAILED, "-R", "map", env={"SVMCHECK_BASELINE": "absent"}))

    def test_an_unsupported_suite_is_skipped_but_nothing_supported_is_no_success(self) -> None:
        self.prepare("--icd", ICD, "--filter", SVM_CASE)
        output = self.ctest(CTEST_FAILED, env=layer(no_svm="1"))
        self.assertIn("cpu0.map (Skipped)", output)
        self.assertIn("svmcheck.matrix (Failed)", output)

    def test_no_device_fails_whichever_tests_are_picked(self) -> None:
        self.prepare("--icd", "libabsent.so")
        for words in ([], ["-R", "map"], ["-L", "gpu"]):
            self.assertIn("there is no device", self.ctest(CTEST_FAILED, *words))

    def test_a_missing_device_fails_whichever_tests_are_picked(self) -> None:
        self.run_three(0, env=layer(gpu="1"), out="old")
        self.prepare("--icd", ICD, *THREE_CASES, "--baseline", "old")
        for words in ([], ["-L", "gpu"]):
            self.assertIn("missing device", self.ctest(CTEST_FAILED, *words))

    def test_does_not_delete_results_that_are_its_baseline(self) -> None:
        self.prepare("--icd", ICD, *THREE_CASES)
        self.ctest(0)
        results = self.folder / "lab/svmcheck-results/results.json"
        kept = results.read_bytes()
        output = self.ctest(CTEST_FAILED, env={"SVMCHECK_BASELINE": "lab/svmcheck-results"})
        self.assertIn("its own baseline", output)
        self.assertEqual(results.read_bytes(), kept)

    def test_does_not_overwrite_a_build_folders_own_file(self) -> None:
        (self.folder / "CTestTestfile.cmake").write_text("add_test(a b)\n")
        self.assertIn("was not written by svmcheck", self.svmcheck(2, "ctest", "."))


if __name__ == "__main__":
    main_with_driver()
