# Mutation testing for each pull request. Copy this file to .github/workflows/mutation.yml, in a project that has
# probe-kit among its devDependencies, and make the job "merge" a required check.
name: Mutation testing

on: pull_request

permissions:
  contents: read

concurrency:
  group: mutation-${{ github.ref }}
  cancel-in-progress: true

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          # --since needs the history back to the merge base.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      # probe validates each cached verdict against its inputs, so an older cache is safe to restore.
      - uses: actions/cache@v5
        with:
          path: .probe/local/cache
          key: probe-${{ runner.os }}-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: probe-${{ runner.os }}-${{ matrix.shard }}-
      - name: Test this shard's mutants
        env:
          BASE: origin/${{ github.base_ref }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: npx --no-install probe mutate --since "$BASE" --shard "$SHARD" --out "$RUNNER_TEMP/shard"
      - uses: actions/upload-artifact@v6
        with:
          name: mutation-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard/mutation.json
          if-no-files-found: error
          overwrite: true
          retention-days: 7

  merge:
    needs: shard
    # A skipped job counts as a passed check, so this one also runs after a shard fails, and then fails itself.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v7
        with:
          pattern: mutation-shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge the shards, annotate and gate
        run: npx --no-install probe merge "$RUNNER_TEMP/shards" --out "$RUNNER_TEMP/report" --format markdown,github
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$RUNNER_TEMP/report/mutation.md" ]; then
            cat "$RUNNER_TEMP/report/mutation.md" >> "$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: mutation-report
          path: ${{ runner.temp }}/report
          if-no-files-found: ignore
          overwrite: true
