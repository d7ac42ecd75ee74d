//! The value cases of `fixtures/values`: one project per change, one need or file per case.

use serde::Deserialize;

use crate::support::{fixture_path, need, project};

#[derive(Deserialize)]
struct Cases {
    change: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    title: String,
    content: String,
    from: String,
    to: String,
    cases: Vec<[String; 3]>,
}

/// What the binary says of each case.
fn verdicts(change: &Change) -> Vec<String> {
    let mut needs = vec![
        need("req", "REQ_ABOVE", "title: Overview", "Groups related topics."),
        need("req", "REQ_10", &format!("title: {}; links: REQ_ABOVE", change.title), &change.content),
        need("req", "REQ_BESIDE", "title: Miscellany; links: REQ_ABOVE", "Gathers other topics."),
        need("req", "REQ_BELOW", "title: Details; links: REQ_10", "Lists what follows."),
    ];
    let (mut names, mut files) = (Vec::new(), Vec::new());
    for (number, [position, _, text]) in change.cases.iter().enumerate() {
        let name = format!("ITEM_{}{}", char::from(b'A' + number as u8 / 26), char::from(b'A' + number as u8 % 26));
        let links = match position.as_str() {
            "child" => "links: REQ_10",
            "grandchild" => "links: REQ_BELOW",
            "cousin" => "links: REQ_BESIDE",
            _ => "",
        };
        names.push(position.strip_prefix("code").map_or(name.clone(), |suffix| format!("src/{name}{suffix}")));
        if position.starts_with("code") {
            files.push((names[number].clone(), text.replace("TARGET", "REQ_10")));
        } else {
            needs.push(need("req", &name, links, text));
        }
    }
    let workspace = project(&needs);
    for (file, text) in &files {
        workspace.write(file, text);
    }
    let document = super::document(&workspace, &format!("REQ_10 --from '{}' --to '{}'", change.from, change.to));
    let find =
        |list: &str, key: &str, name: &str| document[list].as_array().unwrap().iter().find(|item| item[key] == name);
    let verdict = |name: &String| match find("needs", "id", name).or(find("code", "file", name)) {
        Some(item) => item["action"].as_str().unwrap().replace("must_update", "must"),
        None if find("unlinked", "id", name).is_some_and(|item| item["match"] == "value") => "mention".to_owned(),
        None => "absent".to_owned(),
    };
    names.iter().map(verdict).collect()
}

// @verifies SPEC_QUANTITIES
#[test]
fn each_case_gets_its_action() {
    let (mut wrong, mut total) = (Vec::new(), 0);
    for file in ["values/cases.toml", "values/more.toml"] {
        let cases: Cases = toml::from_str(&std::fs::read_to_string(fixture_path(file)).unwrap()).unwrap();
        for change in &cases.change {
            for ([position, expected, text], verdict) in change.cases.iter().zip(verdicts(change)) {
                let accepted = match expected.as_str() {
                    "flagged" => vec!["must", "review"],
                    "not_must" => vec!["review", "no_change"],
                    exact => vec![exact],
                };
                total += 1;
                if !accepted.contains(&verdict.as_str()) {
                    wrong.push(format!("{}: {position} {text:?} is {verdict}, not {expected}", change.from));
                }
            }
        }
    }
    assert!(total > 100 && wrong.is_empty(), "of {total} cases:\n{}", wrong.join("\n"));
}
