//! The reviewer's brief, as sections of the `diff` report.

mod json;
mod sections;

use std::collections::BTreeSet;

pub use json::{BriefJson, json};
pub use sections::{closing_sections, places, sections, some};

use super::document::{Block, Document, Text, Tone};
use super::fold::Fold;
use super::{Annotation, risk, wording};
use crate::code::diff::Effect;
use crate::impact::review::{Brief, ChangedFile};
use crate::impact::signals::Area;
use crate::source::{FileChangeKind, text};

const MOST_NAMED: usize = 5;

/// Lines for the verdict at the top of the `diff` report.
pub fn headline(brief: &Brief) -> Vec<(&'static str, Text)> {
    let (breaking, signals) = (brief.breaking().count(), brief.signals.len());
    let callers = brief.callers().map(|caller| (&caller.file, caller.line)).collect::<BTreeSet<_>>().len();
    let left =
        if callers > 0 { format!(", with {} not updated", text::count(callers, "caller")) } else { String::new() };
    let facts = [
        ("Risk", Some(risk::verdict(&brief.risk))),
        ("Files", (!brief.files.is_empty()).then(|| file_counts(brief))),
        ("Domains", (brief.domains.len() > 1).then(|| text::some_of(&brief.domains, MOST_NAMED).into())),
        ("Breaking changes", (breaking > 0).then(|| Text::toned(Tone::Danger, breaking.to_string()).plain(left))),
        ("Things to check", (signals > 0).then(|| Text::toned(Tone::Warning, signals.to_string()))),
    ];
    facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}

fn change_label(kind: FileChangeKind) -> &'static str {
    match kind {
        FileChangeKind::Added => "added",
        FileChangeKind::Modified => "modified",
        FileChangeKind::Deleted => "deleted",
        FileChangeKind::Renamed => "renamed",
    }
}

fn has_row(file: &ChangedFile) -> bool {
    file.is_risky() || file.is_product && file.effect != Effect::Cosmetic
}

fn file_counts(brief: &Brief) -> Text {
    let kinds = [FileChangeKind::Added, FileChangeKind::Modified, FileChangeKind::Deleted, FileChangeKind::Renamed];
    let counts =
        kinds.map(|kind| (brief.files.iter().filter(|file| file.file.kind == kind).count(), change_label(kind)));
    let counts: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}")).collect();
    let counts = Text::from(counts.join(", "));
    if brief.files.iter().any(has_row) {
        return counts;
    }
    counts.plain(": ").then(sections::some(brief.files.iter().map(|file| Text::code(file.path())), MOST_NAMED))
}

/// What makes a file risky: `entity, public contract, shared by billing, orders`.
fn notes(file: &ChangedFile) -> String {
    if file.effect == Effect::Cosmetic {
        return if file.is_product { "no change of behaviour".to_owned() } else { String::new() };
    }
    let kinds = file.kinds.iter().map(|kind| kind.label().to_owned());
    let shared = (!file.shared_by.is_empty()).then(|| format!("shared by {}", text::some_of(&file.shared_by, 3)));
    kinds.chain(file.is_contract.then(|| "public contract".to_owned())).chain(shared).collect::<Vec<_>>().join("; ")
}

fn checklist(brief: &Brief) -> Block {
    Block::Checklist(brief.checklist.iter().map(|task| wording::task(task).into()).collect())
}

pub fn annotations(brief: &Brief) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for change in brief.breaking() {
        let (reason, migration) = wording::breach(change);
        let annotation = |file: &str, line, title: &str| Annotation {
            tone: Tone::Danger,
            file: file.to_owned(),
            line,
            rule: change.rule().map_or("", Into::into),
            title: format!("{title} {}", change.symbol),
            message: format!("{}: {reason}. {migration}", change.symbol),
        };
        annotations.push(annotation(&change.file, change.line, "Breaking change to"));
        annotations
            .extend(change.callers.iter().map(|caller| annotation(&caller.file, caller.line, "Not updated for")));
    }
    annotations.extend(brief.signals.iter().map(|signal| Annotation {
        tone: if signal.area == Area::Security { Tone::Warning } else { Tone::Neutral },
        file: signal.file.clone(),
        line: signal.line,
        rule: signal.concern.rule().into(),
        title: format!("{}: {}", signal.area.label(), signal.subject),
        message: wording::concern(signal),
    }));
    annotations
}

/// A short block for the description of a pull request.
pub fn pull_request(brief: &Brief, all: bool) -> Document {
    const MOST_FILES: usize = 10;
    let mut document = Document::default();
    document.heading(2, "Impact");
    let mut facts = headline(brief);
    facts.extend((brief.domains.len() == 1).then(|| ("Domain", brief.domains.concat().into())));
    document.push(Block::Facts(facts));
    let risky = brief.files.iter().filter(|file| file.is_risky() || file.is_contract && file.changes_behaviour());
    let lines: Vec<Text> = risky.map(|file| Text::code(file.path()).plain(format!(": {}", notes(file)))).collect();
    document.section("Risky Files", Fold::new(MOST_FILES, "file", all).blocks(lines, Block::list));
    document.section("Checklist", [checklist(brief)]);
    let plain_revert = brief.rollback.is_empty().then(|| "Revert the change; nothing else has to be undone.".into());
    document.section("Rollback", [Block::list(brief.rollback.iter().map(wording::task).chain(plain_revert))]);
    document
}
