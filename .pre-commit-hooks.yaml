# `always_run`, because pre-commit would skip a commit that only deletes files.
- id: durable-tidy
  name: durable-tidy
  description: Stops a commit that adds a Durable Object fault. Builds durable-tidy from source, once.
  entry: durable-tidy --staged
  language: node
  pass_filenames: false
  always_run: true

- id: durable-tidy-system
  name: durable-tidy
  description: The same, with the durable-tidy that is on the PATH.
  entry: durable-tidy --staged
  language: system
  pass_filenames: false
  always_run: true

- id: durable-tidy-all
  name: durable-tidy (whole project)
  description: Checks the whole project. For `pre-commit run --all-files` in CI, where nothing is staged.
  entry: durable-tidy
  language: node
  pass_filenames: false
  always_run: true
