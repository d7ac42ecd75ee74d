//! Searches for subjects, and then for the symbols that use them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::binding::{Binding, Relation};
use super::corpus::{ReferenceSearch, SearchedFile};
use super::mention::TextMention;
use super::place::{MatchContext, Medium};
use super::request::looks_declared;
use super::scope::FileView;
use super::subject::{CodeChangeKind, Definition, SearchTerm, Subject, SubjectForm, holder, is_named, is_same_thing};
use super::{Reference, ReferenceLink, Trace, TraceDepth};
use crate::source::search::{find_word, has_word};
use crate::source::{Gap, TraceLimit};
use crate::syntax::language::Language;
use crate::syntax::language::conventions::module_name;
use crate::syntax::outline::{Symbol, SymbolKind};
use crate::syntax::spelling::is_distinctive;
use crate::syntax::{FileRole, Span};

/// The bytes that are parsed in one step. A reference in a file beyond them lacks only its enclosing symbol.
const PARSE_BUDGET: usize = 1 << 20;
/// In one file; only data has more.
const MOST_HITS: usize = 5000;

impl ReferenceSearch<'_> {
    /// The references to `subjects`, and to their users as far as `reach` goes.
    pub fn trace(&self, subjects: Vec<Subject>, reach: &TraceDepth) -> Trace {
        let mut trace = Trace { requested: subjects.len(), subjects, survey: self.survey, ..Trace::default() };
        trace.gaps.clone_from(&self.gaps);
        let mut first = 0;
        for step in 1..=reach.steps {
            let found = self.step(&mut trace.subjects, first, &mut trace.gaps);
            let start = trace.references.len();
            trace
                .references
                .extend(found.into_iter().filter(|reference| first == 0 || (reach.follows)(&reference.quote.file)));
            first = trace.subjects.len();
            if step < reach.steps {
                self.add_users(&mut trace, start, reach);
            }
            if first == trace.subjects.len() {
                break;
            }
        }
        trace
    }

    /// The references to the subjects from `first` on. Beyond the first step, only those in code.
    fn step(&self, subjects: &mut [Subject], first: usize, gaps: &mut Vec<Gap>) -> Vec<Reference> {
        let mut users: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
        for (index, subject) in subjects.iter().enumerate().skip(first) {
            for (position, term) in subject.terms.iter().enumerate() {
                users.entry(term.text.clone()).or_default().push((index, position));
            }
        }
        let found = self.search(users.keys().map(String::as_str), first > 0);
        self.parse_most_telling(&found, if first == 0 { PARSE_BUDGET } else { PARSE_BUDGET / 4 });
        let mut declared: FxHashMap<String, Vec<_>> =
            subjects[first..].iter().map(|subject| (subject.name.clone(), Vec::new())).collect();
        for (file, _) in &found {
            for symbol in file.symbols().iter().filter(|symbol| is_named(symbol)) {
                declared
                    .get_mut(&symbol.name)
                    .into_iter()
                    .for_each(|same| same.push((file.language(), file.definition(symbol))));
            }
        }
        subjects[first..].par_iter_mut().for_each(|subject| find_namesakes(subject, &declared[&subject.name]));
        for (file, _) in found.iter().filter(|(_, hits)| hits.len() > MOST_HITS && first == 0) {
            gaps.push(Gap::TraceLimit(TraceLimit::Matches { file: file.path().to_owned(), most: MOST_HITS }));
        }
        let subjects = &*subjects;
        let mut references: Vec<Reference> = (found.par_iter())
            .flat_map_iter(|(file, hits)| {
                let mut by_subject: BTreeMap<usize, Vec<(&SearchTerm, &Span)>> = BTreeMap::new();
                for hit in hits.iter().take(MOST_HITS) {
                    for (index, term) in users.get(hit.text()).into_iter().flatten() {
                        by_subject.entry(*index).or_default().push((&subjects[*index].terms[*term], hit));
                    }
                }
                self.read_hits(file, subjects, by_subject)
            })
            .collect();
        references.extend((first..subjects.len()).flat_map(|index| self.importers(index, &subjects[index])));
        references
    }

    /// Files that declare a name come first, since a namesake changes what every other match means.
    fn parse_most_telling(&self, found: &[(&SearchedFile, Vec<Span>)], budget: usize) {
        let rank = |(file, hits): &(&SearchedFile, Vec<Span>)| {
            let text = file.text();
            let is_whole = |hit: &&Span| hit.is_whole_word();
            let declares =
                hits.iter().filter(is_whole).any(|hit| looks_declared(text, hit.bytes.start, hit.bytes.len()));
            (!hits.iter().any(|hit| is_whole(&hit)), FileRole::of(file.path()).is_test(), !declares)
        };
        let sources = found.iter().filter(|(file, _)| Language::of(file.path()).is_some());
        let mut ranked: Vec<_> = sources.map(|found| (rank(found), found.0)).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let (whole, partial) = ranked.split_at(ranked.partition_point(|((is_partial, ..), _)| !is_partial));
        self.parse(whole.iter().map(|(_, file)| *file), budget);
        self.parse(partial.iter().map(|(_, file)| *file), budget / 16);
    }

    fn read_hits(
        &self,
        file: &SearchedFile,
        subjects: &[Subject],
        hits: BTreeMap<usize, Vec<(&SearchTerm, &Span)>>,
    ) -> Vec<Reference> {
        let (text, is_generated, is_test) = (file.text(), file.is_generated(), file.role().is_test());
        let lower = std::cell::LazyCell::new(|| format!("{}\n{text}", file.path()).to_lowercase());
        let mut references = Vec::new();
        for (index, hits) in hits {
            let subject = &subjects[index];
            let scope = std::cell::LazyCell::new(|| FileView::new(self, subject, file));
            let in_file = std::cell::LazyCell::new(|| subject.context.iter().all(|word| lower.contains(word)));
            let mut add = |place: &MatchContext, link| {
                let holder = holder(file.symbols(), place.line);
                references.push(Reference {
                    subject: index,
                    span: place.span.clone(),
                    quote: place.span.quote(),
                    holder: holder.map(|holder| holder.qualified_name.clone()),
                    is_test: is_test || holder.is_some_and(|holder| holder.is_test),
                    is_generated,
                    link,
                });
            };
            for (term, hit) in hits {
                let place = MatchContext::new(hit);
                let is_name = place.medium == Medium::Code && term.text == subject.name && place.span.is_whole_word();
                if let Some(scope) = is_name.then(|| scope.as_ref()).flatten() {
                    let (relation, binding) = scope.bind(&place);
                    add(&place, ReferenceLink::Code { relation, binding });
                } else if subject.via.is_none() && !(term.is_value && subject.spells_value_at(file.path(), place.line))
                {
                    let mention = TextMention::at(&place, file.path(), subject, term, *in_file);
                    mention.into_iter().for_each(|mention| add(&place, ReferenceLink::Text(Box::new(mention))));
                }
            }
            for alias in std::cell::LazyCell::get(&scope)
                .into_iter()
                .flatten()
                .filter(|_| subject.owner().is_none())
                .flat_map(FileView::aliases)
            {
                for at in find_word(text, alias).take(MOST_HITS) {
                    let span = Span { file: file.source.clone(), bytes: at..at + alias.len() };
                    let place = MatchContext::new(&span);
                    if place.medium == Medium::Code && place.receivers().is_empty() {
                        add(&place, ReferenceLink::Alias);
                    }
                }
            }
        }
        references
    }

    /// For a whole file, the lines that import it.
    fn importers(&self, index: usize, subject: &Subject) -> Vec<Reference> {
        let importers = (subject.form == SubjectForm::File).then(|| self.imports.importers_of(&subject.label));
        let reference = |edge: &crate::code::imports::ImportEdge| {
            let (importer, line) = (&*edge.from, edge.line?);
            let file = &self.file(importer)?.source;
            let (bytes, name) = (file.line_bytes(line), module_name(&subject.label));
            let named =
                find_word(file.line(line), name).next().map(|at| bytes.start + at..bytes.start + at + name.len());
            Some(Reference {
                subject: index,
                span: Span { file: file.clone(), bytes: named.unwrap_or(bytes.start..bytes.start) },
                quote: file.quote(line),
                holder: None,
                is_test: FileRole::of(importer).is_test(),
                is_generated: file.is_generated(),
                link: ReferenceLink::Code { relation: Relation::Imports, binding: Binding::Certain },
            })
        };
        importers.into_iter().flatten().filter_map(reference).collect()
    }

    /// Makes subjects of the functions and constants that hold the references from `start` on.
    fn add_users(&self, trace: &mut Trace, start: usize, reach: &TraceDepth) {
        let key = |subject: &Subject| (subject.file.clone().unwrap_or_default(), subject.label.clone());
        let mut known: BTreeSet<(String, String)> = trace.subjects.iter().map(key).collect();
        let mut added = 0;
        for (index, reference) in trace.references.iter().enumerate().skip(start) {
            let is_use = matches!(
                reference.link,
                ReferenceLink::Alias
                    | ReferenceLink::Code {
                        relation: Relation::Calls | Relation::Compares | Relation::Uses,
                        binding: Binding::Certain | Binding::Inferred | Binding::Likely
                    }
            );
            let Some(file) = self.file(&reference.quote.file).filter(|_| is_use && !reference.is_test) else {
                continue;
            };
            let Some(user) = holder(file.symbols(), reference.quote.line).filter(|user| is_traceable(user)) else {
                continue;
            };
            if !known.insert((file.path().to_owned(), user.qualified_name.clone())) {
                continue;
            } else if added == reach.width || !(reach.follows)(file.path()) {
                trace.unfollowed += 1;
                continue;
            }
            added += 1;
            let definitions = self.defined(file, |symbol| symbol.qualified_name == user.qualified_name);
            trace
                .subjects
                .push(Subject { via: Some(index), ..Subject::symbol(definitions, CodeChangeKind::Behaviour) });
        }
    }
}

/// The callers of a method such as `get` or `__init__` cannot be told from others without types.
fn is_traceable(symbol: &Symbol) -> bool {
    match symbol.kind {
        SymbolKind::Function | SymbolKind::Constant | SymbolKind::Variable | SymbolKind::Macro => {
            !symbol.name.starts_with("__")
        }
        SymbolKind::Method => is_distinctive(&symbol.name) && !symbol.name.starts_with("__"),
        _ => false,
    }
}

/// `declared` is all that has the name of `subject`, each with its language.
fn find_namesakes(subject: &mut Subject, declared: &[(Option<&Language>, Arc<Definition>)]) {
    let Some(main) = subject.definitions.first().cloned() else { return };
    let language = Language::of(main.file());
    let named = declared.iter().filter(|(other, _)| *other == language).map(|(_, other)| other.clone());
    let (mut same, mut others): (Vec<_>, Vec<_>) = named.partition(|other| is_same_thing(&main, other));
    // A source file that implements a header, as far as it includes it.
    same.retain(|other| !subject.is_defined_in(other.file()));
    subject.definitions.extend(same.into_iter().map(Arc::unwrap_or_clone));
    let mut bases = Vec::from_iter(main.owner.clone());
    while let Some(base) = bases.pop() {
        let derives =
            |other: &mut Arc<Definition>| has_word(&other.owner_header, &base) && other.owner.as_ref() != Some(&base);
        let heirs: Vec<String> = others.extract_if(.., derives).filter_map(|heir| heir.owner.clone()).collect();
        bases.extend(heirs.iter().cloned());
        subject.heirs.extend(heirs);
    }
    subject.by_owner = (0..others.len()).collect();
    subject.by_owner.sort_by_key(|at| &others[*at].owner);
    subject.namesakes = others;
}
