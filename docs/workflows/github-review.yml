# Save as .github/workflows/durable-tidy.yml. Replace OWNER, and pin `main` to a commit.
name: durable-tidy

on:
  pull_request:
  # This only builds durable-tidy, into a cache that every pull request can use.
  push:
    branches: [main]

permissions: {}

# Two runs at once could both post the same comment.
concurrency:
  group: durable-tidy-${{ github.ref }}

jobs:
  review:
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
      # GitHub asks this for resolving a thread. With `read`, a fixed thread is marked, but stays open.
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/durable-tidy@main
