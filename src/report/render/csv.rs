//! A table as CSV that a spreadsheet opens as text.

use std::io;
use std::io::Write;

use super::printable;
use crate::report::document::{Table, Text};

pub fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    // Built in memory: the crate's error type would hide a closed pipe from the caller.
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&table.headers)?;
    for row in &table.rows {
        writer.write_record(row.iter().map(cell))?;
    }
    out.write_all(&writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads it.
fn cell(text: &Text) -> String {
    let text = printable(&text.unstyled()).into_owned();
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
