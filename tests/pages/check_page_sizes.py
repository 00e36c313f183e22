#!/usr/bin/env python3
"""A call that crosses a page boundary on pages of 4 KiB crosses one on larger pages too, and its case ends alike.

    check_page_sizes.py SVMCHECK_PAGED [RUN OPTIONS in place of the selection]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SUITES = ["map", "transfer", "host_ptr", "foreign", "neighbours"]
SELECTION = [f"--filter={suite}.*.{kind}*" for suite in SUITES for kind in ("use_host_ptr", "svm_coarse")] + [
    "--filter=svm.*.svm_coarse*", "--filter=fine_grain.*.svm_fine*", "--filter=explore.two_reads.*",
    "--exclude=*mib", "--exclude=*.size_64kib", "--exclude=*_unaligned*", "--exclude=*.svm_coarse_buffer*"]


def run(program: str, selection: list[str], page_size: int) -> tuple[dict[str, str], set[str]]:
    """The status of each case, and the lines of crossings.cpp."""
    with tempfile.TemporaryDirectory() as folder:
        crossings = Path(folder, "crossings")
        baseline = Path(__file__).parents[2] / "baselines/pocl-3.1.txt"
        subprocess.run([program, "run", "--icd", os.environ["SVMCHECK_TEST_ICD"], "--baseline", baseline,
                        "--out", folder, *selection], stdout=subprocess.DEVNULL, check=False,
                       env={**os.environ, "SVMCHECK_PAGE_SIZE": str(page_size), "SVMCHECK_CROSSINGS": str(crossings)})
        results = json.loads(Path(folder, "results.json").read_text())["devices"][0]["results"]
        return {result["case"]: result["status"] for result in results}, set(crossings.read_text().splitlines())


def main() -> int:
    if not os.environ.get("SVMCHECK_TEST_ICD"):
        return 77
    program, selection = sys.argv[1], sys.argv[2:] or SELECTION
    statuses, crossings = run(program, selection, 4096)
    faults = [] if len(crossings) > 1000 else [f"only {len(crossings)} calls meet a boundary"]
    for page_size in (16384, 65536):
        other_statuses, other_crossings = run(program, selection, page_size)
        faults += [f"{page_size}: not {line}" for line in sorted(crossings - other_crossings)]
        faults += [f"{page_size}: {case} is {status}" for case, status in
                   sorted(other_statuses.items() ^ statuses.items()) if statuses.get(case) != status]
    print("\n".join(faults) or f"{len(crossings)} calls in {len(statuses)} cases meet the same boundaries.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
