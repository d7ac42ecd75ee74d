//! Every page with needs is read, or named.

mod bazel;
mod mounts;

use serde_json::{Value, json};

use crate::support::{Workspace, need};

const CONF: &str = "extensions = ['sphinx_needs']\n";

fn page(id: &str) -> String {
    need("req", id, "", "Words.")
}

/// A workspace with `files`, and for each of `pages` a page that defines one need.
fn workspace(files: &[(&str, &str)], pages: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new(files);
    for (file, id) in pages {
        workspace.write(file, page(id));
    }
    workspace
}

/// Each need as `ID docname file`, and the messages of the gaps.
fn read(workspace: &Workspace, arguments: &str) -> (Vec<String>, Vec<String>) {
    let result = workspace.json(&format!("needs {arguments}"));
    let versions = result["versions"].as_object().unwrap().values();
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let needs = versions.flat_map(|version| version["needs"].as_object().unwrap());
    let mut needs: Vec<String> = needs
        .map(|(id, need)| format!("{id} {} {}", text(&need["docname"]), text(&result["places"][id]["file"])))
        .collect();
    needs.sort();
    let gaps = result["gaps"].as_array().unwrap().iter().filter(|gap| gap["kind"] != "inferred_configuration");
    (needs, gaps.map(|gap| text(&gap["message"])).collect())
}

#[test]
fn needs_that_no_project_takes_in_are_one_gap() {
    let index = page("REQ_1") + ".. include:: ../shared/part.rst\n";
    let workspace = workspace(
        &[
            ("docs/conf.py", "extensions = ['sphinx_needs']\nexclude_patterns = ['drafts']\n"),
            ("docs/index.rst", &index),
            ("docs/no_parser.md", "```{req} Title\n:id: REQ_2\n```\n"),
            ("notes/unnamed.rst", ".. note::\n\n   .. spec:: No ID\n"),
            ("notes/wrapped.md", "```{eval-rst}\n.. hazard:: Title\n   :id: HAZ_1\n```\n"),
            (
                "README.md",
                "````md\n```{req} Title\n:id: REQ_3\n```\n````\n\n```rst\n.. req:: Title\n   :id: REQ_4\n```\n",
            ),
            (
                "HOWTO.rst",
                "So::\n\n   .. req:: A\n      :id: REQ_5\n\n.. code-block:: rst\n\n   .. req:: B\n      :id: REQ_6\n",
            ),
            ("knockon.toml", "[projects]\nexclude = ['vendor']\n"),
        ],
        &[("shared/part.rst", "REQ_7"), ("docs/drafts/a.rst", "REQ_8"), ("vendor/a.rst", "REQ_9")],
    );
    let (needs, gaps) = read(&workspace, "");
    assert_eq!(needs, ["REQ_1 index docs/index.rst", "REQ_7 index shared/part.rst"]);
    assert_eq!(gaps.len(), 1);
    assert!(
        gaps[0].starts_with("docs/no_parser.md, notes/unnamed.rst, notes/wrapped.md: no project takes in"),
        "{gaps:?}"
    );
}

#[test]
fn a_change_is_told_of_unread_needs_if_it_touches_them_or_any_other_document() {
    let workspace = workspace(&[("docs/conf.py", CONF)], &[("docs/index.rst", "REQ_1"), ("notes/a.rst", "REQ_2")]);
    workspace.commit("Start");
    for (file, text, is_told) in [
        ("README.md", "Words.".to_owned(), false),
        ("notes/a.rst", page("REQ_3"), true),
        ("docs/index.rst", page("REQ_4"), true),
    ] {
        let gaps = workspace.write(file, text).json("diff")["gaps"].to_string();
        assert_eq!(gaps.contains("unclaimed_page"), is_told, "{file}: {gaps}");
        workspace.commit("Next");
    }
}

#[test]
fn pharaohs_file_counts_beside_a_project_unless_the_root_has_one() {
    let enforcing = "[pharaoh]\nstrictness = 'enforcing'\n";
    let workspace = workspace(
        &[("door/doc/source/conf.py", CONF), ("elsewhere/pharaoh.toml", enforcing)],
        &[("door/doc/source/index.rst", "REQ_1")],
    );
    assert_eq!(workspace.run("gate REQ_1").code, 0);
    workspace.write("samples/a/ubproject.toml", "").write("samples/a/pharaoh.toml", enforcing);
    workspace.write("knockon.toml", "[projects]\nexclude = ['samples']\n");
    assert_eq!(workspace.run("gate REQ_1").code, 0);
    workspace.write("door/doc/source/pharaoh.toml", enforcing);
    assert_eq!(workspace.run("gate REQ_1").code, 1);
    workspace.write("pharaoh.toml", "");
    assert_eq!(workspace.run("gate REQ_1").code, 0);
}

#[test]
fn the_paths_of_another_machine_lead_to_the_pages_of_this_checkout() {
    let workspace =
        workspace(&[("docs/ubproject.toml", "")], &[("docs/index.rst", "REQ_1"), ("docs/a/index.rst", "REQ_2")]);
    for (ours, theirs) in
        [("/builds/door/docs", "/builds/lamp/docs"), (r"C:\door\docs", r"C:\lamp\docs"), ("/srv", "/opt")]
    {
        let entry = |path: String| json!({"type": "req", "title": "Other words", "__source__": {"path": path}});
        let needs = json!({
            "REQ_1": entry(format!("{ours}/index.rst")),
            "REQ_2": entry(format!("{ours}/a/index.rst")),
            "REQ_FAR": entry(format!("{theirs}/index.rst")),
        });
        workspace.write("out.json", json!({"versions": {"": {"needs": needs}}}).to_string());
        let (needs, _) = read(&workspace, "--needs out.json");
        assert_eq!(needs, ["REQ_1 index docs/index.rst", "REQ_2 a/index docs/a/index.rst", "REQ_FAR - out.json"]);
    }
}
