use super::{at_stake, faults, gaps, node, outline, patched, read_need, sdoc};
use crate::support::{Workspace, column};

#[test]
fn relations_lie_on_their_dependent_end_and_follow_machine_ids() {
    let text = "[DOCUMENT]\nTITLE: Oven\nUID: DOC\nOPTIONS:\n  RELATION_FIELD: MID\n\n[SECTION]\nTITLE: Heat\n\n[FREETEXT]\nUID: NO-1\n[/FREETEXT]\n\n\
        [REQUIREMENT]\nMID: aa\nUID: A-1\nTYPE: Functional\nTAGS: hot, safety\nSTATEMENT: >>>\nSee [LINK: DOC].\n\n[TEXT]\nUID: NO-2\n<<<\n\
        RELATIONS:\n- TYPE: Child\n  VALUE: bb\n  ROLE: Refined by\n\n[/SECTION]\n\n[REQUIREMENT]\nMID: bb\nUID: A-1.1\nRELATIONS:\n- TYPE: Parent\n  VALUE: A-1.9\n";
    let workspace = Workspace::new(&[("a.sdoc", text)]);
    assert_eq!(outline(&workspace), ["A-1 a.sdoc:14", "A-1.1 a.sdoc:32 parent>A-1.9 refined_by>A-1"]);
    let need = read_need(&workspace, "A-1");
    assert_eq!([&need["type"], &need["custom_type"], &need["tags"][1]], ["requirement", "Functional", "safety"]);
    assert_eq!(faults(&workspace.json("check")), ["dead-link A-1.1 a.sdoc:32"]);
}

#[test]
fn the_configuration_chooses_the_documents_and_says_what_it_cannot_tell() {
    let workspace = Workspace::new(&[
        ("p/strictdoc.toml", "[project]\ninclude_doc_paths = [\"/docs/**.sdoc\"]\nexclude_doc_paths = [\"old\"]\n"),
        (
            "p/docs/deep/a.sdoc",
            &sdoc(&[node("A-1", "a", ""), "\n[DOCUMENT_FROM_FILE]\nFILE: ../old/part.sdoc\n".into()]),
        ),
        ("p/docs/old/part.sdoc", &sdoc(&[node("A-2", "b", "")])),
        ("p/docs/old/b.sdoc", &sdoc(&[node("A-3", "c", "")])),
        ("p/c.sdoc", &sdoc(&[node("A-4", "d", "")])),
    ]);
    assert_eq!(outline(&workspace), ["A-1 p/docs/deep/a.sdoc:4", "A-2 p/docs/old/part.sdoc:4"]);
    workspace.write(
        "p/strictdoc_config.py",
        "config = Config(\n    # exclude_doc_paths=[\"c.sdoc\"],\n    include_doc_paths=paths(),\n)\n",
    );
    workspace.write("p/docs/new.md", "# Oven\n\n## Door\n\n**UID**: A-5\n");
    assert_eq!(outline(&workspace).len(), 4);
    let gaps = gaps(&workspace);
    assert!(
        gaps.contains("`include_doc_paths` is computed") && gaps.contains("p/docs/new.md: StrictDoc's Markdown"),
        "{gaps}"
    );
}

#[test]
fn a_malformed_document_is_a_gap_with_its_line() {
    for (text, expected) in [
        (node("A-2", ">>>\nopen", ""), "a.sdoc:10: no line `<<<`"),
        (node("A-2", "two\nlines", ""), "a.sdoc:11: this line is neither"),
    ] {
        let workspace = Workspace::new(&[("a.sdoc", &sdoc(&[node("A-1", "a", ""), text]))]);
        assert_eq!(outline(&workspace).len(), 2);
        assert!(gaps(&workspace).starts_with(expected), "{}", gaps(&workspace));
    }
}

#[test]
fn markers_and_file_relations_cover_what_they_state() {
    let code = "# @relation(FILE, scope=file)\nimport os\n\n\ndef first():\n    # @relation{LINE, scope=line, role=Implementation}\n    a = 1\n    b = 2\n\
        \x20   # @relation(RANGE, scope=range_start)\n    c = 3\n    # @relation(RANGE, scope=range_end)\n    return 4\n\n\ndef second():\n    d = 5\n    return 6\n";
    let file = |rest: &str| format!("- TYPE: File\n  VALUE: m.py\n  {rest}");
    let nodes = [
        ("FILE", String::new()),
        ("LINE", String::new()),
        ("RANGE", String::new()),
        ("NAMED", file("FUNCTION: second")),
        ("LINES", file("LINE_RANGE: 17, 17")),
    ];
    let workspace =
        Workspace::new(&[("a.sdoc", &sdoc(&nodes.map(|(id, relation)| node(id, "x", &relation)))), ("m.py", code)]);
    workspace.commit("start");
    for (number, expected) in [
        ("= 1", "FILE LINE"),
        ("= 2", "FILE"),
        ("= 3", "FILE RANGE"),
        ("= 5", "FILE NAMED"),
        ("return 6", "FILE LINES NAMED"),
    ] {
        workspace.write("m.py", code.replace(number, &format!("{number}0")));
        let mut ids = at_stake(&workspace);
        ids.sort();
        assert_eq!(ids.join(" "), expected, "{number}");
    }
    workspace.remove("m.py");
    assert_eq!(
        faults(&workspace.json("diff --no-session")),
        ["stale-path m.py a.sdoc:21", "stale-path m.py a.sdoc:29"]
    );
}

#[test]
fn history_sign_offs_and_patches_work_as_for_any_need() {
    let child =
        node("A-2", ">>>\nThe latch shall release the door\nwithin 0.25 s.\n<<<", "- TYPE: Parent\n  VALUE: A-1");
    let workspace = Workspace::new(&[
        ("a.sdoc", &sdoc(&[node("A-1", "The latch shall release the door within 250 ms.", "")])),
        ("b.sdoc", &sdoc(&[child])),
    ]);
    workspace.commit("start");
    assert_eq!(
        patched(&workspace, "a.sdoc:6 --from 250ms --to 100ms"),
        ["STATEMENT: The latch shall release the door within 100 ms.", "within 0.1 s."]
    );
    workspace.edit("a.sdoc", "the door", "the cold door").commit("reword");
    assert_eq!(column(&workspace.json("check")["suspects"], "id"), ["A-2"]);
    workspace.stdout("signoff A-2 --for A-1 --reason fine --by Reviewer");
    assert!(column(&workspace.json("check")["suspects"], "id").is_empty());
}

#[test]
fn removing_a_child_breaks_the_relation_that_names_it() {
    let workspace = Workspace::new(&[
        ("a.sdoc", &sdoc(&[node("A-1", "a", "- TYPE: Child\n  VALUE: B-1")])),
        ("b.sdoc", &sdoc(&[node("B-1", "b", "")])),
    ]);
    workspace.commit("start").remove("b.sdoc");
    assert_eq!(workspace.run("diff --no-session --fail-on must-update").code, 1);
}
