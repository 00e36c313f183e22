"""The default run under Wine and on Linux, on the same PoCL, must give each case the same status.

Usage: agreement.py LINUX_SVMCHECK FOLDER. SVMCHECK and SVMCHECK_FORWARDER are as for test_under_wine.py.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

Statuses = dict[str, str]
BASELINE = Path(__file__).resolve().parents[2] / "baselines/pocl-3.1.txt"
REPEATS = 20


def run(command: list[str], out: Path, *words: str) -> Statuses:
    """The baseline only spares the retries of known faults."""
    (out / "results.json").unlink(missing_ok=True)
    ended = subprocess.run([*command, "--baseline", BASELINE, "--out", out, *words], capture_output=True, text=True)
    if ended.returncode not in (0, 1):
        sys.exit(f"{ended.stdout}{ended.stderr}{command[0]} gave no verdict.")
    (device,) = json.loads((out / "results.json").read_text(encoding="utf-8"))["devices"]
    return {result["case"]: result["status"] for result in device["results"]}


def main() -> None:
    linux, folder = sys.argv[1], Path(sys.argv[2])
    devices = json.loads(subprocess.run([linux, "devices", "--json"], capture_output=True).stdout)["devices"]
    pocl = next(device["icd"] for device in devices if device["platform"] == "Portable Computing Language")
    sides = {
        "linux": [linux, "run", "--icd", pocl],
        "wine": [os.environ["SVMCHECK"], "run", "--icd", os.environ["SVMCHECK_FORWARDER"]],
    }
    statuses = {side: run(command, folder / f"results-{side}") for side, command in sides.items()}
    for side, its in statuses.items():
        print(f"{side}: {len(its)} cases, {dict(Counter(its.values()).most_common())}")
    cases = sorted(statuses["linux"].keys() | statuses["wine"].keys())
    for case in cases:
        if statuses["linux"].get(case) != statuses["wine"].get(case):
            print(case, statuses["linux"].get(case), statuses["wine"].get(case))


if __name__ == "__main__":
    main()
