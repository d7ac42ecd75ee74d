//! What a language lets other code depend on.

use super::{Pattern, compile};
use crate::code::language::Language;
use crate::source::{Snapshot, path};

/// How far a declaration can move without its users having to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    File,
    Folder,
    Program,
}

pub struct Conventions {
    pub scope: Scope,
    /// A missing type means "not stated", and not "returns nothing".
    pub has_optional_types: bool,
    /// A method can call another without `this`.
    pub implies_receiver: bool,
    /// Whether no other package can reach a public name of a file.
    pub is_internal: fn(&Snapshot, &str, &str) -> bool,
}

impl Conventions {
    pub fn of(language: &Language) -> &'static Self {
        match language.name {
            "Python" => {
                &Self { scope: Scope::File, has_optional_types: true, implies_receiver: false, is_internal: python }
            }
            "JavaScript" => {
                &Self { scope: Scope::File, has_optional_types: true, implies_receiver: false, is_internal: javascript }
            }
            "Rust" => {
                &Self { scope: Scope::File, has_optional_types: false, implies_receiver: false, is_internal: rust }
            }
            "Go" => &Self { scope: Scope::Folder, has_optional_types: false, implies_receiver: false, is_internal: go },
            "Java" => &Self {
                scope: Scope::Folder,
                has_optional_types: false,
                implies_receiver: true,
                is_internal: |_, _, _| false,
            },
            _ => &Self { scope: Scope::Program, has_optional_types: false, implies_receiver: true, is_internal: c },
        }
    }
}

/// The files called `name` in the folders around `file`, innermost first.
pub fn texts_above<'a>(snapshot: &'a Snapshot, file: &'a str, name: &'a str) -> impl Iterator<Item = String> {
    path::ancestors(path::parent(file))
        .map(|folder| path::join(folder, name))
        .filter(|file| snapshot.contains(file))
        .filter_map(|file| snapshot.text(&file).ok())
}

pub fn has_word(text: &str, word: &str) -> bool {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|byte| crate::code::lexer::is_word(*byte));
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, word)
        .any(|at| !is_word(bytes[..at].last()) && !is_word(bytes.get(at + word.len())))
}

fn python(snapshot: &Snapshot, file: &str, name: &str) -> bool {
    let is_private = file.split('/').any(|part| part.starts_with('_') && !part.starts_with("__init__"));
    is_private
        && !texts_above(snapshot, file, "__init__.py")
            .any(|package| has_word(&package, name) || package.contains("import *"))
}

fn javascript(snapshot: &Snapshot, file: &str, name: &str) -> bool {
    let Some(manifest) = texts_above(snapshot, file, "package.json").next() else { return false };
    let stem = path::stem(file);
    let indexes: Vec<String> =
        ["index.ts", "index.js", "index.mjs"].iter().flat_map(|index| texts_above(snapshot, file, index)).collect();
    let has_entry = manifest.contains("\"exports\"") || manifest.contains("\"main\"");
    let folder = path::file_name(path::parent(file));
    let is_entry = manifest.contains(&format!("/{stem}.")) || manifest.contains(&format!("/{folder}/*"));
    let passes_on = |index: &String| has_word(index, name) || index.contains("export *") || index.contains("require(");
    has_entry && !is_entry && !indexes.is_empty() && !indexes.iter().any(passes_on)
}

/// A module of a program, or a private one that no `pub use` opens.
fn rust(snapshot: &Snapshot, file: &str, name: &str) -> bool {
    static PUBLIC_USE: Pattern = Pattern::new(|| compile(r"\bpub use [^;]*"));
    let Some(root) = path::ancestors(path::parent(file))
        .find(|folder| ["lib.rs", "main.rs"].iter().any(|root| snapshot.contains(&path::join(folder, root))))
    else {
        return false;
    };
    if !snapshot.contains(&path::join(root, "lib.rs")) {
        return true;
    }
    let mut module = file.trim_end_matches(".rs").trim_end_matches("/mod");
    while module.len() > root.len() {
        let (parent, child) = (path::parent(module), path::file_name(module));
        let declaring = [path::join(parent, "mod.rs"), format!("{parent}.rs"), path::join(parent, "lib.rs")];
        let text: String = declaring
            .iter()
            .filter(|file| snapshot.contains(file))
            .filter_map(|file| snapshot.text(file).ok())
            .collect();
        let is_opened =
            PUBLIC_USE.find_iter(&text).any(|line| has_word(line.as_str(), name) || line.as_str().contains('*'));
        if text.contains(&format!("mod {child};")) && !text.contains(&format!("pub mod {child};")) && !is_opened {
            return true;
        }
        module = parent;
    }
    false
}

fn go(snapshot: &Snapshot, file: &str, _: &str) -> bool {
    file.split('/').any(|folder| folder == "internal")
        || snapshot.text(file).is_ok_and(|text| text.lines().any(|line| line == "package main"))
}

pub fn is_header(file: &str) -> bool {
    path::extension(file).starts_with('h')
}

/// Where there are headers, they are the interface.
fn c(snapshot: &Snapshot, file: &str, _: &str) -> bool {
    let is_hidden = file.split('/').any(|folder| matches!(folder, "internal" | "detail" | "private"));
    is_hidden
        || !is_header(file) && snapshot.files().iter().any(|other| is_header(other) && Language::of(other).is_some())
}
