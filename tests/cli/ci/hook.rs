//! The pre-commit hook, with the variables that pre-commit and git give it.

use super::{half_changed, run_with};
use crate::support::Workspace;

/// The exit code of the hook as `.pre-commit-hooks.yaml` declares it.
fn hook(workspace: &Workspace, variables: &[(&str, &str)]) -> i32 {
    let declaration = include_str!("../../../.pre-commit-hooks.yaml");
    let value = |key| declaration.lines().find_map(|line| line.trim().strip_prefix(key)).unwrap();
    let arguments = format!("{} {}", value("entry: knockon"), value("args:").replace(['[', ',', ']'], ""));
    run_with(workspace, &arguments, &[&[("PRE_COMMIT", "1")], variables].concat()).code
}

#[test]
fn a_commit_is_judged_by_what_is_staged() {
    let (workspace, committing) = (half_changed(&[]), [("GIT_INDEX_FILE", ".git/index")]);
    assert_eq!(hook(&workspace, &committing), 0);
    let repository = workspace.repository();
    let mut index = repository.index().unwrap();
    index.add_path("index.rst".as_ref()).and_then(|()| index.write()).unwrap();
    assert_eq!(hook(&workspace, &committing), 1);
    assert_eq!(hook(workspace.commit("Faster"), &committing), 0);
}

#[test]
fn all_files_means_the_whole_branch() {
    let workspace = half_changed(&[]);
    assert_eq!(hook(&workspace, &[]), 1);
    assert_eq!(hook(workspace.commit("Faster"), &[]), 1);
    assert_eq!(hook(workspace.branch("next"), &[("GITHUB_BASE_REF", "work")]), 0);
    assert_eq!(hook(&workspace, &[("GITHUB_BASE_REF", "not-fetched")]), 2);
    assert_eq!(hook(workspace.edit("spec.rst", "80 ms", "60 ms"), &[]), 0);
}

#[test]
fn from_ref_means_those_commits() {
    let workspace = half_changed(&[]);
    workspace.commit("Faster").edit("spec.rst", "80 ms", "60 ms").commit("Follow");
    for (to, code) in [("HEAD~1", 1), ("HEAD", 0)] {
        assert_eq!(hook(&workspace, &[("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", to)]), code, "{to}");
    }
}
