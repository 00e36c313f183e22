# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# The default run on 32-bit Arm PoCL, under qemu.
# shellcheck source=scripts/cross.sh
source "$root/scripts/cross.sh"

if $short; then cross_build armhf false; else cross_build armhf true; fi
# The loader's readdir has 32 bits, and ext4 gives qemu offsets of 64, so it would find no driver there.
TMPDIR=/dev/shm cross_gate armhf armhf-pocl-3.1.txt
