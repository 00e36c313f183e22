"""Direct mode: --icd names a library that is the OpenCL API itself."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from product import HERE, ICD, MIDDLE, SVM_CASE, SVMCHECK, Environment, ProductTest, main_with_driver

LIBRARIES = Path(os.environ["SVMCHECK_LAYER"]).resolve().parent
WHOLE, ONLY_1_2 = LIBRARIES / "libapi_3_0.so", LIBRARIES / "libapi_1_2.so"
SELECTION = f"""map.returns_host_ptr.use_host_ptr.* {SVM_CASE} host_ptr.query.use_host_ptr.* claims.svm_*
    ordering.event.buffer.* errors.map.buffer.size_zero.*""".split()
NULL_HANDLE = "errors.mem_info.*invalid_*"
SEQUENCE = HERE.parents[1] / "docs/sequences/fill-unaligned-sub-buffer.txt"
KNOWN_FAULT = "errors.map.buffer.overlapping_writes.blocking"  # Of every PoCL.


class Direct(ProductTest):
    def setUp(self) -> None:
        super().setUp()
        self.driver = {"DIRECT_DRIVER": next(Path(ICD).glob("*.icd")).read_text().strip()}

    def outcomes(self, icd: object, globs: list[str]) -> dict[str, str]:
        filters = [word for glob in globs for word in ("--filter", glob)]
        self.start([SVMCHECK, "run", "--icd", icd, "--out", "out", *filters], self.driver).communicate()
        return {name: result["status"] for name, result in self.by_case().items()}

    def without_loader(self) -> Environment:
        """The name of the loader leads to a file that does not open."""
        (self.folder / "libOpenCL.so.1").write_text("This is no library, though it is as long as the header of one." * 2)
        return {**self.driver, "LD_LIBRARY_PATH": str(self.folder)}

    def test_statuses_are_those_through_the_loader(self) -> None:
        through_loader = self.outcomes(ICD, SELECTION)
        self.assertEqual(through_loader[SVM_CASE], "pass")
        self.assertEqual(self.outcomes(WHOLE, SELECTION), through_loader)
        device = self.results()["devices"][0]
        self.assertEqual((device["loader"], device["library"], device["layers"]), ("", str(WHOLE), []))

    def test_a_null_handle_is_the_librarys_to_answer(self) -> None:
        for icd, left_to_loader in ((ICD, True), (WHOLE, False)):
            self.outcomes(icd, [NULL_HANDLE])
            self.assertEqual(any(result.get("loader") for result in self.by_case().values()), left_to_loader)

    def test_a_library_of_opencl_1_2_has_no_svm_whatever_its_device_claims(self) -> None:
        statuses = self.outcomes(ONLY_1_2, SELECTION)
        self.assertEqual((statuses[MIDDLE], statuses[SVM_CASE]), ("pass", "unsupported"))
        self.assertEqual(set(statuses.values()), {"pass", "unsupported"})
        capabilities = self.results()["devices"][0]["capabilities"]
        self.assertEqual((capabilities["opencl_version"], capabilities["svm_coarse"]), ("1.2", False))
        self.assertIn("only the functions of OpenCL 1.2", self.svmcheck(0, "devices", "--icd", ONLY_1_2, env=self.driver))

    def test_nor_is_its_device_blamed_for_the_usm_that_it_claims(self) -> None:
        full = os.environ.get("SVMCHECK_TEST_FULL_ICD") or self.skipTest("SVMCHECK_TEST_FULL_ICD names no driver")
        self.driver = {"DIRECT_DRIVER": next(Path(full).glob("*.icd")).read_text().strip()}
        self.assertEqual(set(self.outcomes(ONLY_1_2, ["usm.*"]).values()), {"unsupported"})

    def test_no_loader_is_needed(self) -> None:
        lacking = self.without_loader()
        self.svmcheck(0, "run", "--icd", WHOLE, "--filter", SVM_CASE, "--out", "out", env=lacking)
        self.assertIn("it is not the OpenCL API itself, and there is no OpenCL loader",
                      self.svmcheck(3, "devices", "--icd", "libm.so.6", env=lacking))
        self.assertIn("is the OpenCL API itself, but has no platform", self.svmcheck(3, "devices", "--icd", WHOLE))

    def test_the_usual_places_are_tried_when_no_listed_driver_gives_a_device(self) -> None:
        lacking = self.without_loader()
        shutil.copy(WHOLE, self.folder / "libOpenCL.so")
        found = json.loads(self.svmcheck(0, "devices", "--json", env=lacking, stderr=subprocess.DEVNULL))["devices"]
        if any(device["icd"] != "libOpenCL.so" for device in found):
            self.skipTest("this machine lists a driver that needs no loader")
        self.assertEqual([device["library"] for device in found], [str(self.folder.resolve() / "libOpenCL.so")])
        self.svmcheck(3, "devices", env={**lacking, "OCL_ICD_VENDORS": "."})

    def test_repro_links_the_library_and_not_the_loader(self) -> None:
        spaced = self.folder / "two words" / "libvendor.so"
        spaced.parent.mkdir()
        shutil.copy(ONLY_1_2, spaced)
        # The loader would find no driver, and the file would end with no verdict.
        hidden = {**self.driver, "OCL_ICD_VENDORS": str(spaced.parent)}
        self.assertIn("Confirmed:", self.svmcheck(0, "repro", KNOWN_FAULT, "--icd", spaced, "--out", "bug.c", env=hidden))
        self.assertIn("libvendor.so, with no loader", (self.folder / "bug.c").read_text())

    def test_explore_measure_and_ctest(self) -> None:
        lacking = self.without_loader()
        self.svmcheck(0, "explore", "--icd", ONLY_1_2, "--replay", SEQUENCE, "--out", "explored", env=lacking)
        self.assertEqual(self.statuses("explored"), ["pass"])
        self.svmcheck(0, "measure", "--icd", ONLY_1_2, "--filter", "launch.svm_coarse", "--filter", "map.buffer",
                      "--out", "measured", env=lacking)
        measurements = self.results("measured")["devices"][0]["measurements"]
        self.assertEqual({each["kind"]: bool(each.get("figures")) for each in measurements},
                         {"buffer": True, "svm_coarse": False})
        self.svmcheck(0, "ctest", "lab", "--icd", ONLY_1_2, "--filter", MIDDLE, env=lacking)
        self.finish(self.start([os.environ["SVMCHECK_CTEST"], "--test-dir", "lab"], lacking), 0)


if __name__ == "__main__":
    main_with_driver()
