//! The names that a file's imports bring in, and from where.

use std::ops::Range;

use super::conventions::Conventions;
use crate::source::search::{Pattern, compile, is_word, lists};

const KEYWORDS: &str = "import export from use const let var require await type static";

#[derive(Debug)]
pub struct Binding<'t> {
    /// What the file calls it. `None` where the import does not say what it brings, or is there for its effect.
    pub name: Option<&'t str>,
    /// What its module calls it.
    pub original: &'t str,
    pub module: &'t str,
    /// The import statement.
    pub bytes: Range<usize>,
}

impl Binding<'_> {
    pub fn is_same_as(&self, other: &Binding) -> bool {
        (self.name, self.original, self.module) == (other.name, other.original, other.module)
    }
}

pub fn read<'t>(file: &str, code: &'t str) -> Vec<Binding<'t>> {
    const MOST: usize = 2000;
    let statements = Conventions::of(file).into_iter().flat_map(|conventions| conventions.import.find_iter(code));
    let bindings = statements.flat_map(|statement| {
        let bound = clauses(statement.as_str().trim()).into_iter().flat_map(|(module, list)| {
            let names = names(list);
            let unnamed = names.is_empty().then_some((None, ""));
            names.into_iter().chain(unnamed).map(move |(name, original)| (name, original, module))
        });
        bound.map(move |(name, original, module)| Binding { name, original, module, bytes: statement.range() })
    });
    bindings.take(MOST).collect()
}

/// Each module of a statement, with the text that lists what is taken from it.
fn clauses(statement: &str) -> Vec<(&str, &str)> {
    static QUOTED: Pattern = Pattern::new(|| compile(r#"(?s)([^"'<]*)["'<]([^"'>]*)["'>]"#));
    if let Some(python) = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import ")) {
        return vec![python];
    }
    let quoted = QUOTED.captures_iter(statement).map(|clause| match clause.extract().1 {
        [before, module] if before.starts_with('#') => (module, ""),
        // Go names a package after its folder.
        [before, module] if names(before).is_empty() && !before.contains('*') && !module.starts_with('.') => {
            (module, module.rsplit('/').find(|part| !part.starts_with('v') || part.len() > 3).unwrap_or(module))
        }
        [before, module] => (module, before),
    });
    let quoted: Vec<_> = quoted.collect();
    let path = statement.split(['{', ',']).next().unwrap_or_default();
    let by_path = statement.split_at(path.rfind(['.', ':']).unwrap_or(0));
    if quoted.is_empty() { vec![by_path] } else { quoted }
}

/// The name here and the name there, of each item of a list such as `{ a, b as c }`.
fn names(list: &str) -> Vec<(Option<&str>, &str)> {
    let name = |item| {
        let words =
            str::split(item, |c| !is_word(c) && c != '*').filter(|word| !word.is_empty() && !lists(KEYWORDS, word));
        match words.collect::<Vec<_>>()[..] {
            [] => None,
            [.., original, "as", name] => Some((Some(name).filter(|name| *name != "_"), original)),
            [.., "*" | "_" | "self"] => Some((None, "")),
            [.., name] => Some((Some(name), name)),
        }
    };
    list.split(',').filter_map(name).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_name_has_its_origin() {
        for (file, code, expected) in [
            ("a.py", "from k import (A,\n B as C)\nimport os, re\nfrom j import *", "A=k/A C=k/B os=/os re=/re ?=j/"),
            ("a.ts", "import d, { a as b } from './k';\nimport './fill';", "d=./k/d b=./k/a ?=./fill/"),
            (
                "a.go",
                "import (\n\t\"crypto/rand\"\n\t_ \"pq\"\n\ty \"x/v2\"\n)",
                "rand=crypto/rand/rand ?=pq/ y=x/v2/y",
            ),
            ("a.rs", "use a::{B, C as D};", "B=use a:/B D=use a:/C"),
            ("A.java", "import java.util.Date;", "Date=import java.util/Date"),
            ("a.c", "#include <k.h>", "?=k.h/"),
        ] {
            let bindings = super::read(file, code).into_iter();
            let found = bindings.map(|it| format!("{}={}/{}", it.name.unwrap_or("?"), it.module, it.original));
            assert_eq!(found.collect::<Vec<_>>().join(" "), expected);
        }
    }
}
