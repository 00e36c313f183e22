#!/usr/bin/env bash
# Watching changes no verdict of svmcheck's own valid cases, and finds nothing in them.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/../drivers/scratch.sh"

icd=${SVMCHECK_TEST_FULL_ICD:-}
[ -n "$icd" ] || leave_out "the suites under the watching layer, which need PoCL 7.1 from scripts/get-drivers."
mkdir logs
export OPENCL_LAYERS=$build/checker/libsvmcheck_checker_layer.so SVMCHECK_CHECK_DIR=$scratch/logs

expect 0 svmcheck run --icd "$icd" --baseline "$baselines/pocl-7.1.txt" --quick --exclude 'errors.*' \
  --exclude 'open.*' "${selection[@]}"
expect 0 grep -r 'word=svm_coarse' logs
expect 1 grep -r '^finding' logs
