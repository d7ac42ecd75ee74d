//! Runs as GitHub, GitLab and pre-commit start them.

mod comment;
mod hook;
#[cfg(unix)]
mod install;
mod osv;

use serde_json::{Value, json};

use crate::support::{Run, Workspace, column, need, project};

/// On `main`, a requirement and a specification in `spec.rst` that repeats its value. The branch `work` changes the first.
fn half_changed(files: &[(&str, &str)]) -> Workspace {
    let workspace = project(&[need("req", "REQ_1", "", "The door closes within 80 ms.")]);
    workspace.write("spec.rst", need("spec", "SPEC_1", "links: REQ_1", "The motor closes the door within 80 ms."));
    workspace.write_all(files).commit("Start").branch("work").edit("index.rst", "80 ms", "60 ms");
    workspace
}

fn run_with(workspace: &Workspace, arguments: &str, variables: &[(&str, &str)]) -> Run {
    Run::of(workspace.command(arguments).envs(variables.iter().copied()))
}

fn diff_with(workspace: &Workspace, variables: &[(&str, &str)]) -> Value {
    let run = run_with(workspace, "diff --format json", variables);
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

#[test]
fn a_merged_results_pipeline_is_compared_with_the_tip_of_its_target() {
    let workspace = half_changed(&[]);
    for (target, base) in [("main", "main"), ("", "HEAD")] {
        let variables = [("CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD"), ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", target)];
        assert_eq!(diff_with(&workspace, &variables)["base"]["name"], base);
    }
}

#[test]
fn a_force_push_is_compared_with_the_default_branch_unless_it_went_there() {
    let (workspace, gone) = (half_changed(&[]), "5d".repeat(20));
    workspace.commit("Faster");
    for (branch, code) in [("work", 1), ("main", 2)] {
        let event =
            json!({"ref": format!("refs/heads/{branch}"), "before": gone, "repository": {"default_branch": "main"}});
        workspace.write("../event.json", event.to_string());
        let gitlab = [("CI_COMMIT_BEFORE_SHA", &*gone), ("CI_DEFAULT_BRANCH", "main"), ("CI_COMMIT_BRANCH", branch)];
        for variables in [&[("GITHUB_EVENT_PATH", "../event.json")][..], &gitlab] {
            assert_eq!(run_with(&workspace, "diff --fail-on must-update", variables).code, code, "{variables:?}");
        }
    }
}

#[test]
fn each_host_has_its_own_codeowners() {
    let files = [
        (".github/CODEOWNERS", "* @hub # not @former\n"),
        (".gitlab/CODEOWNERS", "* @lab # and @safety.\n# * @former\n"),
        (".gitlab-ci.yml", ""),
        (".github/workflows/ci.yml", ""),
    ];
    for (files, variable, owners) in [
        (&files[..], "GITLAB_CI", "@lab @safety"),
        (&files[..3], "GITHUB_ACTIONS", "@hub"),
        (&files[..], "ELSEWHERE", "@hub"),
        (&files[..3], "ELSEWHERE", "@lab @safety"),
        (&files[..1], "GITLAB_CI", ""),
    ] {
        let result = diff_with(&half_changed(files), &[(variable, "true")]);
        assert_eq!(column(&result["untouched_owners"], "name").join(" "), owners, "{variable} {files:?}");
    }
}
