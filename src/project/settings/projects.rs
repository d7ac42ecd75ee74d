//! The settings for finding and reading needs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where needs are looked for.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Projects {
    /// Globs from the workspace root, such as `tests/fixtures`. No project, page or needs.json is looked for there.
    pub exclude: Vec<String>,
    /// Globs of files that hold needs of the project, although they lie among tests, examples or vendored code.
    pub include: Vec<String>,
    pub reqif: ReqIfNames,
}

/// The attributes of a ReqIF export that has other names than the standard ones. Of each list, an object's first counts.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReqIfNames {
    /// The attributes that hold the ID, before `ReqIF.ForeignID`.
    #[serde(deserialize_with = "one_or_more")]
    pub id: Vec<String>,
    /// The attributes that hold the title, before `ReqIF.Name` and `ReqIF.ChapterName`.
    #[serde(deserialize_with = "one_or_more")]
    pub title: Vec<String>,
    /// The attributes that hold the text, before `ReqIF.Text`.
    #[serde(deserialize_with = "one_or_more")]
    pub content: Vec<String>,
}

fn one_or_more<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected the name of an attribute, or a list of such names")]
    enum AttributeNames {
        One(String),
        More(Vec<String>),
    }
    Ok(match AttributeNames::deserialize(input)? {
        AttributeNames::One(name) => vec![name],
        AttributeNames::More(names) => names,
    })
}
