//! The rules, one small project each. `values.rs` has the many ways to state a value.

use super::document;
use crate::support::{Workspace, column, flagged, need, project};

const CHANGE: &str = "REQ_A --from 100ms --to 50ms";

fn with_target(others: &[String]) -> Workspace {
    let target = need(
        "req",
        "REQ_A",
        "title: Valve closing time; owner: OWNER",
        "The pump shall close the inlet valve within 100 ms.",
    );
    project(&[&[target, need("person", "OWNER", "", "")], others].concat())
}

#[test]
fn a_path_through_a_person_flags_nothing() {
    let workspace = with_target(&[
        need("req", "REQ_B", "owner: OWNER", "The inlet valve closes quietly."),
        need("req", "REQ_C", "owner: OWNER", "The inlet valve closes within 100 ms."),
    ]);
    let found = document(&workspace, CHANGE);
    assert_eq!(flagged(&found), ["REQ_C old-value-no-path"]);
    assert_eq!(found["summary"]["total"], 3);
    workspace.write("knockon.toml", "[links]\norganisational_types = []\n");
    assert_eq!(flagged(&document(&workspace, CHANGE)), ["OWNER direct-link", "REQ_B same-property", "REQ_C old-value"]);
}

#[test]
fn each_link_type_has_a_flow() {
    let needs = [
        ("A", "implements: UP1"),
        ("UP1", "implements: UP2"),
        ("UP2", ""),
        ("DOWN1", "implements: A"),
        ("DOWN2", "implements: DOWN1"),
    ];
    let workspace = project(&needs.map(|(id, links)| need("req", id, links, "Text.")));
    let beyond_neighbours = |flow: &str| {
        workspace.write("knockon.toml", format!("[links.impact]\nimplements = \"{flow}\"\n"));
        flagged(&document(&workspace, "A"))
            .iter()
            .map(|line| line.replace(" depends-on-target", "").replace(" direct-link", ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        ["dependents", "targets", "both", "organisational"].map(beyond_neighbours),
        ["DOWN1 DOWN2 UP1", "DOWN1 UP1 UP2", "DOWN1 DOWN2 UP1 UP2", ""]
    );
}

#[test]
fn a_nested_child_is_not_its_parents_text() {
    let child = need("spec", "CHILD", "", "The inlet valve closes within 100 ms.");
    let found = document(
        &with_target(&[need("spec", "PARENT", "links: REQ_A", &format!("Holds details.\n\n{child}"))]),
        CHANGE,
    );
    assert_eq!(flagged(&found), ["CHILD old-value", "PARENT direct-link"]);
}

#[test]
fn custom_fields_count_as_text() {
    let workspace = with_target(&[
        need("test", "TEST_A", "tests: REQ_A; criterion: valve closed within 0.1 s", "Run it."),
        need("test", "TEST_B", "tests: REQ_A; timeout_ms: 100", "Run it."),
    ]);
    let found = document(&workspace, CHANGE);
    assert_eq!(flagged(&found), ["TEST_A old-value", "TEST_B old-value"]);
    for quote in found["needs"].as_array().unwrap().iter().take(2).map(|item| &item["evidence"][0]) {
        let line =
            workspace.read("index.rst").lines().nth(quote["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned();
        assert_eq!(line.trim(), format!(":{}", quote["text"].as_str().unwrap()));
    }
}

#[test]
fn only_a_refinement_of_a_tightened_limit_holds_a_share() {
    let workspace = with_target(&[
        need("spec", "SPEC_A", "links: REQ_A", "The coil takes 20 ms."),
        need("test", "TEST_A", "tests: REQ_A", "Settle for 20 ms."),
    ]);
    assert_eq!(flagged(&document(&workspace, CHANGE)), ["SPEC_A share-of-limit", "TEST_A direct-link"]);
    assert_eq!(
        flagged(&document(&workspace, "REQ_A --from 100ms --to 200ms")),
        ["SPEC_A direct-link", "TEST_A direct-link"]
    );
}

// @verifies SPEC_GUESS
#[test]
fn wording_and_citations_reach_unlinked_needs() {
    let workspace = with_target(&[
        need("req", "TWIN", "title: Valve closing time", "The pump shall close the inlet valve."),
        need("req", "CITER", "", "As :need:`REQ_A` demands."),
        need("req", "OTHER", "", "The housing is grey, see :need:`REQ_AB`."),
    ]);
    let found = document(&workspace, CHANGE);
    assert_eq!(flagged(&found), ["CITER cites-target", "TWIN shared-wording"]);
    assert_eq!(column(&found["unlinked"], "match"), ["wording", "wording"]);
}

#[test]
fn safety_is_a_tag_or_a_field() {
    let recommendation = |options: &str, settings: &str| {
        let workspace = with_target(&[need(
            "test",
            "TEST_A",
            &format!("tests: REQ_A; {options}"),
            "The valve closes within 100 ms.",
        )]);
        document(workspace.write("knockon.toml", settings), CHANGE)["summary"]["recommendation"].clone()
    };
    for options in ["tags: Regulatory", "asil: D", "safety: ASIL_B", "safety: YES"] {
        assert_eq!(recommendation(options, ""), "escalate", "{options}");
    }
    for options in ["tags: comfort", "asil: QM", "safety: ASIL_QM", "safety: NO"] {
        assert_eq!(recommendation(options, ""), "proceed", "{options}");
    }
    assert_eq!(recommendation("tags: comfort", "[safety]\ntags = [\"comfort\"]"), "escalate");
    assert_eq!(recommendation("asil: D", "[safety]\nfields = []"), "proceed");
}

#[test]
fn scores_put_evidence_first_and_fall() {
    let found = document(&Workspace::fixture("brake-system"), "REQ_001 --from 100ms --to 50ms");
    let scores: Vec<f64> = column(&found["needs"], "score").iter().map(|score| score.parse().unwrap()).collect();
    assert!(scores.is_sorted_by(|a, b| a >= b), "{scores:?}");
    assert_eq!(column(&found["needs"], "action")[..2], ["must_update", "must_update"]);
}
