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
    # The container's glibc is the oldest that the binary runs on.
    container: node:20-bookworm
    steps:
      - uses: actions/checkout@v4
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
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: packages/durable-tidy-linux-*.tgz
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: runner.arch == 'X64'
        with:
          name: launcher
          path: packages/durable-tidy-[0-9]*.tgz
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" ./*.tgz --repo "$GITHUB_REPOSITORY" --generate-notes
      - name: Publish to npm, the launcher last
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -z "$NPM_TOKEN" ]; then
            echo "::notice::There is no NPM_TOKEN secret, so the packages are only attached to the release."
            exit 0
          fi
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./durable-tidy-linux-*.tgz ./durable-tidy-[0-9]*.tgz; do
            npm publish "$tarball"
          done
