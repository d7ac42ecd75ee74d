use super::reqif::export;
use super::{gaps, node, outline, sdoc};
use crate::support::{Workspace, need, project};

fn ids(workspace: &Workspace) -> String {
    Vec::from_iter(outline(workspace).iter().filter_map(|need| need.split(' ').next())).join(" ")
}

#[test]
fn samples_add_nothing_to_a_project_with_needs_of_its_own() {
    let workspace = project(&[need("req", "R_1", "", "It runs.")]);
    workspace.write_all(&[
        ("README.md", "## Like this\n`req~sample~1`\n\nNeeds: dsn\n"),
        ("guide.md", "## Like this\n```\nreq~quoted~1\nNeeds: dsn\n```\n"),
        ("manual.md", "## IDs\n\n`req~name~2` is a need with a revision.\n"),
        ("notes.md", "We spoke of it.\nreq~prose~1 came up.\n\n    arch --> dsn : req~prose~1\n"),
        ("examples/a.sdoc", &sdoc(&[node("EX-1", "a", "- TYPE: Parent\n  VALUE: R_1")])),
        ("tests/fixtures/broken.sdoc", "not a document"),
        ("tests/reqs/.doorstop.yml", "settings:\n  prefix: T\n"),
        ("tests/reqs/T1.yml", "text: a\n"),
        ("third_party/a.trlc", "package P\nT R { }\n"),
        ("exported.reqif", &export("M", 2020, &[("R_1", "It runs.")])),
    ]);
    assert_eq!((ids(&workspace), gaps(&workspace)), ("R_1".into(), String::new()));
    workspace.write("knockon.toml", "[projects]\ninclude = [\"tests/reqs\"]\n");
    assert_eq!(ids(&workspace), "R_1 T1");
}

#[test]
fn what_is_linked_with_the_projects_needs_is_no_sample() {
    let parent = |id: &str| format!("- TYPE: Parent\n  VALUE: {id}");
    let workspace = Workspace::new(&[
        ("spec/a.sdoc", &sdoc(&[node("A-1", "a", &parent("C-1"))])),
        ("tests/plan.sdoc", &sdoc(&[node("T-1", "b", &parent("A-1"))])),
        ("tests/copy.sdoc", &sdoc(&[node("A-1", "a", ""), node("T-2", "c", &parent("A-1"))])),
        ("tests-system/input.sdoc", &sdoc(&[node("T-3", "d", "")])),
        ("vendor/customer.reqif", &export("M", 2020, &[("C-1", "e")])),
    ]);
    assert_eq!(ids(&workspace), "A-1 C-1 T-1");
}

#[test]
fn a_readme_is_read_where_it_is_all_there_is() {
    let workspace =
        Workspace::new(&[("README.md", "## Start\n`req~start~1`\n"), ("testdata/a.md", "## Stop\n`req~stop~1`\n")]);
    assert_eq!(ids(&workspace), "req~start");
}

#[test]
fn a_marker_that_a_comment_quotes_counts_only_for_a_need_that_exists() {
    let workspace = project(&[need("req", "R_1", "", "It runs.")]);
    let code =
        "// Write `codelink: R_8` or `[impl->req~b~1]`.\n// See `codelink: R_1`.\n// For `a`, codelink: R_9\nint a;\n";
    let result = workspace.write("a.c", code).json("change R_1");
    assert_eq!(result["documents"][0]["code"][0]["line"], 2);
    assert!(
        result["gaps"][0]["message"].as_str().unwrap().contains("1 ID that no need has: R_9"),
        "{}",
        result["gaps"]
    );
}
