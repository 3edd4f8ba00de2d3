# A tag such as v0.1.0 makes a draft release with an archive and a wheel for each platform, and bundles for Claude Desktop.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, policy: "2014" }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, policy: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, policy: "2014" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, policy: musllinux_1_2 }
          - { os: macos-15, target: aarch64-apple-darwin, policy: "off", bundle: darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin, policy: "off", bundle: darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, policy: "off", bundle: win32 }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc, policy: "off", bundle: win32 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.policy }}
          args: --release --locked --out wheels
      - name: Make an archive of the wheel's programs
        env:
          TARGET: ${{ matrix.target }}
        run: |
          name="cli2mcp-$TARGET"
          mkdir -p dist "$name"/{bin,man,completions}
          python -m zipfile --extract wheels/*.whl unpacked
          cp unpacked/*.data/scripts/* "$name/bin"
          chmod +x "$name"/bin/*
          scripts/smoke-test "$name/bin" "$name"
          cp LICENSE README.md "$name"
          cp wheels/*.whl dist
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - name: Make the bundle
        if: matrix.bundle
        env:
          TARGET: ${{ matrix.target }}
          PLATFORM: ${{ matrix.bundle }}
        run: |
          npm install --global @anthropic-ai/mcpb@2.1.2
          python scripts/make-bundle "cli2mcp-$TARGET"/bin/cli2mcp* "$PLATFORM" "dist/cli2mcp-$TARGET.mcpb"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Check that the tag names this version
        run: ls click2mcp_rs-"${GITHUB_REF_NAME#v}"-*.whl
      - run: sha256sum -- *.whl cli2mcp-* > SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
