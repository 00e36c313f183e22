#!/usr/bin/env bash
# Installed by cmake, from the .tar.gz and from the .deb, svmcheck does its main job away from the checkout.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/scratch.sh"

[ -n "${SVMCHECK_TEST_ICD:-}" ] || leave_out "the packages, since SVMCHECK_TEST_ICD names no driver."
command -v dpkg-deb >/dev/null || leave_out "the packages, since there is no dpkg-deb."
expect 0 cmake --install "$build" --prefix "$scratch/installed"
expect 0 cpack --config "$build/CPackConfig.cmake" -B packages
mkdir archive
tar -xf packages/svmcheck-*.tar.gz -C archive --strip-components 1
dpkg-deb --extract packages/svmcheck_*.deb debian

# Every link between the files of the manual leads to one.
links_hold() {
  local page link
  while IFS=: read -r page link; do
    [ -e "$(dirname "$page")/${link#](}" ] || { echo "$page: $link" && return 1; }
  done < <(grep -roE --include='*.md' '\]\([^)#:]+[)#]' "$1" | sed 's/[)#]$//')
}

for prefix in installed archive debian/usr; do
  expect 0 ls "$prefix"/share/{man/man1/svmcheck.1,doc/svmcheck/LICENSE,svmcheck/baselines/pocl-7.1.txt}
  expect 1 grep -F "$root" "$prefix/bin/svmcheck"
  expect 0 links_hold "$prefix/share/doc/svmcheck"
  expect 1 grep -vE 'linux-vdso|ld-linux|lib(c|m|dl|pthread)\.so' <(ldd "$prefix/bin/svmcheck")
  expect 0 "$prefix/bin/svmcheck" run --icd "$SVMCHECK_TEST_ICD" --filter '*.doubled_ints.*' --filter 'chase.elements.svm*' \
    --out "$prefix/results"
  expect 0 test -s "$prefix/results/report.html"
done
