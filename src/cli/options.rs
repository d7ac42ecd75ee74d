//! The options that every command shares, as typed.

use std::path::PathBuf;

use clap::{Args, ColorChoice, ValueEnum};

use crate::impact::need_change::{Action, Recommendation};
use crate::source::Gap;

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// The workspace [default: the nearest folder upward with knockon.toml, pharaoh.toml or .git]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Read the needs from this needs.json, .reqif or .reqifz; `-` is standard input
    #[arg(long, global = true, value_name = "FILE")]
    pub needs: Vec<PathBuf>,
    /// Add the needs and the code of this other checkout, or the needs of this export; repeat it for several
    #[arg(long, global = true, value_name = "PATH")]
    pub with: Vec<PathBuf>,
    /// What reads the needs
    #[arg(long, global = true, value_enum, default_value_t)]
    pub source: SourceFlag,
    /// The output format; repeat it with --output for several [default: terminal, or markdown in a pipe]
    #[arg(long, global = true, value_enum)]
    pub format: Vec<OutputFormat>,
    /// Write to this file; the first --output takes the first --format, or the format of its suffix
    #[arg(long, short, global = true, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Follow at most this many links
    #[arg(long, global = true, value_name = "N")]
    pub depth: Option<u32>,
    /// Follow only links that point to (in) or from (out) the need at hand
    #[arg(long, global = true, value_enum, default_value_t)]
    pub direction: DirectionFlag,
    /// Do not follow this link type
    #[arg(long, global = true, value_name = "TYPE", value_delimiter = ',')]
    pub skip_link: Vec<String>,
    /// Do not enter needs of this type
    #[arg(long, global = true, value_name = "TYPE", value_delimiter = ',')]
    pub skip_type: Vec<String>,
    /// Exit 1 if this is found
    #[arg(long, global = true, value_enum, value_name = "WHAT", value_delimiter = ',')]
    pub fail_on: Vec<FailOn>,
    /// Print every row, even those that are usually folded into a count
    #[arg(long, global = true)]
    pub all: bool,
    /// JSON with the open items and their evidence, and counts for the rest
    #[arg(long, global = true)]
    pub brief: bool,
    /// Do not write .pharaoh/session.json
    #[arg(long, global = true)]
    pub no_session: bool,
    /// Let includes, imports and symbolic links lead outside the workspace
    #[arg(long, global = true)]
    pub allow_outside: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// Print nothing but errors to standard error
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum SourceFlag {
    // The sources; a needs.json if that is all there is.
    #[default]
    Auto,
    // `ubc build needs`.
    Ubc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, strum::VariantArray)]
pub enum OutputFormat {
    Terminal,
    #[value(alias = "md")]
    Markdown,
    Json,
    Html,
    Mermaid,
    Csv,
    Github,
    Gitlab,
    Pr,
    Tests,
    Patch,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum DirectionFlag {
    #[value(alias = "incoming")]
    In,
    #[value(alias = "outgoing")]
    Out,
    #[default]
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, strum::VariantArray)]
pub enum FailOn {
    #[value(alias = "must_update")]
    MustUpdate,
    Review,
    Escalate,
    Regression,
    Breaking,
    High,
    Critical,
    Gaps,
}

impl OutputFormat {
    /// Those of a result that has no branch behind it.
    pub const ABOUT_NEEDS: &[Self] = &[
        Self::Terminal,
        Self::Markdown,
        Self::Json,
        Self::Html,
        Self::Mermaid,
        Self::Csv,
        Self::Github,
        Self::Gitlab,
        Self::Patch,
    ];
}

impl FailOn {
    /// Whether it trips, given the worst open action on a need, the gravest recommendation and the gaps.
    pub fn trips_on_needs(self, worst: Option<Action>, gravest: Option<Recommendation>, gaps: &[Gap]) -> bool {
        match self {
            Self::MustUpdate => worst == Some(Action::MustUpdate),
            Self::Review => worst.is_some(),
            Self::Escalate => gravest == Some(Recommendation::Escalate),
            Self::Gaps => !gaps.is_empty(),
            Self::Regression | Self::Breaking | Self::High | Self::Critical => false,
        }
    }
}

/// A value as it is typed.
pub fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
