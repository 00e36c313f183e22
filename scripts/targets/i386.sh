# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root.
# The default run on 32-bit PoCL.
# shellcheck source=scripts/cross.sh
source "$root/scripts/cross.sh"

cross_build i386 false
cross_gate i386 i386-pocl-3.1.txt
