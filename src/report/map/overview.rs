//! The top of the report: the verdict, how the request was read, what was searched, and where the change lands.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{CLASSES, tone};
use crate::analysis::map::MapRequest;
use crate::impact::dependents::{Class, Finding, Map, change_label};
use crate::report::document::{Block, Document, Text};
use crate::report::fold::Fold;
use crate::report::{owners, risk};
use crate::source::text::{count, some_of};
use crate::syntax::Layer;
use crate::workspace::references::{Subject, SubjectForm};

const MOST_SUBJECTS: usize = 8;

pub(super) fn sections(request: &MapRequest, map: &Map, document: &mut Document, all: bool) {
    let title =
        if request.targets.is_empty() { "the uncommitted change".to_owned() } else { some_of(&request.targets, 3) };
    document.heading(2, format!("Change map: {title}"));
    let mut facts = vec![("Risk", risk::verdict(&map.risk)), ("Findings", tally(map))];
    facts.extend(owners::fact(&map.facts.owners.among(&map.files_to_edit())));
    document.push(Block::Facts(facts));
    let (subjects, more) = Fold::new(MOST_SUBJECTS, "symbol", all).split(map.trace.requested().iter().map(reading));
    let message = request.message.as_deref().map(|message| format!("“{message}”").into());
    let assumption =
        request.is_assumed().then(|| "Read as a rename, the widest case; say what changes with -m.".into());
    let nothing = || map.trace.requested().is_empty().then(|| "It alters no existing symbol or value.".into());
    let assumption = assumption.or_else(nothing);
    let [message, assumption] = [message, assumption].map(|text| Block::Paragraph(text.unwrap_or_default()));
    document.section("Request", [message, Block::list(subjects), more, assumption]);
    document.section("Repository scope", [Block::list(scope(map))]);
    document.section("Change surface", [surface(map)]);
}

fn tally(map: &Map) -> Text {
    let mut text = Text::default();
    for class in CLASSES {
        let number = map.findings.iter().filter(|finding| finding.class == class).count();
        if number > 0 {
            text = if text.0.is_empty() { text } else { text.plain(", ") };
            text = text.then(Text::toned(tone(class), format!("{number} {}", class.label())));
        }
    }
    if text.0.is_empty() { "none".into() } else { text }
}

/// `function`, `member`, `file`, `text`.
pub(super) fn kind_label(subject: &Subject) -> String {
    match subject.definitions.first() {
        Some(definition) => format!("{:?}", definition.symbol.kind).to_lowercase(),
        None if subject.form == SubjectForm::File => "file".to_owned(),
        None => "text".to_owned(),
    }
}

fn reading(subject: &Subject) -> Text {
    let mut text = Text::code(&subject.label).plain(format!(", {}", kind_label(subject)));
    if let Some(definition) = subject.definitions.first() {
        text = text.plain(" at ").then(Text::place(definition.file(), definition.symbol.line));
    }
    let values: Vec<&str> = subject.values.iter().map(String::as_str).filter(|value| *value != subject.label).collect();
    if !values.is_empty() {
        text = text.plain(", standing for ").then(Text::code(some_of(&values, 6)));
    }
    text.plain(format!(": {}", change_label(subject.change)))
}

fn scope(map: &Map) -> Vec<String> {
    let survey = map.trace.survey;
    let skipped = [(survey.vendored, "vendored"), (survey.other, "excluded, binary, built or translated")];
    let skipped: Vec<String> =
        skipped.iter().filter(|(files, _)| *files > 0).map(|(files, kind)| format!("{files} {kind}")).collect();
    let skipped = if skipped.is_empty() { String::new() } else { format!("; skipped {}", skipped.join(" and ")) };
    let mut lines = vec![format!("Searched {}{skipped}.", count(survey.searched, "file"))];
    let (followed, others) = map.package_names();
    if !others.is_empty() || followed.len() > 1 {
        lines.push(format!("Traced through its package and those that depend on it: {}.", some_of(&followed, 8)));
    }
    if !others.is_empty() {
        lines.push(format!("Not inspected beyond a search for its spellings: {}.", some_of(&others, 8)));
    }
    let published: BTreeSet<&str> = map.trace.requested().iter().filter_map(|subject| map.publisher(subject)).collect();
    lines.extend(
        published.iter().map(|name| format!("{name} is published, so it has consumers that cannot be listed.")),
    );
    lines
}

fn surface(map: &Map) -> Block {
    let mut layers: BTreeMap<Layer, Vec<&Finding>> = BTreeMap::new();
    for finding in map.findings.iter().filter(|finding| finding.class != Class::OutOfScope) {
        layers.entry(finding.layer).or_default().push(finding);
    }
    let row = |(layer, findings): (&Layer, &Vec<&Finding>)| {
        let files: BTreeSet<&str> = findings.iter().map(|finding| &finding.file[..]).collect();
        let of_class = |class: &Class| findings.iter().filter(|finding| finding.class == *class).count();
        let numbers = std::iter::once(files.len()).chain(CLASSES[..4].iter().map(of_class));
        let cells = numbers.map(|number| if number == 0 { Text::default() } else { number.to_string().into() });
        std::iter::once(layer.label().into()).chain(cells).collect()
    };
    let rows = layers.iter().map(row).filter(|_| layers.len() > 1);
    Block::table(&["Layer", "Files", "Must change", "Hidden", "Likely", "To verify"], rows)
}
