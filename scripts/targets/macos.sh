# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# The whole program, and the tests of harness/os, link for Apple silicon. Nothing here can run them.
# shellcheck source=scripts/toolchains.sh
source "$root/scripts/toolchains.sh"

need_toolchain macos
need_packages llvm
scripts/get-sources
folder=build-macos
options=(-DSVMCHECK_WERROR=ON)
if $short; then
  folder+=-quick
  options+=(-DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
fi
preset_build macos "$folder" "svmcheck os_tests" "${options[@]}"
tests/macos/check_executable.sh "$folder/svmcheck"
