//! `knockon signoff`: records that an item was checked against a need, and is still valid.

use anyhow::{Result, bail};

use super::assess::MarkedCode;
use super::settings::Accepts;
use super::{Outcome, Settings, load, session};
use crate::code::markers;
use crate::code::markers::{Covered, Marker};
use crate::impact::need_change::{code_place, target};
use crate::needs::NeedSet;
use crate::record::signoff;
use crate::record::signoff::{Entry, Signed};
use crate::report::record::{Answer, RecordReport};
use crate::source::git::Repository;
use crate::source::{Snapshot, path, text};

/// Record "checked, still valid" for a flagged need or piece of code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon signoff SPEC_001 --for REQ_001 --reason \"10 ms still fits the 50 ms budget\"
  knockon signoff src/pedal.c:read_pedal --for REQ_001 --reason \"no timing in here\"")]
pub struct Arguments {
    /// A need's ID, or marked code as FILE, FILE:SYMBOL or FILE:LINE
    item: String,
    /// The changed need that the item was checked against
    #[arg(long = "for", value_name = "ID")]
    target: String,
    /// Why the item is still valid
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Who checked it [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// The need after --for no longer exists, because this branch removes it
    #[arg(long)]
    removed: bool,
}

pub const ACCEPTS: Accepts = Accepts { command: "signoff", formats: session::FORMATS, fail_on: &[] };

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    if arguments.reason.trim().is_empty() {
        bail!("--reason is empty; say why the item is still valid");
    }
    let snapshot = Snapshot::working_tree(settings.disk.clone());
    let set = load::required_needs(settings, &snapshot)?;
    let target = match (arguments.removed, target::with_id(&set, &arguments.target).is_empty()) {
        (true, true) => Signed { name: arguments.target.clone(), hash: signoff::REMOVED.to_owned() },
        (true, false) => bail!("{} still exists; leave out --removed", arguments.target),
        (false, _) => Signed::need(&set[target::by_id(&set, &arguments.target)?], &settings.config),
    };
    let file_part = arguments.item.split(':').next().unwrap_or_default();
    let item = match workspace_file(file_part, &snapshot, settings)
        .filter(|_| target::with_id(&set, &arguments.item).is_empty())
    {
        Some(file) => {
            marked_code(&file, arguments.item[file_part.len()..].trim_start_matches(':'), &snapshot, &set, settings)?
        }
        None if file_part.contains('/') => {
            bail!("{file_part}: no such file in the workspace; give the path as the report prints it")
        }
        None => Signed::need(&set[target::by_id(&set, &arguments.item)?], &settings.config),
    };
    let by = arguments.by.clone().unwrap_or_else(|| user(settings));
    let entry =
        Entry::new(item, target, by, crate::record::timestamp(settings.now), arguments.reason.trim().to_owned());
    signoff::add(settings.disk.root(), &entry)?;
    let message = format!("Signed off {} for {} as {}. Commit {}.", entry.item, entry.target, entry.by, signoff::FILE);
    settings.outputs.write(&RecordReport {
        command: "signoff",
        answers: vec![Answer { id: entry.item, passed: true, message }],
        gaps: Vec::new(),
    })?;
    Ok(Outcome::Passed)
}

fn user(settings: &Settings) -> String {
    let from_git = Repository::containing(settings.disk.root())
        .ok()
        .flatten()
        .and_then(|repository| repository.config("user.name"));
    from_git
        .or_else(|| ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok()))
        .unwrap_or_else(|| "user".to_owned())
}

/// The file as reports print it, or as seen from the current folder.
fn workspace_file(typed: &str, snapshot: &Snapshot, settings: &Settings) -> Option<String> {
    [path::join("", typed), settings.disk.label(typed.as_ref())].into_iter().find(|file| snapshot.contains(file))
}

fn marked_code(file: &str, selector: &str, snapshot: &Snapshot, set: &NeedSet, settings: &Settings) -> Result<Signed> {
    let code = MarkedCode::search(settings, snapshot, set, |id| set.has_id(id))?;
    let markers: Vec<&Marker> = code.markers.in_file(file).iter().collect();
    let mut places: Vec<(&Marker, Covered)> =
        markers.iter().copied().zip(markers::scopes(snapshot, &markers)).collect();
    if places.is_empty() {
        bail!("{file} has no marker, so no report flags it; sign off a marked place or a need");
    }
    let mut names: Vec<String> = places
        .iter()
        .map(|(marker, covered)| format!("{} (line {})", code_place(marker, covered), marker.line))
        .collect();
    names.dedup();
    let line = selector.parse::<u32>().ok();
    places.retain(|(marker, covered)| match line {
        Some(line) => marker.line == line || covered.scope.text.iter().any(|covered| covered.number == line),
        None => {
            selector.is_empty()
                || [":", "."].iter().any(|joint| code_place(marker, covered).ends_with(&format!("{joint}{selector}")))
        }
    });
    // A line lies in its function and in its class too; the narrower is meant.
    places.sort_by_key(|(marker, covered)| (Some(marker.line) != line, covered.scope.text.len()));
    let signed: Vec<Signed> =
        places.iter().map(|(marker, covered)| Signed::code(code_place(marker, covered), &covered.scope)).collect();
    let is_clear = line.is_some() || signed.iter().all(|other| other.hash == signed[0].hash);
    match signed.into_iter().next() {
        Some(signed) if is_clear => Ok(signed),
        _ => bail!(
            "{file}: that names no single marked place; use FILE:SYMBOL or FILE:LINE for one of: {}",
            text::some_of(&names, 20)
        ),
    }
}
