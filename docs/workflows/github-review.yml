# Save as .github/workflows/durable-tidy.yml. Replace OWNER, and pin `main` to a release's tag or commit.
name: durable-tidy

on:
  pull_request:
  # Away from a release, this builds durable-tidy into a cache that every pull request can use.
  push:
    branches: [main]

permissions: {}

# Two runs at once could both post the same comment.
concurrency:
  group: durable-tidy-${{ github.ref }}

jobs:
  review:
    # Required checks go by name. So this one is not named as one of yours might be, and a push, which reviews
    # nothing, does not report under it.
    name: ${{ github.event.pull_request && 'durable-tidy' || 'durable-tidy build' }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
      # A fixed thread is marked, but stays open. `write` resolves it, but also lets this job push and merge.
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/durable-tidy@main
