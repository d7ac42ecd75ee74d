//! Each folder of `fixtures/reader` against what Sphinx built from it.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::Read;
use crate::support::{Workspace, fixture_path};

const CORE: [&str; 7] = ["type", "title", "status", "tags", "content", "docname", "parts"];
/// URLs that only a build can make.
const BUILD_ONLY: [&str; 3] = ["local-url", "remote-url", "code_url"];

/// Sphinx tells apart kinds of nothing, and of numbers, that we do not.
fn plain(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => text.trim().into(),
        Value::Array(items) if items.is_empty() => Value::Null,
        _ => value.clone(),
    }
}

fn differences(case: &str) -> Vec<String> {
    let workspace = Workspace::fixture(&format!("reader/{case}"));
    let expected = Read(serde_json::from_str(&workspace.read("expected/needs.json")).unwrap());
    let actual = Read::of(workspace.remove("expected/needs.json"), "");
    if actual.ids() != expected.ids() {
        return vec![format!("{case}: {:?} should be {:?}", actual.ids(), expected.ids())];
    }
    let version = &expected.0["versions"][expected.0["current_version"].as_str().unwrap()];
    let custom = version["needs_schema"]["properties"].as_object().unwrap().keys().map(String::as_str);
    let keys: BTreeSet<&str> = custom.chain(CORE).filter(|key| !BUILD_ONLY.contains(key)).collect();
    let pairs = expected.ids().into_iter().flat_map(|id| keys.iter().map(move |key| (id, *key)));
    let differing =
        pairs.map(|(id, key)| (id, key, plain(&actual.needs()[id][key]), plain(&expected.needs()[id][key])));
    differing
        .filter(|(.., got, want)| got != want)
        .map(|(id, key, got, want)| format!("{case}: {id}.{key}: {got} should be {want}"))
        .collect()
}

#[test]
fn every_case_agrees_with_sphinx() {
    let cases = fs::read_dir(fixture_path("reader")).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    let cases: Vec<String> = cases.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert!(cases.len() >= 40);
    assert_eq!(cases.iter().flat_map(|case| differences(case)).collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn a_need_has_the_place_where_it_can_be_edited() {
    for (case, id, place) in [
        ("include", "REQ_SLICE", "parts/sliced.txt:6"),
        ("inside-tables", "SPEC_GRID_RIGHT", "index.rst:13"),
        ("inside-tables", "REQ_CSV_TABLE", "index.rst:27"),
        ("myst-colons", "REQ_COLD", "index.md:7"),
        ("needimport", "SUP_SPEC_PACK", "data/supplier.json:10"),
        ("codelinks-oneline", "IMPL_FADE", "fw/led.c:5"),
        ("codelinks-multiline", "TEST_FULL", "src/queue.rs:12"),
        ("autodoc", "IMPL_CLASS", "src/plant/pump.py:14"),
    ] {
        assert_eq!(Read::of(&Workspace::fixture(&format!("reader/{case}")), "").place(id), place);
    }
}

#[test]
fn what_sphinx_refuses_is_a_gap() {
    let gaps = |case: &str| Read::of(&Workspace::fixture(&format!("reader/{case}")), "").gaps();
    let cases = ["basic-defaults", "malformed-directives", "needextend-filter", "not-needs", "conditional-links"];
    insta::assert_snapshot!(cases.map(gaps).join("\n"));
}

#[test]
fn the_document_lists_dead_links_and_both_places_of_a_duplicate() {
    let workspace = Workspace::fixture("reader/duplicate-ids");
    let run = workspace
        .write("more.rst", ".. spec:: Loose\n   :id: SPEC_LOOSE\n   :links: REQ_GONE\n")
        .run("needs --fail-on gaps");
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(format!("{}\n{}", run.stderr, run.stdout));
}
