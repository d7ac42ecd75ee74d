name: knockon
description: Report what else a pull request touches, as annotations and as one comment that stays up to date.

inputs:
  fail-on:
    description: What fails the step, such as `must-update` or `must-update,breaking`. Empty never fails.
    default: ""
  arguments:
    description: More arguments for `knockon diff`, separated by spaces or line breaks.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  always-comment:
    description: Whether to comment even if there is nothing to do.
    default: "false"
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token posts as. Only its comments are ever edited.
    default: github-actions[bot]

outputs:
  json:
    description: The path of the JSON result.
    value: ${{ runner.temp }}/knockon.json

runs:
  using: composite
  steps:
    - name: Install knockon, unless it is on the PATH
      shell: bash
      env:
        # It is empty for an action in the workflow's own repository, which is then built as it is checked out.
        REPOSITORY: ${{ github.action_repository }}
      run: |
        command -v knockon && exit
        bash "$GITHUB_ACTION_PATH/../../../scripts/install.sh" "${REPOSITORY:+$GITHUB_SERVER_URL/$REPOSITORY}" "$RUNNER_TEMP/knockon"
        echo "$RUNNER_TEMP/knockon/bin" >> "$GITHUB_PATH"
    - name: Analyse and report
      shell: bash
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        ARGUMENTS: ${{ inputs.arguments }}
        COMMENT: ${{ inputs.comment }}
        ALWAYS_COMMENT: ${{ inputs.always-comment }}
        COMMENT_AUTHOR: ${{ inputs.comment-author }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/report.sh"
