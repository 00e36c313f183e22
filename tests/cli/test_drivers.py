"""Choosing drivers and devices, whatever they are called."""

import csv
import json
import os
import shlex
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from product import ICD, MIDDLE, SVM_CASE, TWO_DEVICES, Environment, ProductTest, layer, main_with_driver, misbehaving


class Drivers(ProductTest):
    def setUp(self) -> None:
        super().setUp()
        self.icd_file = next(Path(ICD).glob("*.icd"))
        self.library = self.icd_file.read_text().strip()
        (self.folder / "empty").mkdir()

    def libraries(self, *words: object, env: Environment | None = None) -> list[str]:
        listing = json.loads(self.svmcheck(0, "devices", "--json", *words, env=env))
        return [device["icd"] for device in listing["devices"]]

    def test_a_driver_is_a_folder_a_file_or_a_library_and_counts_once(self) -> None:
        (self.folder / "EDITED.ICD").write_bytes(b"\xef\xbb\xbf\r\n " + self.library.encode() + b" \r\n")
        for driver in (ICD, self.icd_file, self.library, "EDITED.ICD"):
            self.assertEqual(self.libraries("--icd", driver), [self.library])
        self.assertEqual(self.libraries("--icd", ICD, "--icd", self.library), [self.library])

    def test_the_loaders_variables_find_drivers_and_icd_overrules_them(self) -> None:
        self.assertEqual(self.libraries(env={"OCL_ICD_VENDORS": ICD}), [self.library])
        variables = {"OCL_ICD_VENDORS": ICD, "OCL_ICD_FILENAMES": self.library}
        self.assertEqual(self.libraries(env=variables), [self.library])
        self.assertIn("platform", self.svmcheck(0, "devices", env={**variables, "OCL_ICD_VENDORS": "empty"}))
        self.svmcheck(3, "devices", "--icd", "libabsent.so", env=variables)

    def test_a_chosen_driver_that_does_not_load_leaves_no_verdict_on_the_others(self) -> None:
        self.assertIn("libabsent.so does not load: dlopen", self.run_three(3, "--icd", "libabsent.so"))
        self.assertEqual(self.statuses(), ["pass"] * 3)
        self.assertIn("gives the loader no OpenCL platform", self.svmcheck(3, "devices", "--icd", "libm.so.6"))

    def test_a_driver_may_crash_or_have_no_device_when_asked(self) -> None:
        self.assertIn("SIGSEGV in clGetDeviceIDs", self.run_three(3, env=misbehaving("crash", call="clGetDeviceIDs")))
        self.assertIn("has no device", self.run_three(3, env=misbehaving("error", call="clGetDeviceIDs")))

    def test_layers_are_recorded_and_a_change_of_them_is_told(self) -> None:
        self.run_three(0, out="plain")
        self.assertEqual(self.results("plain")["devices"][0]["layers"], [])
        output = self.run_three(0, "--baseline", "plain", env=layer())
        self.assertEqual(self.results()["devices"][0]["layers"], [str(Path(layer()["OPENCL_LAYERS"]).resolve())])
        self.assertIn("ran under libmisbehaving_layer.so, and the baseline under no layer", output)

    def test_a_loader_that_ignores_the_choice_gets_no_other_driver_tested(self) -> None:
        deaf = {"LD_PRELOAD": os.environ["SVMCHECK_DEAF_LOADER"], "DEAF_VENDORS": ICD}
        self.assertEqual(self.libraries("--icd", ICD, env=deaf), [self.library])
        output = self.svmcheck(3, "run", "--icd", "libm.so.6", "--filter", MIDDLE, "--out", "out", env=deaf)
        self.assertIn("ignoring OCL_ICD_VENDORS", output)
        self.assertEqual(self.results()["devices"], [])

    def test_a_device_that_vanished_is_missed_though_another_has_its_index(self) -> None:
        self.run_three(0, env=TWO_DEVICES, out="two")
        self.assertIn("Not selected", self.run_three(0, "--baseline", "two", "--device", "index:0", env=TWO_DEVICES))
        self.assertIn("missing device", self.run_three(1, "--baseline", "two", "--device", "index:0"))

    def test_selectors(self) -> None:
        self.run_three(0, env=TWO_DEVICES, out="both")
        self.assertEqual([device["position"] for device in self.results("both")["devices"]], [0, 1])
        self.run_three(0, "--device", "index:1", env=TWO_DEVICES)
        self.assertEqual([device["position"] for device in self.results()["devices"]], [1])
        self.assertIn("matches no device. There are:\n  index:0  type:cpu", self.run_three(3, "--device", "type:gpu"))
        self.run_three(0, "--device", "gpu", env=layer(gpu="1"))
        self.assertIn("two readings", self.run_three(2, "--device", "0", env={**TWO_DEVICES, **layer(name="H200")}))

    def test_a_lost_device_stops_the_gate_and_a_renamed_one_does_not(self) -> None:
        self.run_three(0, env=TWO_DEVICES, out="two")
        self.assertIn("missing device", self.run_three(1, "--baseline", "two", out="one"))
        self.run_three(0, "--baseline", "one", "--strict", env=layer(name="renamed"))

    def test_a_device_without_svm_runs_the_host_pointer_cases(self) -> None:
        self.run_three(0, "--filter", SVM_CASE, out="with")
        self.run_three(0, "--filter", SVM_CASE, env=layer(no_svm="1"))
        self.assertEqual(self.statuses(), ["pass"] * 3 + ["unsupported"])
        self.assertIn("lost capability: svm_coarse", self.svmcheck(1, "compare", "with", "out"))
        output = self.svmcheck(3, "run", "--icd", ICD, "--filter", SVM_CASE, env=layer(no_svm="1"))
        self.assertIn("every case is unsupported", output)

    def test_any_name_survives_every_format(self) -> None:
        markup = "</script><img src=x> \"a\" 'b' ]] ${HOME} $(true) `x`;,|%41# 显卡"
        for name, recorded in ((markup, markup), ("a\udcff\x1b[2J\nb", "a\ufffd\x1b[2J\nb")):
            driver = misbehaving("error", name=name)
            output = self.run_three(1, env=driver)
            self.assertNotIn("\x1b", output)
            self.assertEqual(self.results()["devices"][0]["name"], recorded)
            suites = ElementTree.parse(self.folder / "out/junit.xml").getroot()
            self.assertEqual([suite.get("failures") for suite in suites], ["1", "1"])  # The cause, and its case.
            for page in ("report.html", "summary.md"):
                self.assertNotIn("</script><img", (self.folder / "out" / page).read_text(encoding="utf-8"))
            self.svmcheck(0, "report", "out", "--out", "table.csv")
            with open(self.folder / "table.csv", encoding="utf-8", newline="") as table:
                self.assertEqual([row["case"] for row in csv.DictReader(table) if row["status"] == "fail"], [MIDDLE])
            self.svmcheck(0, "baseline", "out", "--out", "known")
            self.svmcheck(0, "compare", "known", "out", "--strict")
            self.svmcheck(1, *shlex.split(output.partition("Again: svmcheck")[2].splitlines()[0]), env=driver)


if __name__ == "__main__":
    main_with_driver()
