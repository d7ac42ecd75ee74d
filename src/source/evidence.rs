//! The quoted line with which every layer backs what it reports.

/// A line of a file, quoted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Evidence {
    pub file: String,
    /// Counts from 1.
    pub line: u32,
    pub text: String,
}

impl Evidence {
    /// Minified files have lines of megabytes, and no reader wants them whole.
    const LONGEST_QUOTE: usize = 400;

    /// Quotes `text`, trimmed and cut to a readable length.
    pub fn new(file: &str, line: u32, text: &str) -> Self {
        Self { file: file.to_owned(), line, text: super::text::shorten(text.trim(), Self::LONGEST_QUOTE) }
    }
}
