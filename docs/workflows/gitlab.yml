# Add to .gitlab-ci.yml. Replace OWNER, and pin the ref to a tag.
# Set a masked CI/CD variable GITLAB_TOKEN to a project access token with the Developer role and the `api` scope.
durable-tidy:
  image: node:22-bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Code Quality compares a merge request with the report of its target branch.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Two runs at once could both post the same comment.
  resource_group: durable-tidy-$CI_COMMIT_REF_SLUG
  variables:
    GIT_DEPTH: "0"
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
        env -u GITLAB_TOKEN "$sources/tools/run" --version
        install -D "$sources/build/bin/durable-tidy" .durable-tidy/durable-tidy
        rm -rf "$sources"
      fi
    - .durable-tidy/durable-tidy --format gitlab --fail-on never > gl-code-quality-report.json
    - if [ -n "$CI_MERGE_REQUEST_IID" ]; then .durable-tidy/durable-tidy review; fi
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
