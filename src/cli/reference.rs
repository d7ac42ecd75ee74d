//! Generates the reference pages from the enums, the schemas and the flags, and holds `docs/reference` to the result.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use clap::CommandFactory;
use serde_json::Value;
use strum::{EnumMessage, VariantArray};

use super::Arguments;
use super::about::{SchemaName, schema};
use crate::impact::affected_tests::{State, Via};
use crate::impact::breaking::BreachRule;
use crate::impact::need_change::{Action, Rule};
use crate::impact::need_diff::FaultKind;
use crate::impact::signals::SignalRule;
use crate::project::Config;
use crate::source::{GapKind, text};

fn table(headers: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rows =
        rows.into_iter().map(|row| line(row.iter().map(|cell| text::collapse(cell).replace('|', "\\|")).collect()));
    format!("\n| {} |\n|{}\n{}", headers.join(" | "), "---|".repeat(headers.len()), rows.collect::<String>())
}

/// A row for each variant, with the first paragraph of its comment. Later ones are about its fields.
fn variants<Kind: VariantArray + EnumMessage + Copy + Into<&'static str>>(
    title: &str,
    action: Option<fn(Kind) -> Action>,
) -> String {
    let row = |kind: &Kind| {
        let (id, comment): (&str, _) = ((*kind).into(), kind.get_documentation());
        let meaning =
            comment.unwrap_or_else(|| panic!("`{id}` has no comment")).split("\n\n").next().unwrap_or_default();
        let action = action.map(|action| ["Must update", "Review", "No change"][action(*kind) as usize].to_owned());
        [format!("`{id}`")].into_iter().chain(action).chain([meaning.to_owned()]).collect()
    };
    let headers: &[&str] = if action.is_some() { &["ID", "Action", "Meaning"] } else { &["ID", "Meaning"] };
    format!("{title}{}", table(headers, Kind::VARIANTS.iter().map(row)))
}

fn rules() -> String {
    let opening = "# Rules\n\nAn item gets its action from the first rule that applies. The examples change *\"The pump shall close the inlet valve\n\
                   within 100 ms\"* to 50 ms.\n";
    [
        variants::<Rule>(opening, Some(Rule::action)),
        variants::<FaultKind>("\n## Faults\n", Some(FaultKind::action)),
        variants::<Via>("\n## Requirements at stake\n", None),
        variants::<State>("\n## Test states\n", None),
        variants::<BreachRule>("\n## Breaking changes\n", None),
        variants::<SignalRule>("\n## Signals\n", None),
    ]
    .concat()
}

fn described(node: &Value) -> String {
    node["description"].as_str().unwrap_or_default().to_owned()
}

fn referred(node: &Value) -> Option<&str> {
    node["$ref"].as_str()?.rsplit('/').next()
}

/// The type of a schema, in a few words.
fn shape(node: &Value) -> String {
    let any_of = |key: &str, show: fn(&Value) -> String| {
        Some(Vec::from_iter(node[key].as_array()?.iter().map(show)).join(" or "))
    };
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let inner =
        |key: &str, container: &str| node[key].is_object().then(|| format!("{container} of {}", shape(&node[key])));
    referred(node)
        .map(str::to_owned)
        .or_else(|| any_of("enum", |value| format!("`{}`", value.as_str().unwrap_or("null"))))
        .or_else(|| node.get("const").map(|value| format!("`{}`", word(value))))
        .or_else(|| any_of("anyOf", shape).or_else(|| any_of("oneOf", shape)))
        .or_else(|| inner("items", "list").or_else(|| inner("additionalProperties", "table")))
        .or_else(|| any_of("type", |value| value.as_str().unwrap_or_default().to_owned()))
        .unwrap_or_else(|| node.get("type").map_or("any".into(), word))
}

fn add_settings(root: &Value, node: &Value, path: &str, defaults: &Value, rows: &mut Vec<Vec<String>>) {
    let resolved = |node: &Value| referred(node).map_or(node, |name| &root["$defs"][name]).clone();
    for (key, setting) in node["properties"].as_object().into_iter().flatten() {
        let (inner, entry) = (resolved(setting), resolved(&setting["additionalProperties"]));
        if inner["properties"].is_object() {
            add_settings(root, &inner, &format!("{path}{key}."), &defaults[key], rows);
            continue;
        }
        let choices = entry["oneOf"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|choice| format!(" {}: {}", shape(choice), described(choice)));
        let default = defaults.get(key).map(|default| format!("`{default}`")).unwrap_or_default();
        rows.push(vec![format!("`{path}{key}`"), default, described(setting) + &choices.collect::<String>()]);
        add_settings(root, &resolved(&setting["items"]), &format!("{path}{key}[]."), &Value::Null, rows);
    }
}

fn settings() -> String {
    let (root, mut rows) = (schema(SchemaName::Config).to_value(), Vec::new());
    add_settings(&root, &root, "", &serde_json::to_value(Config::default()).unwrap(), &mut rows);
    format!(
        "# Settings\n\n`knockon.toml` lies at the workspace root. No key is needed, an unknown one is an error, and a list replaces the default.\n{}\n\
         Of `pharaoh.toml`, only `strictness`, `workflow.require_change_analysis` and `codelinks.enabled` under `[pharaoh]` are read.\n\
         If the root has none, those up to three folders below it count, and the strictest wins.\n",
        table(&["Key", "Default", "Meaning"], rows)
    )
}

fn json_keys() -> String {
    use SchemaName::*;
    let (mut page, mut shown) =
        (String::from("# JSON keys\n\nA type is listed under the first command that has it.\n"), BTreeSet::new());
    let keys = |node: &Value| {
        let row = |(key, node): (&String, &Value)| vec![format!("`{key}`"), shape(node), described(node)];
        let Some(properties) = node["properties"].as_object() else { return format!("\n{}\n", shape(node)) };
        table(&["Key", "Type", "Meaning"], properties.iter().map(row))
    };
    let commands = [
        ("change", Change),
        ("diff", Diff),
        ("check", Check),
        ("map", Map),
        ("needs", Needs),
        ("imports", Imports),
        ("signoff`, `dismiss`, `link`, `ack`, `gate", Ack),
    ];
    for (command, name) in commands {
        let root = schema(name).to_value();
        write!(page, "\n## `{command}`\n{}", keys(&root)).unwrap();
        let types =
            root["$defs"].as_object().into_iter().flatten().map(|(name, node)| format!("\n### {name}\n{}", keys(node)));
        page.extend(types.filter(|section| shown.insert(section.clone())));
    }
    page
}

fn commands() -> String {
    let flags = |command: &clap::Command| {
        let row = |flag: &clap::Arg| {
            let value =
                flag.get_value_names().filter(|_| flag.get_action().takes_values()).map(|names| names[0].to_string());
            let name =
                Vec::from_iter(flag.get_long().map(|long| format!("--{long}")).into_iter().chain(value)).join(" ");
            let choices = flag.get_possible_values().into_iter().filter(|_| flag.get_action().takes_values());
            let choices = choices.map(|choice| {
                format!(
                    "<br>`{}`{}",
                    choice.get_name(),
                    choice.get_help().map(|help| format!(": {help}")).unwrap_or_default()
                )
            });
            let help = flag.get_long_help().or(flag.get_help()).map(ToString::to_string).unwrap_or_default();
            vec![format!("`{name}`"), help + &choices.collect::<String>()]
        };
        let rows: Vec<_> = command.get_arguments().filter(|flag| !flag.is_hide_set()).map(row).collect();
        if rows.is_empty() { String::new() } else { table(&["Argument", "Meaning"], rows) }
    };
    let program = Arguments::command();
    let section = |command: &clap::Command| {
        let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
        format!("\n## `knockon {}`\n\n{about}\n{}", command.get_name(), flags(command))
    };
    format!(
        "# Commands\n\nThese options go with every command.\n{}{}",
        flags(&program),
        program.get_subcommands().map(section).collect::<String>()
    )
}

#[test]
fn the_reference_is_current() {
    let gaps = variants::<GapKind>(
        "# Gaps\n\nA gap is what could not be read or computed. Its message names the place, the cause and the remedy.\n",
        None,
    );
    for (name, page) in
        [("rules", rules()), ("gaps", gaps), ("settings", settings()), ("json", json_keys()), ("commands", commands())]
    {
        let page = format!("<!-- Generated by src/cli/reference.rs from the comments in the source. -->\n{page}");
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/reference/{name}.md"));
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(&file, &page).unwrap();
        }
        let stored = std::fs::read_to_string(&file).unwrap_or_default().replace('\r', "");
        assert!(stored == page, "{name}.md is out of date; run `INSTA_UPDATE=always cargo test reference`");
    }
}
