#!/usr/bin/env bash
# What svmcheck says that a case uses is what its calls show, for a case of each feature that the driver can run.
set -euo pipefail
surveyed=$1
[ -n "${SVMCHECK_TEST_ICD:-}" ] || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

filters=()
for name in host_ptr.image_map_shows_latest.use_host_ptr.2d transfer.copy_rectangle_within.use_host_ptr \
  multi.map_changes_hands.use_host_ptr host_ptr.first_use.use_host_ptr.migration ordering.chain.use_host_ptr.events \
  host_ptr.sub_buffers_overlap.use_host_ptr transfer.copy_between_kinds.use_host_ptr.from_alloc_host_ptr \
  map.count.use_host_ptr; do
  filters+=(--filter "$name")
done
SVMCHECK_SURVEY=$scratch/seen "$surveyed" run --icd "$SVMCHECK_TEST_ICD" --out "$scratch/out" "${filters[@]}"
"$surveyed" list --json "${filters[@]}" | python3 -c '
import json, sys
for case in json.load(sys.stdin)["cases"]:
    for word in case["uses"]:
        print(case["case"], word)' | sort >"$scratch/said"
sort -u "$scratch/seen" | diff "$scratch/said" -
