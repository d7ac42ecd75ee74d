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
    /// Its path, with `/` between the parts; a relative one starts with that.
    pub module: String,
    /// The import statement.
    pub bytes: Range<usize>,
}

impl Binding<'_> {
    pub fn is_same_as(&self, other: &Binding) -> bool {
        let ends = |whole: &str, relative: &str| relative.starts_with('/') && whole.ends_with(relative);
        (self.name, self.original) == (other.name, other.original)
            && (self.module == other.module || ends(&self.module, &other.module) || ends(&other.module, &self.module))
    }
}

pub fn read<'t>(file: &str, code: &'t str) -> Vec<Binding<'t>> {
    const MOST: usize = 2000;
    let statements = Conventions::of(file).into_iter().flat_map(|conventions| conventions.import.find_iter(code));
    let bindings = statements.flat_map(|statement| {
        let bound = clauses(statement.as_str().trim()).into_iter().flat_map(|(module, list)| {
            let names = names(list);
            let unnamed = (names.is_empty() && !list.contains('{')).then_some((None, ""));
            names.into_iter().chain(unnamed).map(move |(name, original)| (name, original, module.clone()))
        });
        bound.map(move |(name, original, module)| Binding { name, original, module, bytes: statement.range() })
    });
    bindings.take(MOST).collect()
}

/// Each module of a statement, with the text that lists what is taken from it.
fn clauses(statement: &str) -> Vec<(String, &str)> {
    static QUOTED: Pattern = Pattern::new(|| compile(r#"(?s)([^"'<]*)["'<]([^"'>]*)["'>]"#));
    if let Some((module, list)) = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import ")) {
        return vec![(module.replace('.', "/"), list)];
    }
    let quoted = QUOTED.captures_iter(statement).map(|clause| match clause.extract().1 {
        [before, module] if before.starts_with('#') => (module, ""),
        // Go names a package after its folder.
        [before, module] if names(before).is_empty() && !before.contains('*') && !module.starts_with('.') => {
            (module, module.rsplit('/').find(|part| !part.starts_with('v') || part.len() > 3).unwrap_or(module))
        }
        [before, module] => (module, before),
    });
    let quoted: Vec<_> = quoted.map(|(module, list)| (module.to_owned(), list)).collect();
    if quoted.is_empty() { paths(statement) } else { quoted }
}

/// The same for `import a.b, c` and `use a::{b, c::{d as e}}`.
fn paths(statement: &str) -> Vec<(String, &str)> {
    const DEEPEST: usize = 16;
    let (mut clauses, mut outer) = (Vec::new(), Vec::<Vec<&str>>::new());
    for piece in statement.split_inclusive([',', '{', '}']).take_while(|piece| piece.len() < 1000) {
        let (path, last) = piece.split_at(piece.rfind(['.', ':']).unwrap_or(0));
        let parts: Vec<&str> =
            path.split(|c| !is_word(c)).filter(|part| !part.is_empty() && !lists(KEYWORDS, part)).collect();
        if piece.ends_with('{') && outer.len() < DEEPEST {
            outer.push(parts);
        } else if !names(last).is_empty() {
            let mut module = [outer.concat(), parts].concat();
            let is_module = last.trim_matches(|c| !is_word(c)) == "self";
            let item = module.pop_if(|_| is_module).unwrap_or(last);
            clauses.push((module.join("/"), item));
        }
        outer.pop_if(|_| piece.ends_with('}'));
    }
    clauses
}

/// The name here and the name there, of each item of a list such as `{ a, b as c }`.
fn names(list: &str) -> Vec<(Option<&str>, &str)> {
    let name = |item| {
        let words =
            str::split(item, |c| !is_word(c) && c != '*').filter(|word| !word.is_empty() && !lists(KEYWORDS, word));
        match words.collect::<Vec<_>>()[..] {
            [] => None,
            [.., original, "as", name] => Some((Some(name).filter(|name| *name != "_"), original)),
            [.., "*" | "_"] => Some((None, "")),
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
            (
                "a.ts",
                "import d, { a as b } from './k';\nimport './fill';\nimport type {} from './t';",
                "d=./k/d b=./k/a ?=./fill/",
            ),
            (
                "a.go",
                "import (\n\t\"crypto/rand\"\n\t_ \"pq\"\n\ty \"x/v2\"\n)",
                "rand=crypto/rand/rand ?=pq/ y=x/v2/y",
            ),
            ("a.rs", "use a::{self, b::{B, C as D}, E};\nuse a::b::B;", "a=/a B=a/b/B D=a/b/C E=a/E B=a/b/B"),
            ("A.java", "import java.util.Date;", "Date=java/util/Date"),
            ("a.c", "#include <k.h>", "?=k.h/"),
        ] {
            let bindings = super::read(file, code).into_iter();
            let found = bindings.map(|it| format!("{}={}/{}", it.name.unwrap_or("?"), it.module, it.original));
            assert_eq!(found.collect::<Vec<_>>().join(" "), expected);
        }
    }
}
