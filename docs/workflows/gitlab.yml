# Add to .gitlab-ci.yml. Replace OWNER, and pin the ref to a tag.
# Set a masked CI/CD variable GITLAB_TOKEN to a project access token with the Developer role and the `api` scope.
# Clear "Protect variable", which is on by default and keeps the token from the branches of merge requests.
durable-tidy:
  image: node:22-bookworm
  # GitLab makes no pipeline of `.post` jobs alone, so this job only joins the pipelines that you have. In one of
  # its own, it could satisfy "Pipelines must succeed" while your tests fail. Remove this only if you have no other job.
  stage: .post
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # The default branch too: Code Quality compares a merge request with the report of its target.
    - if: $CI_COMMIT_BRANCH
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
        if ! env -u GITLAB_TOKEN "$sources/tools/npm/fetch-binary" .durable-tidy; then
          env -u GITLAB_TOKEN "$sources/tools/run" --version
          install -D "$sources/build/bin/durable-tidy" .durable-tidy/durable-tidy
        fi
        rm -rf "$sources"
      fi
    - .durable-tidy/durable-tidy --format gitlab --fail-on never > gl-code-quality-report.json
    # A branch pipeline names its merge requests as "group/project!7,group/project!9".
    - |
      request=$CI_MERGE_REQUEST_IID
      first=${CI_OPEN_MERGE_REQUESTS%%,*}
      if [ -z "$request" ] && [ "${first%!*}" = "$CI_PROJECT_PATH" ]; then request=${first##*!}; fi
    # `review` only logs that it cannot post. A fork has no token, and is let off.
    - |
      if [ -n "$request" ] && [ "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" = "$CI_PROJECT_ID" ]; then
        if [ -z "$GITLAB_TOKEN" ]; then
          echo "GITLAB_TOKEN is not set, or is a protected variable, so nothing can be posted." >&2
          exit 2
        elif ! echo "PRIVATE-TOKEN: $GITLAB_TOKEN" | curl -fsS --retry 3 -H @- -o /dev/null "$CI_API_V4_URL/user"; then
          echo "GitLab did not accept GITLAB_TOKEN, so nothing can be posted. Has it expired?" >&2
          exit 2
        fi
      fi
    # Opening a merge request starts no new branch pipeline, so a branch that has none yet is judged too.
    - |
      if [ -n "$request" ]; then
        .durable-tidy/durable-tidy review --merge-request "$request" --head "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      elif [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ] && [ "$CI_COMMIT_REF_PROTECTED" != true ]; then
        git fetch --quiet origin "$CI_DEFAULT_BRANCH"
        .durable-tidy/durable-tidy review --dry-run --base "$(git rev-parse FETCH_HEAD)"
      fi
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
