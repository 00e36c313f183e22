#!/bin/sh
# `svmcheck measure` on a CPU driver, alone and under the test layers. No check here depends on how fast the machine is:
# a zero-copy verdict may be unknown, but never wrong.
# Usage: on_a_driver.sh SVMCHECK STRICT_LAYER FAULTY_LAYER
set -eu
[ -n "${SVMCHECK_TEST_ICD:-}" ] || exit 77
svmcheck=$1
strict=$2
faulty=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  cat "$work/log"
  echo "FAILED: $*"
  exit 1
}

# exits CODE COMMAND...
exits() {
  wanted=$1
  shift
  code=0
  "$@" >"$work/log" 2>&1 || code=$?
  [ "$code" = "$wanted" ] || fail "exit code $code, not $wanted: $*"
}

# measures CODE NAME LAYER OPTION...
measures() {
  wanted=$1
  name=$2
  layer=$3
  shift 3
  exits "$wanted" env ${layer:+"OPENCL_LAYERS=$layer"} \
    "$svmcheck" measure --icd "$SVMCHECK_TEST_ICD" --device index:0 --out "$work/$name" "$@"
}

has() { grep -q "$2" "$work/$1/results.json" || fail "$1 lacks $2"; }
lacks() { ! grep -q "$2" "$work/$1/results.json" || fail "$1 has $2"; }

measures 0 plain "" --filter map.use_host_ptr
has plain '"zero_copy":'
lacks plain '"zero_copy":false'

# The strict layer stops an illegal program, so this also shows that every topic is legal.
measures 0 strict "$strict" --filter '*.use_host_ptr' --filter '*.svm_coarse' --filter 'alignment.*.64'
has strict '"zero_copy":'
lacks strict '"zero_copy":true'

export FAULTY_BUG=map_does_not_refresh_host_ptr
measures 1 faulty "$faulty" --filter map.use_host_ptr
grep -q 'figures withheld.*wrong data' "$work/log" || fail "wrong data is not reported"
lacks faulty '"median"'

measures 2 none "" --filter no.such.measurement
exits 0 "$svmcheck" compare "$work/plain" "$work/strict"
exits 3 "$svmcheck" compare "$work/plain" "$work/faulty" --stop-on-slowdown 2
exits 2 "$svmcheck" compare "$work/plain" "$work/strict" --stop-on-slowdown 1
exits 0 "$svmcheck" list --json
! grep -q '"measure\.' "$work/log" || fail "measurements are listed as cases"
