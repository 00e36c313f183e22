#!/bin/sh
# Under the strict layer, each illegal habit must be caught for its own reason, and its legal twin must pass.
# Usage: SVMCHECK_TEST_ICD=FOLDER check_habits.sh TUTORIAL_HABITS STRICT_LAYER
set -u

if [ -z "${SVMCHECK_TEST_ICD:-}" ]; then
  echo "skipped: set SVMCHECK_TEST_ICD to a folder with the .icd file of a CPU driver that has fine-grain SVM"
  exit 77
fi

program=$1
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
export OCL_ICD_VENDORS="$SVMCHECK_TEST_ICD" OPENCL_LAYERS="$2" STRICT_LOG="$scratch/log"
unset OCL_ICD_FILENAMES
# Reports end in abort(), and a core file of a driver is large.
# shellcheck disable=SC3045
ulimit -c 0
failures=0

run() {
  : >"$STRICT_LOG"
  # The subshell keeps the shell's own "Aborted" in the file as well.
  (STRICT_DEVICE=$device "$program" "$habit" "$1"; exit $?) >"$scratch/output" 2>&1
}

fail() {
  echo "FAIL $habit: $1"
  sed 's/^/    /' "$scratch/output"
  failures=$((failures + 1))
}

# check HABIT REASON [STRICT_DEVICE]
check() {
  habit=$1 reason=$2 device=${3:-}
  if ! run legal || [ -s "$STRICT_LOG" ]; then
    fail "the legal variant did not pass"
  elif run illegal; then
    fail "the illegal variant was not caught"
  elif ! grep -qF -- "$reason" "$scratch/output"; then
    fail "expected \"$reason\""
  elif [ "${reason#strict:}" != "$reason" ] && ! grep -qF -- "$reason" "$STRICT_LOG"; then
    fail "the report is not in STRICT_LOG"
  else
    echo "ok   $habit"
  fi
}

check launch_on_mapped "strict: clEnqueueNDRangeKernel executes on memory mapped for writing"
check write_read_only "strict: clEnqueueNDRangeKernel writes to READ_ONLY memory"
check read_unmapped_coarse "wrong data"
check free_host_block "strict: clReleaseMemObject finds that the USE_HOST_PTR block was freed"

check unmap_host_block "strict: clReleaseMemObject finds that the USE_HOST_PTR block was freed"
check launch_on_read_mapped "strict: clEnqueueNDRangeKernel writes to memory mapped for reading"
check fill_mapped_coarse "strict: clEnqueueSVMMemFill writes to memory mapped for reading"
check write_past_map "strict: clEnqueueSVMMemcpy finds that memory from clSVMAlloc was written"
check undeclared_coarse "strict: clEnqueueSVMMemcpy finds that memory from clSVMAlloc was written"
check undeclared_fine "strict: clEnqueueNDRangeKernel writes to memory from clSVMAlloc that it did not declare"
check forget_flush "strict: clEnqueueReadBuffer depends on clEnqueueFillBuffer in a queue that was not flushed"
check free_in_use "strict: clSVMFree frees memory that a pending command uses"
check free_under_buffer "strict: clSVMFree frees memory under a live buffer"

check read_host_block "wrong data"
check write_through_read_map "wrong data"
check read_invalidated "wrong data"
check read_discarded "wrong data"
check reuse_source_early "wrong data"
check assume_order "wrong data"

check leak_buffer "strict: clReleaseContext leaks a memory object"
check leak_queue "strict: clReleaseContext leaks a queue"
check leak_event "strict: clReleaseContext leaks an event"
check leak_kernel "strict: clReleaseContext leaks a kernel"
check leak_program "strict: clReleaseContext leaks a program"
check leak_svm "strict: clReleaseContext leaks an allocation from clSVMAlloc"
check leak_map "strict: clReleaseContext leaks a mapped region"

check assume_fine_grain "no such SVM" coarse
check assume_svm "no such SVM" nosvm
check assume_svm_call "strict: clSVMAlloc is a call that OpenCL 1.2 lacks" 1.2

[ "$failures" -eq 0 ]
