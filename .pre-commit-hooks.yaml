# `always_run`, because pre-commit would skip a commit that only deletes files. `verbose`, because it would hide
# the warning of a hook that lets a commit through unchecked.
- id: durable-tidy
  name: durable-tidy
  description: Stops a commit that adds a Durable Object fault. Takes the released binary, or else builds one, once.
  entry: durable-tidy --staged
  language: node
  pass_filenames: false
  always_run: true
  verbose: true

- id: durable-tidy-system
  name: durable-tidy
  description: The same, with the durable-tidy that is on the PATH.
  entry: >-
    sh -c 'durable-tidy --staged "$@" || if durable-tidy --version >/dev/null 2>&1; then exit 1;
    else echo durable-tidy could not be run, so this commit was not checked >&2; fi' sh
  language: system
  pass_filenames: false
  always_run: true
  verbose: true

- id: durable-tidy-all
  name: durable-tidy (whole project)
  description: Checks the whole project. For `pre-commit run --all-files` in CI, where nothing is staged.
  entry: durable-tidy
  language: node
  pass_filenames: false
  always_run: true
  verbose: true
