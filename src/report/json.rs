//! The parts that every JSON result shares. Keys may be added, never removed or retyped.

use std::io;
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;

use crate::source;

const SCHEMA_VERSION: u32 = 1;

/// A command's own keys, with those of every result.
#[derive(Serialize, JsonSchema)]
pub struct Envelope<'a, T> {
    schema: u32,
    command: &'static str,
    /// The version of knockon that wrote this.
    version: &'static str,
    #[serde(flatten)]
    body: T,
    gaps: Vec<Gap<'a>>,
}

/// Something that could not be read or computed.
#[derive(Serialize, JsonSchema)]
struct Gap<'a> {
    kind: &'static str,
    message: &'a str,
}

/// A quoted line.
#[derive(Serialize, JsonSchema)]
pub struct Evidence<'a> {
    file: &'a str,
    line: u32,
    text: &'a str,
}

pub fn evidence<'a>(quotes: impl IntoIterator<Item = &'a source::Evidence>) -> Vec<Evidence<'a>> {
    quotes.into_iter().map(|quote| Evidence { file: &quote.file, line: quote.line, text: &quote.text }).collect()
}

pub fn write(out: &mut dyn Write, command: &'static str, body: impl Serialize, gaps: &[source::Gap]) -> io::Result<()> {
    let gaps = gaps.iter().map(|gap| Gap { kind: gap.kind, message: &gap.message }).collect();
    write_value(out, &Envelope { schema: SCHEMA_VERSION, command, version: env!("CARGO_PKG_VERSION"), body, gaps })
}

pub fn write_value(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    // Buffered here, so that serde's many small writes are not each a dynamic call.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
