//! Markers that are read with the help of the needs.

use super::{add_needs, committed, gaps, requirements};
use crate::support::column;

/// The requirements at stake if the function below `comment` changes, and the gap for unknown IDs.
fn at_stake(comment: &str) -> (String, String) {
    let workspace = committed(&[("a.c", &format!("#include <a>\n{comment}\nint f() {{ return 1000; }}\n"))]);
    add_needs(&workspace, &["REQ_A", "REQ_B", "dsn~a-b", "sys:a/1", "Flow"].map(|id| ("req", id, "Title", "")));
    workspace.write("docs/ubproject.toml", "[needs]\nid_regex = '.+'\n").commit("Allow any ID");
    let result = workspace.edit("a.c", "1000", "2000").json("diff HEAD");
    (column(&result["requirements"], "id").join(" "), gaps(&result, "unknown_marker"))
}

#[test]
fn only_known_ids_count_after_loose_tags_and_in_lists() {
    for (comment, expected) in [
        ("// @need-ids: dsn~a-b, sys:a/1, REQ_A~2", "REQ_A dsn~a-b sys:a/1"),
        ("/** @requirement REQ_A AC-1, REQ_B\n * \\design CB-#12 */", "REQ_A REQ_B"),
        ("/*\n *   - REQ_A: First\n * - GPIO_4: unlike REQ_B\n * REQ_B is elsewhere, a - REQ_B\n */", "REQ_A"),
        ("// * REQ_B (title)\n// @test_case TC_9", "REQ_B"),
    ] {
        assert_eq!(at_stake(comment), (expected.to_owned(), String::new()), "{comment}");
    }
}

#[test]
fn an_unknown_id_is_a_gap_and_no_requirement() {
    let (listed, gap) = at_stake("// @implements REQ_A, REQ_GONE");
    assert!(listed == "REQ_A" && gap.contains("REQ_GONE"), "{listed} {gap}");
    let (listed, gap) = at_stake("int g() { RecordProperty(\"lobster-tracing\", \"Flow.Opens Flow.REQ_B\"); }");
    assert!(listed.is_empty() && gap.contains("Flow.Opens") && !gap.contains("REQ_B"), "{listed} {gap}");
}

#[test]
fn a_need_in_the_style_of_the_project_marks_the_code_below_it() {
    let style = "[codelinks.projects.p.source_discover]\nsrc_dir = '../src'\ncomment_type = 'cpp'\n[codelinks.projects.p.analyse.oneline_comment_style]\nstart_sequence = '[['\nend_sequence = ']]'\nfield_split_char = '|'\nneeds_fields = [{ name = 'id' }, { name = 'title' }, { name = 'links', type = 'list[str]', default = [] }, { name = 'type', default = 'impl' }]";
    let workspace = committed(&[
        (
            "docs/conf.py",
            "extensions = ['sphinx_needs', 'sphinx_codelinks']\nsrc_trace_config_from_toml = 'trace.toml'",
        ),
        ("docs/trace.toml", style),
        ("docs/index.rst", ".. req:: Close\n   :id: REQ_A\n\n   Within 80 ms.\n\n.. src-trace::\n   :project: p\n"),
        ("src/a.cpp", "#include <a>\n// [[IMPL_A| Close| [REQ_A] ]]\nint close() { return wait_ms(80); }\n"),
    ]);
    assert!(workspace.stdout("change REQ_A -m reworded --all").contains("src/a.cpp"));
    assert_eq!(
        requirements(&workspace.edit("src/a.cpp", "80", "81").json("diff"), "via"),
        ["IMPL_A:marker", "REQ_A:marker"]
    );
    workspace.edit("src/a.cpp", "81", "80").edit("src/a.cpp", "REQ_A", "");
    assert_eq!(requirements(&workspace.json("diff"), "via"), ["REQ_A:removed_marker"]);
}

#[test]
fn a_marker_in_a_diagram_covers_the_lines_below_it() {
    let diagram = "@startuml\n'@need-ids: REQ_A\nA -> B: it's one\n\n/' @need-ids: REQ_B '/\nB -> C: two\n@enduml\n";
    let workspace = committed(&[("docs/d.puml", diagram)]);
    add_needs(&workspace, &[("req", "REQ_A", "A", ""), ("req", "REQ_B", "B", "")]);
    assert_eq!(requirements(&workspace.edit("docs/d.puml", "one", "three").json("diff"), "via"), ["REQ_A:marker"]);
}

#[test]
fn a_fixture_is_no_test_whatever_its_name() {
    let tests = "import pytest\n@pytest.fixture(scope='module')\ndef test_db(): return 1\n# @verifies REQ_A\ndef test_a(test_db): pass\n# @verifies REQ_B\ndef test_b(): pass\n";
    let workspace = committed(&[("test_a.py", tests)]);
    assert_eq!(requirements(&workspace.edit("test_a.py", "1", "2").json("diff"), "via"), ["REQ_A:test"]);
}
