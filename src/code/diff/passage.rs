//! The changed lines of a file, for telling what they are about.

use std::collections::BTreeMap;

use similar::{ChangeTag, TextDiff};

use crate::code::markers::MarkedFile;
use crate::source::{FileChange, text};
use crate::syntax::outline::Symbol;

/// Aligning two texts is quadratic, and so long a file is data.
const MOST_LINES: usize = 10_000;
const LONGEST_LINE: usize = 300;

/// The changed lines of one symbol.
#[derive(Debug)]
pub struct Passage {
    pub symbol: Option<String>,
    /// Where the symbol starts, or else the first changed line: a marker belongs above it.
    pub line: u32,
    /// Added and removed lines.
    pub text: String,
}

#[derive(Debug)]
pub struct Patch {
    pub file: String,
    /// In unified format.
    pub diff: String,
    pub passages: Vec<Passage>,
}

impl Patch {
    pub fn new(change: &FileChange, old: &str, new: &str) -> Self {
        let [before, after] = [old, new].map(|side| {
            side.lines().take(MOST_LINES).map(|line| text::shorten(line, LONGEST_LINE) + "\n").collect::<String>()
        });
        let diff = TextDiff::from_lines(&before, &after);
        let (old_file, new_file) = (MarkedFile::new(&change.old_path, old), MarkedFile::new(&change.path, new));
        let mut passages: BTreeMap<Option<&str>, Passage> = BTreeMap::new();
        let mut position = 1;
        for step in diff.iter_all_changes() {
            position = step.new_index().map_or(position, |index| index as u32 + 1);
            let symbol = match (step.tag(), step.old_index()) {
                (ChangeTag::Equal, _) => continue,
                (_, Some(index)) => symbol_at(&old_file, index as u32 + 1),
                (_, None) => symbol_at(&new_file, position),
            };
            let name = symbol.map(|symbol| symbol.qualified_name.as_str());
            let start = || {
                new_file
                    .symbols()
                    .iter()
                    .find(|kept| Some(kept.qualified_name.as_str()) == name)
                    .map_or(position, |kept| kept.lines.first)
            };
            let passage = passages.entry(name).or_insert_with(|| Passage {
                symbol: name.map(str::to_owned),
                line: start(),
                text: String::new(),
            });
            passage.text += step.value();
        }
        let diff = diff.unified_diff().header(&change.old_path, &change.path).to_string();
        Self { file: change.path.clone(), diff, passages: passages.into_values().collect() }
    }
}

/// The symbol that `line` is part of, or whose comment it is.
fn symbol_at<'a>(file: &'a MarkedFile, line: u32) -> Option<&'a Symbol> {
    let code = (line..).take(100).find(|line| file.is_code(*line)).unwrap_or(line);
    let outline = file.outline.as_ref()?;
    outline.enclosing(line).filter(|symbol| symbol.kind.is_callable()).or_else(|| outline.enclosing(code))
}
