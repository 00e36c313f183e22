#!/usr/bin/env bash
# Every case is a legal program: under the strict layer the suites pass wherever they pass without it, and the layer
# reports nothing. It then stands in for lesser devices.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/scratch.sh"

icd=${SVMCHECK_TEST_FULL_ICD:-}
[ -n "$icd" ] || leave_out "the suites under the strict layer, which need PoCL 7.1 from scripts/get-drivers."
export OPENCL_LAYERS=$build/tests/layers/libstrict_layer.so STRICT_LOG=$scratch/reports

expect 0 svmcheck run --icd "$icd" --baseline "$baselines/pocl-7.1.txt" "${selection[@]}"

# A lesser device loses capabilities, so only the failures are compared. The other suites take the same paths as above.
# PoCL 7.1 compiles no kernel that uses an image as OpenCL C 1.2.
sed -E '/^#@|,Warn/d; s/,Flake,crash$/,Crash/' "$baselines/pocl-7.1.txt" >failures.txt
for STRICT_DEVICE in coarse nosvm 1.2; do
  export STRICT_DEVICE
  expect 0 svmcheck run --icd "$icd" --baseline failures.txt --exclude '*mib*' --exclude 'errors.*' --exclude 'multi.*' \
    --exclude 'images.*' --exclude 'explore.*image*' --exclude 'lifetime.image_*' --exclude 'endurance.*.images' \
    --exclude 'endurance.*.pages' --exclude 'endurance.*.past_64kib' --exclude 'endurance.aliased.*.small' \
    --exclude 'chase.list.*' --exclude 'explore.each_write.*'
  expect_said '^usm +unsupported'
done

if [ -s reports ]; then
  cat reports
  echo "FAILED: the strict layer reported the above."
  exit 1
fi
