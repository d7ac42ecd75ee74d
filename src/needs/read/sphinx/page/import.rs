//! Needs that come from a needs.json: `needimport` and `external_needs`.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::{Page, Walker};
use crate::needs::read::sphinx::create::{Given, Raw, Reader};
use crate::needs::read::sphinx::filter::{Sieve, Sifted};
use crate::needs::read::sphinx::markup::{Markup, Parts};
use crate::needs::read::sphinx::needs_json::Export;
use crate::needs::read::sphinx::problem::Problem;
use crate::needs::read::sphinx::{markup, needs_json, setting};
use crate::needs::{CitationKind, Location, Name, Need};
use crate::source::{GapKind, Memo, ReadError, text};

/// How the needs of one file are taken over.
#[derive(Default)]
struct Intake<'a> {
    version: Option<&'a str>,
    ids: Option<FxHashSet<&'a str>>,
    filter: Option<&'a str>,
    id_prefix: &'a str,
    tags: Vec<Value>,
    is_hidden: bool,
    /// The markup of the page that imports them; external needs have none.
    markup: Option<Markup>,
}

/// The needs.json files of a project by name and version, each read once for all pages that import from it.
pub type ImportedFiles = Memo<(Arc<str>, Option<String>), Arc<ImportedFile>>;

#[derive(Default)]
pub struct ImportedFile {
    text: OnceLock<Result<Arc<String>, ReadError>>,
    export: OnceLock<Result<(Export, KnownIds), String>>,
    /// For each entry. They are kept only if a filter asks for them.
    records: OnceLock<Vec<Option<Map<String, Value>>>>,
    sieve: Sieve,
}

/// The positions of the entries with each ID.
type KnownIds = FxHashMap<Name, Vec<usize>>;

/// The external needs of the project, which come before those of any document.
pub fn externals(reader: &Reader) -> Page {
    let mut walker = Walker::new(reader, "".into(), reader.project.origin.as_str().into());
    for external in &reader.project.externals {
        if external.location.starts_with('@') {
            // The links that lead into a repository of the build system have a gap of their own.
            continue;
        } else if external.is_remote {
            walker.remote(0, &external.location);
        } else {
            let intake =
                Intake { version: external.version.as_deref(), id_prefix: &external.id_prefix, ..Intake::default() };
            walker.take_over(0, external.location.as_str().into(), &intake);
        }
    }
    walker.page
}

impl Walker<'_> {
    pub(super) fn import(&mut self, line: u32, markup: Markup, parts: Parts) {
        let location = self.reader.project.needs["import_keys"][&*parts.argument].as_str().unwrap_or(&parts.argument);
        if location.contains("://") {
            return self.remote(line, location);
        }
        let items = |name| parts.option(name).map(|text| setting::split_at(text, &[',', ';']));
        let intake = Intake {
            version: parts.option("version"),
            ids: items("ids").map(Iterator::collect),
            filter: parts.option("filter"),
            id_prefix: parts.option("id_prefix").unwrap_or_default(),
            tags: items("tags").into_iter().flatten().map(Value::from).collect(),
            is_hidden: parts.option("hide").is_some(),
            markup: Some(markup),
        };
        for option in parts.options.iter().filter(|option| option.name == "ids") {
            let written = format!(":ids: {}", option.value);
            for id in setting::split_at(&option.value, &[',', ';']) {
                self.cite(
                    CitationKind::Reference,
                    &[intake.id_prefix, id].concat(),
                    &markup::MarkupLine::new(&written, option.line),
                );
            }
        }
        self.take_over(line, self.path_of(location).into(), &intake);
    }

    fn remote(&mut self, line: u32, url: &str) {
        let address = without_credentials(url);
        self.report(
            line,
            GapKind::RemoteNeeds,
            format!("the needs at {address} are not fetched; point to a copy in the workspace, or pass one to --with"),
        );
    }

    fn take_over(&mut self, line: u32, file: Arc<str>, intake: &Intake) {
        let (reader, key) = (self.reader, (file.clone(), intake.version.map(str::to_owned)));
        let imported = reader.imported.get(key, Arc::default);
        let read = || imported.text.get_or_init(|| reader.snapshot.large_text(&file)).clone();
        let Some(text) = self.load_by(line, &file, true, read) else { return };
        let parse = || {
            let (export, mut known) = (Export::parse(&file, &text, intake.version)?, KnownIds::default());
            export
                .entries
                .iter()
                .enumerate()
                .for_each(|(position, entry)| known.entry(entry.id.clone()).or_default().push(position));
            Ok((export, known))
        };
        let (export, known) = match imported.export.get_or_init(parse) {
            Ok(parsed) => parsed,
            Err(message) => return self.report(line, GapKind::UnreadableFile, message),
        };
        let absent = text::sorted(intake.ids.iter().flatten().filter(|id| !known.contains_key(**id)));
        if !absent.is_empty() {
            self.report(
                line,
                GapKind::InvalidDirective,
                format!("{file} has no need {}; correct `:ids:`", text::some_of(&absent, 5)),
            );
        }
        let record = |entry| export.record(&text, entry, |_, _| true);
        let by_filter = || {
            let filter = reader.evaluator.parse(intake.filter?).ok()?;
            let records = imported.records.get_or_init(|| export.entries.iter().map(record).collect());
            let value = |position: usize, name: &str| records.get(position)?.as_ref()?.get(name).cloned();
            imported
                .sieve
                .candidates(&filter, &Sifted { count: records.len(), value: &value, evaluator: &reader.evaluator })
        };
        let by_id =
            intake.ids.as_ref().map(|ids| text::sorted(ids.iter().filter_map(|id| known.get(*id)).flatten().copied()));
        let mut previous = None;
        for position in by_id.or_else(by_filter).unwrap_or_else(|| (0..export.entries.len()).collect()) {
            let entry = &export.entries[position];
            let place = Location { file: file.clone(), line: entry.line };
            let kept = imported.records.get().map(|records| records[position].as_ref().map(Cow::Borrowed));
            let Some(record) = kept.unwrap_or_else(|| record(entry).map(Cow::Owned)) else {
                self.page.problems.push(Problem::at(&place, GapKind::RefusedNeed, needs_json::NO_RECORD));
                continue;
            };
            if intake.filter.is_none_or(|filter| self.chooses(line, filter, &record)) {
                let mut record = record.into_owned();
                self.adapt(&mut record, intake, known);
                let id = [intake.id_prefix, &entry.id].concat();
                let added =
                    self.within(place.file, Some(place.line), |walker| walker.add_record(&id, &record, export, intake));
                if let Some(position) = added {
                    self.note_sibling(position, previous.replace(position));
                }
            }
        }
    }

    fn chooses(&mut self, line: u32, filter: &str, record: &Map<String, Value>) -> bool {
        let holds =
            self.reader.evaluator.holds(filter, &|name| record.get(name).cloned().or_else(|| self.reader.global(name)));
        holds
            .map_err(|cause| self.page.problems.push(Problem::filter(&self.place(line), filter, &cause)))
            .unwrap_or(false)
    }

    /// Applies the tags and the prefix.
    fn adapt(&self, record: &mut Map<String, Value>, intake: &Intake, known: &KnownIds) {
        if !intake.tags.is_empty() {
            let own = record.get("tags").and_then(Value::as_array).into_iter().flatten();
            let tags = own.chain(&intake.tags).cloned().collect();
            record.insert("tags".into(), tags);
        }
        if intake.is_hidden {
            record.insert("hide".into(), true.into());
        }
        for (name, value) in record.iter_mut().filter(|_| !intake.id_prefix.is_empty()) {
            let is_link = self.reader.project.schema.all.get(name).map_or(value.is_array(), |rule| rule.is_link);
            let texts = match value {
                Value::Array(links) => links.get_mut(..).filter(|_| is_link).unwrap_or_default(),
                text if is_link || matches!(name.as_str(), "content" | "description") => std::slice::from_mut(text),
                _ => continue,
            };
            for text in texts.iter_mut().filter(|text| text.is_string()) {
                *text = with_prefix(text.as_str().unwrap_or_default(), intake.id_prefix, known).into();
            }
        }
    }

    fn add_record(&mut self, id: &str, record: &Map<String, Value>, export: &Export, intake: &Intake) -> Option<u32> {
        let Need { kind, title, content, parts, docname, .. } = needs_json::core(record);
        let markup = intake.markup.unwrap_or(Markup::Rst);
        let mut lines = markup::lines(&content, 1);
        let mut draft = self.draft(&kind, &title, 0, &[]);
        (draft.is_import, draft.need.is_external) = (intake.markup.is_some(), intake.markup.is_none());
        (draft.need.id, draft.need.content) = (id.into(), content.clone());
        if draft.need.is_external {
            (draft.need.parts, draft.need.docname) = (parts, docname);
            draft.need.nested = super::nested::nested(&content, markup, &|_| false);
            lines.clear();
        }
        let is_option = |name: &str| self.reader.project.schema.all.get(name).is_some() || export.is_custom(name);
        let options = record.iter().filter(|(name, value)| !value.is_null() && is_option(name));
        let options: Vec<Given> =
            options.map(|(name, value)| Given { name, value: Raw::Json(value), line: None }).collect();
        self.add(draft, &options, markup, &mut lines)
    }
}

/// `text` with `prefix` before each whole ID that is `known`.
fn with_prefix(text: &str, prefix: &str, known: &KnownIds) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut result, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(is_word) {
        result.push_str(&rest[..start]);
        rest = &rest[start..];
        // An ID may hold marks such as `-`, so the longest of the next few word ends wins.
        let ends: Vec<usize> = rest
            .match_indices(|character| !is_word(character))
            .map(|(end, _)| end)
            .chain([rest.len()])
            .take(8)
            .collect();
        let id_end = ends.iter().rev().find(|end| known.contains_key(&rest[..**end]));
        let (word, after) = rest.split_at(*id_end.unwrap_or(&ends[0]));
        result.extend([if id_end.is_some() { prefix } else { "" }, word]);
        rest = after;
    }
    result + rest
}

/// What stands before an `@`, or after a `?`, may be a credential.
pub fn without_credentials(url: &str) -> &str {
    url.split('?').next().unwrap_or(url).rsplit('@').next().unwrap_or(url)
}
