#!/usr/bin/env bash
# The walk-through in docs/gate.md, on real upgrades of PoCL.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/scratch.sh"

for version in 5.0 6.0 7.1; do
  [ -d "${SVMCHECK_DRIVERS:-}/pocl-$version" ] ||
    leave_out "the upgrades of PoCL, which need its versions 5.0, 6.0 and 7.1 from scripts/get-drivers."
done
# These hold PoCL's races, which one run cannot learn, and most of the time. Other tests run them.
selection+=(--exclude '*mib*' --exclude 'chase.list.*')
for suite in explore images endurance aliases deferred residency staging fine_grain; do
  selection+=(--exclude "$suite.*")
done
pocl() { echo "$SVMCHECK_DRIVERS/pocl-$1/etc/OpenCL/vendors"; }

# The shipped baselines spare the retries and the long waits for known hangs, and are checked on the way.
for version in 5.0 7.1; do
  expect 0 svmcheck run --icd "$(pocl "$version")" --baseline "$baselines/pocl-$version.txt" --out "$version" "${selection[@]}"
done
# 6.0 frees memory twice on some error paths, and which later case suffers for it varies.
svmcheck run --icd "$(pocl 6.0)" --baseline "$baselines/pocl-6.0.txt" --out 6.0 "${selection[@]}" >said || [ $? -eq 1 ]

expect 1 svmcheck compare 6.0 7.1 --out upgrade
expect_said '^STOP'
expect_said 'new failure: exec_info.list_has_its_size, crash'
expect_said 'worse failure: exec_info.null_pointers, crash'
expect_said 'new failure: usm_info.describes_allocation and 1 more rule, wrong query answer'
expect_said 'milder failure: map.failed_event'
expect_said '^Fixed:'
expect_said '- An unmap of SVM.* crashes'
grep ' x ' said >from-results

# For an application on coarse-grain SVM the upgrade only mends, and for one on USM it does not.
expect 0 svmcheck compare 6.0 7.1 --uses svm_coarse,use_host_ptr,exec_info
expect_said 'fixed'
expect 1 svmcheck compare 7.1 6.0 --uses svm_coarse,use_host_ptr,exec_info
expect 1 svmcheck compare 6.0 7.1 --uses usm,exec_info
expect_said 'exec_info.list_'

expect 0 svmcheck baseline 6.0 --out known.txt
expect 1 svmcheck compare known.txt 7.1
grep ' x ' said >from-baseline
expect 0 diff from-results from-baseline

expect 1 svmcheck compare 6.0 5.0
expect_said 'lost capability: svm_system'

expect 0 svmcheck run --icd "$(pocl 7.1)" --baseline 7.1 --shuffle --out again "${selection[@]}"

# Debian 12's PoCL calls its device pthread-..., and 5.0 calls it cpu-....
expect 0 svmcheck run --icd "$SVMCHECK_TEST_ICD" --filter 'map.doubled_ints.*' --out system
expect 0 svmcheck run --icd "$(pocl 5.0)" --filter 'map.doubled_ints.*' --out renamed
svmcheck compare system renamed >said || [ $? -eq 1 ]
expect_said '^(PASS|STOP)'
expect 1 grep -E 'missing device|new device|ambiguous' <<<"$(cat said)"
