name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, os: linux, cpu: x64 }
          - { runner: ubuntu-24.04-arm, os: linux, cpu: arm64 }
          - { runner: macos-15, os: darwin, cpu: arm64 }
          - { runner: macos-15-intel, os: darwin, cpu: x64 }
          - { runner: windows-2025, os: win32, cpu: x64, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PROGRAM: hookmigrate${{ matrix.ending }}
      SYSTEM: ${{ matrix.os }}
      CPU: ${{ matrix.cpu }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - if: matrix.os != 'win32'
        run: cargo test --locked
      - run: |
          program=$(npm/build)
          npm/pack "$program" "$SYSTEM" "$CPU"
          cp "$program" LICENSE-* dist/NOTICES "$RUNNER_TEMP"
          tar -czf "dist/hookmigrate-$SYSTEM-$CPU.tar.gz" -C "$RUNNER_TEMP" "$PROGRAM" LICENSE-APACHE LICENSE-MIT NOTICES
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}-${{ matrix.cpu }}
          path: dist/hookmigrate-*

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum hookmigrate-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes hookmigrate-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
