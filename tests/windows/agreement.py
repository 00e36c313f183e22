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
REPEATS = 10
MOST_REPEATED = 40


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
    if statuses["linux"].keys() != statuses["wine"].keys():
        sys.exit("The two runs have other cases.")
    differing = [case for case, status in statuses["linux"].items() if statuses["wine"][case] != status]
    print(f"{len(differing)} differ.")
    if len(differing) > MOST_REPEATED:
        sys.exit("That is more than races in the driver explain:\n" + "\n".join(differing))
    unexplained = []
    for case in differing:
        seen = {side: {statuses[side][case]} for side in sides}
        for _ in range(REPEATS):
            if seen["linux"] & seen["wine"]:
                break
            for side, command in sides.items():
                seen[side].add(run(command, folder / f"again-{side}", "--filter", case)[case])
        shared = seen["linux"] & seen["wine"]
        print(f"{case}: linux {sorted(seen['linux'])}, wine {sorted(seen['wine'])}")
        unexplained += [] if shared else [case]
    if unexplained:
        sys.exit("These never ended alike:\n" + "\n".join(unexplained))


if __name__ == "__main__":
    main()
