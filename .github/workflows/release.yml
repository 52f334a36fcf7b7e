# A tag such as v0.1.0 builds the wheels, the binaries and the crate, and drafts a GitHub release of them.
# Nothing goes to PyPI or crates.io, where the name is not this project's.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag, both crates and the changelog agree
        if: github.ref_type == 'tag'
        run: |
          for manifest in Cargo.toml python/Cargo.toml; do
            grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" "$manifest"
          done
          grep "^## .*${GITHUB_REF_NAME#v}" CHANGELOG.md
      - run: rustup update stable
      - run: .ci/release wheel crate cargo-git pip-git
      - uses: actions/upload-artifact@v4
        with:
          name: crate
          path: dist/*.crate

  build:
    strategy:
      fail-fast: false
      matrix:
        # What is built on an older Linux runs on the newer ones.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - run: rustup update stable
      - name: Build
        run: |
          pip install "maturin>=1.9.4,<2"
          maturin build --release --out dist
          cargo install --locked --path . --root installed
      - name: Run both on a document that a child process reads
        run: |
          pip install dist/*.whl
          cp examples/observatory.txt story.md
          installed/bin/t2t extract story.md -o binary.jsonl
          t2t extract story.md -o wheel.jsonl
          grep "two comets" binary.jsonl
          cmp binary.jsonl wheel.jsonl
      - name: Pack the binary
        run: |
          cp LICENSE-* installed/bin/
          cp weights/README.md installed/bin/LICENSE-WEIGHTS.md
          tar -czf "dist/t2t-$(rustc --print host-tuple).tar.gz" -C installed/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*

  draft:
    if: github.ref_type == 'tag'
    needs: [check, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release, with the newest section of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk '/^## / { sections++; next } sections == 1' CHANGELOG.md > notes.md
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file notes.md dist/*
