# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root.
# The default run on 32-bit PoCL.
# shellcheck source=scripts/linux-targets.sh
source "$root/scripts/linux-targets.sh"

linux_build i386 false
linux_gate i386 i386-pocl-3.1.txt
