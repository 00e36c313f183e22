# shellcheck shell=bash disable=SC2154 # scripts/test-target sets $root and $build.
# The script for adb, against a stand-in. With an NDK in ANDROID_NDK_HOME, the whole program links too.
# shellcheck source=scripts/toolchains.sh
source "$root/scripts/toolchains.sh"

scripts/test --tests-regex '^through_adb$'
if [ -n "${ANDROID_NDK_HOME:-}" ]; then
  need_toolchain android
  scripts/get-sources
  preset_build android build-android "svmcheck os_tests"
else
  echo "Left out: the build, since ANDROID_NDK_HOME is not set."
fi
