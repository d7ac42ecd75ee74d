//! What marked code says, apart from its layout.
//!
//! Sign-offs of format 2 store a hash of this, so it must not change. `fixtures/signoffs-2` guards that.

use compact_str::CompactString;

use super::{CodeLine, MarkedScope};
use crate::source::path;
use crate::source::search::lists;
use crate::syntax::language::unparsed;
use crate::syntax::{SourceFile, lexer};

/// What opens, continues and closes comments. Re-wrapping one moves these between its words.
const COMMENT_SIGNS: [char; 8] = ['/', '*', '#', '!', ';', '-', '"', '\''];

impl MarkedScope {
    /// Its words, and those of the constants that it uses. Only where indentation has a meaning does it count.
    /// The `ids` are left out, so that a marker which follows a rename is no edit.
    pub fn meaning(&self, file: &str, ids: &[&CompactString]) -> String {
        // In Python, indentation alone takes a method out of its class.
        let nesting = self.symbol.iter().filter(|_| is_python(file)).flat_map(|name| name.matches('.'));
        let mut meaning = String::from_iter(nesting);
        for lines in [&self.text].into_iter().chain(self.constants.iter().map(|constant| &constant.text)) {
            let without_ids =
                |line: &CodeLine| ids.iter().fold(line.text.clone(), |text, id| text.replace(id.as_str(), "")) + "\n";
            add_words(&SourceFile::new(file, String::from_iter(lines.iter().map(without_ids)).into()), &mut meaning);
        }
        meaning
    }
}

fn is_python(file: &str) -> bool {
    lists("py pyi pyw pyx bzl bazel", path::extension(file))
}

/// Whether moving a line of `file` sideways can change what it means.
pub fn counts_indent(file: &str) -> bool {
    is_python(file) || unparsed::has_meaningful_indentation(file)
}

/// Adds the words, signs and strings of `source`, and where it counts the depth of each statement.
fn add_words(source: &SourceFile, meaning: &mut String) {
    let (text, is_python, counts_indent) = (source.text(), is_python(source.path()), counts_indent(source.path()));
    let mut regions = source.regions().iter().peekable();
    let (mut at, mut line_start, mut brackets, mut indents) = (0, Some(0), 0_usize, Vec::new());
    while let Some(first) = text[at..].chars().next() {
        let region = regions.next_if(|region| region.bytes.start <= at);
        let length = text[at..].bytes().take_while(|byte| lexer::is_word(*byte)).count().max(first.len_utf8());
        let (start, end) = (at, region.map_or(at + length, |region| text.ceil_char_boundary(region.bytes.end).max(at)));
        let word = &text[start..end];
        at = end;
        if region.is_some_and(|region| region.is_comment) {
            let words = word.split_whitespace().map(|word| word.trim_matches(COMMENT_SIGNS));
            meaning.extend(words.filter(|word| !word.is_empty()).flat_map(|word| [" ", word]));
        } else if word == "\n" {
            let goes_on = is_python && brackets > 0 || text[..start].ends_with('\\');
            line_start = (!goes_on).then_some(end);
        } else if !word.trim().is_empty() && !is_layout(word, &text[end..]) {
            if let Some(indent) = line_start.take().filter(|_| counts_indent).map(|line_start| start - line_start) {
                indents.retain(|outer| *outer < indent);
                meaning.push_str(&format!("\n{}", indents.len()));
                indents.push(indent);
            }
            match word {
                "(" | "[" | "{" => brackets += 1,
                ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            meaning.extend([" ", word]);
        }
    }
}

/// Whether `word` is there only because its line ends: a backslash, or the comma after the last item of a list.
fn is_layout(word: &str, rest: &str) -> bool {
    rest.starts_with('\n') && (word == "\\" || word == "," && rest.trim_start().starts_with([')', ']', '}']))
}
