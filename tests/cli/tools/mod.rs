//! The formats of other requirements tools.

mod doorstop;
mod openfasttrace;
mod reqif;
mod samples;
mod strictdoc;
mod trlc;

use serde_json::Value;

use crate::support::{Workspace, column};

/// Each need as `ID file:line` and its links, as `type>target`.
fn outline(workspace: &Workspace) -> Vec<String> {
    let export = workspace.json("needs");
    let version = &export["versions"]["knockon"];
    let schema = version["needs_schema"]["properties"].as_object().unwrap();
    let describe = |(id, need): (&String, &Value)| {
        let place = &export["places"][id];
        let kinds = schema.iter().filter(|(_, property)| property["field_type"] == "links").map(|(kind, _)| kind);
        let links = kinds.flat_map(|kind| {
            need[kind].as_array().into_iter().flatten().map(move |link| format!(" {kind}>{}", link.as_str().unwrap()))
        });
        format!("{id} {}:{}{}", place["file"].as_str().unwrap(), place["line"], links.collect::<String>())
    };
    version["needs"].as_object().unwrap().iter().map(describe).collect()
}

fn read_need(workspace: &Workspace, id: &str) -> Value {
    workspace.json("needs")["versions"]["knockon"]["needs"][id].clone()
}

fn gaps(workspace: &Workspace) -> String {
    column(&workspace.json("needs")["gaps"], "message").join("\n")
}

/// The lines that the patch for `change` puts in.
fn patched(workspace: &Workspace, change: &str) -> Vec<String> {
    let patch = workspace.stdout(&format!("change {change} --format patch --no-session"));
    patch
        .lines()
        .filter(|line| !line.starts_with("+++"))
        .filter_map(|line| Some(line.strip_prefix('+')?.trim().to_owned()))
        .collect()
}

/// The needs whose code the uncommitted change touches.
fn at_stake(workspace: &Workspace) -> Vec<String> {
    column(&workspace.json("diff --no-session")["requirements"], "id")
}

/// Each fault as `rule id file:line`.
fn faults(result: &Value) -> Vec<String> {
    let [rules, ids, files, lines] = ["rule", "id", "file", "line"].map(|key| column(&result["faults"], key));
    (0..rules.len()).map(|at| format!("{} {} {}:{}", rules[at], ids[at], files[at], lines[at])).collect()
}

fn node(id: &str, statement: &str, relations: &str) -> String {
    let relations = if relations.is_empty() { String::new() } else { format!("RELATIONS:\n{relations}\n") };
    format!("\n[REQUIREMENT]\nUID: {id}\nSTATEMENT: {statement}\n{relations}")
}

fn sdoc(nodes: &[String]) -> String {
    format!("[DOCUMENT]\nTITLE: Oven\n{}", nodes.concat())
}
