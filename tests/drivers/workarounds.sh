#!/usr/bin/env bash
# Injected bugs become causes, with the workarounds that help and no others.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/scratch.sh"

[ -n "${SVMCHECK_TEST_FULL_ICD:-}" ] || leave_out "the workarounds, which need PoCL 7.1 from scripts/get-drivers."
with_bugs() {
  OPENCL_LAYERS=$build/tests/layers/libfaulty_layer.so${above:-} FAULTY_BUG=$1 \
    svmcheck run --icd "$SVMCHECK_TEST_FULL_ICD" --out out "${@:2}"
}
said_nothing_of() { expect 1 grep -E -- "$1" <<<"$(cat said)"; }

expect 1 with_bugs write_never_blocks,fill_ignores_wait_list \
  --filter 'ordering.blocking.buffer.*' --filter 'ordering.wait_list.buffer.*'
expect_said '^FAIL: 2 causes in valid programs'
expect_said 'x A blocking .*write to .*buffer.* returns before it has run'
expect_said 'Avoid it: Call clFinish after clEnqueueWriteBuffer.* passed [0-9]+ of [0-9]+ runs; without it, none'
expect_said 'svmcheck repro ordering\.'
# Those cases hold the fill back until they have looked, so waiting for it would show nothing.
said_nothing_of 'clFinish .*clEnqueueFillBuffer'

# A result that is read back has the same causes and workarounds.
expect 0 svmcheck report out --out again.md
expect 0 cmp again.md out/summary.md

expect 1 with_bugs write_never_blocks --filter 'ordering.blocking.buffer.write_user_event' --fail-fast
said_nothing_of 'Call clFinish'

# Probes tell two faults of wrong data apart, and find what avoids each.
expect 1 with_bugs svm_arg_same_allocation_not_updated,svm_alloc_pool_rounds_down \
  --filter 'svm.argument_changes.svm_fine*' --filter 'svm.allocations_are_distinct.svm_coarse' \
  --filter 'svm.argument_changes.svm_coarse*'
expect_said '^FAIL: 2 causes in valid programs'
expect_said 'Avoid it: Make a new kernel object with clCreateKernel for each launch'
expect_said 'Avoid it: Make each allocation 68 KiB larger'
expect 0 grep -E '"evidence":"[^"]+~[^"]+\^[-+.]{10}"' out/results.json

# Where no wait or setting helps, one sort of command is done by other means.
while read -r bug cases advice; do
  expect 1 with_bugs "$bug" --filter "$cases" </dev/null
  expect_said "Avoid it: $advice.* passed [0-9]+ of [0-9]+ runs; without it, none"
done <<'END'
partial_prefetch_counts_as_whole_allocation_back aliases.migrated.buffer.* Leave out the migrations
svm_copy_waits_for_first_event_only ordering.wait_list.svm_coarse.copy_last_of_many In place of a wait list
fill_pattern_capped_at_64 transfer.fill.buffer.pattern_128 In place of a fill
write_offset_wraps_at_64k transfer.write.buffer.offset_past_64kib Write from the host to spare
read_into_own_host_ptr_skipped host_ptr.transfer_in_place.use_host_ptr.part Copy bytes to spare
copy_within_store_recorded_as_read aliases.two_names_at_once.buffer.* Make each copy in two steps
download_reuses_device_read_only_pin staging.same_host_address.svm_coarse.past_128kib Cut each read, write and copy
END

# The advice owns up to a case that the change does not apply to.
expect 1 with_bugs copy_ignores_wait_list \
  --filter ordering.wait_list.buffer.copy_out_of_order --filter ordering.long_wait_list.buffer.copy
expect_said 'Avoid it: In place of a wait list.* On 1 more, the try showed nothing'

# Two faults each get their change, even if they are taken for one.
expect 1 with_bugs migrate_ignores_wait_list,fill_pattern_capped_at_64 \
  --filter transfer.fill.buffer.pattern_128 --filter 'ordering.wait_list.buffer.migrate*'
expect_said 'Avoid it: .*Leave out the migrations'
expect_said 'Avoid it: .*In place of a fill'

# The changes leave a valid program valid. These programs make every sort of command.
export STRICT_LOG=$scratch/reports
touch "$STRICT_LOG"
above=:$build/tests/layers/libstrict_layer.so expect 1 with_bugs copy_within_store_recorded_as_read \
  --filter 'endurance.plain.buffer.small' --filter 'endurance.plain.svm_coarse.small' --filter 'aliases.two_names_at_once.*'
expect_said 'Avoid it: Make each copy in two steps'
expect 1 grep . "$STRICT_LOG"

# No waiting mends wrong arithmetic.
expect 1 with_bugs atomic_min_is_max --filter 'fine_grain.atomic.svm_atomics.min'
expect_said '^FAIL: 1 cause in valid programs'
said_nothing_of 'Avoid it'

# A crashed case has evidence too.
expect 1 with_bugs image_fill_reads_past_colour --filter 'images.colour_ends_at_a_page.*.2d'
expect 0 grep -E '"evidence":"[^"]+".*"status":"crash"' out/results.json
