//! Standard error: the detection summary, warnings and errors.

use std::io::Write;

use anstyle::AnsiColor;
use clap::ColorChoice;

use super::progress;
use crate::analysis::Notice;
use crate::report::render::printable;
use crate::report::wording;

#[derive(Clone, Copy)]
pub struct Console {
    quiet: bool,
}

impl Console {
    pub fn new(color: ColorChoice, quiet: bool) -> Self {
        match color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        if !quiet {
            progress::start();
        }
        Self { quiet }
    }

    /// A step goes to the line that a terminal shows once a run is slow, and all else is printed.
    pub fn show(&self, notice: &Notice) {
        let text = wording::notice(notice);
        match notice {
            Notice::Started(_) => progress::set_stage(text),
            Notice::NeedsRead(..) | Notice::Resolved { .. } | Notice::BaseFromCi(_) => self.note(&text),
            _ if self.quiet => {}
            _ => say("warning: ", AnsiColor::Yellow, &text),
        }
    }

    pub fn note(&self, message: &str) {
        if !self.quiet {
            say("", AnsiColor::White, message);
        }
    }
}

pub fn error(error: &anyhow::Error) {
    progress::finish();
    say("error: ", AnsiColor::Red, &format!("{error:#}"));
}

fn say(label: &str, color: AnsiColor, message: &str) {
    let style = if label.is_empty() { anstyle::Style::new() } else { color.on_default().bold() };
    let lines: Vec<_> = message.lines().map(printable).collect();
    // With standard error gone there is nobody left to tell.
    progress::make_room(|| drop(writeln!(anstream::stderr(), "{style}{label}{style:#}{}", lines.join("\n"))));
}
