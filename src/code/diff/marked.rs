//! What the edit of one file means: which marked code it touches, and which markers it takes away.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::Conditions;
use super::{DiffSide, Effect, FileDiff};
use crate::code::markers::{Extent, MarkedFile, Marker, TestLink};
use crate::source::Evidence;
use crate::syntax::language::conventions::shares_folder;
use crate::syntax::outline::{Lines, Symbol, SymbolKind, Token};
use crate::syntax::{Import, SourceFile};

/// More of them change only in a generated table.
const MOST_CONSTANTS: usize = 1000;

/// A marker with the name of the symbol that it covers.
#[derive(Clone, Debug)]
pub struct Marked {
    pub marker: Marker,
    pub symbol: Option<String>,
    /// The marker's own line, unless it is said to be another.
    pub evidence: Evidence,
}

/// Marked code that the edit changed. The evidence is the first line that differs.
#[derive(Clone, Debug)]
pub struct Touch {
    pub marked: Marked,
    /// The constant or the import that changed, if the code itself did not.
    pub constant: Option<String>,
}

/// A [`FileDiff`] held against the markers of its two sides.
pub struct MarkedDiff {
    diff: Arc<FileDiff>,
    pub touches: Vec<Touch>,
    /// The markers that only the old side has on a symbol, and those that only the new side has.
    pub lost: Vec<Marked>,
    pub gained: Vec<Marked>,
    /// The functions that changed, by qualified name; a header may hold their markers.
    pub functions: Vec<(String, Evidence)>,
    /// The constants and macros that changed, by name; marked code in other files may use them.
    pub constants: FxHashMap<String, Evidence>,
    /// The marked tests of the old side.
    pub old_tests: Vec<TestLink>,
}

impl std::ops::Deref for MarkedDiff {
    type Target = FileDiff;

    fn deref(&self) -> &FileDiff {
        &self.diff
    }
}

impl MarkedDiff {
    /// The markers are those of the old and of the new side.
    pub fn new(diff: &Arc<FileDiff>, old_markers: &[Marker], new_markers: &[Marker]) -> Self {
        let [old, new] = diff.sides().map(|side| MarkedFile::new(side));
        let (before, after) = (extents(&old, old_markers), extents(&new, new_markers));
        let mut marked = Self {
            diff: diff.clone(),
            lost: only_in(&old, &before, &after),
            gained: only_in(&new, &after, &before),
            old_tests: old_markers.iter().filter_map(|marker| old.test_link(marker)).collect(),
            touches: Vec::new(),
            functions: Vec::new(),
            constants: FxHashMap::default(),
        };
        if diff.effect() != Effect::Cosmetic {
            let conditions = diff.sides().map(|side| Conditions::read(side));
            let has_new_value = diff
                .new
                .symbols()
                .iter()
                .any(|symbol| symbol.value.is_some() && !symbol.is_local && !diff.old.keeps(&diff.new, symbol));
            let comparer = SymbolComparer {
                has_new_value,
                old: &diff.old,
                new: &diff.new,
                marked: &new,
                conditions,
                rebound: rebound(diff),
            };
            marked.functions = comparer.changed_functions();
            marked.constants = comparer.changed_constants();
            marked.touches = comparer.touches(&before, &after, &marked.functions);
        }
        marked
    }

    /// Whether the edit reaches beyond comments and test functions.
    pub fn alters_code(&self) -> bool {
        self.effect_on_importers() > Effect::TestsOnly
    }
}

type Extents<'a> = Vec<(&'a Marker, Extent<'a>)>;

fn extents<'a>(file: &'a MarkedFile, markers: &'a [Marker]) -> Extents<'a> {
    markers.iter().map(|marker| (marker, file.covered_by(marker))).collect()
}

fn only_in(file: &MarkedFile, these: &Extents, others: &Extents) -> Vec<Marked> {
    fn key<'a>((marker, extent): &(&'a Marker, Extent<'a>)) -> (&'a str, Option<&'a str>) {
        (&marker.id, extent.symbol.map(|symbol| symbol.qualified_name.as_str()))
    }
    let others: FxHashSet<_> = others.iter().map(key).collect();
    let marked = |(marker, extent): &(&Marker, Extent)| Marked {
        marker: (*marker).clone(),
        symbol: extent.name(),
        evidence: file.source.quote(marker.line),
    };
    these.iter().filter(|entry| !others.contains(&key(entry))).map(marked).collect()
}

/// Compares symbol with symbol, not line with line, so that an edit is never laid at a neighbour's door.
struct SymbolComparer<'a> {
    old: &'a DiffSide,
    new: &'a DiffSide,
    /// The new side.
    marked: &'a MarkedFile<'a>,
    /// Of the old and of the new side.
    conditions: [Conditions; 2],
    /// The imported names that now stand for something else, each with the line of its import.
    rebound: FxHashMap<&'a str, u32>,
    /// Whether any symbol with a value is new or has changed.
    has_new_value: bool,
}

fn rebound(diff: &FileDiff) -> FxHashMap<&str, u32> {
    let mut known: FxHashMap<&str, Vec<&Import>> = FxHashMap::default();
    diff.old.imports().iter().for_each(|import| known.entry(&import.local).or_default().push(import));
    let is_rebound = |import: &&Import| {
        let before = known.get(import.local.as_str()).filter(|_| !import.local.is_empty());
        before.is_some_and(|before| !before.iter().any(|old| old.is_same_as(import)))
    };
    let rebound = diff.new.imports().iter().filter(is_rebound);
    rebound.map(|import| (import.local.as_str(), diff.new.line_at(import.statement.start))).collect()
}

fn tokens_in<'a>(file: &'a SourceFile, extent: &Extent) -> &'a [Token] {
    extent.symbol.map_or_else(|| file.tokens_on(extent.lines), |symbol| file.tokens_of(symbol))
}

/// The first line that differs, and the constant that it defines.
type Difference = (Evidence, Option<String>);

impl SymbolComparer<'_> {
    fn touches(&self, before: &Extents, after: &Extents, functions: &[(String, Evidence)]) -> Vec<Touch> {
        let mut earlier: FxHashMap<&str, Vec<&[Token]>> = FxHashMap::default();
        for (marker, extent) in before {
            earlier.entry(&marker.id).or_default().push(tokens_in(self.old, extent));
        }
        let mut known: FxHashMap<(Lines, Option<&str>), Option<Difference>> = FxHashMap::default();
        let touches = after.iter().filter_map(|(marker, extent)| {
            let earlier = earlier.get(marker.id.as_str()).map_or(&[][..], Vec::as_slice);
            let key = (extent.lines, extent.symbol.map(|symbol| symbol.name.as_str()));
            let (evidence, constant) = known
                .entry(key)
                .or_insert_with(|| {
                    self.difference(extent, earlier).or_else(|| changed_method(extent.symbol?, functions))
                })
                .clone()?;
            Some(Touch { marked: Marked { marker: (*marker).clone(), symbol: extent.name(), evidence }, constant })
        });
        touches.collect()
    }

    fn changed_functions(&self) -> Vec<(String, Evidence)> {
        let functions = self.new.symbols().iter().filter(|symbol| symbol.kind.is_callable() && !symbol.is_local);
        let changed = |function: &Symbol| {
            Some((function.qualified_name.clone(), self.difference(&self.marked.extent_of(function), &[])?.0))
        };
        functions.filter_map(changed).collect()
    }

    fn changed_constants(&self) -> FxHashMap<String, Evidence> {
        let is_shared = shares_folder(self.new.path());
        let is_changed = |symbol: &&Symbol| {
            matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Macro)
                && (symbol.is_public || is_shared)
                && self.old.namesakes(symbol).next().is_some()
                && !self.old.keeps(self.new, symbol)
        };
        let changed = self.new.symbols().iter().filter(is_changed).take(MOST_CONSTANTS);
        changed.map(|constant| (constant.name.clone(), self.new.quote(constant.line))).collect()
    }

    /// `earlier` is what markers of the same ID covered before; a symbol is held against its namesakes instead.
    fn difference(&self, extent: &Extent, earlier: &[&[Token]]) -> Option<Difference> {
        let tokens = tokens_in(self.new, extent);
        let is_whole = extent.lines == self.marked.whole().lines;
        let versions: Vec<&[Token]> = match extent.symbol {
            Some(symbol) => self.old.namesakes(symbol).map(|namesake| self.old.tokens_of(namesake)).collect(),
            None if is_whole => vec![self.old.tokens_on(Lines { first: 1, last: u32::MAX })],
            // A marker that is new here covers old code if the file had these tokens anywhere.
            None if earlier.is_empty() => {
                self.old.tokens().windows(tokens.len().max(1)).find(|window| *window == tokens).into_iter().collect()
            }
            None => earlier.to_vec(),
        };
        if !versions.contains(&tokens) {
            let same =
                versions.iter().map(|version| version.iter().zip(tokens).take_while(|(a, b)| a == b).count()).max();
            let first = tokens[same.unwrap_or(0)..].iter().find(|token| !token.text.is_empty()).or(tokens.last());
            return Some((self.new.quote(first.map_or(extent.lines.first, |token| token.line)), None));
        }
        if let Some(line) = extent.symbol.and_then(|symbol| self.changed_condition(symbol)) {
            return Some((self.new.quote(line), None));
        }
        if let Some((name, line)) = tokens.iter().find_map(|token| self.rebound.get_key_value(&*token.text)) {
            return Some((self.new.quote(*line), Some(name.to_string())));
        }
        let constant = self
            .has_new_value
            .then(|| self.marked.constants_used(extent.lines))?
            .into_iter()
            .find(|constant| !self.old.keeps(self.new, constant))?;
        Some((self.new.quote(constant.line), Some(constant.name.clone())))
    }

    /// The line of a changed `#if` around a symbol of the new side, or its own line if one went away.
    fn changed_condition(&self, symbol: &Symbol) -> Option<u32> {
        let [before, after] = &self.conditions;
        let now = after.at(symbol.line);
        let is_kept =
            |old: &Symbol| before.at(old.line).iter().map(|(_, hash)| hash).eq(now.iter().map(|(_, hash)| hash));
        self.old.namesakes(symbol).next()?;
        (!self.old.namesakes(symbol).any(is_kept)).then(|| now.last().map_or(symbol.line, |(line, _)| *line))
    }
}

/// C++, Rust and Go define the methods of a type outside it.
fn changed_method(symbol: &Symbol, functions: &[(String, Evidence)]) -> Option<Difference> {
    let is_method =
        |name: &str| name.strip_prefix(&symbol.qualified_name).is_some_and(|rest| rest.starts_with([':', '.']));
    let is_defined_apart = symbol.kind.is_type() && symbol.kind != SymbolKind::Implementation;
    let (_, evidence) = functions.iter().take_while(|_| is_defined_apart).find(|(name, _)| is_method(name))?;
    Some((evidence.clone(), None))
}
