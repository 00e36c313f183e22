"""Find which of some cases fail under each of many bugs."""

from __future__ import annotations

import json
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scoring.bench import Bench, Bug, read_results, without_retries
from scoring.default_run import FAILURES

# A bug that crashes or hangs case after case is easy to catch, so its run may be cut short.
PATIENCE = 25
HANG = 3


def failures(bench: Bench, bug: Bug | None, cases: set[str]) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        options = [*without_retries(Path(scratch)), "--jobs=1", f"--timeout={HANG}"]
        options += [f"--filter={case}" for case in cases]
        with bench.start(bug, Path(scratch, "out"), options) as run:
            try:
                run.communicate(timeout=PATIENCE if bug else None)
            except subprocess.TimeoutExpired:
                run.send_signal(signal.SIGINT)
                run.communicate()
        return {case for case, result in read_results(Path(scratch, "out")).items() if result["status"] in FAILURES}


def survey(bench: Bench, folder: Path, bugs: list[Bug], cases: set[str], jobs: int) -> dict[str, set[str]]:
    """Return, for each bug, the cases that fail with it and not without. The folder keeps what has been found."""
    folder.mkdir(parents=True, exist_ok=True)

    def recall_or_run(bug: Bug | None) -> set[str]:
        saved = folder / f"{bug.name if bug else 'no-bug'}.json"
        if not saved.exists():
            saved.write_text(json.dumps(sorted(failures(bench, bug, cases))))
            print(saved.stem, file=sys.stderr)
        return set(json.loads(saved.read_text()))

    drivers_own = recall_or_run(None)
    with ThreadPoolExecutor(jobs) as pool:
        return {bug.name: failed - drivers_own for bug, failed in zip(bugs, pool.map(recall_or_run, bugs))}
