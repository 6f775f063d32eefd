name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, task: check }
          - { runner: ubuntu-24.04, task: test }
          - { runner: ubuntu-24.04, task: "test:gate" }
          - { runner: ubuntu-24.04, task: "test:browser" }
          - { runner: ubuntu-24.04, task: "test:real" }
          - { runner: ubuntu-24.04, task: "test:confinement" }
          - { runner: ubuntu-24.04, task: "test:github" }
          - { runner: macos-15, task: test }
          - { runner: macos-15, task: "test:gate" }
          - { runner: macos-15, task: "test:confinement" }
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - if: runner.os == 'macOS'
        run: brew install tmux
      - if: runner.os == 'Linux' && matrix.task == 'test:confinement'
        uses: ./.github/actions/sandbox
      - if: matrix.task == 'test:real' || matrix.task == 'test:github'
        uses: ./.github/actions/real-clis
      - run: deno task ${{ matrix.task }}

  runners:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: ./.github/actions/sandbox
      # Docker brings its own runc, which Ubuntu's package would conflict with.
      - run: sudo apt-get install -y -qq podman openssh-server busybox-static containernetworking-plugins
      # The tests make namespaces, which takes root.
      - run: sudo env "PATH=$PATH" deno task test:runners
