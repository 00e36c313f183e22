#!/usr/bin/env bash
# The suites on PoCL show nothing but the faults in its baseline.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/scratch.sh"

[ -n "${SVMCHECK_TEST_ICD:-}" ] || leave_out "the suites on PoCL, since SVMCHECK_TEST_ICD names no driver."
expect 0 svmcheck devices --icd "$SVMCHECK_TEST_ICD"
version=$(awk '$1 == "driver" { print $2; exit }' said)
baseline=$(grep -lxF "#@ driver $version" "$baselines"/pocl-*.txt) ||
  leave_out "the suites on PoCL $version, since baselines/ has none for that version."

expect 0 svmcheck run --icd "$SVMCHECK_TEST_ICD" --baseline "$baseline" "${selection[@]}"
expect_said '^PASS'
cat said
