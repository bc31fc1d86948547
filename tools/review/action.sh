#!/usr/bin/env bash
# The steps of action.yml: name, install or review.
set -euo pipefail
folder=$RUNNER_TEMP/durable-tidy

case $1 in
name)
  # An action is unpacked without its history, so its files identify it.
  sources=$(cd "$GITHUB_ACTION_PATH" &&
    find . \( -name .git -o -name build -o -name node_modules \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
  printf '%s\n' "folder=$folder" "key=durable-tidy-${ImageOS:-linux}-$(uname -m)-${sources:0:16}" >>"$GITHUB_OUTPUT"
  ;;
install)
  if [[ ! -x $folder/durable-tidy ]]; then
    "$GITHUB_ACTION_PATH/tools/run" --version
    install -D "$GITHUB_ACTION_PATH/build/bin/durable-tidy" "$folder/durable-tidy"
  fi
  echo "$folder" >>"$GITHUB_PATH"
  ;;
review)
  read -r -a arguments <<<"${ARGS//$'\n'/ }"
  exec "$folder/durable-tidy" review "${arguments[@]}"
  ;;
esac
