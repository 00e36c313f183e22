# shellcheck shell=bash disable=SC2154 # The script that sources this sets $root and $drivers.
# Sourced for the Linux targets i386, arm64 and armhf. Each has a Debian system with PoCL, which svmcheck is built
# against and runs in.

# cross_build ARCH OPTIMISED makes the system, builds, and sets $svmcheck. Unoptimised, it takes less than half the time.
cross_build() {
  local arch=$1 type=Release triple
  case $arch in
    i386) triple=i686-linux-gnu build=$root/build-i386 ;;
    arm64) triple=aarch64-linux-gnu build=$root/build-aarch64 ;;
    armhf) triple=arm-linux-gnueabihf build=$root/build-armhf ;;
  esac
  "$2" || type=None build+=-quick
  svmcheck=$build/svmcheck

  need_packages make cmake clang lld
  "$root/scripts/chroot" make "debian-$arch" --arch "$arch" --extract pocl-opencl-icd ocl-icd-libopencl1 \
    opencl-c-headers libstdc++-12-dev libgtest-dev libboost-program-options1.74-dev libpugixml-dev nlohmann-json3-dev \
    libfmt-dev
  cmake -S "$root" -B "$build" --toolchain "$root/cmake/debian-system.cmake" --no-warn-unused-cli \
    -DSVMCHECK_SYSTEM="$drivers/debian-$arch" -DSVMCHECK_TRIPLE="$triple" -DCMAKE_BUILD_TYPE="$type" \
    -DBUILD_TESTING=OFF -DSVMCHECK_WERROR=ON -DSVMCHECK_PRECOMPILE=ON >/dev/null
  build_svmcheck svmcheck
}

# cross_run ARCH ARGUMENT... runs that svmcheck in the system, with PoCL's kernels kept from run to run.
cross_run() {
  mkdir -p "$drivers/debian-$1.kernels"
  env -u OCL_ICD_VENDORS -u OCL_ICD_FILENAMES POCL_CACHE_DIR="$drivers/debian-$1.kernels" \
    "$root/scripts/chroot" enter "debian-$1" "$svmcheck" "${@:2}"
}

# What --short runs: data across pages on each family of memory, pointers in memory, a known crash and a known hang.
short_selection=(--filter 'map.partial_write_keeps_neighbours.*' --filter 'transfer.copy.*' --exclude '*.past_*mib'
  --filter 'chase.equal_layout.*' --filter 'host_ptr.host_memory.*' --filter 'errors.svm_alloc.*'
  --filter 'transfer.copy_rectangle.sub_buffer.padded_2d' --filter 'errors.behind_failed_event.buffer.map.failed_event')

# cross_gate ARCH BASELINE runs the cases against it: all of the default run, unless $short.
cross_gate() {
  local selection=(--whole)
  # With one core a CPU device cannot be split, and the baselines know these cases to pass.
  [ "$(nproc --all)" -gt 1 ] || selection=(--exclude 'multi.*' --exclude 'device_address.one_per_device.*')
  if $short; then selection=("${short_selection[@]}"); fi
  cross_run "$1" run --baseline "$root/baselines/$2" --out "$build/results" "${selection[@]}"
}
