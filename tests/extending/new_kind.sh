#!/bin/bash
# A kind that is one file and one word in the list shows everywhere. Usage: new_kind.sh FOLDER_OF_THE_EXTENDED SVMCHECK
# shellcheck source=tests/drivers/scratch.sh
. "$(dirname "$0")/../drivers/scratch.sh"
[ -n "${SVMCHECK_TEST_ICD:-}" ] || leave_out "no driver is named"
driver=(--icd "$SVMCHECK_TEST_ICD")

expect 0 svmcheck_extended devices "${driver[@]}"
expect_said 'memory_kinds +buffer pinned '

expect 0 svmcheck_extended run "${driver[@]}" --out out --filter 'map.after_fill.pinned.*' \
  --filter transfer.write.pinned.whole
expect_said 'map +2/2'
expect_said 'transfer +1/1'
expect 0 grep -F '>Pinned buffer</th>' out/report.html

expect 0 svmcheck_extended measure "${driver[@]}" --out costs --filter host.pinned
expect 0 grep -E '<text[^>]*>pinned<' costs/report.html

printf 'svmcheck-sequence 1\n1 alloc kind=pinned size=64 key=1\n2 check memory=1 size=64\nend\n' >sequence.txt
expect 0 svmcheck_extended explore "${driver[@]}" --replay sequence.txt --out explored
expect_said PASS
expect 2 "$2" explore "${driver[@]}" --replay sequence.txt --out explored

# A svmcheck that does not know the kind shows it by its name.
expect 0 "$2" report out --out page.html
expect 0 grep -F '>pinned</th>' page.html
