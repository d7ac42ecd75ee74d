//! What a run takes from environment variables: the time, the user, and what CI says about the branch.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};

use crate::source;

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
            variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
            in_event("/pull_request/base/sha"),
            in_event("/merge_group/base_sha"),
        ]
        .into_iter()
        .filter_map(real)
        .collect(),
    ]
    .concat();
    let push = match in_event("/before").or_else(|| variable("CI_COMMIT_BEFORE_SHA")) {
        Some(before) if real(Some(before.clone())).is_some() => vec![before],
        Some(_) => branch(in_event("/repository/default_branch").or_else(|| variable("CI_DEFAULT_BRANCH"))),
        None => Vec::new(),
    };
    if request.is_empty() { push } else { request }
}
