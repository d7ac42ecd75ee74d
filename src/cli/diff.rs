//! `knockon diff`: what a branch touched, and what it missed.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Result, bail};
use strum::VariantArray;

use super::options::{FailOn, OutputFormat};
use super::settings::Accepts;
use super::{Outcome, Settings, environment, options};
use crate::analysis::NeedOrigin;
use crate::analysis::diff::{Compared, DiffRequest};
use crate::impact::affected_tests::State;
use crate::impact::risk::Level;
use crate::report::diff::DiffReport;
use crate::source::Range;

/// Show what a branch touched, and what it missed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon diff                          the uncommitted change; in CI, the pull request
  knockon diff origin/main --fail-on must-update
  knockon diff v1.0..v1.1 --output impact.html --output impact.json
  knockon diff --needs old.json --needs new.json")]
pub struct DiffArguments {
    /// BASE: from its merge base to the working tree. BASE..HEAD: two revisions. BASE...HEAD: from their merge base
    #[arg(value_name = "BASE[..HEAD]")]
    range: Option<String>,
    /// Compare with the index, not the working tree
    #[arg(long, alias = "cached")]
    staged: bool,
    /// Who asks for the change
    #[arg(long, value_name = "NAME", default_value = "user")]
    by: String,
    #[command(flatten)]
    code: CodeArguments,
    #[command(flatten)]
    brief: BriefArguments,
}

pub const ACCEPTS: Accepts = Accepts { command: "diff", formats: OutputFormat::VARIANTS, fail_on: FailOn::VARIANTS };

#[derive(clap::Args)]
#[command(next_help_heading = "Tests and requirements")]
pub struct CodeArguments {
    /// JUnit XML reports of the changed code, which give each requirement its state
    #[arg(long, value_name = "FILE", num_args = 1..)]
    junit: Vec<PathBuf>,
    /// JUnit XML reports of the base, to find regressions
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "junit")]
    junit_base: Vec<PathBuf>,
    /// Also list the needs that the affected requirements link to, up to the top
    #[arg(long)]
    include_parents: bool,
    /// Ask this command about code that no test or marker covers: it gets a prompt with the diff, and prints JSON
    #[arg(long, value_name = "CMD", env = "KNOCKON_INFER_COMMAND", hide_env_values = true)]
    infer_command: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Review brief")]
pub struct BriefArguments {
    /// A JSON report of known vulnerabilities, as `osv-scanner --format json` writes it
    #[arg(long, value_name = "FILE")]
    osv: Vec<PathBuf>,
    /// Start the Markdown with the date, commit, branch and repository, as YAML
    #[arg(long)]
    front_matter: bool,
}

pub fn run(arguments: DiffArguments, settings: &Settings) -> Result<Outcome> {
    // The process ends with this command, which frees two sets of needs at no cost.
    let sides = ManuallyDrop::new(settings.analyser.compare(compared(&arguments, settings)?)?);
    let DiffArguments { by, code, brief, .. } = arguments;
    let CodeArguments { junit, junit_base, include_parents, infer_command } = code;
    let request = DiffRequest {
        by,
        junit,
        junit_base,
        include_parents,
        infer_command,
        expects_base_results: settings.fail_on.contains(&FailOn::Regression),

        osv: brief.osv,
        wants_front_matter: brief.front_matter,
        branch_in_ci: environment::branch_in_ci(),
    };
    sides.analyse(&request, |impact| {
        settings
            .outputs
            .write(&DiffReport { impact, fail_on: settings.fail_on.iter().map(options::name).collect() })?;
        Ok(settings.outcome(|what| match what {
            FailOn::Regression => {
                impact.reverse.requirements.iter().any(|requirement| requirement.after == State::Regression)
            }
            FailOn::Breaking => impact.brief.breaking().next().is_some(),
            FailOn::High => impact.brief.risk.level >= Level::High,
            FailOn::Critical => impact.brief.risk.level >= Level::Critical,
            _ => what.trips_on_needs(impact.worst(), Some(impact.missed.advice.recommendation), impact.gaps),
        }))
    })
}

fn compared<'a>(arguments: &DiffArguments, settings: &'a Settings) -> Result<Compared<'a>> {
    if let NeedOrigin::Exports(files) = &settings.analyser.needs {
        let [old, new] = &files[..] else {
            bail!("`knockon diff` compares two exports; pass --needs OLD --needs NEW, or none to read git")
        };
        refuse_options_for_code(arguments, settings)?;
        return Ok(Compared::Exports([old, new]));
    }
    let typed = arguments.range.as_deref().unwrap_or_default();
    if arguments.staged
        && typed.is_empty()
        && let Some(compared) = environment::asked_by_pre_commit()
    {
        return Ok(compared);
    }
    if typed.is_empty() && !arguments.staged {
        return Ok(Compared::WorkingTree { bases_in_ci: environment::bases_in_ci() });
    }
    range(typed, arguments.staged).map(Compared::Revisions)
}

/// `BASE`, `BASE..HEAD` or `BASE...HEAD`, where what is left out is `HEAD`.
pub fn range(typed: &str, is_staged: bool) -> Result<Range> {
    let or_head = |revision: &str| if revision.is_empty() { "HEAD" } else { revision }.to_owned();
    Ok(match (typed.split_once("..."), typed.split_once("..")) {
        (_, Some(_)) if is_staged => {
            bail!("--staged compares with the index, so `{typed}` has one revision too many; give only the base")
        }
        (Some((base, head)), _) => Range::SinceFork(or_head(base), or_head(head)),
        (None, Some((base, head))) => Range::Between(or_head(base), or_head(head)),
        _ if is_staged => Range::Staged(or_head(typed)),
        _ => Range::WorkingTree(or_head(typed)),
    })
}

/// Two exports have no code. To ignore an option about it would let a gate pass that checked nothing.
fn refuse_options_for_code(
    DiffArguments { range, staged, code, brief, .. }: &DiffArguments,
    settings: &Settings,
) -> Result<()> {
    let options = [
        ("--junit", !code.junit.is_empty()),
        ("--include-parents", code.include_parents),
        ("--fail-on regression", settings.fail_on.contains(&FailOn::Regression)),
        ("--fail-on breaking", settings.fail_on.contains(&FailOn::Breaking)),
        ("--osv", !brief.osv.is_empty()),
        ("--front-matter", brief.front_matter),
    ];
    if let Some((option, _)) = options.into_iter().find(|(_, is_given)| *is_given) {
        bail!("{option} needs a change in git, and two exports have none; leave out one or the other")
    }
    if range.is_some() || *staged {
        bail!("two exports and a revision cannot both be compared; leave out one or the other")
    }
    Ok(())
}
