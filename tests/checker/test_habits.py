#!/usr/bin/env python3
"""Each bad habit is found, alone and in pairs, and its legal twin is not.

Usage: test_habits.py HABITS CHECKER_LAYER LESSER_LAYER [unittest's arguments]

It runs on the drivers in SVMCHECK_TEST_ICD and SVMCHECK_TEST_FULL_ICD. HABIT_PAIRS=all tries every pair.
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass, field
from pathlib import Path

HABITS, CHECKER, LESSER = (os.path.abspath(path) for path in sys.argv[1:4])
DRIVERS = sorted({os.environ.get(name, "") for name in ("SVMCHECK_TEST_ICD", "SVMCHECK_TEST_FULL_ICD")} - {""})
PERTURB = {"SVMCHECK_CHECK_PERTURB": "1"}
# The loader calls the last one first.
AS_GPU = {"OPENCL_LAYERS": f"{LESSER}:{CHECKER}", "LESSER": "gpu"}


@dataclass
class Habit:
    name: str
    check: str
    program: str
    traits: list[str]


@dataclass
class Outcome:
    checks: set[str] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)


def habits(*without: str) -> list[Habit]:
    rows = [line.split() for line in subprocess.check_output([HABITS, "list"], text=True).splitlines()]
    return [Habit(*row[:3], row[3:]) for row in rows if not set(without) & set(row[3:])]


def start(driver: str, items: list[str], settings: dict[str, str]) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "OCL_ICD_VENDORS": driver, "OPENCL_LAYERS": CHECKER, **settings}
    env.pop("OCL_ICD_FILENAMES", None)
    return subprocess.run([HABITS, *items], env=env, capture_output=True, text=True, timeout=280, check=False)


class Habits(unittest.TestCase):
    def outcomes(self, driver: str, items: list[str], settings: dict[str, str]) -> dict[str, Outcome]:
        """By the items' names. What is found when the process ends is under "the end"."""
        ran = start(driver, items, settings)
        self.assertTrue("the end\n" in ran.stderr, f"exit code {ran.returncode} after\n{ran.stderr[-1500:]}")
        self.assertIn(ran.returncode, (0, 1))
        found: dict[str, Outcome] = {}
        current = Outcome()
        for line in ran.stderr.splitlines():
            if line.startswith("habit ") or line == "the end":
                current = found[line.removeprefix("habit ")] = Outcome()
            elif line.startswith("svmcheck: "):
                current.checks.add(line.split(": ")[1])
            current.lines.append(line)
        return found

    def log(self, items: list[str], settings: dict[str, str]) -> list[list[str]]:
        with tempfile.TemporaryDirectory() as folder:
            ran = start(DRIVERS[0], items, {"SVMCHECK_CHECK_DIR": folder, **settings})
            self.assertNotIn("svmcheck:", ran.stderr)
            (path,) = Path(folder).iterdir()
            return [line.split("\t") for line in path.read_text().splitlines()]

    def expect_found(self, driver: str, groups: list[tuple[Habit, ...]], settings: dict[str, str]) -> dict[str, Outcome]:
        names = ["+".join(habit.name for habit in group) for group in groups]
        found = self.outcomes(driver, names, settings)
        wrong = []
        for name, group in zip(names, groups):
            wanted = {habit.check for habit in group}
            if "gpu" in settings.get("LESSER", ""):
                wanted = {check.replace("undeclared_memory", "undeclared_pointer") for check in wanted}
            checks = found[name].checks
            if "unsupported" not in found[name].lines and checks != wanted:
                wrong.append(f"{name}: {sorted(checks)}, not {sorted(wanted)}")
        self.assertEqual(wrong, [], "\n" + "\n".join(wrong[:40]))
        self.assertGreater(sum("unsupported" not in each.lines for each in found.values()), len(groups) // 2)
        return found

    def test_legal_twins_give_no_finding_and_right_data(self) -> None:
        for driver, settings in itertools.product(DRIVERS, ({}, PERTURB, AS_GPU, {**AS_GPU, **PERTURB})):
            with self.subTest(driver=driver, **settings):
                found = self.outcomes(driver, ["legal"], settings)
                self.assertGreater(len(found), 60)
                self.assertEqual([each.lines[:3] for each in found.values() if each.checks or "wrong data" in each.lines], [])

    def test_watching_finds_each_habit_and_changes_no_result(self) -> None:
        for driver in DRIVERS:
            with self.subTest(driver):
                chosen = habits("perturbed", "at_exit")
                found = self.expect_found(driver, [(habit,) for habit in chosen], {})
                steady = [habit.name for habit in chosen if "racy" not in habit.traits]
                self.assertEqual([name for name in steady if "wrong data" in found[name].lines], [])

    def test_perturbing_finds_each_habit_and_spoils_the_data(self) -> None:
        for driver in DRIVERS:
            with self.subTest(driver):
                found = self.expect_found(driver, [(habit,) for habit in habits("at_exit")], PERTURB)
                for name in (
                    "read_unmapped_coarse read_host_block write_through_read_map read_invalidated read_discarded "
                    "reuse_source_early assume_order keep_mapped_pointer"
                ).split():
                    self.assertTrue({"wrong data", "unsupported"} & set(found[name].lines), name)

    def test_pairs(self) -> None:
        every = os.environ.get("HABIT_PAIRS") == "all"
        for driver, settings in itertools.product(DRIVERS, ({}, PERTURB)):
            chosen = habits("at_exit") if settings else habits("at_exit", "perturbed")
            # Its threads have one call stack in every pair, so the layer would fold them.
            chosen = [habit for habit in chosen if habit.name != "in_threads"]
            pairs = [pair for pair in itertools.combinations(chosen, 2) if every or pair[0].program == pair[1].program]
            for first in range(0, len(pairs), 300):
                with self.subTest(driver=driver, first=first, **settings):
                    self.expect_found(driver, pairs[first : first + 300], settings)

    def test_a_gpu_gets_what_needs_no_trap_and_is_told_of_the_rest(self) -> None:
        self.expect_found(DRIVERS[-1], [(habit,) for habit in habits("trapped", "perturbed", "at_exit")], AS_GPU)
        trapped = [habit for habit in habits("perturbed") if "trapped" in habit.traits]
        off = {line[1] for line in self.log([habit.name for habit in trapped], AS_GPU) if "no processor" in line[-1]}
        self.assertLessEqual({f"check={habit.check}" for habit in trapped} - {"check=device_memory_on_host"}, off)

    def test_leaks_are_found_at_the_end(self) -> None:
        leaks = [habit.name for habit in habits() if "at_exit" in habit.traits]
        text = "\n".join(self.outcomes(DRIVERS[0], leaks, {})["the end"].lines)
        self.assertEqual(
            sorted(re.findall(r"svmcheck: leak: .* from (cl\w+)", text)),
            [
                "clCreateBuffer",
                "clCreateCommandQueue",
                "clCreateKernel",
                "clCreateProgramWithSource",
                "clEnqueueMarkerWithWaitList",
                "clSVMAlloc",
            ],
        )

    def test_what_a_lesser_device_does_not_claim(self) -> None:
        for device, items in (("coarse", ["assume_fine_grain", "assume_atomics", "assume_system_svm"]), ("nosvm", ["assume_svm"])):
            found = self.outcomes(DRIVERS[0], items, {**AS_GPU, "LESSER": device})
            self.assertEqual([found[item].checks for item in items], [{"unclaimed_capability"}] * len(items))

    def test_a_finding_names_its_places(self) -> None:
        lines = self.log(["launch_on_mapped", "legal:write_past_map"], {})
        self.assertEqual([line[0] for line in lines[:3]], ["loaded", "called", "device"])
        self.assertIn(["uses", "word=use_host_ptr"], lines)
        self.assertTrue([line for line in lines if line[0] == "off" and "shares a page" in line[-1]])
        finding = next(line for line in lines if line[0] == "finding")
        self.assertIn("kernel=twice", finding)
        self.assertIn("allocation=65536 bytes of a USE_HOST_PTR buffer from clCreateBuffer", finding)
        for key in ("stack", "made", "other_stack"):
            offsets = [each.rpartition("+")[2] for each in finding if each.startswith(f"{key}={HABITS}+")]
            self.assertIn("host_ptr_life", subprocess.check_output(["addr2line", "-fe", HABITS, *offsets], text=True))

    def test_repeats_are_folded(self) -> None:
        lines = self.log(["in_a_loop"], {"HABIT_ROUNDS": "40"})
        self.assertEqual(len([line for line in lines if line[0] == "finding"]), 1)
        self.assertEqual([line for line in lines if line[0] == "count"][-1], ["count", "number=1", "times=40"])

    def test_memory_does_not_grow(self) -> None:
        for item in ("legal:in_a_loop", "in_a_loop"):
            said = start(DRIVERS[0], [item], {"HABIT_ROUNDS": "10000"}).stdout
            self.assertLess(int(said.split()[2]), 1024, item)


if __name__ == "__main__":
    if not DRIVERS:
        print("Left out: set SVMCHECK_TEST_ICD to a folder with the .icd file of a CPU driver.")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[4:])
