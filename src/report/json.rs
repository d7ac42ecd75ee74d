//! The parts that every JSON result shares. Keys may be added, never removed or retyped.

use std::borrow::Cow;
use std::io;
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;

use crate::source;

const SCHEMA_VERSION: u32 = 1;

/// A command's own keys, with those of every result.
#[derive(Serialize, JsonSchema)]
pub struct Envelope<T> {
    schema: u32,
    command: &'static str,
    /// The version of knockon that wrote this.
    version: &'static str,
    #[serde(flatten)]
    body: T,
    gaps: Vec<GapJson>,
}

/// Something that could not be read or computed.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Gap")]
struct GapJson {
    kind: &'static str,
    message: String,
}

/// A quoted line.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Evidence")]
pub struct EvidenceJson<'a> {
    file: Cow<'a, str>,
    line: u32,
    text: Cow<'a, str>,
}

pub fn evidence<'a>(quotes: impl IntoIterator<Item = &'a source::Evidence>) -> Vec<EvidenceJson<'a>> {
    quotes
        .into_iter()
        .map(|quote| EvidenceJson {
            file: quote.file.as_str().into(),
            line: quote.line,
            text: quote.text.as_str().into(),
        })
        .collect()
}

/// The same for quotes that are made for the report.
pub fn owned_evidence(quotes: impl IntoIterator<Item = source::Evidence>) -> Vec<EvidenceJson<'static>> {
    quotes
        .into_iter()
        .map(|quote| EvidenceJson { file: quote.file.into(), line: quote.line, text: quote.text.into() })
        .collect()
}

pub fn write(out: &mut dyn Write, command: &'static str, body: impl Serialize, gaps: &[source::Gap]) -> io::Result<()> {
    let gaps = gaps.iter().map(|gap| GapJson { kind: gap.kind().into(), message: super::wording::gap(gap) }).collect();
    write_value(out, &Envelope { schema: SCHEMA_VERSION, command, version: env!("CARGO_PKG_VERSION"), body, gaps })
}

pub fn write_value(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    // Buffered here, so that serde's many small writes are not each a dynamic call.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
