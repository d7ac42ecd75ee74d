//! The import statements of a file: which names each brings in, and from which files.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::corpus::module_name;
use crate::code::imports::ImportGraph;
use crate::source::search::{find_word, has_word, is_word};
use crate::syntax::language::Language;
use crate::syntax::lexer;
use crate::syntax::lexer::LineCounter;

pub(super) struct Statement<'a> {
    pub bytes: Range<usize>,
    pub text: String,
    /// Empty if it imports from outside the workspace, or from a file that is gone.
    pub targets: Vec<&'a str>,
    /// It brings in every name of its targets.
    pub is_wildcard: bool,
}

/// By language, over code with its comments and strings blanked.
static STATEMENTS: LazyLock<[(&str, Regex); 6]> = LazyLock::new(|| {
    let script = r#"\b(?:import|export)\s[\w$\s,*]*(?:\{[^}]*\}\s*)?\bfrom\s*["'].*?["']
        | \b(?:const|let|var|import)\s+(?:\{[^}]*\}|[\w$]+)\s*=\s*(?:await\s+)?(?:require|import)\([^)]*\)
        | \bmodule\.exports\s*=\s*require\([^)]*\)"#;
    [
        ("Python", r"\bfrom\ +[\w.]+\ +import\ *(?:\([^)]*\)|(?:\\\n|.)*) | ^[\ \t]*import\ .*"),
        ("JavaScript", script),
        ("Rust", r"\buse\s[^;]+;"),
        ("Java", r"\bimport\s[^;]+;"),
        ("Go", r#"^(?:import)?[\ \t]+(?:[\w.]+\ +)?"\ +"$"#),
        ("C", r"^[\ \t]*\#\s*include.*"),
    ]
    .map(|(language, pattern)| (language, Regex::new(&format!("(?mx-u){pattern}")).unwrap()))
});

pub(super) fn read<'a>(file: &str, text: &str, imports: &'a ImportGraph) -> Vec<Statement<'a>> {
    let Some(language) = Language::of(file) else { return Vec::new() };
    let Some((_, pattern)) = STATEMENTS.iter().find(|(name, _)| *name == language.name) else { return Vec::new() };
    let edges: Vec<(&str, u32)> =
        imports.imports_of(file).iter().filter_map(|edge| Some((&*edge.to, edge.line?))).collect();
    let (code, mut lines) = (lexer::mask(text, &language.lexicon), LineCounter::new(text));
    let statement = |bytes: Range<usize>| {
        let written = text.get(bytes.clone())?;
        let span = lines.line_at(bytes.start)..=lines.line_at(bytes.end);
        // The graph keeps one edge for a pair of files, however many statements make it.
        let is_made_here = |(target, line): &&(&str, u32)| {
            span.contains(line) || *line < *span.start() && has_word(written, module_name(target))
        };
        let is_wildcard = language.name == "C"
            || written.starts_with("module")
            || code[bytes.clone()].contains(&b'*') && !written.contains("* as ");
        let targets = edges.iter().filter(is_made_here).map(|(target, _)| *target).collect();
        Some(Statement { bytes, text: written.to_owned(), targets, is_wildcard })
    };
    pattern.find_iter(&code).map(|found| found.range()).filter_map(statement).collect()
}

impl Statement<'_> {
    /// Whether it names `word` as something that it brings in, and not only as a part of where that is from.
    pub fn binds(&self, word: &str) -> bool {
        let names = match self.text.strip_prefix("from ") {
            Some(python) => python.split_once(" import").map_or(python, |(_, names)| names),
            None if self.text.trim_start().starts_with('#') => "",
            None => ["from ", "require(", "import("]
                .iter()
                .fold(&self.text[..], |text, source| text.rsplit_once(source).map_or(text, |(names, _)| names)),
        };
        find_word(names, word).any(|at| !names[at + word.len()..].starts_with([':', '/']) || names.contains('='))
    }

    /// The `other` of `word as other`.
    pub fn alias(&self, word: &str) -> Option<&str> {
        let rest = find_word(&self.text, word).find_map(|at| self.text[at + word.len()..].strip_prefix(" as "))?;
        rest.split(|c| !is_word(c)).next().filter(|alias| !alias.is_empty() && *alias != word)
    }
}
