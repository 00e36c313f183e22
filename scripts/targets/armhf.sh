# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# Eight suites on 32-bit Arm PoCL, under qemu. It shows the faults of i386 in them.
# shellcheck source=scripts/cross.sh
source "$root/scripts/cross.sh"

selection=("${short_selection[@]}")
$short || selection=(--filter={aliases,caches,chase,claims,errors,residency,staging,svm}'.*')

cross_build armhf false
# The loader's readdir has 32 bits, and ext4 gives qemu offsets of 64, so it would find no driver there.
TMPDIR=/dev/shm cross_run armhf run --baseline baselines/i386-pocl-3.1.txt --out "$build/results" "${selection[@]}"
