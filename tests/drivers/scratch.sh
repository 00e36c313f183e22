# shellcheck shell=bash
# Sourced by each test here, whose argument is the build folder. It leaves the test in a scratch folder.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(cd "$1" && pwd)
export baselines=$root/baselines
PATH=$build:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

leave_out() {
  echo "Left out: $*"
  exit 77
}

# expect CODE COMMAND...: runs the command, with its output in the file `said`.
expect() {
  local wanted=$1 code=0
  shift
  "$@" >said 2>&1 || code=$?
  [ "$code" -eq "$wanted" ] && return
  cat said
  echo "FAILED: exit code $code, not $wanted, from: $*"
  exit 1
}

# expect_said PATTERN: the last command printed it.
expect_said() {
  grep -qE -- "$1" said && return
  cat said
  echo "FAILED: nothing above matches: $1"
  exit 1
}

# With one core a CPU device cannot be split, and the baselines know these cases to pass.
selection=()
[ "$(nproc --all)" -gt 1 ] || selection=(--exclude 'multi.*' --exclude 'device_address.one_per_device.*')
export selection
