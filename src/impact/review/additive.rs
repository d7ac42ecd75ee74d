//! Whether an edit only adds, so that all that was there still does what it did.

use rustc_hash::FxHashSet;

use super::Edit;
use crate::code::contracts;
use crate::code::contracts::conventions::Conventions;
use crate::code::contracts::{Version, bindings};
use crate::source::path;
use crate::source::search::{Pattern, compile, has_word};
use crate::syntax::outline::{Symbol, SymbolKind};

impl Edit {
    pub(super) fn only_adds(&self) -> bool {
        match self.new.contract.as_ref().map(|contract| contract.format) {
            None => false,
            Some(contracts::Format::Code) => {
                self.keeps_definitions()
                    && self.keeps_the_rest()
                    && self.keeps_imports()
                    && !self.adds_a_statement()
                    && !self.adds_a_hook()
                    && !self.renumbers()
            }
            // An entry added to JSON puts a comma on the line before.
            Some(_) => is_subsequence(
                self.old.code.split([' ', '\t', '\n', ',']).filter(|word| !word.is_empty()),
                self.new.code.split([' ', '\t', '\n', ',']),
            ),
        }
    }

    fn keeps_definitions(&self) -> bool {
        fn key<'a>(side: &Version, symbol: &'a Symbol) -> (&'a str, Vec<u64>) {
            (&symbol.qualified_name, side.tokens_of(symbol).collect())
        }
        let kept: FxHashSet<_> = self.new.symbols.iter().map(|symbol| key(&self.new, symbol)).collect();
        let definitions = self.old.symbols.iter().filter(|symbol| is_definition(symbol));
        definitions.map(|symbol| key(&self.old, symbol)).all(|old| old.1.is_empty() || kept.contains(&old))
    }

    /// An import may be added, moved, or dropped with its last use.
    fn keeps_imports(&self) -> bool {
        let [before, after] = [&self.old, &self.new].map(|side| bindings::read(self.path(), &side.code));
        let is_used = |name| has_word(&self.new.bare, name);
        before
            .iter()
            .all(|old| after.iter().any(|new| new.is_same_as(old)) || old.name.is_some_and(|name| !is_used(name)))
    }

    /// A new function that old code runs without naming it: an override, a destructor, Go's `init`.
    fn adds_a_hook(&self) -> bool {
        let known: FxHashSet<&str> = self.old.symbols.iter().map(|symbol| symbol.qualified_name.as_str()).collect();
        let is_new = |symbol: &&Symbol| symbol.kind.is_callable() && !known.contains(symbol.qualified_name.as_str());
        self.new.symbols.iter().filter(is_new).any(|function| {
            let (name, owner) = (function.name.as_str(), function.parent.map(|parent| &self.new.symbols[parent]));
            let Some(owner) = owner else { return function.qualified_name == "init" && self.path().ends_with(".go") };
            let is_inherited =
                |base: &&str| [".", "::"].iter().any(|joint| known.contains(format!("{base}{joint}{name}").as_str()));
            known.contains(owner.qualified_name.as_str())
                && (name.starts_with('~')
                    || name.starts_with("__") && name.ends_with("__")
                    || name == "drop" && owner.kind == SymbolKind::Implementation
                    || function.attributes.iter().any(|attribute| attribute.ends_with("verride"))
                    || self.new.bases(&owner.name).iter().any(is_inherited))
        })
    }

    /// A member put in the middle of an enumeration gives the later ones other numbers.
    fn renumbers(&self) -> bool {
        let [before, after] = [&self.old, &self.new].map(|side| {
            let pairs =
                side.symbols.windows(2).filter(|pair| pair[1].kind == SymbolKind::Member && pair[1].value.is_none());
            pairs
                .map(|pair| (&pair[1].qualified_name, (pair[0].kind == SymbolKind::Member).then_some(&pair[0].name)))
                .collect::<FxHashSet<_>>()
        });
        // Rust and Java seldom use the numbers.
        !matches!(path::extension(self.path()), "rs" | "java") && !before.is_subset(&after)
    }

    /// What is neither a definition nor an import.
    fn keeps_the_rest(&self) -> bool {
        let Some(conventions) = Conventions::of(self.path()) else { return false };
        let [before, after] = [&self.old, &self.new].map(|side| {
            let imports: Vec<_> = conventions.import.find_iter(&side.bare).map(|import| import.range()).collect();
            let is_import = move |at: usize| {
                imports.get(imports.partition_point(|import| import.end <= at)).is_some_and(|import| import.start <= at)
            };
            side.tokens.iter().filter(move |(start, _)| !is_import(*start)).map(|(_, hash)| *hash)
        });
        is_subsequence(before, after)
    }

    /// A statement outside every function runs when the file is loaded, unless it only declares a route.
    fn adds_a_statement(&self) -> bool {
        static STATEMENT: Pattern =
            Pattern::new(|| compile(r"(?m)^(?:(?:if|for|while|try|with)\b|\w+\.[\w.]+\s*[(=]|\w+\()"));
        let elements = self.new.contract.iter().flat_map(|contract| &contract.elements);
        let routes: FxHashSet<u32> =
            elements.filter(|element| element.kind == contracts::Kind::Route).map(|route| route.line).collect();
        contracts::matches(&STATEMENT, &self.new.bare).any(|(line, found)| {
            self.wrote(line)
                && !routes.contains(&line)
                && !found[0].contains("exports")
                && self.new.function_at(found.get_match().start()).is_none()
        })
    }
}

fn is_definition(symbol: &Symbol) -> bool {
    let is_container =
        symbol.kind.is_type() || matches!(symbol.kind, SymbolKind::Module | SymbolKind::Type | SymbolKind::Export);
    !is_container && !symbol.is_local && symbol.name != "__all__"
}

fn is_subsequence<T: PartialEq>(mut part: impl Iterator<Item = T>, mut whole: impl Iterator<Item = T>) -> bool {
    part.all(|wanted| whole.any(|item| item == wanted))
}
