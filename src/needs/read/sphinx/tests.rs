//! What callers rely on and no output shows, and properties of the parsers on generated input.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::filter::Evaluator;
use crate::needs::{Need, NeedSet, read};
use crate::source::Snapshot;

const CONFIG: (&str, &str) =
    ("ubproject.toml", "[needs.fields.owner]\n[codelinks.projects.app.analyse]\nget_multiline_needs = true\n");
const PAGE: &str = "See :need:`the brake <REQ_OUTER.a>`.

.. req:: Outer
   :id: REQ_OUTER
   :owner: Ada
   :collapse: true

   Before.

   .. spec:: Inner
      :id: SPEC_INNER

      Inside :need:`REQ_OUTER`.

   After.
";

fn read(files: &[(&str, &str)]) -> NeedSet {
    read::with(read::READERS, &Snapshot::in_memory(files), &Default::default()).unwrap()
}

fn own_text(need: &Need) -> String {
    need.own_content().map(|(_, text)| text).collect()
}

fn assert_outer(need: &Need) {
    assert_eq!((&*need.place.file, need.place.line, need.content_line), ("index.rst", 3, Some(8)));
    assert_eq!(
        need.fields.iter().map(|field| (field.name.as_str(), field.line)).collect::<Vec<_>>(),
        [("owner", Some(5))]
    );
    assert_eq!(own_text(need), "Before.\n\n\nAfter.");
}

#[test]
fn a_need_knows_its_lines_and_its_own_text() {
    let set = read(&[CONFIG, ("index.rst", PAGE), ("other.md", "Text\nand {need}`SPEC_INNER`.\n")]);
    assert_outer(&set[0]);
    let cited: Vec<_> = set.citations.iter().map(|cited| (cited.target.as_str(), cited.evidence.line)).collect();
    assert_eq!(cited, [("REQ_OUTER", 1), ("REQ_OUTER", 13), ("SPEC_INNER", 2)]);
}

#[test]
fn an_exported_need_gets_them_from_its_page() {
    let content = read(&[CONFIG, ("index.rst", PAGE)])[0].content.clone();
    let need =
        json!({"type": "req", "docname": "index", "lineno": 40, "content": content, "owner": "Ada", "collapse": true});
    let export = json!({"versions": {"": {"needs": {"REQ_OUTER": need}}}}).to_string();
    let snapshot = Snapshot::in_memory(&[("index.rst", PAGE)]);
    assert_outer(
        &read::with(&[&read::ExportReader(vec![("needs.json".into(), export)])], &snapshot, &Default::default())
            .unwrap()[0],
    );
}

#[test]
fn two_snapshots_share_no_page_whose_include_or_settings_differ() {
    let side = |config, part| {
        Snapshot::in_memory(&[("ubproject.toml", config), ("index.rst", ".. include:: part.txt"), ("part.txt", part)])
    };
    let new = side("[needs]", ".. req:: New\n   :id: REQ_ONE");
    let statuses = |old: Snapshot| {
        let (old, new) = read::both([&old, &new], &Default::default()).unwrap();
        [old, new].map(|set| format!("{} {:?}", set[0].title, set[0].status))
    };
    assert_eq!(statuses(side("[needs]", ".. req:: Old\n   :id: REQ_ONE")), ["Old None", "New None"]);
    let with_default = side("[needs.fields.status]\ndefault = 'open'", ".. req:: New\n   :id: REQ_ONE");
    assert_eq!(statuses(with_default), ["New Some(\"open\")", "New None"]);
}

#[test]
fn filters_follow_python() {
    let need = json!({"id": "REQ_1", "tags": ["a", "bc"], "status": null, "level": 2});
    let holds = |filter| Evaluator::default().holds(filter, &|name| need.get(name).cloned());
    for filter in [
        "'Q_' in id and 'b' not in tags",
        "status is None or status.startswith('x')",
        "1 < level <= 2.0 and not level == 3",
        "any(len(tag) > 1 for tag in tags if tag != 'a')",
        "search(r'_\\d$', id) and id[-1] == '1' and id[:3].lower() in ('req',)",
        "(level\n  + 1) * 2 == 6",
    ] {
        assert_eq!(holds(filter), Ok(true), "{filter}");
    }
    for filter in ["level >\n 1", "absent", "status > 1", "open('x')", "lambda: 1", "'a' in status"] {
        assert!(holds(filter).is_err(), "{filter}");
    }
}

/// Tokens, which `~~` separates, in any order.
fn soup(tokens: &'static str) -> impl Strategy<Value = String> {
    vec(select(tokens.split("~~").collect::<Vec<_>>()), 0..60).prop_map(|tokens| tokens.concat())
}

const MARKUP: &str = "\n~~\n\n~~\n   ~~\n\n   ~~ ~~\t~~é~~日本~~- ~~1. ~~> ~~.. ~~::~~:~~`~~``~~.. req:: ~~.. note::~~:id: REQ_ONE\
    ~~:links: ~~[[copy('id')]]~~[~~]~~,~~:np:`(a) b`~~:need:`~~+--+--+~~| ~~|~~== ==~~====~~```~~```{req} ~~:::{spec}~~---~~<!--~~#\
    ~~.. list2need::\n   :types: req\n\n   * ~~((a=\"b\"))~~(~~)~~\"~~.. csv-table::~~.. include:: index.rst~~.. needextend:: ";

/// Each need lies on a line of its file, and so does each line of its content.
fn check_places(set: &NeedSet, text: &str) {
    for need in &set.needs {
        assert!((1..=text.lines().count()).contains(&(need.place.line as usize)), "{need:?}");
        assert!(need.nested.iter().all(|range| need.content.get(range.clone()).is_some()), "{need:?}");
        let last = need.content_line.map_or(0, |first| first as usize + need.content.lines().count() - 1);
        assert!(last <= text.lines().count(), "{need:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_page_gives_true_places(text in soup(MARKUP), file in select(&["index.rst", "index.md"][..])) {
        check_places(&read(&[CONFIG, (file, &text)]), &text);
    }

    #[test]
    fn written_needs_are_read_back(
        needs in vec(("[a-zé]{1,8}", "[a-zé]{1,8}( [a-z]{1,8}){0,3}", 0..3usize), 1..6),
        indent in 1..9usize,
        is_markdown: bool,
    ) {
        let pad = " ".repeat(indent);
        let write = |(index, (title, body, target)): (usize, &(String, String, usize))| match is_markdown {
            true => format!("```{{req}} {title}\n:id: REQ_0{index}\n:links: REQ_0{target}\n\n{body}\n```\n"),
            false => format!(".. req:: {title}\n{pad}:id: REQ_0{index}\n{pad}:links: REQ_0{target}\n\n{pad}{body}\n\n"),
        };
        let text: String = needs.iter().enumerate().map(write).collect();
        let set = read(&[CONFIG, (if is_markdown { "index.md" } else { "index.rst" }, &text)]);
        let found = set.needs.iter().map(|need| (need.title.clone(), need.content.clone(), need.links[0].written[4..].parse().unwrap()));
        prop_assert_eq!(found.collect::<Vec<_>>(), needs);
        prop_assert!(set.needs.iter().zip(0..).all(|(need, index)| need.content_line == Some(index * 6 + 5)));
    }

    #[test]
    fn any_comment_gives_true_places(
        text in soup("\n~~// ~~/*~~*/~~\n * ~~\"~~é~~@~~T, IMPL_ONE~~, ~~[~~]~~\\~~@need impl: T~~@need[~~:id: IMPL_TWO~~@endneed"),
    ) {
        check_places(&read(&[CONFIG, ("index.rst", ".. src-trace::\n   :project: app"), ("a.c", &text)]), &text);
    }

    #[test]
    fn any_conf_py_gives_a_project(
        text in soup("\n~~a~~needs_types~~needs_links~~ = ~~ += ~~ + ~~[~~]~~{~~}~~(~~)~~, ~~:~~'é'~~dict(~~.append(~~*~~if a:\n  ~~1"),
    ) {
        let set = read(&[("conf.py", &format!("extensions = ['sphinx_needs']\n{text}"))]);
        prop_assert_eq!(set.projects.len(), 1);
    }

    #[test]
    fn any_filter_gives_a_value_or_a_cause(
        text in soup("a~~1~~.~~'é'~~'~~\\~~r~~ ~~(~~)~~[~~]~~:~~,~~ in ~~not ~~ and ~~ if ~~ else ~~ for a in ~~<~~==~~=~~-~~+~~%~~len(~~é"),
    ) {
        let outcome = Evaluator::default().holds(&text, &|_| Some(json!(["é", 2])));
        prop_assert!(outcome.err().is_none_or(|cause| !cause.is_empty()));
    }

    #[test]
    fn boolean_operators_bind_as_in_python(groups in vec(vec(any::<(bool, bool)>(), 1..4), 1..4)) {
        let term = |(negated, value): &(bool, bool)| format!("{}{} == 1", if *negated { "not " } else { "" }, u8::from(*value));
        let text: Vec<_> = groups.iter().map(|group| group.iter().map(term).collect::<Vec<_>>().join(" and ")).collect();
        let expected = groups.iter().any(|group| group.iter().all(|(negated, value)| negated != value));
        prop_assert_eq!(Evaluator::default().holds(&text.join(" or "), &|_| None), Ok(expected));
    }

    #[test]
    fn an_export_with_values_of_any_type_keeps_its_need(
        values in vec((select(&["type", "title", "content", "tags", "links", "parts", "docname", "lineno", "x"][..]), 0..7usize), 0..8),
    ) {
        let kinds = [json!(null), json!(-1), json!("é::"), json!([1, "A"]), json!({"a": 1}), json!(true), json!([[]])];
        let need: Value = values.iter().map(|(key, kind)| (*key, kinds[*kind].clone())).collect();
        let export = json!({"versions": {"1": {"needs": {"A": need}}}}).to_string();
        let set = read::with(&[&read::ExportReader(vec![("needs.json".into(), export)])], &Snapshot::in_memory(&[]), &Default::default()).unwrap();
        prop_assert_eq!(set.needs.len(), 1);
    }
}
