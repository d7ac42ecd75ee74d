//! The words around a name that change how it may be used: `static`, `@property`, `const`.

use super::{Breach, Modifier};
use crate::code::diff::DiffSide;
use crate::source::search::{find_word, has_word};
use crate::syntax::outline::{Symbol, SymbolKind};

/// A declaration without its name and its body.
struct Declaration<'a> {
    symbol: &'a Symbol,
    before: &'a str,
    after: &'a str,
    is_default_export: bool,
}

impl<'a> Declaration<'a> {
    fn of(version: &'a DiffSide, symbol: &'a Symbol) -> Option<Self> {
        const LONGEST: usize = 2000;
        let text = version.code_without_strings().get(symbol.bytes.clone())?;
        let text = &text[..text.floor_char_boundary(LONGEST)];
        let at = find_word(text, &symbol.name).next()?;
        let (before, after) = (&text[..at], text[at + symbol.name.len()..].split('{').next()?);
        Some(Self { symbol, before, after, is_default_export: version.is_default_export(symbol) })
    }

    fn is_decorated(&self, names: &[&str]) -> bool {
        self.symbol.attributes.iter().any(|attribute| names.iter().any(|name| attribute.ends_with(name)))
    }

    fn is_static(&self) -> bool {
        let is_member = self.symbol.name != self.symbol.qualified_name && self.symbol.kind != SymbolKind::Function;
        is_member && has_word(self.before, "static") || self.is_decorated(&["@staticmethod", "@classmethod"])
    }

    fn is_property(&self) -> bool {
        self.is_decorated(&["property"]) || self.before.ends_with("get ")
    }

    /// What follows the parameters.
    fn trailer(&self) -> &str {
        self.after.rsplit_once(')').filter(|_| self.symbol.kind.is_callable()).map_or("", |(_, trailer)| trailer)
    }
}

pub fn breach(old: (&DiffSide, &Symbol), new: (&DiffSide, &Symbol)) -> Option<Breach> {
    let (old, new) = (Declaration::of(old.0, old.1)?, Declaration::of(new.0, new.1)?);
    let lost = |has: &dyn Fn(&Declaration) -> bool| has(&old) && !has(&new);
    let gained = |has: &dyn Fn(&Declaration) -> bool| !has(&old) && has(&new);
    let both_callable = old.symbol.kind.is_callable() && new.symbol.kind.is_callable();
    let ways = [
        // An enumerator is static without saying so.
        (lost(&|it| it.is_static()) && new.symbol.kind != SymbolKind::Member, Modifier::NoLongerStatic),
        (both_callable && lost(&|it| it.is_property()), Modifier::NoLongerProperty),
        (both_callable && gained(&|it| it.is_property()), Modifier::NowProperty),
        (gained(&|it| has_word(it.before, "protected")), Modifier::NowProtected),
        (lost(&|it| it.is_default_export), Modifier::NoLongerDefault),
        (lost(&|it| it.symbol.kind == SymbolKind::Field && it.after.starts_with('?')), Modifier::NowRequired),
        (lost(&|it| it.trailer().trim_start().starts_with("const")), Modifier::NoLongerConst),
        (gained(&|it| has_word(it.before, "unsafe")), Modifier::NowUnsafe),
        (gained(&|it| it.trailer().contains("= delete")), Modifier::NowDeleted),
    ];
    ways.into_iter().find(|way| way.0).map(|(_, modifier)| Breach::ModifierChanged(modifier))
}
