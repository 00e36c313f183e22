#!/usr/bin/env bash
# scripts/run-on-android against a stand-in for adb, with the Linux build as the program.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/../drivers/scratch.sh"

[ -n "${SVMCHECK_TEST_ICD:-}" ] || leave_out "the script for adb, since SVMCHECK_TEST_ICD names no driver."
export PATH=$root/tests/android:$PATH ADB_CABLE=$scratch/cable SVMCHECK_ANDROID_FOLDER="$scratch/the device's folder"
android() { "$root/scripts/run-on-android" --program "${program:-$build/svmcheck}" "$@"; }
cases=(--icd "$SVMCHECK_TEST_ICD" --filter 'map.returns_host_ptr.use_host_ptr.offset_*')
known_fault=(--icd "$SVMCHECK_TEST_ICD" --filter errors.map.buffer.overlapping_writes.blocking)

expect 3 android devices
expect_said 'adb reaches no device'
touch cable
expect 0 android devices --icd "$SVMCHECK_TEST_ICD"
expect_said 'Portable Computing Language'

label="it's \$(touch $scratch/expanded) & *"
expect 0 android run "${cases[@]}" --label "$label" --out='-my results'
expect 0 grep -F "$label" ./'-my results/results.json'
expect 0 test -s ./'-my results/report.html' -a ! -e expanded

# A verdict comes back, and an input goes along.
expect 1 android run "${known_fault[@]}"
expect 0 svmcheck baseline svmcheck-results --out 'known faults.txt'
expect 0 android run "${known_fault[@]}" --baseline 'known faults.txt'
expect 2 android run --baseline absent.txt
expect_said 'absent.txt: there is no such file'
expect 2 android run --no-such-option --out refused
expect 1 test -e refused/results.json
expect 0 android explore --icd "$SVMCHECK_TEST_ICD" --replay "$root/docs/sequences/fill-unaligned-sub-buffer.txt" --out explored
expect 0 test -s explored/results.json

# A run that dies on the device is no pass, and can be resumed.
export OPENCL_LAYERS=$build/tests/layers/libmisbehaving_layer.so
MISBEHAVE=kill_supervisor MISBEHAVE_OFFSET=4096 expect 3 android run "${cases[@]}" --out cut
expect_said 'ended with code 137'
expect 0 test -s cut/journal.jsonl
expect 0 android run "${cases[@]}" --out cut --resume
expect_said 'had finished'
unset OPENCL_LAYERS

printf '#!/bin/sh\nrm "%s"\n' "$ADB_CABLE" >unplugs
printf '\177ELF of another architecture\0' >foreign
program=foreign expect 2 android run
expect_said 'does not start on the device'
program=unplugs expect 3 android run
expect_said 'the device went away'
