//! The options and the configuration files as one value, checked before any work starts.

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use super::console::Console;
use super::options::{FailOn, Options, OutputFormat, SourceFlag};
use super::output::Outputs;
use super::{Outcome, environment, options};
use crate::analysis::{Analyser, NeedOrigin};
use crate::impact::need_change::Narrowing;
use crate::needs::Direction;
use crate::project;
use crate::project::{Config, Pharaoh};
use crate::source::Disk;

/// The values of `--format` and `--fail-on` that mean something to a command.
pub struct Accepts {
    pub command: &'static str,
    pub formats: &'static [OutputFormat],
    pub fail_on: &'static [FailOn],
}

pub struct Settings {
    pub analyser: Analyser,
    pub fail_on: Vec<FailOn>,
    pub outputs: Outputs,
    console: Console,
}

impl Settings {
    pub fn new(options: Options, accepts: &Accepts) -> Result<Self> {
        environment::code_host().inspect(|host| host.assume());
        let console = Console::new(options.color, options.quiet);
        check_accepted(accepts.command, "--fail-on", &options.fail_on, accepts.fail_on)?;
        let root = match options.root {
            Some(root) => root,
            None => {
                project::workspace_root(&std::env::current_dir().context("the current folder is gone; pass --root")?)
                    .to_owned()
            }
        };
        let disk = Disk::open(&root, options.allow_outside).map_err(|error| {
            anyhow::anyhow!("{}: cannot open the workspace ({error}); pass a folder to --root", root.display())
        })?;
        let outputs = Outputs::new(&options.format, &options.output, options.all, disk.root())?;
        let disk = disk.without_outputs(&options.output);
        check_accepted(accepts.command, "--format", &outputs.formats(), accepts.formats)?;
        let narrowing = Narrowing {
            depth: options.depth,
            direction: match options.direction {
                options::DirectionFlag::In => Some(Direction::In),
                options::DirectionFlag::Out => Some(Direction::Out),
                options::DirectionFlag::Both => None,
            },
            skip_links: options.skip_link.iter().map(Into::into).collect(),
            skip_types: options.skip_type.iter().map(Into::into).collect(),
        };
        let needs = match options.source {
            _ if !options.needs.is_empty() => NeedOrigin::Exports(options.needs),
            SourceFlag::Ubc => NeedOrigin::Ubc,
            SourceFlag::Auto => NeedOrigin::Sources,
        };
        let analyser = Analyser {
            config: Config::read(&disk)?,
            pharaoh: Pharaoh::read(&disk)?,
            disk,
            needs,
            joined: options.with,
            narrowing,
            detail: outputs.detail(),
            makes_patch: outputs.formats().contains(&OutputFormat::Patch),
            writes_session: !options.no_session,
            now: environment::now()?,
            observer: Box::new(move |notice| console.show(&notice)),
        };
        Ok(Self { analyser, fail_on: options.fail_on, outputs, console })
    }

    /// Tripped if any value of `--fail-on` `trips`.
    pub fn outcome(&self, trips: impl Fn(FailOn) -> bool) -> Outcome {
        let tripped: Vec<String> = self.fail_on.iter().filter(|what| trips(**what)).map(options::name).collect();
        if tripped.is_empty() {
            return Outcome::Passed;
        }
        self.console.note(&format!("Failed on: {}", tripped.join(", ")));
        Outcome::Tripped
    }
}

fn check_accepted<T: ValueEnum + PartialEq>(command: &str, flag: &str, given: &[T], accepted: &[T]) -> Result<()> {
    let Some(refused) = given.iter().find(|value| !accepted.contains(value)) else { return Ok(()) };
    let names: Vec<String> = accepted.iter().map(options::name).collect();
    let remedy = if names.is_empty() { "leave it out".to_owned() } else { format!("use one of: {}", names.join(", ")) };
    bail!("`knockon {command}` has no `{flag} {}`; {remedy}", options::name(refused))
}
