# This file is locked. `probe harness upgrade` replaces it. Make the job "checks" a required check.
name: Checks

on: pull_request

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          # --since needs the history back to the merge base.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: lts/*
          cache: npm
      - run: npm ci
      # An edited qa/check.mjs could skip its own check, and a lock can be rewritten along with it.
      - name: Check the lock
        run: node node_modules/probe-kit/dist/cli.js harness check --against node_modules/probe-kit/templates/checks
      - name: Run the tests, and mutate the changed lines
        env:
          BASE: origin/${{ github.base_ref }}
        run: node qa/check.mjs "$BASE"
