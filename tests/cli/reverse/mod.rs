//! `knockon diff`, from changed code back to tests and requirements.

mod affected_tests;
mod marker_forms;
mod requirements;
mod resources;
mod result_names;
mod states;
mod suggestions;

use serde_json::{Value, json};

use crate::support::{Workspace, column};

fn committed(files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new(files);
    workspace.commit("Start");
    workspace
}

/// Adds a needs project. Each need is `(type, ID, title, options and content)`.
fn add_needs(workspace: &Workspace, needs: &[(&str, &str, &str, &str)]) {
    let directive = |(kind, id, title, rest): &(&str, &str, &str, &str)| {
        format!(".. {kind}:: {title}\n   :id: {id}\n   {}\n\n", rest.replace('\n', "\n   "))
    };
    workspace
        .write("docs/ubproject.toml", "[needs]\n")
        .write("docs/index.rst", needs.iter().map(directive).collect::<String>());
    workspace.commit("Add needs");
}

/// `ID:value` of each requirement, sorted.
fn requirements(result: &Value, key: &str) -> Vec<String> {
    let list = &result["requirements"];
    let mut pairs: Vec<String> =
        column(list, "id").iter().zip(column(list, key)).map(|(id, value)| format!("{id}:{value}")).collect();
    pairs.sort();
    pairs
}

/// The messages of the gaps of one kind.
fn gaps(result: &Value, kind: &str) -> String {
    let gaps = result["gaps"].as_array().unwrap().iter().filter(|gap| gap["kind"] == kind);
    gaps.map(|gap| gap["message"].as_str().unwrap()).collect()
}

/// One section of a Markdown report.
fn section(report: &str, title: &str) -> String {
    report.split("\n### ").find(|section| section.starts_with(title)).unwrap_or_default().to_owned()
}

#[test]
fn no_change_and_a_change_of_prose_affect_nothing() {
    let workspace = Workspace::fixture("test-results/pytest");
    workspace.commit("Start");
    for _ in 0..2 {
        let result = workspace.json("diff");
        assert_eq!(json!([result["tests"], result["requirements"], result["possibly_affected"]]), json!([[], [], []]));
        workspace.write("README.md", "# codelink: REQ_UNLOCK");
    }
}
