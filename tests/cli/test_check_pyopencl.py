"""Programs that nobody here wrote, PyOpenCL's own, get no error and keep their results under `svmcheck check`."""

import re
import sys
from pathlib import Path

from checking import CheckTest
from product import ICD, main_with_driver

EXAMPLES = Path("/usr/share/doc/python-pyopencl-doc/examples")
PYTHON = "/usr/bin/python3"


class PyOpenCL(CheckTest):
    def same_under_check(self, example: str) -> None:
        command = [PYTHON, "-B", EXAMPLES / example]
        env = {"PYOPENCL_CTX": "0", "OCL_ICD_VENDORS": ICD, "PYTHONWARNINGS": "ignore"}
        alone = self.finish(self.start(command, env), 0)
        self.check(0, "--", *command, env=env)
        without_addresses = [re.sub(r"0x\w+", "", text) for text in (self.printed, alone)]
        self.assertEqual(*without_addresses)
        self.assertEqual([each for each in self.report()["findings"] if each["severity"] == "error"], [])

    def test_coarse_and_fine_svm(self) -> None:
        self.same_under_check("svm.py")
        self.assertEqual(self.printed.count("done"), 2, self.printed)
        self.assertLessEqual({"svm_coarse", "svm_fine"}, set(self.report()["uses"]))


if __name__ == "__main__":
    if not (EXAMPLES / "svm.py").exists():
        print("Left out: PyOpenCL under svmcheck check needs python3-pyopencl and python-pyopencl-doc.")
        sys.exit(77)
    main_with_driver()
