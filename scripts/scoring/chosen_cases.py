"""Run each bug against the cases that expectations.txt names for it, to show that those cases can fail."""

from __future__ import annotations

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from scoring.bench import Bench, Bug, ScoreError, select

NOT_IN_DEFAULT_RUN = ("large.", "explore.")
# A busy machine can hide a race or a missed wait from a case. It cannot make a case report one.
MOST_TRIES = 8
HANG_SECONDS = 2
PATIENT_SECONDS = 120


@dataclass
class Quarry(Bug):
    hangs: bool = False
    # For each fitting requirement, the cases that cite it and should fail.
    cases: dict[str, list[str]] = field(default_factory=dict)
    # For each requirement shown broken, a case that showed it.
    caught: dict[str, str] = field(default_factory=dict)
    tries: int = 0


def default_catalog(bench: Bench) -> dict[str, Any]:
    catalog: dict[str, Any] = json.loads(subprocess.check_output([bench.svmcheck, "list", "--json"]))
    catalog["cases"] = [case for case in catalog["cases"] if not case["case"].startswith(NOT_IN_DEFAULT_RUN)]
    return catalog


def run_cases(bench: Bench, scratch: Path, cases: set[str], bug: Quarry | None = None) -> dict[str, str]:
    """Return the status of each case."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    # svmcheck does not retry a failure that its baseline expects.
    baseline = folder / "anything-fails.txt"
    baseline.write_text("*,Crash\n")
    timeout = HANG_SECONDS if bug and bug.hangs else PATIENT_SECONDS
    options = ["--baseline", str(baseline), "--timeout", str(timeout), "--jobs", "1" if bug else "2"]
    options += [f"--filter={case}" for case in sorted(cases)]
    return {case: result["status"] for case, result in bench.results(bug, folder / "out", options).items()}


def read_expectations(path: Path, bugs: dict[str, Quarry], cases: list[dict[str, str]]) -> None:
    """Give each bug its cases. Only those that cite the line's requirement count."""
    citing: dict[str, list[str]] = {}
    for case in cases:
        citing.setdefault(case["requirement"], []).append(case["case"])
    faults = []
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        if len(words) < 3 or words[0] not in bugs:
            faults.append(f"{path}:{number}: expected the name of a bug, a requirement and case globs")
            continue
        bug, requirement, globs = bugs[words[0]], words[1], words[2:]
        if globs[-1] == "(hangs)":
            bug.hangs = True
            globs.pop()
        for glob in globs:
            matches = [case for case in citing.get(requirement, []) if fnmatchcase(case, glob)]
            if not matches:
                faults.append(f"{path}:{number}: no case that cites {requirement} matches {glob}")
            bug.cases.setdefault(requirement, []).extend(matches)
    if faults:
        raise ScoreError("\n".join(faults))


def hunt(bench: Bench, scratch: Path, bug: Quarry, passing: set[str]) -> Quarry:
    """Run the bug against its cases until each of its requirements is shown broken."""
    # Any other bug's timeout may be the machine's doing.
    failures = {"timeout"} if bug.hangs else {"fail", "crash"}
    while bug.tries < MOST_TRIES:
        left = {case: rule for rule, cases in bug.cases.items() if rule not in bug.caught for case in cases}
        if not passing & left.keys():
            break
        bug.tries += 1
        for case, status in run_cases(bench, scratch, passing & left.keys(), bug).items():
            if status in failures:
                bug.caught.setdefault(left[case], case)
    return bug


def print_row(bug: Quarry) -> None:
    verdict = "caught" if bug.caught else "SURVIVED" if bug.cases else "NO LINE"
    evidence = [f"{rule} by {bug.caught[rule]}" if rule in bug.caught else f"NOT {rule}" for rule in bug.cases]
    if bug.caught and bug.tries > 1:
        evidence.append(f"in {bug.tries} tries")
    print(f"{bug.name:<46} {bug.fault_class:<10} {verdict:<8} {'; '.join(evidence)}", flush=True)


def requirements_needing_a_bug(catalog: dict[str, Any]) -> set[str]:
    """Return the firm requirements of data and ordering that a case of the default run cites."""
    rules = catalog["requirements"]
    cited = {case["requirement"] for case in catalog["cases"]}
    return {name for name in cited if rules[name]["class"] in ("data", "ordering") and rules[name].get("since")}


def score(bench: Bench, scratch: Path, expectations: Path, only: list[str]) -> bool:
    catalog = default_catalog(bench)
    named = {bug.name: Quarry(**vars(bug)) for bug in bench.bugs(["all"])}
    read_expectations(expectations, named, catalog["cases"])
    # The bugs that need a history are scored by default runs. A few have lines, for the requirements of their suites.
    listed: list[Bug] = [bug for bug in named.values() if bug.bug_set == "known" or bug.cases]
    bugs = [named[bug.name] for bug in select(listed, only)]

    clean = run_cases(bench, scratch, {case for bug in bugs for cases in bug.cases.values() for case in cases})
    passing = {case for case, status in clean.items() if status == "pass"}
    for case in sorted(clean.keys() - passing):
        print(f"Left out, since it is '{clean[case]}' without any bug: {case}")
    with ThreadPoolExecutor(max_workers=2) as pool:
        for bug in pool.map(lambda bug: hunt(bench, scratch, bug, passing), bugs):
            print_row(bug)

    print()
    for fault_class in sorted({bug.fault_class for bug in bugs}):
        outcomes = [bool(bug.caught) for bug in bugs if bug.fault_class == fault_class]
        print(f"{fault_class:<10} {sum(outcomes):>3} of {len(outcomes)}")
    caught = sum(bool(bug.caught) for bug in bugs)
    print(f"Score: {caught} of {len(bugs)} bugs caught, {sum(bug.tries > 1 for bug in bugs)} tried more than once.")
    if only:
        return caught == len(bugs)
    needed = requirements_needing_a_bug(catalog)
    unproven = needed - {rule for bug in bugs for rule in bug.caught}
    for rule in sorted(unproven):
        citing = {case["case"] for case in catalog["cases"] if case["requirement"] == rule}
        # A run in which every case is unsupported has no verdict, so one that passes goes with them.
        statuses = run_cases(bench, scratch, citing | {min(passing)})
        if {statuses[case] for case in citing} == {"unsupported"}:
            print(f"Left out, since this driver can run none of its cases: {rule}")
            needed.remove(rule)
            unproven.remove(rule)
    print(f"Requirements of data and ordering shown broken: {len(needed) - len(unproven)} of {len(needed)}.")
    for rule in sorted(unproven):
        print(f"NO BUG breaks {rule}")
    return caught == len(bugs) and not unproven
