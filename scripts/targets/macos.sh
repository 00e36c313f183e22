# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $short.
# The whole program, and the tests of harness/os, link for Apple silicon. Nothing here can run them.
# shellcheck source=scripts/toolchains.sh
source "$root/scripts/toolchains.sh"

need_toolchain macos
need_packages llvm
scripts/get-sources
preset_build macos build-macos "svmcheck os_tests" -DSVMCHECK_WERROR=ON
tests/macos/check_executable.sh build-macos/svmcheck
