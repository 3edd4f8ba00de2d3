name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: "22"
      - uses: mamba-org/setup-micromamba@v3
      - name: Let tests make network namespaces of their own
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # Most end-to-end tests need Linux. These run the unit tests, and those of what differs between systems.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest, windows-11-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: "22"
      - run: cargo build --locked --workspace --bins --examples
      - run: scripts/smoke-test target/debug
      - run: cargo test --locked --workspace --lib
      - run: python -m pip install --constraint tests/requirements.txt click pytest
      - run: mkdir -p target/test-tools && cp tests/package.json target/test-tools && cd target/test-tools && npm install --ignore-scripts
      - run: python -m pytest tests/test_systems.py
