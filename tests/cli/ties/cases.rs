//! The cases of `fixtures/values/places.toml`: a small repository each, with the action for some IDs, files and lines.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Workspace, fixture_path};

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    /// The file, the old text and the new text of each edit after the commit.
    replace: Vec<[String; 3]>,
    run: Vec<String>,
    must: Vec<String>,
    flagged: Vec<String>,
    never_must: Vec<String>,
    not_flagged: Vec<String>,
}

/// The gravest action that any verdict gives an ID, a file or a line: 2 to update, 1 to review, else 0.
fn gravity(value: &Value, name: &str) -> u8 {
    let children: Vec<&Value> = match value {
        Value::Object(fields) => fields.values().collect(),
        Value::Array(elements) => elements.iter().collect(),
        _ => return 0,
    };
    let mut places = value["evidence"].as_array().into_iter().flatten().chain([value]);
    let is_at = |place: &Value| {
        place["file"].as_str().is_some_and(|file| file == name || format!("{file}:{}", place["line"]) == name)
    };
    let own = match value["action"].as_str().filter(|_| value["id"] == name || places.any(is_at)) {
        Some("must_update") => 2,
        Some("review") => 1,
        _ => 0,
    };
    children.into_iter().map(|child| gravity(child, name)).fold(own, u8::max)
}

#[test]
fn each_place_gets_its_action() {
    let Cases { case: cases } =
        toml::from_str(&std::fs::read_to_string(fixture_path("values/places.toml")).unwrap()).unwrap();
    let mut wrong = Vec::new();
    for case in &cases {
        let workspace = Workspace::new(&[]);
        case.files.iter().fold(&workspace, |workspace, (file, text)| workspace.write(file, text)).commit("Start");
        case.replace.iter().fold(&workspace, |workspace, [file, old, new]| workspace.edit(file, old, new));
        let result = workspace.json(&shlex::try_join(case.run.iter().map(String::as_str)).unwrap());
        let expected =
            [(&case.must, 2..=2), (&case.flagged, 1..=2), (&case.never_must, 0..=1), (&case.not_flagged, 0..=0)];
        for (names, accepted) in expected {
            let failed = names.iter().filter(|name| !accepted.contains(&gravity(&result, name)));
            wrong.extend(failed.map(|name| format!("{}: {name} is not in {accepted:?}", case.name)));
        }
    }
    assert!(cases.len() > 20 && wrong.is_empty(), "{}", wrong.join("\n"));
}
