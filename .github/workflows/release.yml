# A tag such as v0.1.0 builds and tests the packages on each platform, attaches them to a GitHub release, and
# publishes them. Run by hand on a branch, it only builds and tests them.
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
      fail-fast: false
      matrix:
        include:
          # The container has an old glibc, so that the binary runs on more systems.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "node:22-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "node:22-bookworm" }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      # The default is the runner's own minor version.
      MACOSX_DEPLOYMENT_TARGET: "15.0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Build and test
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          tools/test unit hooks packages
      - name: Pack
        run: node tools/npm/pack.mjs build packages
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: packages/durable-tidy-${{ matrix.platform }}-*.tgz
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        if: matrix.platform == 'linux-x64'
        with:
          name: launcher
          path: packages/durable-tidy-[0-9]*.tgz
          if-no-files-found: error

  # What is the same for every platform.
  bundle:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: packages
          merge-multiple: true
      - name: Pack the standalone tarball and the VS Code extension
        run: |
          node tools/npm/standalone.mjs packages bundles
          tools/vscode/package bundles
      - uses: actions/upload-artifact@v6
        with:
          name: bundles
          path: bundles
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" ./*.tgz ./*.vsix --repo "$GITHUB_REPOSITORY" --generate-notes

  # By trusted publishing: npm takes this job's identity in place of a token. See docs/releasing.md.
  publish:
    if: vars.PUBLISH_TO_NPM == 'true'
    needs: release
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      # Trusted publishing needs npm 11.5.1 or later.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          check-latest: true
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish to npm, the launcher last
        run: |
          for tarball in ./durable-tidy-{darwin,linux}-*.tgz ./durable-tidy-[0-9]*.tgz; do
            npm publish "$tarball"
          done
