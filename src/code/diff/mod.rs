//! What the edit of one file means: which marked code it touches, and which markers it takes away.

mod conditions;
mod passage;
mod side;

pub use passage::{Passage, Patch};
use rustc_hash::{FxHashMap, FxHashSet};
use side::Side;

use super::contracts::conventions::shares_folder;
use super::markers::{Extent, Marker, TestLink};
use crate::source::{Evidence, FileChange, FileChangeKind};
use crate::syntax::lexer::LineCounter;
use crate::syntax::outline::{Lines, Symbol, SymbolKind, Token};

/// More of them change only in a generated table.
const MOST_CONSTANTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Comments and layout.
    Cosmetic,
    /// Test functions, and nothing that they share.
    Tests,
    Code,
}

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

#[derive(Debug)]
pub struct Edit {
    pub change: FileChange,
    pub effect: Effect,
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

/// One side of a change: its text, empty if the file is not there, and its markers.
pub type Version<'a> = (&'a str, &'a [Marker]);

impl Edit {
    /// A change of which nothing is known, as in a binary file.
    pub fn opaque(change: &FileChange) -> Self {
        Self {
            change: change.clone(),
            effect: Effect::Code,
            touches: Vec::new(),
            lost: Vec::new(),
            gained: Vec::new(),
            functions: Vec::new(),
            constants: FxHashMap::default(),
            old_tests: Vec::new(),
        }
    }

    pub fn new(change: &FileChange, (old_text, old_markers): Version, (new_text, new_markers): Version) -> Self {
        let (old, new) = (Side::new(&change.old_path, old_text), Side::new(&change.path, new_text));
        let (before, after) = (extents(&old, old_markers), extents(&new, new_markers));
        let mut edit = Self {
            lost: only_in(&old, &before, &after),
            gained: only_in(&new, &after, &before),
            old_tests: old_markers.iter().filter_map(|marker| old.file.test_link(marker)).collect(),
            ..Self::opaque(change)
        };
        // Whoever imports a file notices that it moved or went, whatever it holds.
        let is_in_place = matches!(change.kind, FileChangeKind::Modified | FileChangeKind::Added);
        if old.tokens == new.tokens {
            return Self { effect: if is_in_place { Effect::Cosmetic } else { Effect::Code }, ..edit };
        }
        if is_in_place && old.outside_tests() == new.outside_tests() {
            edit.effect = Effect::Tests;
        }
        let sides = Sides { path: &change.path, old: &old, new: &new, rebound: rebound(&old, &new, new_text) };
        edit.functions = sides.changed_functions();
        edit.constants = sides.changed_constants();
        edit.touches = sides.touches(&before, &after, &edit.functions);
        edit
    }
}

type Extents<'a> = Vec<(&'a Marker, Extent<'a>)>;

fn extents<'a>(side: &'a Side, markers: &'a [Marker]) -> Extents<'a> {
    markers.iter().map(|marker| (marker, side.file.covered_by(marker))).collect()
}

fn only_in(side: &Side, these: &Extents, others: &Extents) -> Vec<Marked> {
    fn key<'a>((marker, extent): &(&'a Marker, Extent<'a>)) -> (&'a str, Option<&'a str>) {
        (&marker.id, extent.symbol.map(|symbol| symbol.qualified_name.as_str()))
    }
    let others: FxHashSet<_> = others.iter().map(key).collect();
    let marked = |(marker, extent): &(&Marker, Extent)| Marked {
        marker: (*marker).clone(),
        symbol: extent.name(),
        evidence: Evidence::new(&marker.file, marker.line, side.file.line(marker.line)),
    };
    these.iter().filter(|entry| !others.contains(&key(entry))).map(marked).collect()
}

/// Compares symbol with symbol, not line with line, so that an edit is never laid at a neighbour's door.
struct Sides<'a> {
    path: &'a str,
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    /// The imported names that now stand for something else, each with the line of its import.
    rebound: FxHashMap<&'a str, u32>,
}

fn rebound<'a>(old: &Side, new: &Side<'a>, text: &str) -> FxHashMap<&'a str, u32> {
    let mut lines = LineCounter::new(text);
    let fresh = new.imports.iter().filter(|import| !old.imports.iter().any(|known| known.is_same_as(import)));
    let fresh = fresh.filter(|import| old.imports.iter().any(|known| known.name == import.name));
    fresh.filter_map(|import| Some((import.name?, lines.line_at(import.bytes.start)))).collect()
}

/// The first line that differs, and the constant that it defines.
type Difference = (Evidence, Option<String>);

impl Sides<'_> {
    fn touches(&self, before: &Extents, after: &Extents, functions: &[(String, Evidence)]) -> Vec<Touch> {
        let mut earlier: FxHashMap<&str, Vec<&[Token]>> = FxHashMap::default();
        for (marker, extent) in before {
            earlier.entry(&marker.id).or_default().push(self.old.tokens_in(extent));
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
        let functions = self.new.file.symbols().iter().filter(|symbol| symbol.kind.is_callable() && !symbol.is_local);
        let changed = |function: &Symbol| {
            Some((function.qualified_name.clone(), self.difference(&self.new.file.extent_of(function), &[])?.0))
        };
        functions.filter_map(changed).collect()
    }

    fn changed_constants(&self) -> FxHashMap<String, Evidence> {
        let is_shared = shares_folder(self.path);
        let is_changed = |symbol: &&Symbol| {
            matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Macro)
                && (symbol.is_public || is_shared)
                && self.old.namesakes(symbol).next().is_some()
                && !self.old.keeps(self.new, symbol)
        };
        let changed = self.new.file.symbols().iter().filter(is_changed).take(MOST_CONSTANTS);
        changed.map(|constant| (constant.name.clone(), self.quote(constant.line))).collect()
    }

    /// `earlier` is what markers of the same ID covered before; a symbol is held against its namesakes instead.
    fn difference(&self, extent: &Extent, earlier: &[&[Token]]) -> Option<Difference> {
        let tokens = self.new.tokens_in(extent);
        let is_whole = extent.lines == self.new.file.whole().lines;
        let versions: Vec<&[Token]> = match extent.symbol {
            Some(symbol) => self.old.namesakes(symbol).collect(),
            None if is_whole => vec![self.old.tokens_in(&self.old.file.whole())],
            // A marker that is new here covers old code if the file had these tokens anywhere.
            None if earlier.is_empty() => {
                self.old.tokens.windows(tokens.len().max(1)).find(|window| *window == tokens).into_iter().collect()
            }
            None => earlier.to_vec(),
        };
        if !versions.contains(&tokens) {
            let same =
                versions.iter().map(|version| version.iter().zip(tokens).take_while(|(a, b)| a == b).count()).max();
            let first = tokens[same.unwrap_or(0)..].iter().find(|token| !token.text.is_empty()).or(tokens.last());
            return Some((self.quote(first.map_or(extent.lines.first, |token| token.line)), None));
        }
        if let Some(line) = extent.symbol.and_then(|symbol| self.old.changed_condition(self.new, symbol)) {
            return Some((self.quote(line), None));
        }
        if let Some((name, line)) = tokens.iter().find_map(|token| self.rebound.get_key_value(&*token.text)) {
            return Some((self.quote(*line), Some(name.to_string())));
        }
        let constant = self
            .new
            .file
            .constants_used(extent.lines)
            .into_iter()
            .find(|constant| !self.old.keeps(self.new, constant))?;
        Some((self.quote(constant.line), Some(constant.name.clone())))
    }

    fn quote(&self, line: u32) -> Evidence {
        Evidence::new(self.path, line, self.new.file.line(line))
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
