# Gates a driver on self-hosted runners, in two shards. The runners have the driver under test and svmcheck's .deb;
# the repository has the baseline, made with: svmcheck baseline RESULTS --out svmcheck-baseline.txt
name: OpenCL driver gate

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: [self-hosted, linux]
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      # The verdict is the next job's. The baseline here only spares the time of retrying known failures.
      - name: Run
        run: |
          svmcheck run --shard ${{ matrix.shard }}/2 --baseline svmcheck-baseline.txt --out part || [ $? -ne 2 ]
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.shard }}
          path: part/results.json
          if-no-files-found: error

  gate:
    needs: shard
    # A skipped job counts as a passed check, so this one runs after a failed shard too, and misses it.
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
      - name: Judge
        run: |
          svmcheck merge parts/* --out results
          svmcheck compare svmcheck-baseline.txt results --whole --out results
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: svmcheck-report
          path: results
