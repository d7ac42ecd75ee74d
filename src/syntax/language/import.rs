//! One thing that a file imports, in the same terms for every language.

use std::ops::Range;

use compact_str::CompactString;

/// One name that a statement brings in, or all names of a module, or a module that is loaded for its effect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    /// The bytes of the whole statement, which may bring in more.
    pub statement: Range<usize>,
    /// The offset under which the import graph files the files that it leads to.
    pub offset: usize,
    /// As written: `a.b`, `./a`, `a::b`, `a.h`.
    pub module: CompactString,
    /// What the module calls the name; empty if it brings in no single name.
    pub name: CompactString,
    /// What this file calls it; empty if the file cannot name it.
    pub local: CompactString,
    /// It brings in every name of the module.
    pub is_wildcard: bool,
    /// Code may spell out the module before the name, as after `import a.b`.
    pub is_dotted: bool,
    /// Those who import this file can use what it brings in.
    pub is_passed_on: bool,
}

impl Import {
    /// A module that is loaded for its effect.
    pub(super) fn of(statement: Range<usize>, offset: usize, module: &str) -> Self {
        Self { statement, offset, module: module.into(), ..Self::default() }
    }

    /// The same, bringing in `name` under `alias`. The name `*` stands for all, and the alias `_` for none.
    pub(super) fn taking(&self, name: &str, alias: Option<&str>) -> Self {
        match (name, alias.unwrap_or(name)) {
            ("*", "*") | (_, ".") => Self { is_wildcard: true, ..self.clone() },
            (_, "_") => Self { name: name.into(), ..self.clone() },
            (_, local) => Self { name: name.into(), local: local.into(), ..self.clone() },
        }
    }

    /// Whether it names `word` as something that it brings in, and not only as a part of where that is from.
    pub fn binds(&self, word: &str) -> bool {
        !word.is_empty()
            && (self.name == word
                || self.local == word
                || self.is_dotted && self.module.split('.').any(|part| part == word))
    }

    /// The other name that it gives to `name`.
    pub fn alias(&self, name: &str) -> Option<&str> {
        (self.name == name && self.local != name && !self.local.is_empty()).then_some(&self.local)
    }

    /// Whether `other` brings in the same thing under the same name, by a relative path or an absolute one.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let ends = |whole: &str, relative: &str| relative.starts_with('.') && whole.ends_with(relative);
        (&self.name, &self.local) == (&other.name, &other.local)
            && (self.module == other.module || ends(&self.module, &other.module) || ends(&other.module, &self.module))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::syntax::SourceFile;

    #[test]
    fn each_name_has_its_origin() {
        for (file, code, expected) in [
            ("a.py", "from k import (A,\n B as C)\nimport os, a.b\nfrom j import *", "A=k/A C=k/B os=/os b=a/b *=j/"),
            (
                "a.ts",
                "import d, { a as b, type T } from './k';\nimport './fill';\nconst { x: y } = require('m');",
                "d=./k/d b=./k/a T=./k/T =./fill/ y=m/x",
            ),
            ("a.ts", "import * as all from 'm';\nexport * from './n';", "all=m/* *=./n/"),
            (
                "a.go",
                "import (\n\t\"crypto/rand\"\n\t_ \"pq\"\n\ty \"x/v2\"\n)",
                "rand=crypto/rand/rand =pq/pq y=x/v2/x",
            ),
            ("a.rs", "use a::{self, b::{B, C as D}, E};\nuse a::b::*;", "a=/a B=a::b/B D=a::b/C E=a/E *=a::b/"),
            ("A.java", "import java.util.Date;\nimport static a.B.*;", "Date=java.util/Date *=a.B/"),
            ("a.c", "#include <k.h>\n// #include <j.h>", "*=k.h/"),
        ] {
            let file = SourceFile::new(file, code.to_owned().into());
            let found = file.imports().iter().map(|import| {
                format!("{}={}/{}", if import.is_wildcard { "*" } else { &import.local }, import.module, import.name)
            });
            assert_eq!(found.collect::<Vec<_>>().join(" "), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_gives_statements_that_lie_in_it(
            file in "a\\.(py|ts|rs|java|go|c)",
            text in r#"(import |export |from |use |const |require\(|#include | as |AB| = |::|"key"|[é"'`{}();,.*\\ \n]|//){0,40}"#,
        ) {
            for import in SourceFile::new(&file, text.clone().into()).imports() {
                prop_assert!(text.get(import.statement.clone()).is_some(), "{import:?}");
            }
        }
    }
}
