# Save as .github/workflows/durable-tidy-usage.yml. Replace OWNER, and pin `main` to a commit.
# Set the secret CLOUDFLARE_USAGE_TOKEN to a token with Account Analytics: Read and Workers Scripts: Read, and the
# variable CLOUDFLARE_ACCOUNT_ID unless the Wrangler config has `account_id`.
name: durable-tidy usage

on:
  # Not on the hour, so that the analytics have caught up with the hour that has ended.
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions: {}

jobs:
  usage:
    name: durable-tidy usage
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Outside a pull request, this only puts durable-tidy on the PATH.
      - uses: OWNER/durable-tidy@main
      # Three hours, so that a run that is skipped leaves no gap.
      - name: Look for a runaway
        shell: bash
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_USAGE_TOKEN }}
          CLOUDFLARE_ACCOUNT_ID: ${{ vars.CLOUDFLARE_ACCOUNT_ID }}
        run: durable-tidy usage --hours 3 --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
