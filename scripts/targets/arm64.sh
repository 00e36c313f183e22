# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# The default run on arm64 PoCL, under qemu.
# shellcheck source=scripts/cross.sh
source "$root/scripts/cross.sh"

if $short; then cross_build arm64 "${SVMCHECK_OPTIMISE:-false}"; else cross_build arm64 true; fi
cross_gate arm64 arm64-pocl-3.1.txt
