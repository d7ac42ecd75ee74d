//! The files that a project's notes on incidents name, and when.
//!
//! In the incident notes, a date in a heading or a `Date:` line holds for that section, and one in a list item or table
//! row for that entry. A file is named by its path or the end of it. Entries with no date are ignored.

use chrono::NaiveDate;

use crate::source::search::{Pattern, compile};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IncidentMention {
    /// A path, or the end of one.
    pub file: String,
    pub line: u32,
    /// `None` if the entry has none.
    pub date: Option<NaiveDate>,
}

/// A date in a list item or table row holds for that entry; any other, until the next heading that is no deeper.
pub fn read(notes: &str) -> Vec<IncidentMention> {
    static FILE: Pattern = Pattern::new(|| compile(r"[\w.@-]*(?:/[\w.@-]+)*(?:/\w+|\.[A-Za-z]\w*)"));
    let mut mentions: Vec<IncidentMention> = Vec::new();
    // The date of the section with the level of its heading, and where the section's mentions start.
    let (mut section, mut level, mut first) = (None, 0, 0);
    let mut entry = None;
    for (text, line) in notes.lines().zip(1..) {
        let (stated, heading) = (date(text), text.bytes().take_while(|byte| *byte == b'#').count());
        let is_entry = text.starts_with(['-', '*', '|']) && !text.to_lowercase().contains("date");
        if heading > 0 && (stated.is_some() || section.is_none() || heading <= level) {
            (section, level, first) = (None, heading, mentions.len());
        }
        if !text.starts_with([' ', '\t']) {
            entry = stated;
        }
        if stated.is_some() && !is_entry && (section.is_none() || level == 0) {
            section = stated;
            mentions[first..].iter_mut().for_each(|mention| mention.date = mention.date.or(stated));
        }
        let files = FILE.find_iter(text).map(|file| file.as_str().trim_start_matches("../").trim_start_matches("./"));
        mentions.extend(files.map(|file| IncidentMention {
            file: file.to_owned(),
            line,
            date: stated.or(entry).or(section),
        }));
    }
    mentions
}

fn date(text: &str) -> Option<NaiveDate> {
    static DATE: Pattern = Pattern::new(|| {
        compile(
            r"\b\d{4}[-/]\d\d(?:[-/]\d\d)?\b|\b\d\d?\.\d\d?\.\d{4}\b|\b(?:\d\d? )?[A-Z][a-z]{2,8} (?:\d\d?, )?\d{4}\b",
        )
    });
    DATE.find_iter(text).find_map(|found| {
        let parse = |text: &str, format: &str| NaiveDate::parse_from_str(text, format).ok();
        let written = found.as_str().replace('/', "-");
        let whole = ["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%B %d, %Y"].iter().find_map(|format| parse(&written, format));
        // A month alone counts from its end.
        whole.or_else(|| ["%d %Y-%m", "%d %B %Y"].iter().find_map(|format| parse(&format!("28 {written}"), format)))
    })
}
