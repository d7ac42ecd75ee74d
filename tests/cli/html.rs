//! The HTML page: its to-do list and its picture. `scripts/check_html.py` tries them in a browser.

use regex::Regex;

use crate::support::{Workspace, need, project};

const CHANGE: &str = "change REQ_UNLOCK --from 200ms --to 150ms --format html";

/// The groups of each match, joined by spaces.
fn matches(page: &str, pattern: &str) -> Vec<String> {
    let line =
        |found: regex::Captures| Vec::from_iter(found.iter().skip(1).flatten().map(|part| part.as_str())).join(" ");
    Regex::new(pattern).unwrap().captures_iter(page).map(line).collect()
}

/// The names in the group of the to-do list that has `heading`.
fn group(page: &str, heading: &str) -> Vec<String> {
    let rows =
        page.split(&format!("<summary>{heading}")).nth(1).unwrap_or_default().split("</details>").next().unwrap();
    matches(rows, r#"class="name"[^>]*>([^<]*)"#)
}

fn paths(page: &str) -> Vec<String> {
    let tag = Regex::new("<[^>]*>").unwrap();
    matches(page, r#"<div class="path">(.*?)</div>"#)
        .iter()
        .map(|path| tag.replace_all(path, "").into_owned())
        .collect()
}

#[test]
fn one_offline_file_leads_with_the_verdict_and_what_to_do() {
    let workspace = Workspace::fixture("door-lock");
    let page = workspace.stdout(CHANGE);
    let at = |part: &str| page.find(part).unwrap_or_else(|| panic!("no {part}"));
    assert!([">Escalate<", "<mark>0.2 s</mark>", "<svg", "<table>"].map(at).is_sorted());
    assert!(!page.contains("http:") && !page.contains("https:") && !page.contains(" src="));
    assert_eq!(group(&page, "Must update"), ["TEST_UNLOCK", "unlock", "test_unlock_is_quick"]);
    assert_eq!(group(&page, "No change needed"), ["1 unaffected need"]);
    assert!(paths(&page).contains(&"REQ_UNLOCK ← links SPEC_MOTOR ← links SPEC_LAMP ← marker start_lamp".into()));
    assert_eq!(page, workspace.stdout(CHANGE));
}

#[test]
fn five_hundred_flagged_needs_have_a_row_and_a_box_of_their_own() {
    let id = |number: usize| format!("S_{}_{number}", ["A", "ドア解錠時間の仕様"][number % 2].repeat(number % 40));
    let spec = |number: usize| {
        let parent = if number < 100 { "R".to_owned() } else { id(number / 5 - 20) };
        need("spec", &id(number), &format!("links: {parent}"), "The door shall unlock within 80 ms.")
    };
    let target = need("req", "R", "", "The door shall unlock within 80 ms.");
    let page = project(&Vec::from_iter((0..500).map(spec).chain([target])))
        .stdout("change R --from 80ms --to 60ms --format html");
    assert_eq!(group(&page, "Must update").len(), 500);
    let numbers = |line: &String| Vec::from_iter(line.split(' ').map(|number| number.parse::<usize>().unwrap()));
    let mut boxes = Vec::from_iter(matches(&page, r"left:(\d+)px;top:(\d+)px;width:(\d+)px").iter().map(numbers));
    boxes.sort();
    assert_eq!(boxes.len(), 501);
    assert!(boxes.is_sorted_by(|a, b| if a[0] == b[0] { a[1] + 42 < b[1] } else { a[0] + a[2] < b[0] }));
}

#[test]
fn an_item_that_two_changes_reach_has_one_row_and_both_paths() {
    let needs = [("A", ""), ("B", ""), ("S", "links: A, B")].map(|(id, links)| need("req", id, links, "It opens."));
    let page = project(&needs).stdout("change A B --format html");
    assert_eq!(group(&page, "Review needed").iter().filter(|name| *name == "S").count(), 1);
    assert!(["A ← links S", "B ← links S"].iter().all(|path| paths(&page).contains(&path.to_string())));
}

#[test]
fn diff_shows_disagreements_and_callers_below_their_causes() {
    let workspace = Workspace::fixture("door-lock");
    workspace.write("app/api.py", "def open_door(door):\n    return 1\n");
    workspace.write("app/main.py", "from api import open_door\nopen_door(1)\n").commit("Start");
    let page = workspace
        .edit("src/lock.c", "200000u", "150000u")
        .edit("app/api.py", "(door)", "(door, key)")
        .stdout("diff --format html");
    let groups = ["Must update", "Breaking", "Left behind"].map(|heading| group(&page, heading));
    assert_eq!(groups, [["REQ_UNLOCK"], ["open_door"], ["main.py"]]);
    assert_eq!(paths(&page)[..2], ["UNLOCK_DEADLINE_US ← disagrees REQ_UNLOCK", "open_door ← uses main.py"]);
}

#[test]
fn map_hangs_an_indirect_user_below_the_direct_one() {
    let page = Workspace::fixture("shop").stdout("map OrderStatus.ON_HOLD --format html");
    assert!(group(&page, "Must change").contains(&"hold_order".into()));
    assert!(paths(&page).contains(&"OrderStatus.ON_HOLD ← uses hold_order ← calls hold_view".into()));
}

#[test]
fn with_nothing_to_do_it_says_so_and_draws_nothing() {
    let page = project(&[need("req", "A", "", "It opens.")]).commit("Start").stdout("check --format html");
    assert!(page.contains("Nothing needs an update or a review.") && !page.contains("<figure"));
}
