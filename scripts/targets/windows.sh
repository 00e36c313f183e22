# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root, $build and $short.
# svmcheck.exe under Wine: its own tests, and the suites on this machine's PoCL, beside those of the Linux build.
# shellcheck source=scripts/toolchains.sh
source "$root/scripts/toolchains.sh"

folder=$root/build-windows
if $short; then folder+=-quick; fi
export WINEPREFIX=$folder/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=d' LC_ALL=C.UTF-8
unset DISPLAY OCL_ICD_VENDORS OCL_ICD_FILENAMES OPENCL_LAYERS

# Wine's server is kept, since it would otherwise start anew for each command, and hold that command's output open.
prepare_wine() {
  need_packages wine wine64 pocl-opencl-icd python3 python3-jsonschema
  mkdir -p "$WINEPREFIX"
  wineserver --persistent || true
  wineboot --init
  wine winecfg /v win10
}

need_toolchain windows
if $short; then need_packages clang lld llvm; fi
scripts/get-sources
mkdir -p "$folder"
prepare_wine >"$folder/wine.log" 2>&1 </dev/null &
preparing=$!
# It ends the processes of this prefix, and no others.
trap 'wait; wineserver --kill 2>/dev/null || true' EXIT
if $short; then
  preset_build windows "$folder" "svmcheck os_tests forwarder" --toolchain "$root/cmake/windows-clang.cmake" \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DSVMCHECK_WERROR=ON
else
  preset_build windows "$folder" all -DSVMCHECK_WERROR=ON
fi
wait "$preparing" || { cat "$folder/wine.log" >&2 && exit 2; }

echo "== svmcheck.exe needs only Windows' own libraries (at $SECONDS s)"
x86_64-w64-mingw32-objdump --private-headers "$folder/svmcheck.exe" | awk '
  /DLL Name/ { ++seen; if (tolower($3) !~ /^(advapi32|kernel32|msvcrt)\.dll$/) { print; bad = 1 } }
  END { exit bad || !seen }'

echo "== its own tests (at $SECONDS s)"
# shellcheck disable=SC2016 # The file expands them.
printf '#!/bin/sh\nexec wine "${0%%/*}/svmcheck.exe" "$@"\n' >"$folder/svmcheck"
chmod +x "$folder/svmcheck"
export SVMCHECK=$folder/svmcheck SVMCHECK_FORWARDER=$folder/tests/windows/forwarder.dll
if $short; then
  wine "$folder/tests/os/os_tests.exe" --gtest_brief=1
  /usr/bin/python3 -B tests/windows/test_under_wine.py Isolation Journal Drivers
else
  ctest --test-dir "$folder/tests" --output-on-failure --no-tests=error
  /usr/bin/python3 -B tests/windows/test_under_wine.py
fi

echo "== the suites (at $SECONDS s)"
if $short; then
  # SVM and host pointers, callbacks, a known wrong code and a known crash.
  "$SVMCHECK" run --icd "$SVMCHECK_FORWARDER" --baseline baselines/pocl-3.1.txt --out "$folder/results" \
    --filter 'map.partial_write_keeps_neighbours.*' --filter 'host_ptr.host_memory.*' --filter 'svm.free_callback.*' \
    --filter 'chase.elements.svm*' --filter 'errors.svm_alloc.*' --filter 'transfer.copy_rectangle.sub_buffer.padded_2d'
else
  need_build_packages
  build_svmcheck svmcheck
  /usr/bin/python3 -B tests/windows/agreement.py "$build/svmcheck" "$folder"
fi
