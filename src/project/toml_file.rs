//! Reads a TOML file into a type, with errors that name the line.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::source::{Disk, text};

/// The content of `file`; the default if there is none.
pub fn read_or_default<T: DeserializeOwned + Default>(disk: &Disk, file: &str) -> Result<T> {
    match disk.text(file) {
        Ok(text) => parse(file, &text),
        Err(error) if error.is_missing() => Ok(T::default()),
        Err(error) => Err(error.into()),
    }
}

pub fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("{file}:{}: {}", before.matches('\n').count() + 1, explain(error.message()))
    })
}

/// Adds the remedy to serde's ``unknown field `x`, expected one of `a`, `b` ``.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let what = match message.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["unknown", "field"] => "key",
        ["unknown", "variant"] => "value",
        _ => return format!("{}; correct that line", message.trim()),
    };
    let typed = quoted.next().unwrap_or_default();
    let known: Vec<&str> = quoted.collect();
    match text::nearest(typed, known.iter().copied()).first() {
        Some(meant) => format!("unknown {what} `{typed}`; did you mean `{meant}`?"),
        None => format!("unknown {what} `{typed}`; use one of: {}", known.join(", ")),
    }
}
