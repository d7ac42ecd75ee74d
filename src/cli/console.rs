//! Standard error: the detection summary, warnings and errors.

use std::io::Write;

use anstyle::AnsiColor;
use clap::ColorChoice;

use super::progress;
use crate::report::render::printable;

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

    /// Names the work at hand, for the line that a terminal shows once a run is slow.
    pub fn progress(&self, stage: &'static str) {
        progress::set_stage(stage);
    }

    pub fn note(&self, message: &str) {
        if !self.quiet {
            say("", AnsiColor::White, message);
        }
    }

    pub fn warn(&self, message: &str) {
        if !self.quiet {
            say("warning: ", AnsiColor::Yellow, message);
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
