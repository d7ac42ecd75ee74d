//! The places that use something that changed.

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Usage, Verb};
use crate::code::api::conventions::{Conventions, Scope, has_word};
use crate::code::api::uses::{Use, User, Uses};
use crate::code::api::{self, Pattern, compile};
use crate::code::language::Language;
use crate::code::lexer;
use crate::code::outline::{Lines, Outline};
use crate::impact::brief::{Edit, Inputs, files};
use crate::source::{Evidence, path};

const MOVES: [&str; 2] = ["module_moved", "symbol_moved"];

/// The uses in this repository that the branch did not edit.
pub fn left_behind(change: &Change, inputs: &Inputs) -> Vec<Evidence> {
    let viewers = std::cell::LazyCell::new(|| viewers(change, inputs));
    let conventions = Language::of(&change.old_file).map(Conventions::of);
    let can_see = |user: &User| match change.usage {
        Usage::Symbol { .. } | Usage::Module => {
            let is_neighbour = conventions.is_some_and(|it| it.scope == Scope::Folder)
                && path::parent(&user.path) == path::parent(&change.old_file);
            let old_path = inputs.edit(&user.path).map_or(&user.path, |edit| &edit.file.old_path);
            (is_neighbour || viewers.contains(old_path.as_str())) && !has_followed(change, user, inputs)
        }
        _ => user.path != change.file && !files::is_migration(&user.path),
    };
    let is_left = |used: &Use| inputs.edit(&used.file.path).is_none_or(|edit| !is_updated(change, used, edit));
    quotes(
        uses_of(change, inputs.uses, can_see)
            .filter(is_left)
            .filter(|used| !change.is_internal || cannot_fit(change, used)),
    )
}

/// The uses in another repository, in files that name one of `provider`'s packages or the changed module.
pub fn external_uses(change: &Change, uses: &Uses, provider: &[String]) -> Vec<Evidence> {
    static IMPORT: Pattern = Pattern::new(|| {
        compile(
            r#"(?m)^\s*(?:(?:pub )?use|import|from|export|#\s*include|\} from)\b.*|require\(.*|^\s+(?:\w+ )?"[\w./-]+"$|\b\w+::"#,
        )
    });
    let module = match path::stem(&change.old_file) {
        "index" | "__init__" | "lib" | "mod" => path::file_name(path::parent(&change.old_file)),
        stem => stem,
    };
    let imports_provider = |import: &str| {
        // A relative import stays in its own repository.
        let is_relative =
            ["\"./", "'./", "\"../", "'../", "from .", "crate::", "super::"].iter().any(|sign| import.contains(sign));
        let is_module = !uses.has_module(module) && has_word(import, module);
        !is_relative && is_module || provider.iter().any(|name| has_word(import, name))
    };
    let can_see = |user: &User| {
        !matches!(change.usage, Usage::Symbol { .. } | Usage::Module)
            || IMPORT.find_iter(&user.code).any(|import| imports_provider(import.as_str()))
    };
    quotes(uses_of(change, uses, can_see).filter(|_| !matches!(change.usage, Usage::Key)))
}

fn quotes<'a>(uses: impl Iterator<Item = Use<'a>>) -> Vec<Evidence> {
    let mut quotes: Vec<_> = uses.map(|used| Evidence::new(&used.file.path, used.line, used.line_text())).collect();
    quotes.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
    quotes
}

/// The files that could name a symbol before the change: its own, and those that import it, also by way of others.
fn viewers<'a>(change: &'a Change, inputs: &'a Inputs) -> FxHashSet<&'a str> {
    let mut viewers = FxHashSet::from_iter([change.old_file.as_str()]);
    let naming: FxHashSet<&str> = inputs.uses.of(change.top()).map(|used| used.file.path.as_str()).collect();
    let passes_on = |file: &str| {
        naming.contains(file)
            || api::conventions::is_header(file)
            || matches!(path::stem(file), "index" | "__init__" | "mod" | "lib")
    };
    let mut pending = vec![change.old_file.as_str()];
    while let Some(file) = pending.pop() {
        let importers = (inputs.old_imports)().importers_of(file).map(|edge| &*edge.from);
        pending.extend(
            importers.filter(|importer| viewers.insert(importer) && passes_on(importer) && !change.is_by(&MOVES)),
        );
    }
    viewers
}

/// Whether `user` now takes a moved name from its new place.
fn has_followed(change: &Change, user: &User, inputs: &Inputs) -> bool {
    let is_edited = inputs.edit(&user.path).is_some();
    let imports_of = |file: &str| inputs.new_imports.imports_of(&user.path).iter().any(|edge| *edge.to == *file);
    match change.breach.as_ref().map(|breach| breach.rule) {
        Some("module_moved") => user.path == change.file || is_edited && imports_of(&change.file),
        Some("symbol_moved") => is_edited,
        Some("symbol_hidden") => user.path == change.file,
        _ => false,
    }
}

fn uses_of<'a>(change: &'a Change, uses: &'a Uses, can_see: impl Fn(&User) -> bool) -> impl Iterator<Item = Use<'a>> {
    let route = match &change.usage {
        Usage::Route(route) => api::path_pattern(route).and_then(|pattern| Regex::new(&pattern).ok()),
        _ => None,
    };
    let mut verdicts: FxHashMap<&str, bool> = FxHashMap::default();
    uses.of(&change.word).filter(move |used| {
        let is_use = match &change.usage {
            Usage::Symbol { top, arguments } => is_symbol_use(used, change, top, arguments.is_some()),
            Usage::Module => ["import", "include", "require", "use ", "from ", "::"]
                .iter()
                .any(|sign| used.line_text().contains(sign)),
            Usage::Route(name) => {
                route.as_ref().is_some_and(|route| route.is_match(used.line_text())) && !names_other_method(used, name)
            }
            Usage::Key => is_key_use(used, &change.symbol),
            Usage::Field { .. } => true,
            Usage::Unknown => false,
        };
        is_use && *verdicts.entry(&used.file.path).or_insert_with(|| can_see(used.file) && is_about(used.file, change))
    })
}

/// Whether the word can mean the changed thing in this file.
fn is_about(user: &User, change: &Change) -> bool {
    let language = |file: &str| Language::of(file).map(|language| language.name);
    match &change.usage {
        Usage::Symbol { top, .. } => {
            let defines_its_own = || {
                let outline = Outline::of(&user.path, &user.text);
                outline.is_some_and(|outline| {
                    outline.symbols.iter().any(|symbol| {
                        symbol.qualified_name == change.word && symbol.kind.is_callable() && !symbol.is_prototype
                    })
                })
            };
            let is_one_program =
                Language::of(&user.path).is_some_and(|language| Conventions::of(language).scope == Scope::Program);
            language(&user.path) == language(&change.old_file)
                && (!change.is_internal || has_word(&user.code, top) || *top == change.word)
                && (user.path == change.file || is_one_program || *top != change.word || !defines_its_own())
        }
        Usage::Field { owner } => {
            let (code, owner) = (user.code.to_lowercase(), owner.to_lowercase());
            let is_program = Language::of(&user.path).is_some() || path::extension(&user.path) == "sql";
            is_program
                && (owner.is_empty()
                    || ["", "s"]
                        .iter()
                        .any(|end| has_word(&code, &format!("{}{end}", owner.strip_suffix('s').unwrap_or(&owner)))))
        }
        _ => true,
    }
}

/// The offset of the bracket, if the word is called.
fn call(used: &Use, word: &str) -> Option<usize> {
    static OPENING: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
        regex::bytes::Regex::new(r"^(?:(?:::)?<[^();\n]{0,80}>|!)?\s*\(").expect("a built-in pattern is valid")
    });
    let end = used.offset + word.len();
    OPENING.find(&used.file.bare[end..]).map(|opening| end + opening.end() - 1)
}

fn is_symbol_use(used: &Use, change: &Change, top: &str, needs_call: bool) -> bool {
    let before = &used.file.bare[..used.offset];
    let is_qualified = [&b"."[..], b"::", b"->"].iter().any(|sign| before.ends_with(sign));
    let keyword = lexer::word_before(before.trim_ascii_end(), before.trim_ascii_end().len());
    let is_definition = matches!(keyword, b"def" | b"fn" | b"func" | b"function" | b"class")
        || used.file.path == change.file && used.line == change.line && change.verb != Verb::Removed;
    let is_member = top != change.word;
    let has_implied_receiver = used.file.path == change.file
        && Language::of(&change.file).is_some_and(|language| Conventions::of(language).implies_receiver);
    let is_on_an_object = !is_member && before.ends_with(b".") && {
        let object = lexer::word_before(before, before.len() - 1);
        matches!(object, b"" | b"self" | b"this") || used.file.path == change.file || change.file.ends_with(".rs")
    };
    !used.is_in_string()
        && !is_definition
        && !is_on_an_object
        && (!is_member || is_qualified || has_implied_receiver)
        && (!needs_call || call(used, &change.word).is_some())
}

/// A call may well be right as it is, if the new signature takes that many arguments or the result is not used.
fn cannot_fit(change: &Change, used: &Use) -> bool {
    let is_about_count = change.is_by(&["parameter_added", "parameter_removed", "parameter_required"]);
    match (&change.usage, call(used, &change.word)) {
        (Usage::Symbol { arguments: Some(range), .. }, Some(open)) if is_about_count => {
            !range.contains(&api::closing(&used.file.bare, open).1)
        }
        (_, Some(open)) if change.is_by(&["return_type_changed"]) => {
            let bare = &used.file.bare;
            let (before, after) = (
                bare[lexer::line_start(bare, used.offset)..used.offset].trim_ascii_start(),
                &bare[api::closing(bare, open).0..],
            );
            !before.iter().all(|byte| lexer::is_word(*byte) || b".:".contains(byte))
                || !matches!(after.first(), Some(b';' | b'\n'))
        }
        _ => true,
    }
}

/// An edit to a call answers a changed signature, but not a name that is gone.
fn is_updated(change: &Change, used: &Use, edit: &Edit) -> bool {
    let is_gone =
        change.is_by(&["symbol_removed", "symbol_renamed"]) && !change.is_internal && change.top() == change.word;
    let end = call(used, &change.word).map_or(used.offset, |open| api::closing(&used.file.bare, open).0);
    let last = used.line + memchr::memchr_iter(b'\n', &used.file.bare[used.offset..end]).count() as u32;
    !is_gone && edit.touches(Lines { first: used.line, last })
}

fn names_other_method(used: &Use, route: &str) -> bool {
    static METHOD: Pattern = Pattern::new(|| compile(r#"(?i-u)[.@"'\[](get|post|put|patch|delete)(?:mapping)?[("']"#));
    let method = route.split(' ').next().unwrap_or_default();
    METHOD.captures(used.line_text()).is_some_and(|named| method != "ANY" && !named[1].eq_ignore_ascii_case(method))
}

/// `db.pool_size` as a whole, or its last part as a key or attribute in a file that also names the part before.
fn is_key_use(used: &Use, key: &str) -> bool {
    let Some((table, last)) = key.rsplit_once('.') else {
        return key.contains('_') || used.is_in_string() && used.file.text[..used.offset].ends_with(['"', '\'', '{']);
    };
    let is_looked_up =
        used.file.text[..used.offset].ends_with(['"', '\'', '.']) && Language::of(&used.file.path).is_some();
    let table = table.rsplit('.').next().unwrap_or(table);
    used.line_text().contains(key)
        || is_looked_up && (has_word(used.line_text(), table) || last.contains('_') && has_word(&used.file.code, table))
}

/// Whether a removed member is still there by way of a base type in another file.
pub fn is_inherited(change: &Change, inputs: &Inputs) -> bool {
    let (Usage::Symbol { top, .. }, Verb::Removed) = (&change.usage, change.verb) else { return false };
    let Some(edit) = inputs.edit(&change.file).filter(|_| *top != change.word) else { return false };
    let bases = edit.new.bases(top);
    let mut users: Vec<&User> =
        inputs.uses.of(&change.word).map(|used| used.file).filter(|_| !bases.is_empty()).collect();
    users.dedup_by(|a, b| a.path == b.path);
    let outlines = users
        .into_iter()
        .filter(|user| bases.iter().any(|base| has_word(&user.code, base)))
        .filter_map(|user| Outline::of(&user.path, &user.text));
    let has_it = |outline: Outline| {
        let mut namesakes = outline.symbols.iter().filter(|symbol| symbol.name == change.word);
        namesakes.any(|symbol| symbol.qualified_name.rsplit(['.', ':']).skip(1).any(|owner| bases.contains(&owner)))
    };
    outlines.into_iter().any(has_it)
}
