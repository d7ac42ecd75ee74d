//! Whether an edit only adds, so that all that was there still does what it did.

use rustc_hash::FxHashSet;

use super::FileDiff;
use super::side::is_within;
use crate::code::contracts;
use crate::source::search::{Pattern, compile, has_word, matches};
use crate::syntax::language::conventions::Conventions;
use crate::syntax::outline::{Symbol, SymbolKind};

impl FileDiff {
    pub(super) fn only_adds(&self) -> bool {
        match self.new.contract().map(|contract| contract.format) {
            None => false,
            Some(contracts::ContractFormat::Code) => {
                self.keeps_definitions()
                    && self.keeps_the_rest()
                    && self.keeps_imports()
                    && !self.adds_a_statement()
                    && !self.adds_a_hook()
                    && !self.renumbers()
            }
            // An entry added to JSON puts a comma on the line before.
            Some(_) => is_subsequence(
                self.old.code().split([' ', '\t', '\n', ',']).filter(|word| !word.is_empty()),
                self.new.code().split([' ', '\t', '\n', ',']),
            ),
        }
    }

    fn keeps_definitions(&self) -> bool {
        let mut definitions = self.old.symbols().iter().filter(|symbol| is_definition(symbol));
        definitions.all(|symbol| {
            self.old.tokens_of(symbol).is_empty()
                || !self.old.is_product_at(symbol.bytes.start)
                || self.new.keeps(&self.old, symbol)
        })
    }

    /// An import may be added, moved, or dropped with its last use.
    fn keeps_imports(&self) -> bool {
        self.old.product_imports().all(|old| {
            self.new.product_imports().any(|new| new.is_same_as(old))
                || !old.local.is_empty() && !has_word(self.new.code_without_strings(), &old.local)
        })
    }

    /// A new function that old code runs without naming it: an override, a destructor, Go's `init`.
    fn adds_a_hook(&self) -> bool {
        let known: FxHashSet<&str> = self.old.symbols().iter().map(|symbol| symbol.qualified_name.as_str()).collect();
        let is_new = |symbol: &&Symbol| {
            symbol.kind.is_callable()
                && self.new.is_product_at(symbol.bytes.start)
                && !known.contains(symbol.qualified_name.as_str())
        };
        self.new.symbols().iter().filter(is_new).any(|function| {
            let (name, owner) = (function.name.as_str(), function.parent.map(|parent| &self.new.symbols()[parent]));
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
        let [before, after] = self.sides().map(|side| {
            let pairs =
                side.symbols().windows(2).filter(|pair| pair[1].kind == SymbolKind::Member && pair[1].value.is_none());
            pairs
                .map(|pair| (&pair[1].qualified_name, (pair[0].kind == SymbolKind::Member).then_some(&pair[0].name)))
                .collect::<FxHashSet<_>>()
        });
        Conventions::of(self.path()).is_some_and(|conventions| conventions.numbers_members) && !before.is_subset(&after)
    }

    /// What is neither a definition nor an import.
    fn keeps_the_rest(&self) -> bool {
        let [before, after] = self.sides().map(|side| {
            let imports: Vec<_> = side.imports().iter().map(|import| import.statement.clone()).collect();
            side.product_tokens().filter(move |token| !is_within(&imports, token.start))
        });
        is_subsequence(before, after)
    }

    /// A statement outside every function runs when the file is loaded, unless it only declares a route.
    fn adds_a_statement(&self) -> bool {
        static STATEMENT: Pattern =
            Pattern::new(|| compile(r"(?m)^(?:(?:if|for|while|try|with)\b|\w+\.[\w.]+\s*[(=]|\w+\()"));
        let elements = self.new.elements().iter();
        let routes: FxHashSet<u32> =
            elements.filter(|element| element.kind == contracts::ElementKind::Route).map(|route| route.line).collect();
        matches(&STATEMENT, self.new.code_without_strings()).any(|(line, found)| {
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
