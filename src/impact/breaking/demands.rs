//! Additions that ask something of users: a method that implementers must define, a variant that matches must cover.

use super::Breach;
use super::module::{ModuleSurface, owner, public};
use crate::source::search::{Pattern, compile, has_word};
use crate::syntax::outline::{Symbol, SymbolKind};
use crate::syntax::{SourceFile, Span};

/// How the new `symbol` breaks the users of the type that it joins.
pub(super) fn breach(surface: &ModuleSurface, symbol: &Symbol) -> Option<Breach> {
    let holder = *public(surface.old.get(owner(symbol))?).first()?;
    let is_open = holder.attributes.iter().any(|attribute| attribute.contains("non_exhaustive"));
    if symbol.kind == SymbolKind::Member && holder.kind == SymbolKind::Enum {
        return (surface.conventions.has_exhaustive_matches && !is_open).then_some(Breach::VariantAdded);
    }
    is_required(&surface.edit.new, symbol).then(|| Breach::RequiredMethodAdded(symbol.name.clone()))
}

/// Whether `method` has no body for those who implement its type to inherit.
fn is_required(file: &SourceFile, method: &Symbol) -> bool {
    static ABSTRACT: Pattern = Pattern::new(|| compile(r"=\s*0\s*;?\s*$|\babstract\s"));
    let text = file.without_comments_or_strings().get(method.bytes.clone()).unwrap_or_default();
    let is_in_interface = method.parent.is_some_and(|parent| file.symbols()[parent].kind == SymbolKind::Interface);
    let is_optional = text.contains(&format!("{}?", method.name));
    method.kind == SymbolKind::Method
        && (method.is_prototype && (is_in_interface && !is_optional || ABSTRACT.is_match(text))
            || method.attributes.iter().any(|attribute| attribute.ends_with("abstractmethod")))
}

/// Whether what follows `head`, the start of a type, is a base of it, and not a bound, a member or a part of its body.
fn leads_to_base(head: &str) -> bool {
    let is_bound = head.matches('<').count() > head.matches('>').count() || has_word(head, "where");
    !is_bound && !head.contains('{') && !head.contains(":\n") && !has_word(head, "abstract")
}

/// Whether `base` stands in the head of a concrete type that extends it and does not define `method`.
pub(super) fn is_lacking(base: &Span, method: &str) -> bool {
    let (file, symbols) = (&base.file, base.file.symbols());
    let heads = |symbol: &Symbol| {
        let head = file.text().get(symbol.bytes.start..base.bytes.start);
        let is_implementer = symbol.kind == SymbolKind::Class
            || symbol.kind == SymbolKind::Implementation
                && symbol.type_name.as_ref().is_some_and(|name| name.contains(base.text()));
        is_implementer
            && symbol.name != base.text()
            && symbol.bytes.contains(&base.bytes.start)
            && head.is_some_and(leads_to_base)
    };
    symbols.iter().rposition(heads).is_some_and(|heir| {
        let mut members = symbols.iter().filter(|member| member.parent == Some(heir));
        !members.any(|member| member.name == method || is_required(file, member))
    })
}
