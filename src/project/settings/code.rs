//! The settings for markers, imports and suggestions.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// How source code is read.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[schemars(rename = "Code")]
#[serde(default, deny_unknown_fields)]
pub struct CodeSettings {
    /// Globs of files and folders that are searched for neither markers nor imports.
    pub exclude: Vec<String>,
    /// More marker forms: regular expressions whose group `id`, or else first group, holds the IDs.
    pub markers: Vec<String>,
    /// The same for markers that say that a test verifies the IDs.
    pub test_markers: Vec<String>,
    /// Links with no marker: for a need's ID, the globs of its files, or `glob::name` for one function or test.
    pub links: BTreeMap<String, Vec<String>>,
    /// What `knockon link` recorded about entries of `links`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Acceptance>,
}

/// Who accepted a link, when and why.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Acceptance {
    /// The need.
    pub id: String,
    /// As `links` has it.
    pub place: String,
    /// Who accepted it.
    pub by: String,
    /// When, in UTC.
    pub date: String,
    /// Why.
    pub reason: String,
    /// It began as a suggestion.
    pub suggested: bool,
}

impl CodeSettings {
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

/// Suggestions for changed code that no test or marker covers.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Infer {
    /// The least confidence, from 0 to 1, of a suggestion that is shown.
    #[serde(deserialize_with = "share")]
    pub min_confidence: f64,
    /// 0 switches suggestions off.
    pub max_suggestions: usize,
    /// The needs that may be suggested: `all`, `safety-only` or `tagged:TAG`.
    #[schemars(with = "String", pattern("^(all|safety-only|tagged:.+)$"))]
    pub scope: InferScope,
    /// How long the `--infer-command` may take.
    pub timeout_seconds: u32,
}

impl Default for Infer {
    fn default() -> Self {
        Self { min_confidence: 0.5, max_suggestions: 10, scope: InferScope::All, timeout_seconds: 60 }
    }
}

fn share<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let number = f64::deserialize(input)?;
    if (0.0..=1.0).contains(&number) {
        Ok(number)
    } else {
        Err(D::Error::custom(format!("{number} is not from 0 to 1")))
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub enum InferScope {
    All,
    SafetyOnly,
    Tagged(String),
}

impl TryFrom<String> for InferScope {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match (written.as_str(), written.strip_prefix("tagged:").map(str::trim)) {
            ("all", _) => Ok(Self::All),
            ("safety-only", _) => Ok(Self::SafetyOnly),
            (_, Some(tag)) if !tag.is_empty() => Ok(Self::Tagged(tag.to_owned())),
            _ => Err(format!("the scope `{written}` is not `all`, `safety-only` or `tagged:TAG`")),
        }
    }
}

impl From<InferScope> for String {
    fn from(scope: InferScope) -> Self {
        match scope {
            InferScope::All => "all".to_owned(),
            InferScope::SafetyOnly => "safety-only".to_owned(),
            InferScope::Tagged(tag) => format!("tagged:{tag}"),
        }
    }
}
