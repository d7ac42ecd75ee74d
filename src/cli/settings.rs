//! The options and the configuration files as one value, checked before any work starts.

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::console::Console;
use super::options::{FailOn, Options, OutputFormat, SourceFlag};
use super::output::Outputs;
use super::{Outcome, environment, options};
use crate::analysis::{Analyser, Detail, NeedOrigin, Notice};
use crate::impact::need_change::Narrowing;
use crate::needs::Direction;
use crate::project;
use crate::project::{Config, Pharaoh};
use crate::report::change::MOST_ROWS;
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

impl Options {
    pub fn open_workspace(&self) -> Result<Disk> {
        let root = match &self.root {
            Some(root) => root.clone(),
            None => {
                project::workspace_root(&std::env::current_dir().context("the current folder is gone; pass --root")?)
                    .to_owned()
            }
        };
        Disk::open(&root, self.allow_outside).map_err(|error| {
            anyhow::anyhow!("{}: cannot open the workspace ({error}); pass a folder to --root", root.display())
        })
    }

    /// An analyser that writes nothing, and does no more than a brief result needs.
    pub fn analyser(&self, disk: Disk, observer: Box<dyn Fn(Notice) + Send + Sync>) -> Result<Analyser> {
        environment::code_host().inspect(|host| host.assume());
        let narrowing = Narrowing {
            depth: self.depth,
            direction: match self.direction {
                options::DirectionFlag::In => Some(Direction::In),
                options::DirectionFlag::Out => Some(Direction::Out),
                options::DirectionFlag::Both => None,
            },
            skip_links: self.skip_link.iter().map(Into::into).collect(),
            skip_types: self.skip_type.iter().map(Into::into).collect(),
        };
        let needs = match self.source {
            _ if !self.needs.is_empty() => NeedOrigin::Exports(self.needs.clone()),
            SourceFlag::Ubc => NeedOrigin::Ubc,
            SourceFlag::Auto => NeedOrigin::Sources,
        };
        Ok(Analyser {
            config: Config::read(&disk)?,
            pharaoh: Pharaoh::read(&disk)?,
            disk,
            needs,
            joined: self.with.clone(),
            narrowing,
            detail: Detail::Short(MOST_ROWS),
            makes_patch: false,
            writes_session: false,
            now: environment::now()?,
            observer,
        })
    }
}

impl Settings {
    pub fn new(options: Options, accepts: &Accepts) -> Result<Self> {
        let (console, command) = (Console::new(options.color, options.quiet), accepts.command);
        check_accepted(command, "--fail-on", &options.fail_on, accepts.fail_on)?;
        ensure!(
            !options.brief || ["change", "diff", "check", "map"].contains(&command),
            "`knockon {command}` has no `--brief`; leave it out"
        );
        let disk = options.open_workspace()?;
        let outputs = Outputs::new(&options, disk.root())?;
        check_accepted(command, "--format", &outputs.formats(), accepts.formats)?;
        let analyser = Analyser {
            detail: outputs.detail(),
            makes_patch: outputs.formats().contains(&OutputFormat::Patch),
            writes_session: !options.no_session,
            ..options.analyser(disk.without_outputs(&options.output), Box::new(move |notice| console.show(&notice)))?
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
