# Builds and tests on each system, publishes the studio from main to GitHub Pages, and attaches the packages to the
# release of a tag such as v1.0.0.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  # GitHub sets CI, so in every job a test that cannot find its VM fails instead of being skipped.
  linux:
    runs-on: ubuntu-latest
    container: debian:12 # the oldest system that the packages should run on
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git # without git, the checkout is no repository
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: .ci/run
      - name: Pack the program, for every kind of GPU
        run: |
          cmake -B build -U CMAKE_CUDA_ARCHITECTURES
          cmake --build build --target kibble
          cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with: { name: kibble-linux, path: packages/kibble* }

  cross:
    strategy:
      matrix:
        system: [windows, arm64]
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: scripts/cross_test.sh ${{ matrix.system }}
      - run: cpack --config build-${{ matrix.system }}/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with: { name: "kibble-${{ matrix.system }}", path: packages/kibble* }

  # Wine is not Windows, so the package is also tried on the real thing.
  windows:
    needs: cross
    runs-on: windows-latest
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: kibble-windows }
      - run: node turbowarp/install.js
      - run: |
          7z e kibble-*.zip kibble.exe -r
          ./kibble.exe train --data fixtures/texts/stories.txt --steps 20 -o "내 모델"
          ./kibble.exe build "내 모델/model.safetensors" -o story.sb3
          ./kibble.exe verify story.sb3 "내 모델/model.safetensors"

  macos:
    runs-on: macos-15
    continue-on-error: true # A release does not depend on macOS, where kibble is untested.
    steps:
      - uses: actions/checkout@v4
      - run: >-
          brew install ninja cli11 dylibbundler eigen expat fmt googletest highway libmd libzip nlohmann-json
          pcre2 simdjson utf8cpp utf8proc yaml-cpp
      - run: node turbowarp/install.js
      - run: cmake -B build -G Ninja && cmake --build build
      - run: ctest --test-dir build --output-on-failure
      - name: Pack the program with its libraries
        run: |
          cmake --install build --strip --prefix kibble
          dylibbundler -b -cd -x kibble/bin/kibble -d kibble/lib -p @executable_path/../lib/
          kibble/bin/kibble selftest
          mkdir packages
          tar -czf "packages/kibble-macOS-$(uname -m).tar.gz" kibble
      - uses: actions/upload-artifact@v4
        with: { name: kibble-macos, path: packages/kibble* }

  studio:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/studio.sh --build kibble-studio
      - run: mkdir packages && zip -qr packages/kibble-studio.zip kibble-studio
      - uses: actions/upload-artifact@v4
        with: { name: kibble-studio, path: packages/kibble* }
      - uses: actions/upload-pages-artifact@v3
        with: { path: kibble-studio }

  pages:
    if: github.ref == 'refs/heads/main'
    needs: [linux, studio]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [linux, cross, windows, macos, studio]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: packages, pattern: kibble-*, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
