# A tag such as v0.1.0 builds and tests the npm packages, attaches them to a GitHub release, and publishes
# them. Run by hand on a branch, it only builds and tests them.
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
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # An old glibc, so that the binary runs on more systems.
    container: node:22-bookworm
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
          name: ${{ matrix.runner }}
          path: packages/durable-tidy-linux-*.tgz
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        if: runner.arch == 'X64'
        with:
          name: launcher
          path: packages/durable-tidy-[0-9]*.tgz
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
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
        run: gh release create "$GITHUB_REF_NAME" ./*.tgz --repo "$GITHUB_REPOSITORY" --generate-notes

  # By trusted publishing: npm takes this job's identity in place of a token. See docs/installing.md.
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
          for tarball in ./durable-tidy-linux-*.tgz ./durable-tidy-[0-9]*.tgz; do
            npm publish "$tarball"
          done
