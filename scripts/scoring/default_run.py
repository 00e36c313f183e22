"""Give each bug one default run, as a user would make it, and count it caught when the gate stops."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from xml.etree import ElementTree

from scoring.bench import Bench, Bug, ScoreError, read_results

FAILURES = ("fail", "crash", "timeout", "flaky")


@dataclass
class Outcome(Bug):
    verdict: str  # "caught", "SURVIVED", "WARNED" (a new warning, which stops no gate) or "NO VERDICT"
    case: str  # The first that caught it, or the first few that warned.
    status: str
    seconds: float


@dataclass
class Clean:
    """What the driver does with no bug."""

    setup: str
    runs: int
    unstable: list[str]
    warnings: list[str]


def setup_of(bench: Bench) -> str:
    digest = hashlib.sha256(os.fsencode(bench.icd) + bench.svmcheck.read_bytes() + bench.layer.read_bytes())
    return digest.hexdigest() + ("-quick" if bench.quick else "")


def learn(bench: Bench, scratch: Path, baseline: Path, runs: int) -> Clean:
    """Write a baseline from runs with no bug, and note the cases that end in more than one way."""
    endings: dict[str, list[tuple[str, str]]] = {}
    for number in range(runs):
        print(f"Run {number + 1} of {runs} with no bug.", flush=True)
        for case, result in bench.results(None, scratch / f"clean-{number}", []).items():
            endings.setdefault(case, []).append((result["status"], result.get("class", "")))
    unstable = {case for case, seen in endings.items() if seen != [seen[0]] * runs or seen[0][0] == "flaky"}
    results = [scratch / f"clean-{number}" for number in range(runs)]
    subprocess.run([bench.svmcheck, "baseline", *results, "--out", baseline], check=True, capture_output=True)
    warnings = [case for case, seen in endings.items() if any(status == "warn" for status, _ in seen)]
    return Clean(setup_of(bench), runs, sorted(unstable), warnings)


def recall_or_learn(bench: Bench, scratch: Path, folder: Path, runs: int) -> Clean:
    record = folder / "clean.json"
    if not record.exists():
        if any(folder.iterdir()):
            raise ScoreError(f"{folder} holds other files; give --default-run a new folder")
        clean = learn(bench, scratch, folder / "baseline.txt", runs)
        record.write_text(json.dumps(asdict(clean)))
    clean = Clean(**json.loads(record.read_text()))
    if clean.setup != setup_of(bench):
        raise ScoreError(f"{folder} is from another svmcheck, layer or driver; give --default-run a new folder")
    return clean


def judge(bench: Bench, bug: Bug, baseline: Path, clean: Clean, out: Path) -> tuple[str, str, str]:
    """Return the verdict, and the case behind it with its status."""
    done = bench.run(bug, out, ["--baseline", str(baseline), "--fail-fast"])
    if done.returncode < 0 or done.returncode > 128:
        raise ScoreError(f"the run with {bug.name} was interrupted")
    if done.returncode not in (0, 1):
        return "NO VERDICT", "", f"exit code {done.returncode}"
    results = {case: result for case, result in read_results(out).items() if case not in clean.unstable}
    # JUnit has the gate's own judgement of each case, and the journal has their order.
    tests = ElementTree.parse(out / "junit.xml").iter("testcase")
    stopping = {test.get("name") for test in tests if any(part.tag in ("failure", "error") for part in test)}
    journal = (out / "journal.jsonl").read_text(errors="replace")
    caught = [case for case, result in results.items() if case in stopping and result["status"] in FAILURES]
    if done.returncode == 1 and caught:
        case = min(caught, key=lambda case: journal.rfind(json.dumps(case)))
        return "caught", case, results[case]["status"]
    known = set(clean.warnings)
    warned = [case for case, result in results.items() if result["status"] == "warn" and case not in known]
    # A busy machine brings warnings of its own, so one alone could hide those of the bug.
    more = f" and {len(warned) - 5} more" if len(warned) > 5 else ""
    return ("WARNED", " ".join(warned[:5]) + more, "warn") if warned else ("SURVIVED", "", "")


def read_outcomes(path: Path) -> dict[str, Outcome]:
    """Read the whole lines, and cut off one that was torn."""
    with path.open("a+b") as file:
        file.seek(0)
        whole = b"".join(line for line in file if line.endswith(b"\n"))
        file.truncate(len(whole))
    outcomes = (Outcome(**json.loads(line)) for line in whole.splitlines())
    return {outcome.name: outcome for outcome in outcomes}


def print_total(label: str, outcomes: list[Outcome]) -> None:
    caught = sum(outcome.verdict == "caught" for outcome in outcomes)
    warned = sum(outcome.verdict == "WARNED" for outcome in outcomes)
    share = f"{100 * caught / len(outcomes):.1f}%"
    besides = f", and {warned} only warned" if warned else ""
    print(f"{label:<16} {caught:>3} of {len(outcomes):<3} {share:>6}{besides}")


def score(bench: Bench, scratch: Path, folder: Path, bugs: list[Bug], clean_runs: int) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    clean = recall_or_learn(bench, scratch, folder, clean_runs)
    for case in clean.unstable:
        print(f"Never counts, since it is unstable in {clean.runs} runs with no bug: {case}")
    record = folder / "outcomes.jsonl"
    recorded = read_outcomes(record)
    for bug in bugs:
        if bug.name not in recorded:
            start = time.monotonic()
            with tempfile.TemporaryDirectory(dir=scratch) as run:
                finding = judge(bench, bug, folder / "baseline.txt", clean, Path(run) / "out")
            seconds = round(time.monotonic() - start, 1)
            recorded[bug.name] = Outcome(bug.name, bug.fault_class, bug.bug_set, *finding, seconds)
            with record.open("a") as file:
                print(json.dumps(asdict(recorded[bug.name])), file=file)
        row = recorded[bug.name]
        print(
            f"{row.name:<52} {row.bug_set:<8} {row.fault_class:<10} {row.verdict:<10} {row.seconds:>5.0f} s",
            f"{row.status} {row.case}".strip(),
            flush=True,
        )

    print()
    outcomes = [recorded[bug.name] for bug in bugs]
    for fault_class in sorted({bug.fault_class for bug in bugs}):
        print_total(f"class {fault_class}", [outcome for outcome in outcomes if outcome.fault_class == fault_class])
    for bug_set in sorted({bug.bug_set for bug in bugs}):
        print_total(f"set {bug_set}", [outcome for outcome in outcomes if outcome.bug_set == bug_set])
    print_total("Score", outcomes)
    print(f"Caught by a flaky case, which may be the driver's own race: {sum(o.status == 'flaky' for o in outcomes)}.")
    return all(outcome.verdict == "caught" for outcome in outcomes)
