# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# The default run on arm64 PoCL, under qemu.
# shellcheck source=scripts/linux-targets.sh
source "$root/scripts/linux-targets.sh"

if $short; then linux_build arm64 "${SVMCHECK_OPTIMISE:-false}"; else linux_build arm64 true; fi
linux_gate arm64 arm64-pocl-3.1.txt
