//! Whether a word in a file means the thing that changed.

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{Change, Usage, Verb};
use crate::code::contracts;
use crate::code::contracts::conventions::{Conventions, Scope};
use crate::code::contracts::uses::{Use, User, Uses};
use crate::source::search::{Pattern, compile, has_word};
use crate::source::{Evidence, path};
use crate::syntax::language::Language;
use crate::syntax::lexer;

/// The uses of `change` in the files that `can_see` it.
pub fn of<'a>(change: &'a Change, uses: &'a Uses, can_see: impl Fn(&User) -> bool) -> impl Iterator<Item = Use<'a>> {
    let route = std::cell::LazyCell::new(|| match &change.usage {
        Usage::Route(route) => contracts::path_pattern(route).and_then(|pattern| Regex::new(&pattern).ok()),
        _ => None,
    });
    // A member of an internal type is reported only for its callers, so these must be certain.
    let is_elsewhere = |used: Use| used.file.path != change.file && is_definition(&used);
    let is_ambiguous = change.is_internal && uses.of(&change.word).any(is_elsewhere);
    let mut verdicts: FxHashMap<&str, bool> = FxHashMap::default();
    let concerned = uses.of(&change.word).filter(move |used| {
        *verdicts.entry(&used.file.path).or_insert_with(|| is_about(used.file, change) && can_see(used.file))
    });
    concerned.filter(move |used| match &change.usage {
        Usage::Symbol { arguments, .. } => {
            !used.is_in_string()
                && (arguments.is_none() || call(used, change).is_some() || is_aliased(used, change))
                && is_symbol(used, change, uses, is_ambiguous)
        }
        Usage::Module => {
            used.file.imports().iter().any(|import| import.contains(used.line_text().trim().trim_end_matches(';')))
        }
        Usage::Route(name) => {
            route.as_ref().is_some_and(|route| route.is_match(used.line_text())) && !names_other_method(used, name)
        }
        Usage::Key => is_key(used, &change.symbol),
        Usage::Field { .. } => true,
        Usage::Unknown => false,
    })
}

/// One for each line.
pub fn quotes<'a>(uses: impl Iterator<Item = Use<'a>>) -> Vec<Evidence> {
    let mut quotes: Vec<_> = uses.map(|used| Evidence::new(&used.file.path, used.line, used.line_text())).collect();
    quotes.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
    quotes
}

/// The offset of the bracket, if the word is called.
pub fn call(used: &Use, change: &Change) -> Option<usize> {
    static OPENING: Pattern = Pattern::new(|| compile(r"^(?:(?:::)?<[^();\n]{0,80}>|!)?\s*\("));
    let end = used.offset + change.word.len();
    OPENING.find(&used.file.code[end..]).map(|opening| end + opening.end() - 1)
}

/// Whether an import gives the word another name.
pub fn is_aliased(used: &Use, change: &Change) -> bool {
    let renaming = format!("{} as ", change.word);
    used.file.code[used.offset..].starts_with(&renaming)
        && used.file.imports().iter().any(|import| import.contains(&renaming))
}

fn is_about(user: &User, change: &Change) -> bool {
    let language = |file: &str| Language::of(file).map(|language| language.name);
    match &change.usage {
        Usage::Symbol { top, makers, .. } => {
            let names_it = || makers.iter().chain([top]).any(|name| has_word(&user.code, name));
            language(&user.path) == language(&change.old_file) && (!change.is_internal || names_it())
        }
        Usage::Field { owner } => {
            let (code, owner) = (user.code.to_lowercase(), owner.to_lowercase());
            let singular = owner.strip_suffix('s').unwrap_or(&owner);
            let is_program = language(&user.path).is_some() || path::extension(&user.path) == "sql";
            is_program && (owner.is_empty() || has_word(&code, singular) || has_word(&code, &format!("{singular}s")))
        }
        _ => true,
    }
}

fn is_definition(used: &Use) -> bool {
    let before = used.file.code[..used.offset].trim_end().as_bytes();
    matches!(lexer::word_before(before, before.len()), b"def" | b"fn" | b"func" | b"function" | b"class")
}

fn is_symbol(used: &Use, change: &Change, uses: &Uses, is_ambiguous: bool) -> bool {
    let Some(conventions) = Conventions::of(&used.file.path) else { return false };
    let (user, before) = (used.file, &used.file.code[..used.offset]);
    let word_before =
        |text: &str| String::from_utf8_lossy(lexer::word_before(text.as_bytes(), text.len())).into_owned();
    let is_home = user.path == change.file;
    if is_definition(used) || is_home && used.line == change.line && change.verb != Verb::Removed {
        return false;
    }
    // A function or method of the same name that is not the changed one.
    let has_namesake = |user: &User| {
        let mut namesakes =
            user.symbols().iter().filter(|symbol| symbol.name == change.word && symbol.kind.is_callable());
        conventions.scope != Scope::Program
            && namesakes
                .any(|symbol| user.path != change.file || symbol.line != change.line || change.verb == Verb::Removed)
    };
    let is_imported = |name: &str| user.imports().iter().any(|import| import.contains('*') || has_word(import, name));
    let qualifier =
        [".", "::", "->"].into_iter().find_map(|sign| Some((word_before(before.strip_suffix(sign)?), sign)));
    match (qualifier, change.top() != change.word) {
        (None, true) => is_home && conventions.implies_receiver,
        (None, false) if is_home || conventions.scope != Scope::File => {
            is_home && change.verb != Verb::Removed || !has_namesake(user)
        }
        (None, false) => is_imported(&change.word),
        (Some((object, _)), true) if matches!(&*object, "self" | "this" | "Self") => !has_namesake(user),
        (Some((object, sign)), true) => sign != "::" && !is_ambiguous || object == change.top(),
        // Where `::` leads into a module, a dot leads to a member.
        (Some((_, "." | "->")), false)
            if Language::of(&user.path).is_some_and(|language| language.separator == "::") =>
        {
            false
        }
        (Some((object, _)), false) if has_word(&change.old_file, &object) && !object.is_empty() => true,
        (Some((object, sign)), false) => {
            let is_other_module =
                uses.of(&change.word).any(|other| path::stem(&other.file.path) == object && has_namesake(other.file));
            let is_module = match sign {
                "::" => !object.starts_with(char::is_uppercase) || has_word(&change.symbol, &object),
                _ => !object.is_empty() && user.imports().iter().any(|import| has_word(import, &object)),
            };
            is_module && !is_other_module
        }
    }
}

fn names_other_method(used: &Use, route: &str) -> bool {
    static METHOD: Pattern = Pattern::new(|| compile(r#"(?i-u)[.@"'\[](get|post|put|patch|delete)(?:mapping)?[("']"#));
    let method = route.split(' ').next().unwrap_or_default();
    METHOD.captures(used.line_text()).is_some_and(|named| method != "ANY" && !named[1].eq_ignore_ascii_case(method))
}

/// `db.pool_size` as a whole, or its last part as a key or attribute in a file that also names the part before.
fn is_key(used: &Use, key: &str) -> bool {
    let before = &used.file.text[..used.offset];
    let Some((table, last)) = key.rsplit_once('.') else {
        return key.contains('_') || used.is_in_string() && before.ends_with(['"', '\'', '{']);
    };
    let is_looked_up = before.ends_with(['"', '\'', '.']) && Language::of(&used.file.path).is_some();
    let table = table.rsplit('.').next().unwrap_or(table);
    used.line_text().contains(key)
        || is_looked_up && (has_word(used.line_text(), table) || last.contains('_') && has_word(&used.file.code, table))
}
