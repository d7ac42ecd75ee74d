//! Whether one written type takes in another, across the spellings that mean the same.
//!
//! A subclass is known only if a changed file declares it, and an alias if one declares or imports it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::code::contracts::DEEPEST;
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;
use crate::source::search::{Pattern, compile};
use crate::syntax::SourceFile;
use crate::syntax::outline::{Symbol, SymbolKind};

/// Stands for a type of which nothing can be said.
const UNKNOWN: &str = "?";

/// What the changed files say about the names of types.
#[derive(Default)]
pub struct Types<'a> {
    spellings: FxHashMap<&'a str, &'a str>,
    homes: FxHashMap<&'a str, &'a DiffSide>,
}

impl<'a> Types<'a> {
    /// `imported` are unchanged files whose aliases the changed ones may use.
    pub fn of(edits: &[&'a ReviewedFile], imported: &'a [Arc<SourceFile>]) -> Self {
        static TEMPLATE_PARAMETER: Pattern = Pattern::new(|| compile(r"[<,]\s*(?:typename|class)[\s.]+(\w+)"));
        let mut types = Self::default();
        types.spellings.extend([
            ("Self", UNKNOWN),
            ("AnyStr", "str|bytes"),
            ("BinaryIO", "IO[bytes]"),
            ("TextIO", "IO[str]"),
            ("AbstractContextManager", "ContextManager"),
        ]);
        for file in imported {
            let aliases = file.symbols().iter().filter(|symbol| symbol.kind == SymbolKind::Type);
            types.spellings.extend(aliases.filter_map(|symbol| Some((symbol.name.as_str(), alias(symbol, file)?))));
        }
        for side in edits.iter().flat_map(|edit| edit.sides()) {
            let parameters = TEMPLATE_PARAMETER.captures_iter(side.code()).filter_map(|found| found.get(1));
            types.spellings.extend(parameters.map(|name| (name.as_str(), "T")));
        }
        for edit in edits {
            types.homes.extend(
                edit.new
                    .symbols()
                    .iter()
                    .filter(|symbol| symbol.kind.is_type())
                    .map(|symbol| (symbol.name.as_str(), &edit.new)),
            );
        }
        for side in edits.iter().flat_map(|edit| edit.sides()) {
            for symbol in side.symbols() {
                // A type that went is reported itself, and not again with each signature that named it.
                let is_gone = symbol.kind.is_type() && !types.homes.contains_key(symbol.name.as_str());
                types.spellings.extend(
                    is_gone.then_some(UNKNOWN).or(alias(symbol, side)).map(|spelling| (symbol.name.as_str(), spelling)),
                );
            }
        }
        types
    }

    /// Whether every value of `narrow` is one of `wide`, as far as the text tells.
    pub fn includes(&self, wide: &str, narrow: &str) -> bool {
        static NAME: Pattern = Pattern::new(|| compile(r"(?:\w+(?:\.|::))*(\w+)"));
        let spelt = |written: &str| {
            let expanded = NAME.replace_all(written, |name: &regex::Captures| {
                self.spellings.get(&name[1]).unwrap_or(&&name[1]).to_string()
            });
            alternatives(&normalised(&expanded), 0)
        };
        let bases = NAME.captures_iter(narrow).flat_map(|name| {
            let (whole, [name]) = name.extract();
            self.homes
                .get(name)
                .into_iter()
                .flat_map(move |home| home.bases(name))
                .map(move |base| narrow.replace(whole, base))
        });
        wide == narrow
            || std::iter::once(narrow.to_owned()).chain(bases).any(|narrow| is_within(&spelt(&narrow), &spelt(wide)))
    }
}

/// What an alias or a type variable stands for.
fn alias<'a>(symbol: &'a Symbol, version: &SourceFile) -> Option<&'a str> {
    let value = symbol.value.as_deref()?;
    match symbol.kind {
        _ if value.contains("TypeVar(") => Some("T"),
        // Go's `type Speed int` is a type of its own.
        SymbolKind::Type => version
            .without_comments_or_strings()
            .get(symbol.bytes.clone())
            .filter(|text| text.contains('=') || text.contains("typedef"))
            .and(Some(value)),
        SymbolKind::Variable if symbol.name.contains(char::is_uppercase) && !value.contains('(') => Some(value),
        _ => None,
    }
}

/// One alternative: a name, and the alternatives of each argument.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Type {
    name: String,
    arguments: Vec<BTreeSet<Type>>,
}

fn is_within(narrow: &BTreeSet<Type>, wide: &BTreeSet<Type>) -> bool {
    narrow.iter().all(|narrow| wide.iter().any(|wide| narrow.is_within(wide)))
}

impl Type {
    fn is_within(&self, wide: &Self) -> bool {
        /// Each takes in those before it.
        const LADDERS: [&[&str]; 5] = [
            &["list", "mutablesequence", "sequence", "collection", "iterable"],
            &["dict", "mutablemapping", "mapping"],
            &["set", "collection", "iterable"],
            &["generator", "iterator", "iterable"],
            &["array", "readonlyarray", "iterable"],
        ];
        let climbs =
            |ladder: &&[&str]| ladder.iter().skip_while(|name| **name != self.name).any(|name| *name == wide.name);
        if let (Some(has), Some(wanted)) = (members(&self.name), members(&wide.name)) {
            return wanted.iter().all(|member| member.contains("?:") || has.contains(member));
        }
        let is_unstated = self.arguments.is_empty() || wide.arguments.is_empty();
        let has_fitting_arguments = self.arguments.len() == wide.arguments.len()
            && self.arguments.iter().zip(&wide.arguments).all(|(narrow, wide)| is_within(narrow, wide));
        self.name == UNKNOWN
            || matches!(&*wide.name, "any" | "unknown" | "object" | "t" | UNKNOWN)
            || (self.name == wide.name || LADDERS.iter().any(climbs))
                && (is_unstated && !self.name.is_empty() || has_fitting_arguments)
    }
}

/// Of a type that is written out as `{ a: A, b?: B }`.
fn members(written: &str) -> Option<Vec<&str>> {
    Some(split(written.strip_prefix('{')?.strip_suffix('}')?, ','))
}

/// Without module names, quotes, lifetimes, the names of Go's results and of type parameters, case and spaces.
fn normalised(written: &str) -> String {
    static NOISE: Pattern =
        Pattern::new(|| compile(r#"\w+(?:\.|::)\b|&'\w+|<'\w+>|'\w+,|["']|\b(?:struct|final|readonly|mut self)\b"#));
    static RESULT_NAME: Pattern = Pattern::new(|| compile(r"(^\(|, )[a-z_]\w* ([\w*\[])"));
    static TYPE_PARAMETER: Pattern = Pattern::new(|| compile(r"\b_?[A-Z]\d?\b"));
    // TypeScript may part the members of a type by line ends alone.
    static MEMBER: Pattern = Pattern::new(|| compile(r"([^,;{(\s]) (\w+\??:)"));
    static ARRAY: Pattern = Pattern::new(|| compile(r"(\w+)\[\]"));
    let written = &*MEMBER.replace_all(&ARRAY.replace_all(written, "Array<$1>"), "$1, $2").replace("=>", "→");
    let named = if written.starts_with('(') && !written.contains(':') {
        RESULT_NAME.replace_all(written, "$1$2")
    } else {
        written.into()
    };
    let plain = NOISE.replace_all(&named, |noise: &regex::Captures| if noise[0].starts_with('&') { "&" } else { "" });
    let plain: String = TYPE_PARAMETER.replace_all(&plain, "T").to_lowercase().split_whitespace().collect();
    let plain = [("interface{}", "any"), (";", ","), (",}", "}"), (",)", ")")]
        .iter()
        .fold(plain, |plain, (from, to)| plain.replace(from, to));
    let single = plain
        .strip_prefix('(')
        .and_then(|inner| inner.strip_suffix(')'))
        .filter(|inner| split(inner, ',').len() == 1 && !inner.contains('('));
    single.unwrap_or(&plain).to_owned()
}

fn alternatives(written: &str, depth: usize) -> BTreeSet<Type> {
    let mut found = BTreeSet::new();
    for part in split(written, '|') {
        let applied = part
            .strip_suffix([']', '>'])
            .and_then(|open| open.split_once(['[', '<']))
            .filter(|(_, list)| !list.is_empty() && depth < DEEPEST);
        let (name, list) = applied.unwrap_or((part, ""));
        let arguments = split(list, ',').into_iter().map(|argument| alternatives(argument, depth + 1));
        // Java's `Optional<T>` is a type of its own.
        match name {
            "union" | "optional" if part.ends_with(']') => {
                found.extend(
                    arguments
                        .flatten()
                        .chain((name == "optional").then(|| Type { name: "none".into(), arguments: Vec::new() })),
                );
            }
            "literal" => found.extend(arguments.flatten()),
            "annotated" | "final" | "classvar" => found.extend(arguments.take(1).flatten()),
            _ => drop(found.insert(Type { name: name.to_owned(), arguments: arguments.collect() })),
        }
    }
    found
}

/// At each `separator` outside brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_split = |c: char| {
        depth += i32::from("[<({".contains(c)) - i32::from("]>)}".contains(c));
        depth == 0 && c == separator
    };
    text.split(is_split).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    fn includes(wide: &str, narrow: &str) -> bool {
        super::Types::of(&[], &[]).includes(wide, narrow)
    }

    #[test]
    fn spellings_of_one_type_are_equal() {
        for (one, other) in [
            ("t.Optional[t.List[str]]", "list[str] | None"),
            ("t.Union[int, 'Context']", "Context | int"),
            ("Annotated[int, Query()]", "int"),
            ("&'a str", "&str"),
            ("std::vector<T>", "vector<U>"),
            ("(n int, err error)", "(int, error)"),
            ("(err error)", "error"),
            ("string[]", "Array<string>"),
            ("map[string]interface{}", "map[string]any"),
        ] {
            assert!(includes(one, other) && includes(other, one), "{one} and {other}");
        }
    }

    #[test]
    fn a_wider_type_includes_a_narrower_one_only() {
        for (wide, narrow) in [
            ("int | None", "int"),
            ("Sequence[str]", "list[str]"),
            ("Any", "str"),
            ("{ a: () => B c?: D }", "{ a: () => B e: F }"),
            ("{ a: string; b?: number; }", "{ a: string, c: number }"),
            ("'a' | 'b'", "'a'"),
        ] {
            assert!(includes(wide, narrow) && !includes(narrow, wide), "{wide} and {narrow}");
        }
        for (one, other) in [
            ("int", "str"),
            ("Option<u8>", "u8"),
            ("List<A1x>", "List<B2x>"),
            ("int*", "int"),
            ("long", "Optional<Long>"),
        ] {
            assert!(!includes(one, other) && !includes(other, one), "{one} and {other}");
        }
    }
}
