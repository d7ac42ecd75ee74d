//! `knockon map`, and the findings that it adds to `diff`.

mod branch;
mod couplings;
mod history;
mod packages;
mod report;
mod scopes;

use serde_json::Value;

/// One line for each finding of a class: `file:line kind confidence`.
fn of_class(result: &Value, class: &str) -> Vec<String> {
    let findings = result["findings"].as_array().unwrap().iter().filter(|finding| finding["class"] == class);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |found: &Value| {
        format!("{}:{} {} {}", text(&found["file"]), found["line"], text(&found["kind"]), text(&found["confidence"]))
    };
    findings.map(line).collect()
}

/// The same with `file:line` alone, sorted.
fn places(result: &Value, class: &str) -> Vec<String> {
    let mut places: Vec<String> =
        of_class(result, class).iter().map(|line| line.split(' ').next().unwrap().into()).collect();
    places.sort();
    places
}

/// The score and the observation of a risk factor.
fn factor(result: &Value, name: &str) -> (Option<u64>, String) {
    let factor = result["risk"]["factors"].as_array().unwrap().iter().find(|factor| factor["name"] == name).unwrap();
    (factor["score"].as_u64(), factor["observation"].as_str().unwrap().to_owned())
}
