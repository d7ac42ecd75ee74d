#!/usr/bin/env bash
# Runs `knockon diff`, keeps one comment on the pull request up to date, and exits as knockon did.
set -euo pipefail

comment="$RUNNER_TEMP/knockon.md"
marker='<!-- knockon -->'
# An input may span lines, and YAML's `|` and `>` end it with one. `read` takes them all, and then reports the end.
IFS=$' \t\r\n' read -rd '' -a arguments <<<"${ARGUMENTS:-}" || true
IFS=$', \t\r\n' read -rd '' -a gates <<<"${FAIL_ON:-}" || true
for gate in ${gates[@]+"${gates[@]}"}; do
  [ -z "$gate" ] || arguments+=(--fail-on "$gate")
done
status=0
knockon diff --no-session \
  --format markdown --output "$comment" \
  --format json --output "$RUNNER_TEMP/knockon.json" \
  --format github ${arguments[@]+"${arguments[@]}"} || status=$?

post() {
  local issues="repos/$GITHUB_REPOSITORY/issues" ours verdict
  # The author is checked too: anybody can write the marker into a comment of their own.
  ours=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq '.[] | select(.body | startswith("<!-- knockon -->")) | "\(.id) \(.user.login)"' |
    awk -v author="$COMMENT_AUTHOR" '$2 == author && !found++ { print $1 }') || return
  if [ "${ALWAYS_COMMENT:-}" != true ] && grep -Eq '"actionable": ?false' "$RUNNER_TEMP/knockon.json"; then
    [ -n "$ours" ] || return 0
    # The verdict follows the marker, except in the full report.
    verdict=$(sed -n '2{/^\*\*knockon:/p;}' "$comment")
    printf '%s\n' "$marker" "${verdict:-**knockon: nothing left behind.**}" >"$comment"
  elif [ "$(head -n 1 "$comment")" != "$marker" ]; then
    # With `--front-matter` the report is a file of any size, and no comment yet.
    awk -v marker="$marker" 'NR == 1 { print marker }
      (size += length + 1) > 65000 { print "\nThe rest is omitted to fit."; exit } 1' "$comment" >"$comment.cut"
    mv "$comment.cut" "$comment"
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
