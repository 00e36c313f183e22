"""svmcheck over the faulty layer over one driver."""

from __future__ import annotations

import json
import os
import subprocess
import zlib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any


class ScoreError(Exception):
    """The score cannot be taken."""


@dataclass
class Bug:
    name: str
    fault_class: str
    bug_set: str


class Bench:
    def __init__(self, build: Path, icd: str, quick: bool = False) -> None:
        self.svmcheck = build / "svmcheck"
        self.layer = build / "tests/layers/libfaulty_layer.so"
        self.icd = icd
        self.quick = quick

    def bugs(self, sets: list[str]) -> list[Bug]:
        listing = subprocess.check_output([self.layer.with_name("list_faulty_bugs"), *sets], text=True)
        rows = (line.split("\t") for line in listing.splitlines())
        return [Bug(name, fault_class, bug_set) for name, fault_class, _, bug_set in rows]

    def start(self, bug: Bug | None, out: Path, options: list[str]) -> subprocess.Popen[str]:
        command = [str(self.svmcheck), "run", "--icd", self.icd, "--device", "index:0", "--out", str(out), *options]
        command += ["--quick"] if self.quick else []
        layer = {"OPENCL_LAYERS": str(self.layer), "FAULTY_BUG": bug.name if bug else ""}
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=os.environ | layer, stdout=pipe, stderr=pipe, errors="replace")

    def run(self, bug: Bug | None, out: Path, options: list[str]) -> subprocess.CompletedProcess[str]:
        with self.start(bug, out, options) as run:
            stdout, stderr = run.communicate()
        return subprocess.CompletedProcess(run.args, run.returncode, stdout, stderr)

    def results(self, bug: Bug | None, out: Path, options: list[str]) -> dict[str, dict[str, Any]]:
        """Return each case's result, from a run that must reach a verdict."""
        done = self.run(bug, out, options)
        if done.returncode not in (0, 1):
            raise ScoreError(f"no verdict with {bug.name if bug else 'no bug'}:\n{done.stdout}{done.stderr}")
        return read_results(out)


def without_retries(scratch: Path) -> list[str]:
    """Return the options for a baseline that expects any failure, since svmcheck retries none that is expected."""
    baseline = scratch / "anything-fails.txt"
    baseline.write_text("*,Crash\n")
    return ["--baseline", str(baseline)]


def read_results(out: Path) -> dict[str, dict[str, Any]]:
    (device,) = json.loads((out / "results.json").read_text())["devices"]
    return {result["case"]: result for result in device["results"]}


def may_steer_quick(name: str) -> bool:
    """Whether this bug of the set `known` is in the half that the cases of --quick are chosen on."""
    return zlib.crc32(name.encode()) % 2 == 0


def select(bugs: list[Bug], globs: list[str]) -> list[Bug]:
    chosen = [bug for bug in bugs if not globs or any(fnmatchcase(bug.name, glob) for glob in globs)]
    if not chosen:
        raise ScoreError("no bug matches --bug")
    return chosen
