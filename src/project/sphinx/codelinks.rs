//! The configuration of sphinx-codelinks: where needs are written in comments, and how.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{entries, items, strings};
use crate::source::path;
use crate::source::search::lists;

/// One `[codelinks.projects.NAME]`.
#[derive(Debug, PartialEq)]
pub struct CodeProject {
    pub folder: String,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub gitignore: bool,
    /// `cpp`, `python`, `rust` and so on.
    pub comment_type: String,
    pub one_line: OneLineStyle,
    /// The words that open and close a block, if blocks are read.
    pub block: Option<(String, String)>,
    pub reference_markers: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct OneLineStyle {
    pub start: String,
    /// `None` for the end of the line.
    pub end: Option<String>,
    pub separator: char,
    pub fields: Vec<OneLineField>,
}

#[derive(Debug, PartialEq)]
pub struct OneLineField {
    pub name: String,
    pub is_list: bool,
    /// Null if the field is required.
    pub default: Value,
}

/// The entries of `table`, whose paths start at `folder`.
pub(super) fn projects(table: &Value, folder: &str) -> BTreeMap<String, CodeProject> {
    entries(table).map(|(name, table)| (name.to_owned(), CodeProject::of(table, folder))).collect()
}

impl CodeProject {
    /// Whether the suffix of `file` is one of the project's comment type.
    pub fn reads(&self, file: &str) -> bool {
        let suffixes = match self.comment_type.as_str() {
            "cpp" => "c ci cpp cc cxx h hpp hxx hh ihl",
            "python" => "py",
            "ts" => "ts tsx mts cts js jsx mjs cjs",
            "yaml" => "yml yaml",
            "rust" => "rs",
            "jsonc" => "jsonc json",
            "bash" => "sh bash zsh ksh",
            same => same,
        };
        lists(suffixes, &path::extension(file).to_lowercase())
    }

    fn of(table: &Value, folder: &str) -> Self {
        let (discover, analyse) = (&table["source_discover"], &table["analyse"]);
        let block = &analyse["multiline_needs"];
        let usual_exclude =
            if discover["comment_type"] == "ts" { json!(["dist", "build", "out", "coverage"]) } else { Value::Null };
        Self {
            folder: path::join(folder, &text_or(&discover["src_dir"], ".")),
            include: strings(&discover["include"]),
            exclude: strings(discover.get("exclude").unwrap_or(&usual_exclude)),
            gitignore: discover["gitignore"] != false,
            comment_type: text_or(&discover["comment_type"], "cpp"),
            one_line: OneLineStyle::of(&analyse["oneline_comment_style"]),
            block: (analyse["get_multiline_needs"] == true)
                .then(|| (text_or(&block["start_sequence"], "@need"), text_or(&block["end_sequence"], "@endneed"))),
            reference_markers: strings(&analyse["need_id_refs"]["markers"]),
        }
    }
}

impl OneLineStyle {
    fn of(table: &Value) -> Self {
        let usual = json!([
            {"name": "title"},
            {"name": "id"},
            {"name": "type", "default": "impl"},
            {"name": "links", "type": "list[str]", "default": []},
        ]);
        let field = |field: &Value| OneLineField {
            name: text_or(&field["name"], ""),
            is_list: field["type"] == "list[str]",
            default: field["default"].clone(),
        };
        Self {
            start: text_or(&table["start_sequence"], "@"),
            end: Some(text_or(&table["end_sequence"], "\n")).filter(|end| !end.ends_with('\n')),
            separator: text_or(&table["field_split_char"], ",").chars().next().unwrap_or(','),
            fields: items(table.get("needs_fields").unwrap_or(&usual)).iter().map(field).collect(),
        }
    }
}

fn text_or(value: &Value, usual: &str) -> String {
    value.as_str().filter(|text| !text.is_empty()).unwrap_or(usual).to_owned()
}
