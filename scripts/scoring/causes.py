"""Run bugs alone and in pairs, and count the causes that hold their failures."""

from __future__ import annotations

import copy
import json
import os
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scoring.bench import Bench, Bug, ScoreError
from scoring.default_run import FAILURES

TARGET = 0.9


@dataclass
class Place:
    """Where a bug stands among the others."""

    source: str  # Stands for its file in the layer.
    suites: set[str]
    hangs: bool = False


@dataclass
class Group:
    """A cause, with only those of its cases that pass without a bug."""

    title: str
    cases: set[str]
    valid_program: bool
    mixed: bool  # It also holds failures that are the driver's own.
    workaround: str


def read_places(expectations: Path) -> dict[str, Place]:
    places: dict[str, Place] = {}
    source = ""
    for line in expectations.read_text().splitlines():
        source = line if line.startswith("# ") else source
        if words := line.partition("#")[0].split():
            place = places.setdefault(words[0], Place(source, set()))
            place.suites |= {glob.partition(".")[0] for glob in words[2:] if glob != "(hangs)"}
            place.hangs |= "(hangs)" in words
    return places


def places_in_set(bench: Bench, name: str) -> dict[str, Place]:
    """A set that needs a history is listed by mechanism, with six bugs for each."""
    return {bug.name: Place(f"mechanism {i // 6}", set()) for i, bug in enumerate(bench.bugs([name]))}


def read_races(baseline: Path) -> set[str]:
    """Return the cases that the driver itself fails now and then, which one run with no bug need not show."""
    rows = (line.split(",") for line in baseline.read_text().splitlines())
    return {row[0] for row in rows if row[1:2] == ["Flake"]}


class Trial:
    def __init__(self, bench: Bench, folder: Path, places: dict[str, Place], baseline: Path, sample: int) -> None:
        self.bench = bench
        self.folder = folder
        self.sample = sample
        self.baseline = baseline
        self.places = places
        folder.mkdir(parents=True, exist_ok=True)
        (device,) = json.loads(self.results("no-bug", "", []).read_text())["devices"]
        self.cases = [result["case"] for result in device["results"] if not result["case"].startswith("process.")]
        self.passing = {result["case"] for result in device["results"] if result["status"] not in FAILURES}
        races = read_races(baseline)
        self.passing -= races
        (folder / "races.txt").write_text("".join(f"{case}\n" for case in sorted(races)))  # For fit_points.

    def shuffled_bugs(self) -> list[str]:
        """Return the bugs in an order that a new bug does not upset. One that hangs takes too long."""
        names = (name for name, place in self.places.items() if not place.hangs)
        return sorted(names, key=lambda name: zlib.crc32(name.encode()))

    def stacked(self, bugs: str, scratch: str) -> Bench:
        """Give each of several bugs its own copy of the layer, so that they share no hook and no state."""
        bench = copy.copy(self.bench)
        if "," in bugs:
            copies = (shutil.copy(bench.layer, f"{scratch}/{bug}.so") for bug in bugs.split(","))
            bench.layer = Path(":".join(copies))
        return bench

    def results(self, label: str, bugs: str, filters: list[str]) -> Path:
        saved = self.folder / f"{label}.json"
        if not saved.exists():
            with tempfile.TemporaryDirectory() as scratch:
                options = ["--baseline", str(self.baseline), "--jobs", "1", *(f"--filter={glob}" for glob in filters)]
                self.stacked(bugs, scratch).results(Bug(bugs, "", ""), Path(scratch, "out"), options)
                saved.write_bytes(Path(scratch, "out/results.json").read_bytes())
        return saved

    def groups(self, *bugs: str, new_only: bool = False) -> list[Group]:
        """With `new_only` the driver's own failures are left out first, as a baseline would leave them out."""
        filters = [f"{suite}.*" for bug in bugs for suite in sorted(self.places[bug].suites)]
        filters += [case for case in self.cases if zlib.crc32(case.encode()) % self.sample == 0]
        saved = self.results("+".join(bugs) + f".{self.sample}", ",".join(bugs), filters if self.sample > 1 else [])
        with tempfile.TemporaryDirectory() as scratch:
            if new_only:
                run = json.loads(saved.read_text())
                results = run["devices"][0]["results"]
                results[:] = [each for each in results if each["case"] in self.passing]
                run.pop("result_count", None)
                saved = Path(scratch, "new-only.json")
                saved.write_text(json.dumps(run))
            report = Path(scratch, "report.json")
            subprocess.run([self.bench.svmcheck, "report", saved, "--out", report], check=True, capture_output=True)
            (device,) = json.loads(report.read_text())["devices"]
        groups = []
        for cause in device["causes"]:
            if cases := self.passing.intersection(cause["cases"]):
                mixed = len(cases) < len(cause["cases"])
                groups.append(Group(cause["title"], cases, cause["valid_program"], mixed, cause.get("workaround", "")))
        return groups

    def groups_of_each(self, runs: Sequence[tuple[str, ...]]) -> Iterator[list[Group]]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from pool.map(lambda bugs: self.groups(*bugs), runs)


def main_groups(groups: list[Group]) -> list[Group]:
    """Valid programs and invalid calls never share a cause, so a bug that fails both must give two."""
    return [group for group in groups if group.valid_program] or groups


def print_groups(label: str, verdict: str, groups: list[Group]) -> None:
    print(f"{label}: {verdict}", flush=True)
    for group in groups:
        print(f"  {len(group.cases):>4} {'+' if group.mixed else ' '} {group.title}")
        if group.workaround:
            print(f"         {group.workaround}")


def unrelated_pairs(trial: Trial, failing: dict[str, set[str]]) -> list[tuple[str, str]]:
    """Pair each bug with the next free one that is from another file and fails none of its cases."""
    free = list(failing)
    pairs = []
    while free:
        bug = free.pop(0)
        apart = (other for other in free if trial.places[other].source != trial.places[bug].source)
        if partner := next((other for other in apart if not failing[other] & failing[bug]), None):
            free.remove(partner)
            pairs.append((bug, partner))
    return pairs


def home_of(cases: set[str], groups: list[Group]) -> Group:
    return max(groups, key=lambda group: len(group.cases & cases))


def score(trial: Trial, bugs: list[str]) -> bool:
    alone = {}
    for bug, groups in zip(bugs, trial.groups_of_each([(bug,) for bug in bugs])):
        print_groups(bug, f"{len(groups)} causes" if len(groups) != 1 else "one cause", groups)
        if groups:
            alone[bug] = groups
    if not alone:
        raise ScoreError("no bug made a case fail")
    failing = {bug: {case for group in groups for case in group.cases} for bug, groups in alone.items()}
    pairs = unrelated_pairs(trial, failing)
    apart = two = exact = 0
    for (first, second), groups in zip(pairs, trial.groups_of_each(pairs)):
        holders = [{i for i, group in enumerate(groups) if group.cases & failing[bug]} for bug in (first, second)]
        kept_apart = all(holders) and not holders[0] & holders[1]
        apart += kept_apart
        exact += kept_apart and len(groups) == 2
        two += len(groups) == 2 and home_of(failing[first], groups) != home_of(failing[second], groups)
        print_groups(f"{first} and {second}", f"{len(groups)} causes, {'apart' if kept_apart else 'NOT APART'}", groups)

    one = sum(len(groups) == 1 for groups in alone.values())
    one_main = sum(len(main_groups(groups)) == 1 for groups in alone.values())
    mixed = sum(any(group.mixed for group in groups) for groups in alone.values())
    print(f"\nOne bug gives one cause: {one} of {len(alone)}; {len(bugs) - len(alone)} more failed no case.")
    one_new = sum(len(trial.groups(bug, new_only=True)) == 1 for bug in alone)
    print(f"Without the driver's own failures: {one_new} of {len(alone)}.")
    print(f"Not counting the invalid calls that fail beside valid programs: {one_main} of {len(alone)}.")
    print(f"Shares a cause with failures of the driver's own (+): {mixed} of {len(alone)}.")
    valid = [home for bug, groups in alone.items() if (home := home_of(failing[bug], groups)).valid_program]
    avoided = sum(bool(group.workaround) for group in valid)
    print(f"Its largest cause, if of valid programs, has a workaround: {avoided} of {len(valid)}.")
    print(f"Two bugs give two causes, each with most cases of one bug: {two} of {len(pairs)}.")
    print(f"With no case in the wrong one: {exact}. Whatever the number of causes, they share none in {apart}.")
    return one >= TARGET * len(alone) and exact >= TARGET * len(pairs)
