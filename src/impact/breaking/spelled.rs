//! The users of what no compiler resolves: routes, configuration keys, fields of schemas, and modules by their path.
//!
//! They are found by the last word of the name, and told from other uses of that word by what stands around it.

use std::sync::Arc;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{ApiChange, Usage};
use crate::code::contracts;
use crate::source::path;
use crate::source::search::{Pattern, compile, has_word};
use crate::syntax::{FileRole, SourceFile, Span};
use crate::workspace::Workspace;

/// Where `words` stand whole and outside comments, in files that are neither documentation nor generated.
pub fn in_code(workspace: &Workspace, words: &[&str]) -> Vec<Span> {
    if words.is_empty() {
        return Vec::new();
    }
    let mut files = workspace.own_files();
    files.retain(|file| !FileRole::of(file).is_documentation() && !FileRole::of(file).is_generated());
    let mut found = workspace.search(words.iter().copied(), &files);
    found.retain(|span| span.is_whole_word() && !span.is_in_comment());
    found
}

/// The uses of each of `changes`; none for a symbol. In another repository, `packages` are the names of ours.
pub(super) fn uses(workspace: &Workspace, changes: &[&ApiChange], packages: &[String]) -> Vec<Vec<Span>> {
    let is_spelled = |change: &&&ApiChange| !matches!(change.usage, Usage::Symbol { .. } | Usage::Unknown);
    let words: Vec<&str> = changes.iter().filter(is_spelled).map(|change| change.word.as_str()).collect();
    let found = in_code(workspace, &words);
    let mut by_word: FxHashMap<&str, Vec<&Span>> = FxHashMap::default();
    found.iter().for_each(|span| by_word.entry(span.text()).or_default().push(span));
    let of_change = |change: &&ApiChange| {
        let spans = by_word.get(change.word.as_str()).map_or(&[][..], Vec::as_slice);
        let those =
            |is_use: &dyn Fn(&Span) -> bool| spans.iter().copied().filter(|span| is_use(span)).cloned().collect();
        match &change.usage {
            Usage::Module => those(&|span| is_imported(span, workspace, packages)),
            Usage::Route(route) => {
                let path = contracts::path_pattern(route).and_then(|pattern| Regex::new(&pattern).ok());
                those(&|span| {
                    path.as_ref().is_some_and(|path| path.is_match(span.line_text()))
                        && !names_other_method(span, route)
                })
            }
            // Each program has settings of its own.
            Usage::Key if packages.is_empty() => those(&|span| is_key(span, &change.symbol)),
            Usage::Field { owner } => {
                let files = spans.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file));
                files.filter(|spans| is_about(&spans[0].file, owner)).flatten().copied().cloned().collect()
            }
            Usage::Key | Usage::Symbol { .. } | Usage::Unknown => Vec::new(),
        }
    };
    changes.iter().map(of_change).collect()
}

/// Whether the word stands in an import; in another repository, in one that leaves it.
fn is_imported(span: &Span, workspace: &Workspace, packages: &[String]) -> bool {
    let mut imports = span.file.imports().iter().filter(|import| import.statement.contains(&span.bytes.start));
    imports.any(|import| packages.is_empty() || workspace.imports().targets_of(span.path(), import).next().is_none())
}

/// Whether `file` is a program or SQL that names `owner`, in the singular or the plural.
fn is_about(file: &SourceFile, owner: &str) -> bool {
    let (code, owner) = (file.without_comments().to_lowercase(), owner.to_lowercase());
    let singular = owner.strip_suffix('s').unwrap_or(&owner);
    let is_program = file.language().is_some() || path::extension(file.path()) == "sql";
    is_program && (owner.is_empty() || has_word(&code, singular) || has_word(&code, &format!("{singular}s")))
}

fn names_other_method(span: &Span, route: &str) -> bool {
    static METHOD: Pattern = Pattern::new(|| compile(r#"(?i-u)[.@"'\[](get|post|put|patch|delete)(?:mapping)?[("']"#));
    let method = route.split(' ').next().unwrap_or_default();
    METHOD.captures(span.line_text()).is_some_and(|named| method != "ANY" && !named[1].eq_ignore_ascii_case(method))
}

/// `db.pool_size` as a whole, or its last part as a key or attribute in a file that also names the part before.
fn is_key(span: &Span, key: &str) -> bool {
    let Some((table, last)) = key.rsplit_once('.') else {
        return key.contains('_') || span.region().is_some() && span.before().ends_with(['"', '\'', '{']);
    };
    let is_looked_up = span.before().ends_with(['"', '\'', '.']) && span.file.language().is_some();
    let table = table.rsplit('.').next().unwrap_or(table);
    let names_table =
        has_word(span.line_text(), table) || last.contains('_') && has_word(span.file.without_comments(), table);
    span.line_text().contains(key) || is_looked_up && names_table
}
