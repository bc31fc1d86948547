# Save as .github/workflows/durable-tidy-scan.yml. Replace OWNER, and pin `main` to a release's tag or commit.
name: durable-tidy code scanning

on:
  push:
    branches: [main]

permissions: {}

jobs:
  durable-tidy-scan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
      # Only a private repository needs this.
      actions: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/durable-tidy@main
      - run: durable-tidy --format sarif --fail-on never > durable-tidy.sarif
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: durable-tidy.sarif
          category: durable-tidy
