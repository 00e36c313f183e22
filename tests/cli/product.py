"""Runs svmcheck as a user does, in a scratch folder, and reads what it leaves.

SVMCHECK is the executable, SVMCHECK_LAYER the misbehaving layer, and SVMCHECK_TEST_ICD a folder with PoCL's .icd file.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable

import jsonschema

HERE = Path(__file__).resolve().parent
FIXTURES = HERE / "fixtures"
SCHEMA = jsonschema.Draft7Validator(json.loads((HERE.parents[1] / "docs/results.schema.json").read_text()))
SVMCHECK = os.path.abspath(os.environ["SVMCHECK"])
ICD = os.environ.get("SVMCHECK_TEST_ICD") and os.path.abspath(os.environ["SVMCHECK_TEST_ICD"])
PATIENCE = 240  # Seconds. Only a broken svmcheck makes a test wait this long.

# Three cases that run in this order, and that the layer can tell apart by the offset of their maps.
PREFIX = "map.returns_host_ptr.use_host_ptr.offset_"
FIRST, MIDDLE, LAST = CASES = [PREFIX + offset for offset in ("1", "4096", "4097")]
THREE_CASES = [word for case in CASES for word in ("--filter", case)]
SVM_CASE = "map.untouched_bytes_survive.svm_coarse"
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}  # Every PoCL from 3.1 on takes this name.

Environment = dict[str, str]
Document = dict[str, Any]


def layer(**settings: str) -> Environment:
    """The variables of tests/layers/misbehaving, without their prefix."""
    variables = {"MISBEHAVE_" + key.upper(): value for key, value in settings.items()}
    return {"OPENCL_LAYERS": os.path.abspath(os.environ["SVMCHECK_LAYER"]), **variables}


def misbehaving(misdeed: str, **settings: str) -> Environment:
    """A driver that misbehaves in the case MIDDLE."""
    return {"MISBEHAVE": misdeed, **layer(offset="4096", **settings)}


def environment(extra: Environment | None) -> Environment:
    unwanted = ("OCL_ICD_", "OPENCL_", "MISBEHAVE", "SVMCHECK_BASELINE", "POCL_DEVICES", "CTEST_", "NO_COLOR")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(unwanted) and key != "CI"}
    return {**kept, **(extra or {})}


def is_alive(process_id: int) -> bool:
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ProductTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="svmcheck-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def start(self, command: list[Any], env: Environment | None = None, **options: Any) -> subprocess.Popen:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", **options}
        process = subprocess.Popen(
            command, cwd=self.folder, env={**environment(env), "PWD": str(self.folder)}, **options
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen, code: int) -> str:
        """Checks the exit code, and returns all that the process printed, which must be UTF-8."""
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, output or errors)
        return output or errors or ""

    def svmcheck(self, code: int, *words: Any, env: Environment | None = None, **options: Any) -> str:
        return self.finish(self.start([SVMCHECK, *words], env, **options), code)

    def run_three(self, code: int, *words: Any, out: str = "out", **options: Any) -> str:
        return self.svmcheck(code, "run", "--icd", ICD, *THREE_CASES, "--out", out, *words, **options)

    def results(self, out: str = "out") -> Document:
        document = json.loads((self.folder / out / "results.json").read_text(encoding="utf-8"))
        SCHEMA.validate(document)
        return document

    def by_case(self, out: str = "out") -> dict[str, Document]:
        return {result["case"]: result for result in self.results(out)["devices"][0]["results"]}

    def statuses(self, out: str = "out") -> list[str]:
        return [result["status"] for result in self.by_case(out).values()]

    def logged_workers(self) -> list[int]:
        """The processes that misbehaved under log="log"."""
        log = self.folder / "log"
        return [int(line) for line in log.read_text().split()] if log.exists() else []

    def wait_until(self, condition: Callable[[], Any]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.02)


def main_with_driver() -> None:
    """Runs the calling file's tests, or exits with CTest's code for a skip."""
    if not ICD:
        print("SVMCHECK_TEST_ICD names no driver.")
        sys.exit(77)
    # This also fills PoCL's kernel cache, so that no compiler runs against a test's --timeout.
    with tempfile.TemporaryDirectory(prefix="svmcheck-test-") as out:
        command = [SVMCHECK, "run", "--icd", ICD, *THREE_CASES, "--out", out]
        trial = subprocess.run(command, env=environment(layer(name="renamed")), capture_output=True, timeout=PATIENCE)
    if trial.returncode == 0 and b"renamed" not in trial.stdout:
        print("The OpenCL loader ignores OPENCL_LAYERS.")
        sys.exit(77)
    unittest.main()
