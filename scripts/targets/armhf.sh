# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# The default run on 32-bit Arm PoCL, under qemu.
# shellcheck source=scripts/linux-targets.sh
source "$root/scripts/linux-targets.sh"

if $short; then linux_build armhf false; else linux_build armhf true; fi
# The loader's readdir has 32 bits, and ext4 gives qemu offsets of 64, so it would find no driver there.
TMPDIR=/dev/shm linux_gate armhf armhf-pocl-3.1.txt
