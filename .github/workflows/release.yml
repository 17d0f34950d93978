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
      - run: cargo test --locked
      - name: Pack the single tarball, the platform's package and the archive
        run: |
          program=$(npm/build)
          mkdir archive
          export NOTICES=$PWD/archive/NOTICES
          npm/notices > "$NOTICES"
          npm/pack "$program" "$SYSTEM" "$CPU"
          npm/pack --platform "$program" "$SYSTEM" "$CPU"
          cp "$program" LICENSE-* archive
          tar -czf "dist/hookmigrate-$SYSTEM-$CPU.tar.gz" -C archive "$PROGRAM" LICENSE-APACHE LICENSE-MIT NOTICES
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
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: dist
      - name: Pack the package that depends on each platform's
        run: npm/pack --main
      - run: sha256sum hookmigrate-* > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes hookmigrate-* SHA256SUMS
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
