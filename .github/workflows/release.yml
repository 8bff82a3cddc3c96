# On a tag: a GitHub release with a binary and a wheel for each system, and the studio on Pages.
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
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable --no-self-update
      - run: .ci/release

  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, system: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, system: linux-aarch64 }
          - { runner: macos-15, system: macos-aarch64 }
          - { runner: windows-2025, system: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable --no-self-update
      - run: packaging/build-wheel
      - name: Take the binary out of the wheel, try it, and pack it with its licences
        env:
          NAME: flamereel-${{ github.ref_name }}-${{ matrix.system }}
        run: |
          python -m zipfile -e target/wheels/*.whl unpacked
          mkdir "$NAME" dist
          cp unpacked/*.data/scripts/flamereel* LICENSE-* assets/font/OFL.txt "$NAME"
          chmod +x "$NAME"/flamereel*
          "$NAME"/flamereel demo
          tar -czf "dist/$NAME.tar.gz" "$NAME"
          cp target/wheels/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.system }}
          path: dist

  release:
    needs: [check, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." ./*
        env:
          GH_TOKEN: ${{ github.token }}

  studio:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update && rustup target add wasm32-unknown-unknown
      - run: web/build
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/studio
      - id: pages
        uses: actions/deploy-pages@v4
