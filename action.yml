name: durable-tidy
description: Comments on the Durable Object faults that a pull request introduces, and puts durable-tidy on the PATH.
branding:
  icon: clock
  color: orange

inputs:
  token:
    description: The token to post with.
    default: ${{ github.token }}
  args:
    description: More arguments for `durable-tidy review`, separated by white space.
    default: ""
  working-directory:
    description: The folder to review.
    default: .

runs:
  using: composite
  steps:
    - name: Take the released binary, or name the build
      id: build
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/tools/review/action.sh" fetch'
    # Not actions/cache, which saves nothing when the review fails the job.
    - name: Restore the build
      id: restore
      if: steps.build.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.build.outputs.folder }}
        key: ${{ steps.build.outputs.key }}
    - name: Install durable-tidy
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/review/action.sh" install'
    - name: Save the build
      if: steps.build.outputs.key && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.build.outputs.folder }}
        key: ${{ steps.build.outputs.key }}
    - name: Review the pull request
      if: github.event.pull_request
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/tools/review/action.sh" review'
