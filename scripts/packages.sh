# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${SVMCHECK_BUILD:-$root/build}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo. As root, run: $*" >&2
    exit 2
  fi
}

# Installs those of the named Debian packages that are missing, and says so.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed for you. It needs the likes of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing missing packages: ${missing[*]}"
  # apt refuses to run twice at once, and .ci/run runs two of these scripts side by side.
  local one_at_a_time=(flock --close /var/lib/dpkg)
  as_root "${one_at_a_time[@]}" apt-get update -qq
  as_root "${one_at_a_time[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
  local packages=(g++ make cmake opencl-c-headers libgtest-dev libboost-program-options-dev nlohmann-json3-dev
    libpugixml-dev libfmt-dev)
  # A vendor's own loader is left in place.
  [[ $(PATH=$PATH:/sbin ldconfig -p) == *libOpenCL.so.1* ]] || packages+=(ocl-icd-libopencl1)
  need_packages "${packages[@]}"
}

# Builds the named target. The output is shown only if it fails.
build_svmcheck() {
  local log=$build/build.log jobs
  jobs=$(nproc)
  mkdir -p "$build"
  echo "Building in $build (a few minutes the first time)"
  if ! { cmake -S "$root" -B "$build" ${CI:+-DSVMCHECK_WERROR=ON} &&
    cmake --build "$build" --parallel $((jobs < 8 ? jobs : 8)) --target "$1"; } >"$log" 2>&1; then
    cat "$log" >&2
    echo "The build failed." >&2
    exit 2
  fi
}

# For the page's lint and browser tests only.
need_node() {
  command -v npm >/dev/null || need_packages nodejs npm
  (cd "$root" && flock package.json sh -c '[ -d node_modules ] || npm ci --silent --no-audit --no-fund')
}
