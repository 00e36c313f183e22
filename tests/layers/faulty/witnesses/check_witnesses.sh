#!/usr/bin/env bash
# Each bug's witness must pass with no bug and fail with its own, which plain first uses of memory must not show.
# Usage: SVMCHECK_TEST_FULL_ICD=FOLDER check_witnesses.sh LAYERS_FOLDER SET...
set -euo pipefail

if [[ -z ${SVMCHECK_TEST_FULL_ICD:-} ]]; then
  echo "skipped: set SVMCHECK_TEST_FULL_ICD to a folder with the .icd file of PoCL 7.1"
  exit 77
fi
layers=$(realpath "$1")
shift
export layers OCL_ICD_VENDORS=$SVMCHECK_TEST_FULL_ICD/ OPENCL_LAYERS=$layers/libfaulty_layer.so
unset OCL_ICD_FILENAMES FAULTY_BUG

fails_with_bug() {
  local output status=0
  output=$(FAULTY_BUG=$1 "$layers/witnesses" "$1" 2>&1) || status=$?
  [[ $status == 1 && $output == *"playing $1"* ]] && return
  printf 'FAIL %s: exit code %s with its bug\n%s\n' "$1" "$status" "$output"
  return 1
}
export -f fails_with_bug

twice=$("$layers/list_faulty_bugs" all | cut -f 1 | sort | uniq -d)
if [ -n "$twice" ]; then
  echo "FAIL: two bugs have one name, and the layer plays only the first: $twice"
  exit 1
fi
names=$("$layers/list_faulty_bugs" "$@" | cut -f 1)
mapfile -t bugs <<<"$names"
for control in "" control_snapshots; do
  output=$(FAULTY_BUG=$control "$layers/witnesses" "${bugs[@]}" 2>&1) && continue
  printf 'FAIL with %s:\n%s\n' "${control:-no bug}" "$(tail -n 5 <<<"$output")"
  exit 1
done
# More at once than there are cores, since several only wait for what never comes.
# shellcheck disable=SC2016
xargs -n 1 -P 3 bash -c 'fails_with_bug "$0"' <<<"$names"
echo "${#bugs[@]} witnesses pass with no bug, and fail with their own."
