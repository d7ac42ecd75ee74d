//! `.pharaoh/session.json`: which needs were analysed and acknowledged.
//!
//! Other tools share the file, so it is handled as plain JSON and every unknown key is kept.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::file::Locked;
use super::fingerprint_v2::Expectation;
use crate::source::{Disk, text};

pub const FILE: &str = ".pharaoh/session.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    NotAnalysed,
    Analysed,
    Acknowledged,
}

/// What one need said when it was analysed, and what the analysis was about.
#[derive(Serialize, Deserialize)]
pub struct AnalysedNeed {
    pub hash: String,
    /// It was read from its page. An export gives the same need another text.
    pub from_sources: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Expectation>,
    /// What `change` was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typed: Option<TypedChange>,
    /// The commit that `diff` compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct TypedChange {
    pub message: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub kind: Option<String>,
}

#[derive(Default)]
pub struct Session(Map<String, Value>);

impl Session {
    /// An empty session if there is no file.
    pub fn read(disk: &Disk) -> Result<Self> {
        match disk.text(FILE) {
            Ok(text) => Self::parse(&text)
                .map_err(|cause| anyhow!("{FILE}: {cause}; `knockon change` sets it aside and starts anew")),
            Err(error) if error.is_missing() => Ok(Self::default()),
            Err(error) => Err(error.into()),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        let session: Map<String, Value> =
            serde_json::from_str(text).map_err(|error| anyhow!("not a JSON object ({error})"))?;
        match ["changes", "global"].into_iter().find(|key| session.get(*key).is_some_and(|value| !value.is_object())) {
            Some(key) => bail!("`{key}` is not an object"),
            None => Ok(Self(session)),
        }
    }

    pub fn standing(&self, id: &str) -> Standing {
        let entry = self.0.get("changes").map_or(&Value::Null, |changes| &changes[id]);
        match (entry["change_analysis"].is_string(), entry["acknowledged"] == true) {
            (false, _) => Standing::NotAnalysed,
            (true, false) => Standing::Analysed,
            (true, true) => Standing::Acknowledged,
        }
    }

    /// The needs with `id` that were analysed, by name. Empty if another tool has stamped the ID since.
    pub fn analysed(&self, id: &str) -> BTreeMap<String, AnalysedNeed> {
        let entry = self.0.get("changes").map_or(&Value::Null, |changes| &changes[id]);
        let own = Some(&entry["knockon"]).filter(|own| own["at"] == entry["change_analysis"]);
        own.and_then(|own| BTreeMap::deserialize(&own["needs"]).ok()).unwrap_or_default()
    }

    fn entry(&mut self, id: &str) -> &mut Value {
        let entry = &mut self.0.entry("changes").or_insert(json!({}))[id];
        if !entry.is_object() {
            *entry = json!({});
        }
        fill(entry, json!({"change_analysis": null, "acknowledged": false, "authored": false, "verified": false}));
        entry
    }

    fn save(self, file: &Locked, now: &str) -> Result<()> {
        let mut session = json!({"version": 1, "created": now, "updated": now, "changes": {}, "global": {}});
        self.0.into_iter().for_each(|(key, value)| session[key] = value);
        fill(&mut session["global"], json!({"mece_checked": false, "mece_timestamp": null, "last_release": null}));
        session["updated"] = now.into();
        file.replace(format!("{session:#}\n").as_bytes())
    }
}

/// Gives `object` each key of `defaults` that it lacks.
fn fill(object: &mut Value, defaults: Value) {
    if let (Value::Object(object), Value::Object(defaults)) = (object, defaults) {
        for (key, value) in defaults {
            object.entry(key).or_insert(value);
        }
    }
}

fn parse_bytes(bytes: Vec<u8>) -> Result<Session> {
    Session::parse(&text::decode(bytes).ok_or(anyhow!("not text"))?)
}

/// Records that `needs`, by ID and name, were analysed `now`. Returns a warning if a malformed file had to be set aside.
pub fn stamp(root: &Path, needs: &BTreeMap<&str, BTreeMap<String, AnalysedNeed>>, now: &str) -> Result<Option<String>> {
    let file = Locked::open(root, FILE)?;
    let (mut session, warning) = match file.read()?.map(parse_bytes).transpose() {
        Ok(session) => (session.unwrap_or_default(), None),
        Err(cause) => (
            Session::default(),
            Some(format!("{FILE} is malformed: {cause}; kept it as {} and started anew", file.set_aside()?)),
        ),
    };
    for (id, needs) in needs {
        let entry = session.entry(id);
        entry["knockon"] = json!({"at": now, "needs": needs});
        (entry["change_analysis"], entry["acknowledged"]) = (now.into(), false.into());
    }
    session.save(&file, now).map(|()| warning)
}

/// Sets `acknowledged` for all of `ids`, or for none if one was never analysed.
pub fn acknowledge(disk: &Disk, ids: &[&str], now: &str) -> Result<()> {
    let check = |session: Session| match ids.iter().find(|id| session.standing(id) == Standing::NotAnalysed) {
        Some(id) => bail!("{FILE} has no analysis of {id} to acknowledge; run `knockon change {id}` first"),
        None => Ok(session),
    };
    // Once before the lock, which would create the folder.
    check(Session::read(disk)?)?;
    let file = Locked::open(disk.root(), FILE)?;
    let mut session = check(Session::read(disk)?)?;
    ids.iter().for_each(|id| session.entry(id)["acknowledged"] = true.into());
    session.save(&file, now)
}
