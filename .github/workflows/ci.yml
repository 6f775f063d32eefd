name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        task: [check, test, "test:browser", "test:real"]
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      # The provider CLIs come from npm, and run on Node.
      - if: matrix.task == 'test:real'
        uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: deno task ${{ matrix.task }}
