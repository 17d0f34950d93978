name: CI

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow the namespaces that keep the agent CLIs offline
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Every check but those under Wine, for which the real Windows below stands
        run: .ci/run
        env:
          SKIP_WINE: 1

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo test --locked --no-fail-fast
      - run: cargo test --locked --test cli -- --ignored guards_hold_in_zsh
      - run: tests/npm/unix target/debug/hookmigrate

  windows:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo test --locked --no-fail-fast
      - name: Run the entries in Windows PowerShell 5.1
        run: cargo test --locked --test cli -- entries without_the_bridge
        env:
          TEST_POWERSHELL: powershell
      - name: Install by npm, and start it in Windows PowerShell under the Restricted policy
        run: |
          npm install --global "$(npm/pack target/debug/hookmigrate.exe win32 x64)"
          powershell -NoProfile -ExecutionPolicy Restricted -Command 'hookmigrate --version'
          npm uninstall --global hookmigrate
          if command -v hookmigrate; then exit 1; fi
