# Releases the tag vVERSION. Started by hand, it builds and tries the archives, and releases nothing.
name: Release

on:
  push:
    tags: [v*]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
          - runner: ubuntu-24.04-arm
          - runner: macos-15
          - runner: macos-15-intel
          - runner: windows-2025
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: scripts/archive dist
      - run: scripts/unpack dist "$RUNNER_TEMP/programs"
      - run: sandbox-matrix smoke --host --yes
      - uses: actions/upload-artifact@v7
        with:
          name: archive-${{ matrix.runner }}
          path: dist
          overwrite: true

  release:
    name: Attest and release
    needs: build
    if: ${{ github.event_name == 'push' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # to make the release
      attestations: write # to store the provenance
      id-token: write # to sign it
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: archive-*
          merge-multiple: true
          path: dist
      - uses: actions/attest-build-provenance@v4
        with:
          subject-path: dist/*.tar.gz
      - run: scripts/release "$TAG" dist
        env:
          TAG: ${{ github.ref_name }}
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
