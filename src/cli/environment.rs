//! What a run takes from environment variables: the time, the user, and what CI says about the branch.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};

use crate::analysis::diff::Compared;
use crate::code::owners::CodeHost;
use crate::source;
use crate::source::Range;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// The time of the run, or the one that `SOURCE_DATE_EPOCH` fixes.
pub fn now() -> Result<DateTime<Utc>> {
    match std::env::var("SOURCE_DATE_EPOCH") {
        Ok(seconds) if !seconds.is_empty() => (seconds.parse().ok())
            .and_then(|seconds| DateTime::from_timestamp(seconds, 0))
            .with_context(|| format!("SOURCE_DATE_EPOCH is `{seconds}`; set it to seconds since 1970, or unset it")),
        _ => Ok(Utc::now()),
    }
}

/// The name of the account that runs this.
pub fn login() -> Option<String> {
    ["USER", "USERNAME"].into_iter().find_map(variable)
}

/// The branch of a pull request, which CI checks out as a bare commit.
pub fn branch_in_ci() -> Option<String> {
    ["GITHUB_HEAD_REF", "CI_COMMIT_REF_NAME"].into_iter().filter_map(variable).find(|name| !name.is_empty())
}

/// The host whose CI runs this.
pub fn code_host() -> Option<CodeHost> {
    let hosts = [("GITLAB_CI", CodeHost::GitLab), ("GITHUB_ACTIONS", CodeHost::GitHub)];
    hosts.into_iter().find(|(name, _)| variable(name).as_deref() == Some("true")).map(|(_, host)| host)
}

/// What to compare in place of the index where pre-commit runs the hook without a commit, so that nothing is staged.
pub fn asked_by_pre_commit() -> Option<Compared<'static>> {
    let set = |name| variable(name).filter(|value| !value.is_empty());
    if let Some((from, to)) = set("PRE_COMMIT_FROM_REF").zip(set("PRE_COMMIT_TO_REF")) {
        return Some(Compared::Revisions(Range::SinceFork(from, to)));
    }
    // `--all-files` has no variable of its own, but git names its index to the hooks of a commit.
    (set("PRE_COMMIT").is_some() && set("GIT_INDEX_FILE").is_none()).then(|| {
        let usual = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "HEAD"].map(str::to_owned);
        let bases = Some(bases_in_ci()).filter(|bases| !bases.is_empty());
        Compared::WorkingTree { bases_in_ci: bases.unwrap_or(usual.into()) }
    })
}

/// The names for the base of the pull request or push that GitHub or GitLab runs this for, the best first.
pub fn bases_in_ci() -> Vec<String> {
    let event = variable("GITHUB_EVENT_PATH").and_then(|file| source::read_named_file(file.as_ref()).ok());
    let event: serde_json::Value = event.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let in_event = |pointer: &str| event.pointer(pointer)?.as_str().map(str::to_owned);
    // A branch's first push has no commit before it, which both hosts write as zeros.
    let real = |revision: Option<String>| revision.filter(|revision| !revision.trim_matches('0').is_empty());
    let branch = |name: Option<String>| real(name).map(|name| vec![format!("origin/{name}"), name]).unwrap_or_default();
    let request = [
        branch(variable("GITHUB_BASE_REF")),
        [
            // Only a merged-results pipeline has this one, and its checkout holds all of the target branch.
            variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
            variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
            in_event("/pull_request/base/sha"),
            in_event("/merge_group/base_sha"),
        ]
        .into_iter()
        .filter_map(real)
        .collect(),
    ]
    .concat();
    let default = in_event("/repository/default_branch").or_else(|| variable("CI_DEFAULT_BRANCH"));
    let pushed = in_event("/ref")
        .or_else(|| ["GITHUB_REF", "CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"].into_iter().find_map(variable));
    let is_elsewhere =
        |default: &String| pushed.as_ref().is_some_and(|pushed| pushed.trim_start_matches("refs/heads/") != default);
    let push = match in_event("/before").or_else(|| variable("CI_COMMIT_BEFORE_SHA")).map(|before| real(Some(before))) {
        // After a force push no clone has that commit. The default branch stands in, though never for itself.
        Some(Some(before)) => [vec![before], branch(default.filter(is_elsewhere))].concat(),
        Some(None) => branch(default),
        None => Vec::new(),
    };
    if request.is_empty() { push } else { request }
}
