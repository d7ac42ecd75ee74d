//! The part of `diff` that leads from changed code to tests and requirements.

mod model;
mod read;
mod suggest;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::{Arguments, Branch};
use crate::cli::Settings;
use crate::cli::options::FailOn;
use crate::code::contracts::{bindings, conventions};
use crate::code::diff::{Edit, Effect};
use crate::code::imports::{EdgeKind, ImportGraph};
use crate::code::junit::{Case, Results};
use crate::code::markers::{Marker, Markers, Role, TestLink};
use crate::code::{markers, paths};
use crate::impact::affected_tests;
use crate::impact::affected_tests::{AffectedTest, Causes, Requirement, Reverse, State, Verification};
use crate::source::{FileChange, FileChangeKind, path};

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

/// Two exports have no code. To ignore an option about it would let a gate pass that checked nothing.
pub(super) fn refuse_with_exports(Arguments { code, brief, .. }: &Arguments, settings: &Settings) -> Result<()> {
    let own = [
        ("--junit", !code.junit.is_empty()),
        ("--include-parents", code.include_parents),
        ("--fail-on regression", settings.fail_on.contains(&FailOn::Regression)),
        ("--fail-on breaking", settings.fail_on.contains(&FailOn::Breaking)),
    ];
    match own.into_iter().chain(brief.given()).find(|(_, is_given)| *is_given) {
        Some((option, _)) if settings.needs_files.len() == 2 => {
            bail!("{option} needs a change in git, and two exports have none; leave out one or the other")
        }
        _ => Ok(()),
    }
}

/// The result, and what was read for it that the later parts use again.
#[derive(Default)]
pub(super) struct CodeAnalysis {
    pub reverse: Reverse,
    /// Of the new side; empty if no code changed.
    pub imports: ImportGraph,
    /// Of the new side; empty if no code changed.
    pub markers: Markers,
    old_imports: OnceLock<ImportGraph>,
}

pub(super) fn analyse(branch: &Branch, arguments: &CodeArguments) -> Result<CodeAnalysis> {
    let settings = &branch.settings.config.code;
    let (scanner, excluded) = (read::scanner(branch)?, settings.excluded()?);
    let is_code = |file: &str| {
        (!paths::is_documentation(file) || scanner.searches(file)) && !excluded.is_match(file) && file != "knockon.toml"
    };
    let changes: Vec<&FileChange> =
        branch.comparison.files.iter().filter(|change| is_code(&change.path) || is_code(&change.old_path)).collect();
    let mut gaps = Vec::new();
    let cases = read::reports(branch, &arguments.junit, &mut gaps)?;
    let base_cases = read::reports(branch, &arguments.junit_base, &mut gaps)?;
    if changes.is_empty() && cases.is_none() {
        return Ok(CodeAnalysis::default());
    }
    let (imports, markers) =
        rayon::join(|| ImportGraph::read(&branch.comparison.new, settings), || read::markers(branch, &scanner));
    let mut code = CodeAnalysis { imports: imports?, markers, ..CodeAnalysis::default() };
    let edits = read::edits(branch, &changes, &scanner, &code.markers, &mut gaps);
    let has_departure =
        changes.iter().any(|change| matches!(change.kind, FileChangeKind::Deleted | FileChangeKind::Renamed));
    let tests = affected_tests::affected_tests(
        &edits,
        &code.imports,
        has_departure.then(|| code.old_imports(branch)),
        &branch.comparison.new,
    );
    let requirements =
        code.requirements(branch, &edits, &tests, (base_cases.as_deref(), cases.as_deref()), arguments.include_parents);
    let mut uncovered = affected_tests::uncovered(&edits, &tests, &code.imports, &code.markers);
    uncovered.retain(|edit| scanner.searches(&edit.change.path));
    let possibly_affected =
        suggest::suggestions(branch, &uncovered, &requirements, arguments.infer_command.as_deref(), &mut gaps);
    gaps.extend(read::gaps(branch, &code, &edits, &requirements));
    code.reverse = Reverse { tests, requirements, possibly_affected, has_results: cases.is_some(), gaps };
    Ok(code)
}

pub(super) fn trips(reverse: &Reverse, what: FailOn) -> bool {
    what == FailOn::Regression && reverse.requirements.iter().any(|requirement| requirement.after == State::Regression)
}

impl CodeAnalysis {
    /// The graph of the old side, which is read only when it is first asked for.
    pub fn old_imports(&self, branch: &Branch) -> &ImportGraph {
        // The only error, a bad glob, has stopped the run before.
        self.old_imports
            .get_or_init(|| ImportGraph::read(&branch.comparison.old, &branch.settings.config.code).unwrap_or_default())
    }

    fn requirements(
        &self,
        branch: &Branch,
        edits: &[Edit],
        tests: &[AffectedTest],
        (base_cases, cases): (Option<&[Case]>, Option<&[Case]>),
        include_parents: bool,
    ) -> Vec<Requirement> {
        let mut causes = Causes::of_edits(edits);
        for edit in edits.iter().filter(|edit| edit.effect == Effect::Code) {
            self.add_headers(branch, edit, &mut causes);
            self.add_users_of_constants(branch, edit, &mut causes);
        }
        let links = self.test_links(branch, &causes, tests, cases.is_some() || include_parents);
        let changed: FxHashSet<&str> = edits.iter().map(|edit| edit.change.path.as_str()).collect();
        let kept = links.iter().filter(|link| !changed.contains(&*link.marker.file));
        let old_links: Vec<&TestLink> = kept.chain(edits.iter().flat_map(|edit| &edit.old_tests)).collect();
        let test_files =
            || self.imports.tests().chain(links.iter().chain(old_links.iter().copied()).map(|link| &*link.marker.file));
        let (before, after) = (
            base_cases.map(|cases| Results::new(cases, test_files())),
            Results::new(cases.unwrap_or_default(), test_files()),
        );
        let verification = Verification::new(
            before.as_ref().map(|results| (old_links.clone(), results)),
            (&links, &after),
            branch.new_needs,
        );
        causes.add_tests(
            tests,
            &links,
            &verification,
            edits.iter().any(|edit| edit.effect == Effect::Code && paths::is_source_code(&edit.change.path)),
        );
        causes.add_results(&verification);
        affected_tests::requirements(causes, &verification, branch.new_needs, &branch.settings.config, include_parents)
    }

    /// The markers in the headers that an edited source file stands behind.
    fn add_headers(&self, branch: &Branch, source: &Edit, causes: &mut Causes) {
        let headers =
            self.imports.importers_of(&source.change.path).filter(|edge| edge.kind == EdgeKind::Implementation);
        let marked: Vec<&Marker> = headers.flat_map(|edge| self.markers.in_file(&edge.from)).collect();
        for (marker, covered) in marked.iter().zip(markers::scopes(&branch.comparison.new, &marked)) {
            causes.add_definition(&marker.id, covered.scope.symbol.as_deref(), &marker.file, source);
        }
    }

    /// The markers in the files that see an edited file: in its package, or by import, also through headers and index files.
    fn add_users_of_constants(&self, branch: &Branch, source: &Edit, causes: &mut Causes) {
        let mut pending = Vec::from_iter((!source.constants.is_empty()).then_some(source.change.path.as_str()));
        let (mut seen, mut marked) = (FxHashSet::from_iter(pending.clone()), Vec::new());
        while let Some(file) = pending.pop() {
            let importers = self.imports.importers_of(file).filter(|edge| edge.line.is_some()).map(|edge| &*edge.from);
            let folder = path::parent(file);
            let files = if conventions::shares_folder(file) { branch.comparison.new.files_under(folder) } else { &[] };
            let neighbours = files.iter().map(String::as_str).filter(|other| path::parent(other) == folder);
            for importer in importers.chain(neighbours).filter(|importer| seen.insert(importer)) {
                marked.extend(self.markers.in_file(importer).iter().filter(|marker| marker.role != Role::Verifies));
                pending.extend(conventions::passes_names_on(importer).then_some(importer));
            }
        }
        let new = &branch.comparison.new;
        let scopes: Vec<_> = marked.iter().zip(markers::scopes(new, &marked)).collect();
        for in_file in scopes.chunk_by(|a, b| a.0.file == b.0.file) {
            let file = &in_file[0].0.file;
            let text = new.text(file).unwrap_or_default();
            let imports = bindings::read(file, &text);
            in_file.iter().for_each(|(marker, covered)| causes.add_constants(marker, &covered.scope, &imports, source));
        }
    }

    /// The marked tests: all of them, or only those of the requirements at stake, which needs less parsing.
    fn test_links(&self, branch: &Branch, causes: &Causes, tests: &[AffectedTest], all: bool) -> Vec<TestLink> {
        let in_tests = tests.iter().flat_map(|test| self.markers.in_file(&test.file)).map(|marker| marker.id.as_str());
        let mut ids: FxHashSet<&str> = causes.ids().chain(in_tests).collect();
        let test_needs = Verification::test_needs(branch.new_needs);
        ids.extend(ids.iter().filter_map(|id| test_needs.get(id)).flatten().copied().collect::<Vec<_>>());
        let may_be_on_test = |marker: &&Marker| marker.role == Role::Verifies || self.imports.is_test(&marker.file);
        let wanted =
            self.markers.list.iter().filter(|marker| all || ids.contains(marker.id.as_str())).filter(may_be_on_test);
        markers::test_links(&branch.comparison.new, &wanted.collect::<Vec<_>>())
    }
}
