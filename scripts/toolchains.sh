# shellcheck shell=bash
# Sourced after packages.sh: builds svmcheck for the systems that are not Linux.

drivers=$(realpath -m "${SVMCHECK_DRIVERS:-${root:?}/build-drivers}")

# need_toolchain windows|macos|android
need_toolchain() {
  local packages=(cmake ninja-build)
  case $1 in
    windows) packages+=(g++-mingw-w64-x86-64-posix) ;;
    macos)
      if [ ! -x "$drivers/zig/bin/zig" ]; then
        command -v micromamba >/dev/null || { echo "zig needs micromamba on the PATH." >&2 && exit 2; }
        micromamba create --yes --quiet --prefix "$drivers/zig" --override-channels -c conda-forge zig=0.15 >/dev/null
      fi
      export PATH=$PATH:$drivers/zig/bin ZIG_GLOBAL_CACHE_DIR=$drivers/zig/cache
      ;;
    android)
      [ -f "${ANDROID_NDK_HOME:-}/build/cmake/android.toolchain.cmake" ] ||
        { echo "ANDROID_NDK_HOME names no NDK." >&2 && exit 2; }
      ;;
  esac
  need_packages "${packages[@]}"
}

# preset_build PRESET FOLDER "TARGET..." [CMAKE_OPTION...]. The output is shown only if it fails.
preset_build() {
  local preset=$1 folder=$2 targets
  read -ra targets <<<"$3"
  mkdir -p "$folder"
  echo "Building in $folder"
  if ! { cmake -S "$root" --preset "$preset" -B "$folder" -G Ninja -DSVMCHECK_SOURCES="$drivers/sources" \
    ${CI:+-DSVMCHECK_WERROR=ON} "${@:4}" &&
    cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}" -- -k 0; } \
    >"$folder/build.log" 2>&1; then
    cat "$folder/build.log" >&2
    echo "The build failed." >&2
    exit 2
  fi
}
