//! The other direction: the symbols of this workspace that a subject uses.

use std::collections::BTreeSet;

use super::binding::{Binding, Relation};
use super::corpus::{ReferenceSearch, SearchedFile};
use super::place::MatchContext;
use super::request::looks_declared;
use super::scope::FileView;
use super::subject::{CodeChangeKind, Definition, Subject, is_named};
use crate::source::search::{find_word, is_word};
use crate::syntax::Span;

const PARSE_BUDGET: usize = 400 << 10;
/// For one definition.
const MOST_NAMES: usize = 40;
const MOST_FILES: usize = 60;
const MOST_CALLEES: usize = 8;

/// A chain from a subject to something that it uses.
#[derive(Clone, Debug)]
pub struct Callee {
    pub subject: usize,
    pub steps: Vec<(Relation, Definition)>,
}

impl ReferenceSearch<'_> {
    /// The chains of at most `depth` steps from one subject.
    pub fn callees(&self, index: usize, subject: &Subject, depth: usize) -> Vec<Callee> {
        let mut chains = vec![Callee { subject: index, steps: Vec::new() }];
        let mut seen: BTreeSet<_> = subject.definitions.iter().map(|definition| definition.quote.clone()).collect();
        let mut next = 0;
        while let Some(chain) = chains.get(next).filter(|chain| chain.steps.len() < depth).cloned() {
            next += 1;
            let user = chain.steps.last().map(|(_, last)| last).or(subject.definitions.first());
            for step in user.map(|user| self.used_by(user)).unwrap_or_default() {
                if chains.len() <= MOST_CALLEES * depth && seen.insert(step.1.quote.clone()) {
                    chains.push(Callee { subject: index, steps: [&chain.steps[..], &[step]].concat() });
                }
            }
        }
        chains.split_off(1)
    }

    fn used_by(&self, user: &Definition) -> Vec<(Relation, Definition)> {
        let Some(file) = self.file(user.file()) else { return Vec::new() };
        let Some(body) = file.without_comments_or_strings().get(user.symbol.bytes.clone()) else { return Vec::new() };
        // Calls, types and constants; other words are nearly always local.
        let pieces = body
            .split_inclusive(|c| !is_word(c))
            .filter(|piece| piece.ends_with('(') || piece.starts_with(char::is_uppercase));
        let mut seen = BTreeSet::from([user.symbol.name.as_str(), ""]);
        let names = pieces.map(|piece| piece.trim_end_matches(|c| !is_word(c))).filter(|name| seen.insert(name));
        let sources = self.sources(file);

        let used = |name: &str| {
            let at = user.symbol.bytes.start + find_word(body, name).next()?;
            let span = Span { file: file.source.clone(), bytes: at..at + name.len() };
            let place = MatchContext::new(&span);
            self.declarations(&sources, name).into_iter().find_map(|definition| {
                let is_own_part =
                    definition.file() == user.file() && user.symbol.lines.contains(definition.symbol.line);
                let callee = Subject::symbol(vec![definition.clone()], CodeChangeKind::Behaviour);
                let (relation, binding) = FileView::new(self, &callee, file)?.bind(&place);
                (binding == Binding::Certain && !is_own_part).then_some((relation, definition))
            })
        };
        names.take(MOST_NAMES).filter_map(used).take(MOST_CALLEES).collect()
    }

    /// `file`, what it imports, and what those import in turn, as a package's index does.
    fn sources(&self, file: &SearchedFile) -> Vec<&str> {
        let mut sources: Vec<&str> = self.file(file.path()).map(|file| file.path()).into_iter().collect();
        for _ in 0..2 {
            for next in
                sources.clone().into_iter().flat_map(|source| self.imports.imports_of(source)).map(|edge| &*edge.to)
            {
                if sources.len() < MOST_FILES && !sources.contains(&next) {
                    sources.push(next);
                }
            }
        }
        sources
    }

    fn declarations(&self, sources: &[&str], name: &str) -> Vec<Definition> {
        let declares = |file: &&SearchedFile| {
            let text = file.text();
            let has_no_keyword = file.language().is_some_and(|language| language.conventions.implies_receiver);
            file.path() == sources[0]
                || find_word(text, name).any(|at| has_no_keyword || looks_declared(text, at, name.len()))
        };
        let files: Vec<&SearchedFile> =
            sources.iter().filter_map(|source| self.file(source)).filter(declares).take(3).collect();
        self.parse(files.iter().copied(), PARSE_BUDGET);
        files.iter().flat_map(|file| self.defined(file, |symbol| symbol.name == name && is_named(symbol))).collect()
    }
}
