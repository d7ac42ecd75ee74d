//! From a place to the few needs that are worth holding against it, whatever its value.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::claim::MOST_CLAIMANTS;
use super::statement::{Statement, concepts, tokens};
use crate::code::markers::{Covered, Marker};
use crate::impact::need_change::passage::passages;
use crate::impact::need_change::{Index, lexicon};
use crate::needs::NeedIndex;
use crate::source::text;
use crate::syntax::holding::{Handling, Holding};
use crate::syntax::wording::Term;
use crate::syntax::{SourceFile, spelling};

/// A word or a name that leads to more needs than this leads to none of them.
const MOST_HOLDERS: usize = 64;

/// The numbers that the needs state, and the ways to them.
pub struct Leads<'a> {
    /// For each need.
    pub(super) statements: Vec<Vec<Statement>>,
    /// The words beside a number, and those of the title.
    by_concept: FxHashMap<Term, Vec<NeedIndex>>,
    /// A need's ID, the symbols and keys that it names, and the identifiers in its marked code.
    by_name: FxHashMap<String, Vec<NeedIndex>>,
    /// The lines of marked functions.
    by_line: FxHashMap<(&'a str, u32), Vec<NeedIndex>>,
}

impl<'a> Leads<'a> {
    pub fn new(index: &Index, marked: impl Iterator<Item = (&'a Marker, &'a Arc<Covered>)>) -> Self {
        let needs = &index.set.needs;
        let statements: Vec<_> =
            needs.par_iter().map(|need| if need.is_external { Vec::new() } else { Statement::all(need) }).collect();
        let (mut by_concept, mut by_name, mut by_line) = Default::default();
        for (position, need) in needs.iter().enumerate().filter(|(position, _)| !statements[*position].is_empty()) {
            let title = concepts(&need.title);
            for concept in statements[position].iter().flat_map(Statement::concepts).chain(title) {
                add(&mut by_concept, concept, position);
            }
            add(&mut by_name, need.id.to_string(), position);
            for passage in passages(need) {
                let quoted = passage.text.split('`').filter(|part| !part.contains(' ')).flat_map(tokens);
                for name in tokens(&passage.text).filter(|token| spelling::is_distinctive(token)).chain(quoted) {
                    add(&mut by_name, name.to_owned(), position);
                }
            }
        }
        for (marker, covered) in marked.filter(|(_, covered)| covered.scope.is_narrow()) {
            let scope = &covered.scope;
            for need in index.set.with_id(&marker.id).filter(|need| !statements[*need].is_empty()) {
                scope.text.iter().for_each(|line| add(&mut by_line, (&*marker.file, line.number), need));
                let lines = scope.text.iter().chain(scope.constants.iter().flat_map(|constant| &constant.text));
                for name in lines.flat_map(|line| tokens(&line.text)).filter(|name| name.contains(char::is_uppercase)) {
                    add(&mut by_name, name.to_owned(), need);
                }
            }
        }
        Self { statements, by_concept, by_name, by_line }
    }

    /// Whether no need states a number.
    pub fn is_empty(&self) -> bool {
        self.statements.iter().all(Vec::is_empty)
    }

    pub fn is_marked(&self, file: &str, line: u32) -> bool {
        self.by_line.contains_key(&(file, line))
    }

    /// Whether a line, or what stands just above it, has a word that leads to a need: a quick filter.
    pub fn may_start_at(&self, file: &SourceFile, line: u32) -> bool {
        let own = file.line(line);
        let is_unnamed = ["default", "value"].iter().any(|key| own.contains(key));
        let leads = |text: &str| {
            ids(text).chain(tokens(text)).any(|name| self.by_name.contains_key(name))
                || concepts(text)
                    .any(|concept| !lexicon::is_generic(concept) && !holders(self.by_concept.get(&concept)).is_empty())
        };
        is_unnamed || !file.role().is_source_code() || leads(own) || leads(file.line(line - 1)) || leads(file.path())
    }

    /// Those that a fact may tie to `holding`, and those that have most of its rare words.
    pub(super) fn needs_for(&self, holding: &Holding) -> Vec<NeedIndex> {
        let (around, file) = (&holding.around, holding.span.path());
        let mut needs = holders(self.by_line.get(&(file, holding.span.line()))).to_vec();
        if around.handling == Handling::Defines {
            let names = ids(&around.comment).chain([around.name.as_str()]);
            needs.extend(names.flat_map(|name| holders(self.by_name.get(name))));
            let mut held: FxHashMap<NeedIndex, f32> = FxHashMap::default();
            for concept in
                text::sorted([&around.label, &around.comment, &around.parent, file].into_iter().flat_map(concepts))
            {
                let holders = holders(self.by_concept.get(&concept));
                holders
                    .iter()
                    .for_each(|need| *held.entry(*need).or_default() += (holders.len() as f32).sqrt().recip());
            }
            let mut ranked = Vec::from_iter(held);
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            needs.extend(ranked.into_iter().take(MOST_CLAIMANTS).map(|(need, _)| need));
        }
        text::sorted(needs)
    }
}

fn add<K: std::hash::Hash + Eq>(map: &mut FxHashMap<K, Vec<NeedIndex>>, key: K, need: NeedIndex) {
    let known = map.entry(key).or_default();
    if known.last() != Some(&need) {
        known.push(need);
    }
}

fn holders(needs: Option<&Vec<NeedIndex>>) -> &[NeedIndex] {
    needs.filter(|needs| needs.len() <= MOST_HOLDERS).map_or(&[], Vec::as_slice)
}

/// The words of `text` that have the look of a need's ID.
fn ids(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && !"_-.~".contains(c)).map(|word| word.trim_matches(['.', '-']));
    words.filter(|word| word.contains(|c: char| !c.is_alphabetic()))
}
