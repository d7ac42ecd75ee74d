//! The need types of a project and the options that each takes, from every spelling of the configuration.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::ubproject::overlay;
use super::{entries, items, strings};

const DEFAULT_TYPES: [(&str, &str, &str); 5] = [
    ("req", "R_", "Requirement"),
    ("spec", "S_", "Specification"),
    ("impl", "I_", "Implementation"),
    ("test", "T_", "Test Case"),
    ("need", "N_", "Need"),
];
/// The options that every need has and that only say how it is shown or checked.
pub const PRESENTATION: [&str; 8] =
    ["collapse", "constraints", "hide", "layout", "post_template", "pre_template", "style", "template"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scalar {
    #[default]
    Text,
    Integer,
    Number,
    Boolean,
}

/// How one option is read: a field or a link type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OptionRule {
    pub name: CompactString,
    pub scalar: Scalar,
    pub is_list: bool,
    pub is_link: bool,
    /// What a filter sees where the option has no value.
    pub unset: Value,
    /// Null where there is none, or an empty one.
    pub default: Value,
    /// Each a filter and the default that it selects.
    pub predicates: Vec<(String, Value)>,
    pub functions: bool,
    pub variants: bool,
    pub conditions: bool,
    /// Its targets are also added to `links`.
    pub copy: bool,
    /// The `derive` table of a computed option, else null.
    pub derive: Value,
    /// The `enum` of its schema, which orders its values.
    pub choices: Vec<Value>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Rules {
    by_name: FxHashMap<CompactString, OptionRule>,
    /// Sorted.
    pub link_types: Vec<CompactString>,
    /// Those that can give a value which nobody wrote.
    pub automatic: Vec<OptionRule>,
}

#[derive(Debug, PartialEq)]
pub struct NeedType {
    pub title: String,
    pub prefix: String,
    pub rules: Arc<Rules>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Schema {
    pub types: BTreeMap<CompactString, NeedType>,
    /// The options that all types take.
    pub common: Arc<Rules>,
    /// The options that any type takes.
    pub all: Rules,
}

/// For each option, whether it is a link type, and its table of settings.
type Declarations = BTreeMap<String, (bool, Value)>;

impl Schema {
    /// From the `[needs]` table, or the `needs_*` values of a `conf.py`.
    pub fn of(needs: &Value) -> Self {
        let mut declared = built_in();
        declare(&mut declared, needs);
        for (key, usual) in [("duration_option", "duration"), ("completion_option", "completion")] {
            let (_, table) = declared.entry(needs[key].as_str().unwrap_or(usual).to_owned()).or_default();
            *table = overlay(json!({"schema": {"type": "integer"}}), table.take());
        }
        let functions = needs["parse_dynamic_functions"] != false;
        let common = Arc::new(Rules::of(&declared, "", functions));
        let by_type = declared.values().any(|(_, table)| table["derive_by_type"].is_object());
        let tables: BTreeMap<&str, &Value> = match needs["types"] {
            Value::Null => DEFAULT_TYPES.iter().map(|(name, ..)| (*name, &Value::Null)).collect(),
            _ => named(&needs["types"], "directive").collect(),
        };
        let (mut types, mut all) = (BTreeMap::new(), declared.clone());
        for (name, table) in &tables {
            let parent = |table: &&Value| tables.get(table["inherits"].as_str()?).copied();
            let lineage: Vec<&Value> = std::iter::successors(Some(*table), parent).take(tables.len().min(50)).collect();
            let mut rules = common.clone();
            if by_type || lineage.iter().any(|table| table["fields"].is_object() || table["links"].is_object()) {
                let mut own = declared.clone();
                lineage.iter().rev().for_each(|table| declare(&mut own, table));
                rules = Arc::new(Rules::of(&own, name, functions));
                all = own.into_iter().chain(all).collect();
            }
            let usual = DEFAULT_TYPES.iter().find(|(usual, ..)| usual == name && needs["types"].is_null());
            let prefix = table["prefix"].as_str().or(usual.map(|(_, prefix, _)| *prefix)).unwrap_or_default();
            let title = table["title"].as_str().or(usual.map(|(_, _, title)| *title)).unwrap_or(name).to_owned();
            types.insert((*name).into(), NeedType { title, prefix: prefix.to_owned(), rules });
        }
        Self { types, common, all: Rules::of(&all, "", functions) }
    }

    pub fn rules(&self, kind: &str) -> &Rules {
        self.types.get(kind).map_or(&self.common, |kind| &kind.rules)
    }
}

impl Rules {
    fn of(declared: &Declarations, kind: &str, functions: bool) -> Self {
        let rules =
            declared.iter().map(|(name, (is_link, table))| OptionRule::of(name, *is_link, table, kind, functions));
        let rules: Vec<OptionRule> = rules.collect();
        let is_automatic = |rule: &&OptionRule| {
            rule.copy || !rule.default.is_null() || !rule.predicates.is_empty() || !rule.derive.is_null()
        };
        Self {
            automatic: rules.iter().filter(is_automatic).cloned().collect(),
            link_types: rules.iter().filter(|rule| rule.is_link).map(|rule| rule.name.clone()).collect(),
            by_name: rules.into_iter().map(|rule| (rule.name.clone(), rule)).collect(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&OptionRule> {
        self.by_name.get(name)
    }
}

impl OptionRule {
    /// For an option that no readable configuration declares.
    pub fn undeclared(name: &str, is_link: bool) -> Self {
        Self::of(name, is_link, &Value::Null, "", true)
    }

    fn of(name: &str, is_link: bool, table: &Value, kind: &str, functions: bool) -> Self {
        let schema = &table["schema"];
        let is_list = is_link || schema["type"] == "array";
        let scalar = match if is_list { &schema["items"]["type"] } else { &schema["type"] }.as_str() {
            Some("integer") => Scalar::Integer,
            Some("number") => Scalar::Number,
            Some("boolean") => Scalar::Boolean,
            _ => Scalar::Text,
        };
        let (unset, default) = match &table["default"] {
            empty if *empty == "" || *empty == json!([]) => (empty.clone(), Value::Null),
            default if is_list && (is_link || table["nullable"] == false) => (json!([]), default.clone()),
            default => (Value::Null, default.clone()),
        };
        let predicate = |pair: &Value| Some((pair[0].as_str()?.to_owned(), pair[1].clone()));
        Self {
            name: name.into(),
            scalar,
            is_list,
            is_link,
            unset,
            default,
            predicates: items(&table["predicates"]).iter().filter_map(predicate).collect(),
            functions: table["parse_dynamic_functions"].as_bool().unwrap_or(functions),
            variants: table["parse_variants"] == true,
            conditions: is_link && table["parse_conditions"] != false,
            copy: is_link && table["copy"] == true && name != "links",
            derive: table["derive_by_type"].get(kind).unwrap_or(&table["derive"]).clone(),
            choices: items(&schema["enum"]).to_vec(),
        }
    }
}

fn built_in() -> Declarations {
    let declaration = |name: &str| match name {
        "links" | "parent_needs" => (true, Value::Null),
        "tags" | "constraints" => (false, json!({"schema": {"type": "array"}, "nullable": false})),
        "hide" | "collapse" => (false, json!({"schema": {"type": "boolean"}})),
        _ => (false, Value::Null),
    };
    let names = ["title", "status", "tags", "links", "parent_needs"].into_iter().chain(PRESENTATION);
    names.map(|name| (name.to_owned(), declaration(name))).collect()
}

fn declare(declared: &mut Declarations, needs: &Value) {
    let mut add = |name: &str, is_link: Option<bool>, table: Value| {
        if is_link.is_some() || declared.contains_key(name) {
            let (was_link, earlier) = declared.remove(name).unwrap_or_default();
            declared.insert(name.to_owned(), (was_link || is_link == Some(true), overlay(earlier, table)));
        }
    };
    for (name, table) in named(&needs["extra_options"], "name") {
        let untyped = if table["schema"].is_null() { json!({"default": ""}) } else { Value::Null };
        add(name, Some(false), overlay(untyped, table.as_object().cloned().into()));
    }
    for (key, is_link) in [("fields", false), ("extra_links", true), ("links", true)] {
        for (name, table) in named(&needs[key], if is_link { "option" } else { "name" }) {
            add(name, Some(is_link), table.as_object().cloned().into());
        }
    }
    entries(&needs["global_options"]).for_each(|(name, value)| add(name, None, global_option(value)));
    strings(&needs["variant_options"]).iter().for_each(|name| add(name, None, json!({"parse_variants": true})));
}

/// The elements of a table keyed by name, or of a list of names or of tables that hold theirs under `key`.
fn named<'a>(value: &'a Value, key: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let listed = items(value).iter().filter_map(move |item| Some((item.as_str().or(item[key].as_str())?, item)));
    listed.chain(entries(value))
}

/// Up to version 5 an entry was a value, a `(value, filter[, default])` or a list of those.
fn global_option(value: &Value) -> Value {
    let cases = match value {
        Value::Object(_) => return value.clone(),
        Value::Array(cases) if cases.iter().all(Value::is_array) => cases.as_slice(),
        Value::Array(_) => std::slice::from_ref(value),
        _ => return json!({"default": value}),
    };
    let predicates: Vec<Value> = cases.iter().map(|case| json!([case[1], case[0]])).collect();
    json!({"predicates": predicates, "default": cases.iter().rev().find_map(|case| case.get(2))})
}
