//! The two things that every layer reports: a quoted line, and something it could not find out.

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

    pub fn new(file: &str, line: u32, text: &str) -> Self {
        Self { file: file.to_owned(), line, text: super::text::shorten(text.trim(), Self::LONGEST_QUOTE) }
    }
}

/// Something that could not be read or computed, so that the result may be incomplete.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gap {
    /// A stable `snake_case` name that scripts can match.
    pub kind: &'static str,
    /// The place, the cause and the remedy.
    pub message: String,
}

impl Gap {
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn unreadable(error: &super::ReadError) -> Self {
        Self::new("unreadable_file", error.to_string())
    }
}
