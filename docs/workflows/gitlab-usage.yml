# Add to .gitlab-ci.yml. Replace OWNER, and pin the ref to a tag.
# Add a pipeline schedule with the pattern `17 * * * *`: not on the hour, so that the analytics have caught up.
# Your other jobs run in that pipeline too, deploys included, unless their rules leave out schedules.
# Set a masked CI/CD variable CLOUDFLARE_USAGE_TOKEN to a token with Account Analytics: Read and
# Workers Scripts: Read, and CLOUDFLARE_ACCOUNT_ID unless the Wrangler config has `account_id`.
durable-tidy-usage:
  image: node:22-bookworm
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    DURABLE_TIDY_URL: https://github.com/OWNER/durable-tidy.git
    DURABLE_TIDY_REF: main
  cache:
    key: durable-tidy-$DURABLE_TIDY_REF
    paths: [.durable-tidy/]
    when: always
  script:
    - |
      if [ ! -x .durable-tidy/durable-tidy ]; then
        sources=$(mktemp -d)
        git clone --quiet --depth 1 --branch "$DURABLE_TIDY_REF" "$DURABLE_TIDY_URL" "$sources"
        without_tokens() { env -u CLOUDFLARE_USAGE_TOKEN -u CLOUDFLARE_API_TOKEN -u GITLAB_TOKEN "$@"; }
        if ! without_tokens "$sources/tools/npm/fetch-binary" .durable-tidy; then
          without_tokens "$sources/tools/run" --version
          install -D "$sources/build/bin/durable-tidy" .durable-tidy/durable-tidy
        fi
        rm -rf "$sources"
      fi
    - set -o pipefail
    # Three hours, so that a run that is skipped leaves no gap.
    - CLOUDFLARE_API_TOKEN=$CLOUDFLARE_USAGE_TOKEN .durable-tidy/durable-tidy usage --hours 3 | tee durable-tidy-usage.txt
  artifacts:
    when: always
    paths: [durable-tidy-usage.txt]
    expire_in: 1 week
