//! Co-change, churn and owners.

use std::fs;

use serde_json::{Value, json};

use super::{factor, of_class};
use crate::support::{NOW, Workspace, column};

const DAY: i64 = 86_400;

fn source(version: usize) -> String {
    format!("def late_fee():\n    first = 1\n    second = 2\n    third = 3\n    return {version}\n")
}

/// Nine of twelve commits to the fees also change the tariff; two change the logo. The file is renamed midway.
fn twelve_commits() -> Workspace {
    let workspace = Workspace::new(&[("README.md", "")]);
    workspace.commit_as("First Author", NOW - 400 * DAY, "Start");
    for number in 0..12 {
        if number == 6 {
            workspace.remove("old.py");
        }
        workspace.write(if number < 6 { "old.py" } else { "fees.py" }, source(number));
        for (file, commits) in [("tariff.csv", 9), ("logo.txt", 2), ("CHANGELOG.md", 12), ("uv.lock", 12)] {
            if number < commits {
                workspace.write(file, number.to_string());
            }
        }
        let author = ["Main Author", "Main Author", "Second Author", "updates[bot]"][number % 4];
        workspace.commit_as(author, NOW - (300 - number as i64) * DAY, "Edit");
    }
    workspace
}

#[test]
fn co_change_follows_renames_and_leaves_out_the_routine() {
    let workspace = twelve_commits();
    for number in 0..40 {
        workspace.write(&format!("swept/{number}.txt"), "");
    }
    workspace.write("fees.py", source(99)).commit_as("Sweeping Author", NOW, "Reformat");
    let result = workspace.json("map late_fee");
    assert_eq!(of_class(&result, "hidden_coupling"), ["tariff.csv:1 history medium"]);
    assert_eq!(result["history"]["files"][0]["changes_with"], json!([{"name": "tariff.csv", "commits": 9}]));
    assert_eq!(result["history"]["files"][0]["commits"], 12);
    assert_eq!(column(&result["reviewers"], "name"), ["Main Author", "Second Author"]);
    assert_eq!(factor(&result, "volatility"), (Some(1), "fees.py last changed 289 days ago".into()));
}

#[test]
fn the_git_command_reads_the_same_history() {
    let workspace = twelve_commits();
    workspace.write("tariff.csv", "again").write("fees.py", source(99)).commit("Edit");
    let expected = workspace.json("map tariff.csv")["history"].clone();
    assert_eq!(expected["files"][0]["commits"], 10);
    // libgit2 is not used for a partial clone.
    workspace.repository().config().unwrap().set_bool("remote.origin.promisor", true).unwrap();
    let result = workspace.json("map tariff.csv");
    assert_eq!(result["history"]["files"][0]["committers"], expected["files"][0]["committers"]);
    assert_eq!(result["history"]["commits_read"], expected["commits_read"]);
}

#[test]
fn unusable_history_says_why() {
    let why = |workspace: &Workspace| {
        let result: Value = workspace.json("map late_fee");
        assert_eq!(factor(&result, "volatility").0, None);
        result["history"]["unusable"].as_str().unwrap().to_owned()
    };
    let workspace = Workspace::new(&[("fees.py", &source(0))]);
    assert!(why(&workspace).contains("not a git repository"));
    for number in 0..40 {
        workspace.write(&format!("{number}.txt"), "");
    }
    assert!(why(workspace.commit("Import")).contains("single commit"));
    assert!(why(workspace.write("0.txt", "x").commit("Edit")).contains("bulk import"));
    let head = workspace.repository().head().unwrap().target().unwrap();
    fs::write(workspace.path(".git/shallow"), format!("{head}\n")).unwrap();
    assert!(why(&workspace).contains("shallow"));
}

#[test]
fn code_owners_go_before_committers() {
    let workspace = twelve_commits();
    let result = workspace.write(".github/CODEOWNERS", "*.py @billing\n").json("map late_fee");
    assert_eq!(result["reviewers"][0], json!({"name": "@billing", "source": "codeowners", "files": ["fees.py"]}));
    assert_eq!(result["reviewers"][1]["files"], json!(["tariff.csv"]));
    assert_eq!(factor(&result, "volatility").0, Some(0));
}
