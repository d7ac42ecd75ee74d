//! Branches that change many needs or files: what is left out is counted, and no open item is lost.

use serde_json::Value;

use super::untouched;
use crate::support::{Workspace, column, need, project};

/// `count` children of one need state 100 ms. The branch changes that in all but the last two.
fn siblings(count: usize) -> Workspace {
    let page = |value: &str| {
        let child = |number: usize| {
            let text = format!("The status frame is sent every {}.", if number + 2 < count { value } else { "100 ms" });
            need("spec", &format!("S_{number:02}"), "links: R_BUS", &text)
        };
        need("req", "R_BUS", "", "The bus shall carry the status.") + &(0..count).map(child).collect::<String>()
    };
    let workspace = project(&[page("100 ms")]);
    workspace.commit("Start").branch("work").write("index.rst", page("50 ms"));
    workspace
}

fn documents(result: &Value) -> &[Value] {
    result["documents"].as_array().unwrap()
}

#[test]
fn later_documents_leave_a_shared_value_to_earlier_ones() {
    let workspace = siblings(42);
    let (cut, whole) = (workspace.json("diff main"), workspace.json("diff main --all"));

    assert_eq!(untouched(&workspace), ["R_BUS direct-link", "S_40 old-value", "S_41 old-value"]);
    assert_eq!(column(&cut["untouched"], "item"), column(&whole["untouched"], "item"));
    assert_eq!(cut["summary"], whole["summary"]);
    assert_eq!(documents(&cut)[0], documents(&whole)[0]);
    let [cut, whole] = [&cut, &whole].map(|result| &documents(result)[39]["summary"]);
    assert_eq!((&cut["must_update"], &cut["left_to_others"], &cut["total"]), (&0.into(), &42.into(), &42.into()));
    assert_eq!((&whole["must_update"], &whole["left_to_others"], &whole["total"]), (&2.into(), &0.into(), &42.into()));
}

#[test]
fn an_item_that_is_signed_off_for_the_first_targets_stays_open_for_the_others() {
    let workspace = siblings(20);
    for number in 0..17 {
        workspace.stdout(&format!("signoff S_19 --for S_{number:02} --reason Apart"));
    }
    let result = workspace.json("diff main");
    let item = result["untouched"].as_array().unwrap().iter().find(|item| item["item"] == "S_19").unwrap();

    assert_eq!(item["targets"], serde_json::json!(["S_17"]));
}

#[test]
fn each_constant_is_tied_to_its_own_need_among_many_with_one_value() {
    let needs = |value: &str| {
        let text = |number| format!("The valve shall close within {value}, as VALVE{number}_CLOSE_MS has it.");
        Vec::from_iter((0..30).map(|number| need("req", &format!("R_{number:02}"), "", &text(number))))
    };
    let workspace = project(&needs("250 ms"));
    workspace
        .write("valve.h", String::from_iter((0..30).map(|number| format!("#define VALVE{number}_CLOSE_MS 250\n\n"))));
    workspace.commit("Start").branch("work").write("index.rst", needs("120 ms").concat());

    for (number, document) in documents(&workspace.json("diff main")).iter().enumerate() {
        let places = document["places"].as_array().unwrap();
        let own = places.iter().find(|place| place["symbol"] == format!("VALVE{number}_CLOSE_MS"));
        assert_eq!(own.unwrap()["action"], "must_update", "{number}");
    }
}

#[test]
fn a_dependent_with_another_new_value_is_found_in_every_format() {
    let page = |top: &str, low: &str| {
        let others = (0..30).map(|number| need("spec", &format!("S_{number}"), "links: R_TOP", "It is logged."));
        let chain = [
            need("req", "R_TOP", "", &format!("The brake shall respond within {top}.")),
            need("spec", "S_LOW", "links: S_0", &format!("The brake responds within {low}.")),
            need("spec", "S_FAR", "links: S_1", "It is stored."),
        ];
        let further = (0..30).map(|number| need("test", &format!("T_{number}"), "links: S_FAR", "Read it."));
        String::from_iter(chain.into_iter().chain(others).chain(further))
    };
    let workspace = project(&[page("100 ms", "100 ms")]);
    workspace.commit("Start").branch("work").write("index.rst", page("50 ms", "80 ms"));

    assert!(untouched(&workspace).contains(&"S_LOW wrong-new-value".to_owned()));
    assert!(workspace.stdout("diff main --format github").contains("S_LOW%3A Must update"));
}

#[test]
fn many_filters_select_what_each_would_alone() {
    let filters = [
        ("id == 'S_1'", "S_1"),
        ("'S_2' == id and type == 'spec'", "S_2"),
        ("id in ['S_3', 'S_4', 'S_99']", "S_3 S_4"),
        ("'t5' in tags or id == 'S_6'", "S_5 S_6"),
        ("'_7' in id", "S_7"),
        ("id.startswith('S_1')", "S_1 S_10"),
        ("id.endswith('0')", "S_0 S_10"),
        ("search('[89]$', id)", "S_8 S_9"),
        ("id == 'S_2' or title != 'Item'", "S_2"),
    ];
    let needs = (0..11).map(|number| need("spec", &format!("S_{number}"), &format!("tags: t{number}"), "Text."));
    let extends = filters
        .iter()
        .enumerate()
        .map(|(number, (filter, _))| format!(".. needextend:: \"{filter}\"\n   :+tags: f{number}\n\n"));
    let result = project(&Vec::from_iter(needs.chain(extends))).json("needs");

    for (number, (filter, expected)) in filters.iter().enumerate() {
        let is_tagged = |need: &&Value| need["tags"].as_array().unwrap().contains(&format!("f{number}").into());
        let tagged = result["versions"]["knockon"]["needs"]
            .as_object()
            .unwrap()
            .values()
            .filter(is_tagged)
            .map(|need| need["id"].as_str().unwrap());
        assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(tagged)).join(" "), *expected, "{filter}");
    }
}
