//! The traits that a Rust type has, whether they are derived or written out.

use std::collections::BTreeSet;

use crate::code::diff::DiffSide;
use crate::source::search::{Pattern, compile};
use crate::syntax::outline::SymbolKind;

/// A type and one of its traits, both without paths, lifetimes and spaces.
pub(super) type Implemented = (String, String);

/// What `side` implements. `From<A> for B` also gives `Into<B> for A`.
pub(super) fn implemented(side: &DiffSide) -> BTreeSet<Implemented> {
    static DERIVE: Pattern = Pattern::new(|| compile(r"\bderive\(([^)]*)\)"));
    static NOISE: Pattern = Pattern::new(|| compile(r"\w*::|<'\w+>|'\w+,?|\s+"));
    let plain = |written: &str| NOISE.replace_all(written, "").into_owned();
    let mut found = BTreeSet::new();
    for symbol in side.offered().iter().filter(|symbol| symbol.is_public) {
        let lists = symbol.attributes.iter().filter_map(|attribute| DERIVE.captures(attribute)?.get(1));
        let derived = lists.flat_map(|list| list.as_str().split(','));
        let written = symbol.type_name.as_deref().filter(|_| symbol.kind == SymbolKind::Implementation);
        for name in derived.chain(written).map(plain).filter(|name| !name.is_empty()) {
            let source = name.strip_prefix("From<").and_then(|rest| rest.strip_suffix('>'));
            found.extend(source.map(|source| (source.to_owned(), format!("Into<{}>", plain(&symbol.name)))));
            found.insert((plain(&symbol.name), name));
        }
    }
    found
}

/// Whether `now` still gives users what `lost` gave them.
pub(super) fn is_kept(lost @ (holder, name): &Implemented, now: &BTreeSet<Implemented>) -> bool {
    let has = |other: &str| now.contains(&(holder.clone(), other.to_owned()));
    // A derive macro may be named otherwise than the traits that it writes, as thiserror's `Error` gives `Display` and `From`.
    let may_be_derived = has("Error") && (name == "Display" || name.starts_with("From<"));
    now.contains(lost) || name == "ToString" && has("Display") || name == "Drop" || may_be_derived
}
