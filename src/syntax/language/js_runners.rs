//! What the configuration of Jest, Vitest, Vite and Mocha says about modules. It is read as text, and never run.

use regex::Regex;
use rustc_hash::FxHashMap;

use super::javascript::JAVASCRIPT;
use super::resolver::FileIndex;
use crate::source::path;
use crate::source::search::lists;
use crate::syntax::lexer;

const CONFIGURATIONS: [&str; 4] = ["jest.config", "vitest.config", "vite.config", ".mocharc"];
/// The keys that name the modules which run around each test.
const SET_UP_KEYS: &str =
    "setupFiles setupFilesAfterEnv globalSetup globalTeardown snapshotSerializers testEnvironment";

/// All configuration in one folder. Paths in it start at `root`.
#[derive(Default)]
pub struct Runner<'a> {
    pub root: String,
    /// The files that configure nothing but tests.
    pub files: Vec<&'a str>,
    pub set_ups: Vec<String>,
    /// Each pattern for a specifier, with its replacement.
    aliases: Vec<(Regex, String)>,
}

impl<'a> Runner<'a> {
    /// By their folders.
    pub fn read_all(files: &FileIndex<'a>) -> FxHashMap<&'a str, Self> {
        let names = CONFIGURATIONS
            .iter()
            .flat_map(|stem| JAVASCRIPT.extensions.iter().chain(&["json"]).map(move |end| format!("{stem}.{end}")));
        let mut runners: FxHashMap<&str, Self> = FxHashMap::default();
        for file in names.chain(["package.json".to_owned()]).flat_map(|name| files.named(&name)) {
            let Ok(text) = files.snapshot.text(file) else { continue };
            let all: Vec<&str> = lexer::words(&text, &JAVASCRIPT.grammar.lexicon).collect();
            let is_manifest = file.ends_with("package.json");
            let words = if is_manifest {
                values(&all, "jest mocha").find(|value| value.first() == Some(&"{"))
            } else {
                Some(&all[..])
            };
            let Some(words) = words else { continue };
            let runner = runners.entry(path::parent(file)).or_default();
            runner.add(path::parent(file), words);
            if is_manifest || path::stem(file) == ".mocharc" {
                runner.set_ups.extend(values(words, "require file").flat_map(items).filter_map(joined));
            }
            if !is_manifest && (path::stem(file) != "vite.config" || values(words, "test").next().is_some()) {
                runner.files.push(file);
            }
        }
        runners
    }

    fn add(&mut self, folder: &str, words: &[&str]) {
        self.root = path::join(folder, &values(words, "rootDir").flat_map(strings).next().unwrap_or_default());
        self.set_ups.extend(values(words, SET_UP_KEYS).flat_map(items).filter_map(joined));
        for entry in values(words, "moduleNameMapper").flat_map(items) {
            let mut strings = strings(entry);
            let Some(whole) = strings.next().and_then(|key| Regex::new(&format!("^.*?(?:{key}).*$")).ok()) else {
                continue;
            };
            self.aliases.extend(strings.map(|replacement| (whole.clone(), braced(&replacement))));
        }
        for entry in values(words, "alias").flat_map(items) {
            let parts = values(entry, "find").next().zip(values(entry, "replacement").next());
            let Some((key, value)) = parts.or_else(|| entry.split_at_checked(1)) else { continue };
            let (Some(key), Some(replacement)) = (key.first(), joined(value)) else { continue };
            let (pattern, replacement) = match key.strip_prefix('/').and_then(|key| key.strip_suffix('/')) {
                Some(pattern) => (pattern.to_owned(), braced(&replacement)),
                None => (format!("^{}(/|$)", regex::escape(unquoted(key).trim_end_matches('/'))), replacement + "${1}"),
            };
            self.aliases.extend(Regex::new(&pattern).ok().map(|pattern| (pattern, replacement)));
        }
    }

    /// What the aliases make of `specifier`, in their order.
    pub fn mapped<'s>(&'s self, specifier: &'s str) -> impl Iterator<Item = String> + 's {
        let matching = self.aliases.iter().filter(|(pattern, _)| pattern.is_match(specifier));
        matching.map(|(pattern, replacement)| pattern.replace(specifier, replacement).into_owned())
    }
}

/// `$1` as `${1}`, since a letter may follow it.
fn braced(replacement: &str) -> String {
    (1..=9).fold(replacement.to_owned(), |text, group| text.replace(&format!("${group}"), &format!("${{{group}}}")))
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\'', '`'])
}

/// The contents of the strings among `words`.
pub fn strings<'w>(words: &'w [&str]) -> impl Iterator<Item = String> + 'w {
    words
        .iter()
        .filter(|word| word.starts_with(['"', '\'', '`']))
        .map(|word| unquoted(word).replace("\\\\", "\\").replace("${__dirname}", "."))
}

/// The path that an expression such as `resolve(__dirname, "src", "a")` makes.
fn joined(words: &[&str]) -> Option<String> {
    strings(words).reduce(|start, rest| format!("{start}/{rest}"))
}

/// The words up to the comma or the bracket that ends the expression which `words` start with.
pub fn expression<'w, 't>(words: &'w [&'t str]) -> &'w [&'t str] {
    let mut depth = 0;
    let ends = |word: &&str| {
        depth += i32::from(matches!(*word, "(" | "[" | "{")) - i32::from(matches!(*word, ")" | "]" | "}"));
        depth < 0 || depth == 0 && *word == ","
    };
    &words[..words.iter().position(ends).unwrap_or(words.len())]
}

/// The value of each of `keys`, at any depth.
fn values<'w, 't>(words: &'w [&'t str], keys: &'w str) -> impl Iterator<Item = &'w [&'t str]> {
    (2..words.len())
        .filter(|at| words[at - 1] == ":" && lists(keys, unquoted(words[at - 2])))
        .map(|at| expression(&words[at..]))
}

/// The items of a list or an object; any other value is its own.
fn items<'w, 't>(value: &'w [&'t str]) -> Vec<&'w [&'t str]> {
    let ["[" | "{", inside @ ..] = value else { return vec![value] };
    let (mut rest, mut items) = (inside, Vec::new());
    while let item @ [_, ..] = expression(rest) {
        items.push(item);
        rest = rest.get(item.len() + 1..).unwrap_or_default();
    }
    items
}
