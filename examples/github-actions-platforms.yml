# Builds svmcheck on Windows, macOS and Arm runners, and runs its own tests and the suites there. It goes into
# .github/workflows/ of svmcheck's repository. GitHub's runners have no GPU: to test one, put your own in `runs-on`.
name: Platforms

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # The libraries come from Debian, so that each system builds the same versions.
  sources:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: scripts/get-sources && tar --dereference -czf sources.tar.gz build-drivers/sources
      - uses: actions/upload-artifact@v4
        with:
          name: sources
          path: sources.tar.gz

  windows-and-macos:
    needs: sources
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: windows-2022
            shell: msys2 {0}
          - runner: macos-15
            shell: bash
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - name: Keep the line ends of the sources
        shell: bash
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: sources
      - if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          install: mingw-w64-ucrt-x86_64-gcc mingw-w64-ucrt-x86_64-cmake mingw-w64-ucrt-x86_64-ninja
      - name: Build
        run: |
          tar -xzf sources.tar.gz
          cmake --preset default -DSVMCHECK_SOURCES="$PWD/build-drivers/sources"
          cmake --build --preset default
      - name: Test svmcheck itself
        run: ctest --test-dir build/tests --output-on-failure --no-tests=error
      # On a runner with no device this step is a warning, and says so. A failing case fails it.
      - name: Run the suites
        run: |
          if build/svmcheck devices; then
            build/svmcheck run --out results
          else
            echo "::warning::This runner has no OpenCL device, so no case has run."
          fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.runner }}
          path: results
          if-no-files-found: ignore

  # Debian 12, for the PoCL that the baselines know.
  arm:
    runs-on: ubuntu-24.04-arm
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Build, and test svmcheck itself
        run: scripts/test --label-regex '^(unit|os|cli)$'
      - name: Run the suites
        run: build/svmcheck run --icd build/pocl-vendors --baseline baselines/arm64-pocl-3.1.txt --out results
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-arm
          path: results
