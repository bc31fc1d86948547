#!/usr/bin/env bash
# The steps of action.yml: fetch, install or review.
set -euo pipefail
folder=$RUNNER_TEMP/durable-tidy

case $1 in
fetch)
  if [[ ${RUNNER_OS:-} == Windows ]]; then
    echo "::error::durable-tidy has no binary for Windows. Run this job on a Linux or macOS runner."
    exit 2
  fi
  "$GITHUB_ACTION_PATH/tools/npm/fetch-binary" "$folder" "${ACTION_REPOSITORY:+$GITHUB_SERVER_URL/$ACTION_REPOSITORY}" && exit
  sources=$("$GITHUB_ACTION_PATH/tools/npm/identify-sources")
  printf '%s\n' "folder=$folder" "key=durable-tidy-${ImageOS:-$(uname -s)}-$(uname -m)-$sources" >>"$GITHUB_OUTPUT"
  ;;
install)
  if [[ ! -x $folder/durable-tidy ]]; then
    "$GITHUB_ACTION_PATH/tools/run" --version
    mkdir -p "$folder"
    cp "$GITHUB_ACTION_PATH/build/bin/durable-tidy" "$folder"
  fi
  echo "$folder" >>"$GITHUB_PATH"
  ;;
review)
  read -r -a arguments <<<"${ARGS//$'\n'/ }"
  # To the bash of macOS, an empty array is unset.
  exec "$folder/durable-tidy" review ${arguments[@]+"${arguments[@]}"}
  ;;
esac
