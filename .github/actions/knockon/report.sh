#!/usr/bin/env bash
# Runs `knockon diff`, keeps one comment on the pull request up to date, and exits as knockon did.
set -euo pipefail

comment="$RUNNER_TEMP/knockon.md"
read -ra arguments <<<"${ARGUMENTS:-}${FAIL_ON:+ --fail-on $FAIL_ON}"
status=0
knockon diff --no-session \
  --format markdown --output "$comment" \
  --format json --output "$RUNNER_TEMP/knockon.json" \
  --format github ${arguments[@]+"${arguments[@]}"} || status=$?

post() {
  local issues="repos/$GITHUB_REPOSITORY/issues" ours
  # The author is checked too: anybody can write the marker into a comment of their own.
  ours=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq '.[] | select(.body | startswith("<!-- knockon -->")) | "\(.id) \(.user.login)"' |
    awk -v author="$COMMENT_AUTHOR" '$2 == author && !found++ { print $1 }') || return
  if [ "${ALWAYS_COMMENT:-}" != true ] && grep -Eq '"actionable": ?false' "$RUNNER_TEMP/knockon.json"; then
    [ -n "$ours" ] || return 0
    # The marker and the verdict are the first two lines.
    head -n 2 "$comment" >"$comment.short" && mv "$comment.short" "$comment"
  fi
  if [ -n "$ours" ]; then
    gh api --silent --method PATCH "$issues/comments/$ours" --field "body=@$comment"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$comment"
  fi
}

if [ "$status" -le 1 ] && [ "${COMMENT:-}" = true ] && [ -n "${PULL_REQUEST:-}" ]; then
  post || echo "::notice title=knockon::Could not comment, as on a fork, whose token is read-only. The report is in the step summary."
fi
exit "$status"
