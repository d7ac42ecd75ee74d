//! `knockon map`.

mod survey;

use anyhow::{Context, Result, bail};
pub(super) use survey::Survey;

use super::options::Format;
use super::settings::Accepts;
use super::{Outcome, Settings, load};
use crate::code::imports::ImportGraph;
use crate::impact::dependents::{Map, intent};
use crate::needs::NeedSet;
use crate::report::map::{MapReport, Request};
use crate::source::git::Repository;
use crate::source::{Comparison, Gap, Range, Snapshot};
use crate::workspace::references::{Change, Corpus, Subject, Touched};

const WHAT_TO_PASS: &str = "name a symbol, a path or a piece of text, as in `knockon map OrderStatus.SHIPPED`";

/// Show what else depends on a symbol, a file, a column, a route or a key, hidden couplings included
#[derive(clap::Args)]
#[command(after_help = "Examples:
  knockon map OrderStatus.SHIPPED -m 'rename to DISPATCHED'
  knockon map src/billing/invoice.py:total --deep
  knockon map orders.shipped_at -m 'drop the column' --plan
  knockon map                      the uncommitted change")]
pub struct Arguments {
    /// A symbol, a file or folder, PATH:SYMBOL, PATH:LINE, or other text [default: the uncommitted change]
    #[arg(value_name = "SYMBOL|PATH")]
    targets: Vec<String>,
    /// What is to change: a rename, removal, move, signature, value, behaviour or addition, in your words
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    /// Follow callers further, and into every package that depends on the change
    #[arg(long)]
    deep: bool,
    /// Turn the map into steps of work
    #[arg(long)]
    plan: bool,
}

pub const ACCEPTS: Accepts = Accepts {
    command: "map",
    formats: &[Format::Terminal, Format::Markdown, Format::Json, Format::Html, Format::Mermaid, Format::Csv],
    fail_on: &[],
};

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<Outcome> {
    let change = arguments.message.as_deref().and_then(intent);
    let map = if arguments.targets.is_empty() {
        let comparison = uncommitted(settings)?;
        let touched = Touched::by(&comparison);
        analyse(arguments, settings, &comparison.new, Some(&touched), |_, _| Ok(touched.subjects.clone()))?
    } else {
        let snapshot = Snapshot::working_tree(settings.disk.clone());
        analyse(arguments, settings, &snapshot, None, |corpus, gaps| {
            let mut subjects: Vec<Subject> = Vec::new();
            for typed in &arguments.targets {
                let found =
                    corpus.subjects(&as_workspace_path(settings, typed), change.unwrap_or(Change::Rename), gaps)?;
                let is_new =
                    |new: &Subject| !subjects.iter().any(|old| (&old.label, &old.file) == (&new.label, &new.file));
                subjects.extend(found.into_iter().filter(is_new).collect::<Vec<_>>());
            }
            Ok(subjects)
        })?
    };
    let request = Request {
        targets: arguments.targets.clone(),
        message: arguments.message.clone(),
        is_assumed: change.is_none() && !arguments.targets.is_empty(),
        wants_plan: arguments.plan,
    };
    settings.outputs.write(&MapReport { request: &request, map: &map, plan: &map.plan() })?;
    Ok(Outcome::Passed)
}

fn uncommitted(settings: &Settings) -> Result<Comparison> {
    let repository = Repository::containing(settings.disk.root())?.with_context(|| {
        format!("this is no git repository, so there is no uncommitted change to map; {WHAT_TO_PASS}")
    })?;
    let comparison = Comparison::of(repository, &settings.disk, &Range::WorkingTree("HEAD".into()))?;
    if comparison.files.is_empty() {
        bail!(
            "the working tree is clean, so there is no change to map; {WHAT_TO_PASS}, or run `knockon diff` for a branch"
        );
    }
    Ok(comparison)
}

/// A path as the shell completes it, from the current folder; anything else as it is.
fn as_workspace_path(settings: &Settings, typed: &str) -> String {
    let (file, rest) = typed.split_at(typed.find([':', '#']).unwrap_or(typed.len()));
    let real = std::path::Path::new(file).canonicalize().ok().filter(|_| file.contains(['/', '.']));
    match real.and_then(|real| crate::source::path::from_native(settings.disk.root(), &real)) {
        Some(inside) if !inside.is_empty() => format!("{inside}{rest}"),
        _ => typed.to_owned(),
    }
}

fn analyse(
    arguments: &Arguments,
    settings: &Settings,
    snapshot: &Snapshot,
    touched: Option<&Touched>,
    subjects: impl FnOnce(&Corpus, &mut Vec<Gap>) -> Result<Vec<Subject>>,
) -> Result<Map> {
    let mut gaps = Vec::new();
    settings.console.progress("reading the code");
    let imports = ImportGraph::read(snapshot, &settings.config.code)?;
    let corpus = Corpus::read(snapshot, &imports, &settings.config.code.excluded()?);
    let subjects = subjects(&corpus, &mut gaps)?;
    settings.console.progress("reading the needs");
    // Needs only add to a map, so a broken project must not stop it.
    let needs = load::needs(settings, snapshot).unwrap_or_else(|error| {
        gaps.push(Gap::new("unreadable_needs", format!("{error:#}")));
        NeedSet::default()
    });
    let (steps, width, package_steps) = if arguments.deep { (4, 200, usize::MAX) } else { (2, 40, 1) };
    let steps = settings.narrowing.depth.map_or(steps, |depth| depth.max(1) as usize);
    let survey = Survey {
        settings,
        snapshot,
        imports: &imports,
        needs: &needs,
        base: None,
        touched,
        steps,
        width,
        package_steps,
    };
    settings.console.progress("tracing references and history");
    let mut map = survey.map(&corpus, subjects)?;
    map.gaps.append(&mut gaps);
    Ok(map)
}
