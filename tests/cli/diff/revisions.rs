//! What is compared, in every kind of repository.

use std::process::Command;

use super::{changed, on_branch, tightened};
use crate::support::{Run, Workspace, column, need};

const TIGHTENED: [&str; 1] = ["REQ_001 modified"];

/// Whether the `git` command is there and did it. Tests of what an older git cannot make pass over that.
pub fn git(workspace: &Workspace, arguments: &str) -> bool {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=Test Author",
        "-c",
        "user.email=author@example.com",
        "-c",
        "protocol.file.allow=always",
    ]);
    git.args(shlex::split(arguments).unwrap()).current_dir(workspace.path("")).env("HOME", workspace.path(".."));
    git.output().is_ok_and(|done| done.status.success())
}

fn clone(workspace: &Workspace, options: &str) -> bool {
    git(workspace, &format!("clone -q {options} 'file://{}' ../clone", workspace.path("").display()))
}

#[test]
fn a_base_means_its_merge_base_and_two_dots_do_not() {
    let workspace = on_branch("brake-system");
    workspace.write("later.rst", need("req", "REQ_LATER", "", "Only on the other side.")).commit("Diverge");
    workspace.repository().set_head("refs/heads/main").unwrap();
    workspace.remove("later.rst").edit("requirements.rst", "100ms", "50ms").commit("Tighten");
    workspace.write("new.rst", need("req", "REQ_UNTRACKED", "", "Not yet added."));
    assert_eq!(changed(&workspace, "work"), ["REQ_001 modified", "REQ_UNTRACKED added"]);
    assert_eq!(changed(&workspace, "work...main"), TIGHTENED);
    assert_eq!(changed(&workspace, "work..main"), ["REQ_001 modified", "REQ_LATER removed"]);
    assert_eq!(changed(&workspace, ""), ["REQ_UNTRACKED added"]);
    assert!(workspace.error("diff nowhere").contains("no revision `nowhere`"));
}

#[test]
fn staged_reads_the_index() {
    let workspace = tightened();
    assert_eq!(changed(&workspace, "--staged"), [""; 0]);
    let mut index = workspace.repository().index().unwrap();
    let repository = workspace.repository();
    repository.set_index(&mut index).unwrap();
    index.add_path("requirements.rst".as_ref()).and_then(|()| index.write()).unwrap();
    workspace.edit("design.rst", "10ms", "5ms");
    assert_eq!(changed(&workspace, "--staged"), TIGHTENED);
}

#[test]
fn before_the_first_commit_everything_is_added() {
    let workspace = Workspace::fixture("brake-system");
    workspace.repository();
    assert_eq!(changed(&workspace, "").len(), 8);
}

#[test]
fn an_ignored_configuration_serves_both_sides() {
    let workspace = Workspace::fixture("brake-system");
    workspace.write(".gitignore", "ubproject.toml\n").commit("Start").edit("requirements.rst", "100ms", "50ms");
    assert_eq!(changed(&workspace, ""), TIGHTENED);
}

#[test]
fn the_base_comes_from_the_ci_environment() {
    let workspace = tightened();
    let base = workspace.repository().head().unwrap().target().unwrap().to_string();
    workspace.commit("Tighten").write("../event.json", format!(r#"{{"before": "{base}"}}"#));
    for (name, value) in [
        ("GITHUB_BASE_REF", "main"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base),
        ("GITHUB_EVENT_PATH", "../event.json"),
        ("CI_COMMIT_BEFORE_SHA", &base),
    ] {
        let result: serde_json::Value =
            serde_json::from_str(&Run::of(workspace.command("diff --format json").env(name, value)).stdout).unwrap();
        assert_eq!(
            (column(&result["changed_needs"], "id").concat(), &result["base"]["commit"]),
            ("REQ_001".into(), &base.as_str().into()),
            "{name}"
        );
    }
}

#[test]
fn a_shallow_clone_is_told_a_fix_that_works() {
    let workspace = tightened();
    if !clone(workspace.commit("Tighten"), "--depth 1") {
        return;
    }
    let message = workspace.error("diff origin/main --root ../clone");
    assert!(message.contains("fetch-depth: 0"), "{message}");
    let fix = message.split('`').find_map(|quoted| quoted.strip_prefix("git ")).unwrap();
    assert!(git(&workspace, &format!("-C ../clone {fix}")));
    assert_eq!(changed(&workspace, "origin/main --root ../clone"), TIGHTENED);
}

#[test]
fn a_partial_clone_and_a_worktree_are_read() {
    let workspace = tightened();
    if !git(workspace.commit("Tighten"), "config uploadpack.allowFilter true") {
        return;
    }
    assert!(clone(&workspace, "--filter=blob:none") && git(&workspace, "worktree add -q --detach ../tree work"));
    assert_eq!(changed(&workspace, "origin/main --root ../clone"), TIGHTENED);
    assert_eq!(changed(&workspace, "main --root ../tree"), TIGHTENED);
}

#[test]
fn sparse_and_split_indexes_hide_nothing_and_invent_nothing() {
    for setup in [
        "sparse-checkout set --no-sparse-index other",
        "sparse-checkout set --sparse-index other",
        "update-index --split-index",
    ] {
        let workspace = Workspace::fixture("brake-system");
        workspace
            .write("more/page.rst", need("test", "TEST_FAR", "tests: REQ_001", "Respond within 100 ms."))
            .commit("Start");
        if git(&workspace, setup) {
            let result = workspace.edit("requirements.rst", "100ms", "50ms").json("diff");
            assert_eq!(column(&result["files"], "path"), ["requirements.rst"], "{setup}");
            assert!(column(&result["untouched"], "item").contains(&"TEST_FAR".into()), "{setup}");
        }
    }
}

#[test]
fn reftable_and_sha256_repositories_are_read() {
    for format in ["--ref-format=reftable", "--object-format=sha256"] {
        let workspace = Workspace::fixture("brake-system");
        if [&format!("init -q -b main {format}"), "add .", "commit -qm Start"].iter().all(|step| git(&workspace, step))
        {
            assert_eq!(changed(workspace.edit("requirements.rst", "100ms", "50ms"), "main"), TIGHTENED, "{format}");
            assert!(
                Run::of(workspace.command("diff").env("PATH", "")).stderr.contains("install a current git"),
                "{format}"
            );
        }
    }
}
