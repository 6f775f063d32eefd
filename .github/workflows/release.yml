name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    # Each binary is built where it can run, so that the end-to-end suite tests what is published.
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
      LMCTL_BIN: dist/lmctl-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - if: runner.os == 'macOS'
        run: brew install tmux
      - run: deno task compile --target "$TARGET"
      - name: Check that the tag is the version
        run: test "$("$LMCTL_BIN" --version)" = "lmctl ${GITHUB_REF_NAME#v}"
      - run: deno task test
      - run: deno task test:gate
      - run: deno task test:distribution
      - run: deno task test:faults
      - name: Pack
        run: |
          mv "$LMCTL_BIN" dist/lmctl
          tar -czf "lmctl-$TARGET.tar.gz" -C dist lmctl LICENSES.txt
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: lmctl-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task bundle
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Publish with checksums
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum lmctl* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes lmctl* SHA256SUMS
