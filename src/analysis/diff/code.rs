//! The part of `diff` that leads from changed code to tests and requirements.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::CodeChange;
use crate::analysis::external;
use crate::analysis::markers::defined_in_code;
use crate::code::diff::{FileDiff, MarkedDiff, Patch};
use crate::code::junit::{Case, Programs, Results};
use crate::code::markers;
use crate::code::markers::{DefinedNeeds, Marker, MarkerRole, Markers, Scanner, TestLink};
use crate::impact::affected_tests;
use crate::impact::affected_tests::{
    AffectedTest, Candidate, Causes, Requirement, Reverse, Suggestion, TestReach, Verification, inference,
};
use crate::needs::Name;
use crate::source::{FileChangeKind, Gap, InferenceFault, path};
use crate::syntax::FileRole;
use crate::syntax::language::EdgeKind;

impl CodeChange<'_> {
    pub(super) fn tests_and_requirements(&self) -> Result<Reverse> {
        let (branch, scanner) = (self.branch, self.project.scanner()?);
        // Prose outside the documentation may be what a test reads, or what a program embeds.
        let is_loaded = |file: &str| {
            let role = FileRole::of(file);
            let is_page = path::extension(file) == "rst"
                || FileRole::of(&path::join(path::parent(file), "file")).is_documentation();
            let side = if branch.new.contains(file) { &*branch.new } else { &branch.old };
            (role.is_test() || !is_page) && side.imports().importers_of(file).next().is_some()
        };
        let is_code = |file: &str| {
            (!FileRole::of(file).is_documentation() || scanner.searches(file) || is_loaded(file))
                && !branch.new.excludes(file)
                && file != "knockon.toml"
        };
        let diffs: Vec<_> =
            branch.diffs.iter().filter(|diff| is_code(diff.path()) || is_code(&diff.change.old_path)).collect();
        let mut gaps = Vec::new();
        let cases = self.project.test_reports(&self.request.junit, &mut gaps)?;
        let base_cases = self.project.test_reports(&self.request.junit_base, &mut gaps)?;
        if diffs.is_empty() && cases.is_none() {
            return Ok(Reverse::default());
        }
        let (imports, markers) = rayon::join(|| branch.new.imports(), || self.markers());
        let markers = markers?;
        let defined = defined_in_code(self.old_needs);
        let edits: Vec<MarkedDiff> =
            diffs.par_iter().map(|diff| self.marked(diff, scanner, &defined, &markers)).collect();
        gaps.extend(diffs.iter().filter(|diff| scanner.searches(diff.path())).filter_map(|diff| diff.unreadable()));
        let has_departure =
            diffs.iter().any(|diff| matches!(diff.change.kind, FileChangeKind::Deleted | FileChangeKind::Renamed));
        let mut tests =
            affected_tests::affected_tests(&edits, imports, has_departure.then(|| branch.old.imports()), &branch.new);
        affected_tests::narrow(&mut tests, &edits, &branch.new);
        let (requirements, by_import) =
            self.requirements(&markers, &edits, &tests, (base_cases.as_deref(), cases.as_deref()), &mut gaps);
        let mut uncovered = affected_tests::uncovered(&edits, &tests, imports, &markers);
        uncovered.retain(|edit| scanner.searches(edit.path()));
        let possibly_affected = self.suggestions(&uncovered, &requirements, &mut gaps);
        gaps.extend(self.gaps(&markers, &edits, &requirements));
        Ok(Reverse { tests, requirements, by_import, possibly_affected, has_results: cases.is_some(), gaps })
    }

    /// The markers of the new side.
    fn markers(&self) -> Result<Markers> {
        let mut markers = self.project.markers()?;
        markers.reconcile(|id| self.project.needs.has_id(id));
        Ok(markers)
    }

    fn marked(&self, diff: &Arc<FileDiff>, scanner: &Scanner, defined: &DefinedNeeds, markers: &Markers) -> MarkedDiff {
        let mut before = Markers::default();
        if diff.change.kind != FileChangeKind::Added && scanner.searches(&diff.change.old_path) {
            before.list = scanner.scan_file(&self.branch.old, &diff.change.old_path).unwrap_or_default();
            if scanner.reads_markers {
                defined.add_markers(&diff.old, &mut before.list);
            }
            before.reconcile(|id| self.old_needs.has_id(id));
        }
        MarkedDiff::new(diff, &before.list, markers.in_file(diff.path()))
    }

    /// Guesses for `uncovered` files: from the `--infer-command`, or by similarity if there is none or it gives no answer.
    fn suggestions(&self, uncovered: &[&MarkedDiff], known: &[Requirement], gaps: &mut Vec<Gap>) -> Vec<Suggestion> {
        let (needs, config) = (&self.project.needs, self.config);
        if needs.needs.is_empty() || config.infer.max_suggestions == 0 {
            return Vec::new();
        }
        let patches: Vec<Patch> =
            uncovered.par_iter().map(|edit| Patch::new(edit)).filter(|patch| !patch.passages.is_empty()).collect();
        let candidates = affected_tests::candidates(
            &patches,
            needs,
            &known.iter().map(|requirement| requirement.id.as_str()).collect(),
            config,
        );
        if let Some(command) =
            self.request.infer_command.as_ref().filter(|command| !command.trim().is_empty() && !candidates.is_empty())
        {
            let output = external::ask(command, inference::prompt(&patches, &candidates), config.infer.timeout_seconds);
            match output.map(|output| inference::read(&output, &patches, &candidates, needs)) {
                Ok(Some((suggestions, faults))) => {
                    gaps.extend(faults);
                    return affected_tests::chosen(suggestions, &config.infer);
                }
                Ok(None) => gaps.push(Gap::Inference(InferenceFault::NoAnswer)),
                Err(error) => gaps.push(Gap::Inference(InferenceFault::Failed(format!("{error:#}")))),
            }
        }
        affected_tests::chosen(candidates.iter().filter_map(Candidate::by_similarity), &config.infer)
    }

    fn requirements(
        &self,
        markers: &Markers,
        edits: &[MarkedDiff],
        tests: &[AffectedTest],
        (base_cases, cases): (Option<&[Case]>, Option<&[Case]>),
        gaps: &mut Vec<Gap>,
    ) -> (Vec<Requirement>, Vec<(Name, Vec<String>)>) {
        let include_parents = self.request.include_parents;
        let mut causes = Causes::of_edits(edits);
        for edit in edits.iter().filter(|edit| edit.alters_code()) {
            self.add_headers(markers, edit, &mut causes);
        }
        self.add_users_of_constants(markers, edits, &mut causes);
        let mut links = self.test_links(markers, &causes, tests, cases.is_some() || include_parents);
        let mut edited_links: Vec<TestLink> = edits.iter().flat_map(|edit| edit.old_tests.clone()).collect();
        if cases.is_some() {
            markers::add_heirs(&mut links, &self.branch.new, self.branch.new.imports());
            markers::add_heirs(&mut edited_links, &self.branch.new, self.branch.new.imports());
        }
        let changed: FxHashSet<&str> = edits.iter().map(|edit| edit.change.path.as_str()).collect();
        let kept = links.iter().filter(|link| !changed.contains(&*link.marker.file));
        let old_links: Vec<&TestLink> = kept.chain(&edited_links).collect();
        let test_files = || {
            let heirs = links.iter().flat_map(|link| &link.inherited).map(|(file, _)| file.as_str());
            self.branch
                .new
                .imports()
                .tests()
                .chain(links.iter().chain(old_links.iter().copied()).map(|link| &*link.marker.file))
                .chain(heirs)
        };
        let programs = Programs::read(&self.branch.new, base_cases.into_iter().chain(cases).flatten());
        let (before, after) = (
            base_cases.map(|cases| Results::new(cases, test_files(), &programs)),
            Results::new(cases.unwrap_or_default(), test_files(), &programs),
        );
        let verification = Verification::new(
            before.as_ref().map(|results| (old_links.clone(), results)),
            (&links, &after),
            &self.project.needs,
        );
        let mut bystanders = causes.add_tests(
            tests,
            &links,
            &verification,
            edits.iter().any(|edit| edit.alters_code() && FileRole::of(&edit.change.path).is_source_code()),
        );
        causes.add_results(&verification, &bystanders);
        let unknown = causes.take_unknown(&self.project.needs);
        bystanders.retain(|id, _| affected_tests::is_requirement(&self.project.needs, id));
        gaps.extend(self.unknown_markers(markers, edits, &unknown));
        gaps.extend(self.project.unmatched_failures(&verification.untied_failures(), &after, markers));
        let requirements =
            affected_tests::requirements(causes, &verification, &self.project.needs, self.config, include_parents);
        requirements.iter().for_each(|requirement| drop(bystanders.remove(&requirement.id)));
        (requirements, bystanders.into_iter().map(|(id, files)| (id, crate::source::text::sorted(files))).collect())
    }

    /// The markers in the headers that an edited source file stands behind.
    fn add_headers(&self, markers: &Markers, source: &MarkedDiff, causes: &mut Causes) {
        let headers = self
            .branch
            .new
            .imports()
            .importers_of(&source.change.path)
            .filter(|edge| edge.kind == EdgeKind::Implementation);
        let marked: Vec<&Marker> = headers.flat_map(|edge| markers.in_file(&edge.from)).collect();
        for (marker, covered) in marked.iter().zip(markers::scopes(&self.branch.new, &marked)) {
            causes.add_definition(&marker.id, covered.scope.symbol.as_deref(), &marker.file, source);
        }
    }

    /// The marked tests: all of them, or only those of the requirements at stake, which needs less parsing.
    fn test_links(&self, markers: &Markers, causes: &Causes, tests: &[AffectedTest], all: bool) -> Vec<TestLink> {
        // A test that merely imports changed code is counted only for needs that exist.
        let in_tests = tests.iter().flat_map(|test| {
            let counts = |id: &&str| {
                !matches!(test.reach, TestReach::Import) || affected_tests::is_requirement(&self.project.needs, id)
            };
            markers.in_file(&test.file).iter().map(|marker| marker.id.as_str()).filter(counts)
        });
        let mut ids: FxHashSet<&str> = causes.ids().chain(in_tests).collect();
        let test_needs = Verification::test_needs(&self.project.needs);
        ids.extend(ids.iter().filter_map(|id| test_needs.get(id)).flatten().copied().collect::<Vec<_>>());
        let may_be_on_test =
            |marker: &&Marker| marker.role == MarkerRole::Verifies || self.branch.new.imports().is_test(&marker.file);
        let wanted =
            markers.list.iter().filter(|marker| all || ids.contains(marker.id.as_str())).filter(may_be_on_test);
        markers::test_links(&self.branch.new, &wanted.collect::<Vec<_>>())
    }
}
