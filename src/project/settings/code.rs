//! The settings for markers, imports and suggestions.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How source code is read.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Code {
    /// Globs of files and folders that are searched for neither markers nor imports.
    pub exclude: Vec<String>,
    /// More marker forms: regular expressions whose first group holds the IDs.
    pub markers: Vec<String>,
    /// The same for markers that say that a test verifies the IDs.
    pub test_markers: Vec<String>,
    /// Links with no marker: for a need's ID, the globs of its files, or `glob::name` for one function or test.
    pub links: BTreeMap<String, Vec<String>>,
}

impl Code {
    pub fn excluded(&self) -> Result<GlobSet> {
        globs("code.exclude", self.exclude.iter().map(String::as_str))
    }
}

/// Patterns as in `.gitignore`: one with no slash matches at any depth, and a folder stands for its files.
pub fn globs<'a>(key: &str, patterns: impl IntoIterator<Item = &'a str>) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for written in patterns {
        let pattern = written.trim_end_matches('/');
        let depth = if pattern.contains('/') { "" } else { "**/" };
        for below in ["", "/**"] {
            let glob = format!("{depth}{}{below}", pattern.trim_start_matches("./").trim_start_matches('/'));
            let glob = GlobBuilder::new(&glob).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                anyhow!("knockon.toml: `{written}` in `{key}` is no glob ({}); correct it", error.kind())
            })?);
        }
    }
    Ok(set.build()?)
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Infer {}
