#!/usr/bin/env bash
# check_explore.sh CHECK SVMCHECK FAULTY_LAYER STRICT_LAYER WRITE_REPRODUCERS: one test of `svmcheck explore` on a driver.
set -euo pipefail

check=$1 svmcheck=$2 faulty=$3 strict=$4 write_reproducers=$5
here=$(dirname "$(realpath "$0")")
# Exploring soon finds real faults in older PoCLs, so all checks but one need version 7.1.
if [[ $check != bad_input || -n ${SVMCHECK_TEST_FULL_ICD:-} ]]; then SVMCHECK_TEST_ICD=${SVMCHECK_TEST_FULL_ICD:-}; fi
if [[ -z ${SVMCHECK_TEST_ICD:-} ]]; then
  echo "Left out: the tests of explore on a driver, which need PoCL 7.1 from scripts/get-drivers."
  exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export OCL_ICD_VENDORS=$SVMCHECK_TEST_ICD/

fail() {
  echo "FAILED: $*"
  cat log
  exit 1
}

exits() {
  local wanted=$1 code=0
  shift
  "$@" >log 2>&1 || code=$?
  ((code == wanted)) || fail "$* exited with $code, not $wanted"
}

says() { grep -q -- "$1" log || fail "the output lacks '$1'"; }
explore() { "$svmcheck" explore --icd "$SVMCHECK_TEST_ICD" "$@"; }
with_bug() { OPENCL_LAYERS=$faulty FAULTY_BUG=$1 "${@:2}"; }
compile() { exits 0 cc -Wall -Wextra -Werror "$1" -o repro -l:libOpenCL.so.1 -pthread; }

legal() {
  OPENCL_LAYERS=$strict exits 0 explore --sequences 150
  says '150 of 150 sequences passed'
  # PoCL 7.1 compiles no kernel that uses an image as OpenCL C 1.2.
  echo 'explore.each_write.buffer.kernel_write_to_image.*,Fail' >known.txt
  OPENCL_LAYERS=$strict STRICT_DEVICE=1.2 exits 0 explore --sequences 40 --baseline known.txt
  OPENCL_LAYERS=$strict STRICT_DEVICE=coarse exits 0 "$svmcheck" run --icd "$SVMCHECK_TEST_ICD" --filter 'explore.fixed.*'
}

reproducers() {
  local bug
  for bug in fill_pattern_capped_at_64 svm_unmap_after_invalidate_not_published exec_info_lost_on_set_arg \
    image_host_row_pitch_ignored write_on_second_device_lost write_staging_shared_by_threads map_ignores_wait_list; do
    # PoCL has a race of its own, which about one sequence in a thousand meets.
    for _ in 1 2 3; do
      rm -rf $bug
      exits 1 with_bug $bug explore --fail-fast --sequences 1000 --out $bug
      if grep -q 'bug: wrong' $bug/finding-1/repro.c; then break; fi
    done
    (($(grep -c '^[0-9]' $bug/finding-1/sequence.txt) <= 10)) || fail "$bug is not shrunk"
    compile $bug/finding-1/repro.c
    exits 1 with_bug $bug ./repro
    exits 0 ./repro
  done
  exits 1 with_bug $bug explore --replay $bug/finding-1/sequence.txt
  exits 0 explore --replay $bug/finding-1
}

# The C writer on every kind of step. Any fault will do to have the file written.
every_step() {
  exits 0 explore --replay "$here/every_step.txt"
  exits 1 with_bug fill_pattern_capped_at_64 explore --replay "$here/every_step.txt"
  compile svmcheck-results/finding-1/repro.c
  exits 0 ./repro
}

# Every replay has the same name, so the run says which program it was.
two_replays() {
  printf 'svmcheck-sequence 1\n1 alloc kind=buffer size=8\nend\n' >first.txt
  sed 's/size=8/ size=8 # the same/' first.txt >same.txt
  sed 's/size=8/size=9/' first.txt >other.txt
  local name
  for name in first same other; do exits 0 explore --replay $name.txt --out $name; done
  exits 0 "$svmcheck" compare first same
  exits 3 "$svmcheck" compare first other
}

# A failure that cannot be shrunk is written as it was generated.
any_sequence() {
  exits 0 "$write_reproducers" 1 100
  exits 0 cc -Wall -Wextra -Werror -fsyntax-only ./*.c
}

# A history's failure says what it did, and how to shrink it.
history() {
  local name=explore.each_write.use_host_ptr.to_whole.then_map_read_of_sub_buffer bug=map_sub_buffer_ignores_origin
  exits 1 with_bug $bug "$svmcheck" run --icd "$SVMCHECK_TEST_ICD" --filter $name
  says 'from step [0-9]*: map_read of sub_buffer'
  says "svmcheck explore --case $name"
  exits 0 explore --case $name
  exits 1 with_bug $bug explore --case $name
  (($(grep -c '^[0-9]' svmcheck-results/finding-1/sequence.txt) <= 12)) || fail "it is not shrunk"
  compile svmcheck-results/finding-1/repro.c
  exits 1 with_bug $bug ./repro
  exits 0 ./repro
  # The C of every step on an image view.
  exits 1 with_bug fill_pattern_capped_at_64 explore --replay "$here/image_view.txt" --out image
  compile image/finding-1/repro.c
  exits 0 ./repro
}

# The baseline of a run with a bug lets a search get past that bug.
known_faults() {
  local bug=svm_free_with_callback_discards_contents
  exits 1 with_bug $bug explore --fail-fast --sequences 200
  exits 1 with_bug $bug "$svmcheck" run --icd "$SVMCHECK_TEST_ICD" --filter 'svm.free_*' --out run
  exits 0 "$svmcheck" baseline run --out known.txt
  # PoCL's own race.
  echo 'explore.sub_buffer_released_in_use.*,Flake,crash' >>known.txt
  exits 0 with_bug $bug explore --baseline known.txt --sequences 200
  says 'left out for its known faults'
  says 'That covers [0-9]* combinations'
  exits 2 explore --baseline svmcheck-results
  # A glob that matches no case is refused.
  local filters
  mapfile -t filters < <(grep -oE '"[a-z_]+\.[a-z_.*]+"}' "$here/../../harness/explore/model/hazard_rules.cpp" |
    sed -E 's/"(.*)"}/--filter=\1/')
  ((${#filters[@]} > 10)) || fail "the hazards' globs were not found"
  exits 0 "$svmcheck" list "${filters[@]}"
}

bad_input() {
  exits 2 explore --case explore.each_write
  exits 2 explore --baseline absent.txt
  exits 2 explore --baseline absent.txt --replay "$here/every_step.txt"
  exits 2 explore --seconds 1 --sequences 1
  exits 2 explore --sequences 0
  exits 2 explore --replay absent.txt
  head -n 5 "$here/every_step.txt" >cut.txt
  exits 2 explore --replay cut.txt
  says 'cut short'
  printf 'svmcheck-sequence 1\n1 alloc kind=svm_coarse size=8\n2 store memory=1 size=8\nend\n' >illegal.txt
  exits 2 explore --replay illegal.txt
  says 'not a legal program, so it is not run: step 2'
  [[ ! -e svmcheck-results ]] || fail "bad input left results"
  exits 2 explore --out cut.txt/below
  OPENCL_LAYERS=$strict STRICT_DEVICE=nosvm exits 3 explore --replay "$here/every_step.txt"
}

interrupt() {
  # Without the layer, the search may meet a race in PoCL and exit with 1.
  OPENCL_LAYERS=$strict exits 3 timeout --preserve-status --signal INT 2 \
    "$svmcheck" explore --icd "$SVMCHECK_TEST_ICD" --seconds 200
  says interrupted
  exits 0 "$svmcheck" report svmcheck-results --out again.html
}

"$check"
