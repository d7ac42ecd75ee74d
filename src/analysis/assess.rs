//! The steps that `change` and `diff` share, from targets to verdicts on needs and code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::ProjectState;
use super::{Analyser, NeedOrigin, Notice};
use crate::code::markers::{Covered, Marker, Markers};
use crate::code::{SourceFiles, markers};
use crate::impact::need_change::ties::{Disagreement, MarkerTies};
use crate::impact::need_change::{
    Assessment, ChangeOrigin, Index, Listing, Narrowing, Quote, Rule, Target, ValuePatch, need_name,
};
use crate::needs::{Name, NeedSet};
use crate::project::Config;
use crate::record::fingerprint_v2::{Expectation, REMOVED};
use crate::record::ledger::Ledger;
use crate::record::session::{AnalysedNeed, TypedChange};
use crate::record::signoff::SignOffEntry;
use crate::record::{fingerprint_v2, lines, session};
use crate::source::{Evidence, Gap, text};
use crate::syntax::holding::Holding;

/// Every document reaches most of the project, so a thousand of them would list millions of needs that need
/// no change. Below [`Detail::Everything`], they share this many.
const MOST_UNAFFECTED: usize = 2_000;

/// The same for the files and constants that each of many changed files leads to.
const MOST_REPEATED: usize = 20_000;

/// How many of the needs that need no change the caller will show. The others are only counted.
#[derive(Clone, Copy)]
pub enum Detail {
    /// None, unless a document has no more rows than this.
    Short(usize),
    /// All of one target. Several targets share a limit, and each keeps at least this many.
    Long(usize),
    Everything,
}

impl Detail {
    /// The length of a list that each of `many` things has, where all of them may list much the same.
    pub(super) fn share_of(self, many: usize) -> usize {
        if matches!(self, Self::Everything) { usize::MAX } else { (MOST_REPEATED / many.max(1)).max(10) }
    }
}

/// Why a document may have no code in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeSearch {
    SwitchedOff,
    /// No file has a marker, and no configuration asks for them.
    NotConfigured,
    Done,
}

/// The assessments of one run, and what their documents have in common.
pub struct Assessed<'a> {
    pub assessments: &'a [Assessment<'a>],
    pub set: &'a NeedSet,
    pub config: &'a Config,
    pub narrowing: &'a Narrowing,
    pub code_search: CodeSearch,
    pub requested_by: &'a str,
    pub date: String,
    /// Empty unless it was asked for.
    pub patch: ValuePatch,
}

/// The markers of a workspace, held against its needs.
pub(super) struct MarkedCode {
    pub markers: Markers,
    pub unknown_ids: Option<Gap>,
    pub search: CodeSearch,
}

impl MarkedCode {
    pub fn none(search: CodeSearch) -> Self {
        Self { markers: Markers::default(), unknown_ids: None, search }
    }
}

impl ProjectState<'_> {
    pub(super) fn marked_code(&self, is_known: impl Fn(&str) -> bool + Sync) -> Result<MarkedCode> {
        let codelinks = self.analyser.pharaoh.codelinks;
        if codelinks == Some(false) {
            return Ok(MarkedCode::none(CodeSearch::SwitchedOff));
        }
        let mut markers = self.markers()?;
        let unknown_ids = markers.reconcile(is_known);
        let is_asked_for = codelinks.is_some() || self.needs.projects.iter().any(|project| project.has_codelinks);
        let search =
            if is_asked_for || !markers.list.is_empty() { CodeSearch::Done } else { CodeSearch::NotConfigured };
        Ok(MarkedCode { markers, unknown_ids, search })
    }

    /// Walks from each subject, and judges the needs and the marked code that it reaches.
    pub(super) fn assess<'a>(
        &self,
        index: &'a Index,
        subjects: Vec<Target<'a>>,
        code: &'a MarkedCode,
    ) -> Vec<Assessment<'a>> {
        self.analyser.warn_of_unknown_names(index);
        let listing = match (self.analyser.detail, subjects.len()) {
            (Detail::Short(rows), _) => Listing::AllOrNone(rows),
            (Detail::Long(rows), many @ 2..) => Listing::Best((MOST_UNAFFECTED / many).max(rows)),
            _ => Listing::All,
        };
        let ((), holders) = rayon::join(|| index.prepare_for(&subjects), || self.holders(&subjects));
        let entries: Vec<SignOffEntry> =
            if subjects.len() > 1 { lines::read(&self.workspace, &mut Vec::new()) } else { Vec::new() };
        // An item is `ID`, `PROJECT:ID` or a file with what follows it.
        let signed: FxHashSet<&str> = entries.iter().flat_map(|entry| entry.item.split(':')).collect();
        let mut assessments = index.assess_all(subjects, listing, |need| signed.contains(need.id.as_str()));
        add_code(&mut assessments, &code.markers, &self.workspace);
        let is_signed = |holding: &Holding| matches!(listing, Listing::All) || signed.contains(holding.span.path());
        holders.add_to(&mut assessments, index, &MarkerTies::new(&self.workspace, &code.markers), is_signed);
        quote_broken_links(&mut assessments, &self.workspace);
        assessments
    }

    pub(super) fn apply_sign_offs(
        &self,
        assessments: &mut [Assessment],
        disagreements: &mut [Disagreement],
        gaps: &mut Vec<Gap>,
    ) {
        let entries: Vec<SignOffEntry> = lines::read(&self.workspace, gaps);
        if !entries.is_empty() && (!assessments.is_empty() || !disagreements.is_empty()) {
            let markers = self.signable_markers(entries.iter().map(|entry| entry.target.as_str())).unwrap_or_default();
            self.ledger(&entries, &markers, &[]).apply(assessments, disagreements);
        }
    }

    /// The markers for the needs of today and for `targets`, which may have been removed.
    pub(super) fn signable_markers<'t>(&self, targets: impl Iterator<Item = &'t str>) -> Result<Markers> {
        let targets: FxHashSet<&str> = targets.flat_map(|name| name.rsplit(':').next()).collect();
        Ok(self.marked_code(|id| self.needs.has_id(id) || targets.contains(id))?.markers)
    }

    pub(super) fn ledger<'a>(
        &'a self,
        entries: &'a [SignOffEntry],
        markers: &'a Markers,
        new_lines: &'a [String],
    ) -> Ledger<'a> {
        Ledger::new(entries, &self.needs, (&self.workspace, markers), &self.analyser.config, new_lines)
    }

    fn analysed(&self, Target { position, need, change, .. }: &Target, base: Option<&str>) -> AnalysedNeed {
        let (config, kind) = (&self.analyser.config, change.kind.map(|kind| kind.name().to_owned()));
        AnalysedNeed {
            hash: if *position < self.needs.needs.len() { fingerprint_v2::need(need, config) } else { REMOVED.into() },
            from_sources: self.analyser.needs == NeedOrigin::Sources,
            proposal: Expectation::of(change, need, config),
            typed: match change.origin.clone() {
                ChangeOrigin::Typed { message, from, to } => Some(TypedChange { message, from, to, kind }),
                _ => None,
            },
            base: base.map(str::to_owned),
        }
    }

    /// Records the analysis in the session file. If that cannot be written, it costs a warning and never the result.
    /// `remedies` are changes that nobody has made or proposed, and show in the patch alone.
    /// `base` is the commit that the needs were compared with.
    pub(super) fn conclude<'a>(
        &'a self,
        assessments: &'a [Assessment<'a>],
        remedies: &[Assessment],
        code: &MarkedCode,
        requested_by: &'a str,
        base: Option<&str>,
    ) -> Assessed<'a> {
        let (analyser, date) = (self.analyser, self.analyser.timestamp());
        if analyser.writes_session && !assessments.is_empty() {
            let mut needs: BTreeMap<&str, BTreeMap<String, AnalysedNeed>> = BTreeMap::new();
            for Assessment { subject, .. } in assessments {
                needs
                    .entry(&subject.need.id)
                    .or_default()
                    .insert(need_name(&self.needs, subject.need), self.analysed(subject, base));
            }
            match session::stamp(analyser.disk.root(), &needs, &date) {
                Ok(None) => {}
                Ok(Some(error)) => analyser.tell(Notice::SessionSetAside(&error)),
                Err(error) => analyser.tell(Notice::NotRecorded(&error)),
            }
        }
        self.assessed(assessments, remedies, code, requested_by)
    }

    /// The same with no record.
    pub(super) fn assessed<'a>(
        &'a self,
        assessments: &'a [Assessment<'a>],
        remedies: &[Assessment],
        code: &MarkedCode,
        requested_by: &'a str,
    ) -> Assessed<'a> {
        let (Analyser { config, narrowing, .. }, date) = (self.analyser, self.analyser.timestamp());
        Assessed {
            assessments,
            set: &self.needs,
            config,
            narrowing,
            code_search: code.search,
            requested_by,
            date,
            patch: self.patch(assessments.iter().chain(remedies)),
        }
    }
}

impl Analyser {
    fn warn_of_unknown_names(&self, index: &Index) {
        let Narrowing { skip_types, skip_links, .. } = &self.narrowing;
        let types = if skip_types.is_empty() {
            Vec::new()
        } else {
            text::sorted(index.needs.iter().map(|need| need.kind.as_str()))
        };
        let links: Vec<&str> = index.graph.link_types.iter().map(Name::as_str).collect();
        for (flag, given, known) in [("--skip-type", skip_types, &types), ("--skip-link", skip_links, &links)] {
            for name in given.iter().filter(|name| !known.contains(&name.as_str())) {
                self.tell(Notice::UnknownName { flag, name, known });
            }
        }
    }
}

/// Parses the files whose markers name a target or a flagged need, each once, and has their code judged.
fn add_code<'a>(assessments: &mut [Assessment<'a>], all: &'a Markers, files: &SourceFiles) {
    let wanted: FxHashSet<&str> =
        assessments.iter().flat_map(|assessment| assessment.ids_for_code().into_keys()).collect();
    // The other markers of a file tell whether the name of a place is its alone.
    let in_files = all.list.chunk_by(|a, b| a.file == b.file);
    let markers: Vec<&Marker> =
        in_files.filter(|in_file| in_file.iter().any(|marker| wanted.contains(marker.id.as_str()))).flatten().collect();
    let mut by_id: FxHashMap<&str, Vec<(&Marker, Arc<Covered>)>> = FxHashMap::default();
    for (marker, covered) in markers.iter().zip(markers::scopes(files, &markers)) {
        by_id.entry(&marker.id).or_default().push((marker, Arc::new(covered)));
    }
    assessments.par_iter_mut().for_each(|assessment| {
        let ids = assessment.ids_for_code().into_keys();
        assessment.add_code(ids.filter_map(|id| by_id.get(id)).flatten().cloned());
    });
}

/// A need knows where it starts but not where each link is written, so the line of a broken link is looked up.
fn quote_broken_links(assessments: &mut [Assessment], files: &SourceFiles) {
    let items = assessments.iter_mut().flat_map(|assessment| &mut assessment.needs);
    for quote in
        items.filter(|item| item.verdict.rule == Rule::LinksToRemoved).flat_map(|item| &mut item.verdict.quotes)
    {
        let Evidence { file, line, .. } = &quote.evidence;
        let page = files.file_or_empty(file);
        let mut options =
            (line + 1..).map(|line| (page.line(line), line)).take_while(|(text, _)| !text.trim().is_empty());
        let names_target = |text: &str| {
            text.split(|c: char| c.is_whitespace() || ",;|[.".contains(c)).any(|word| word == quote.highlight)
        };
        if let Some((text, line)) = options.find(|(text, _)| names_target(text)) {
            *quote = Quote::line(Evidence::new(file, line, text), &quote.highlight);
        }
    }
}

/// The files of the open items.
pub(super) fn files_to_review<'s>(assessments: &'s [Assessment]) -> BTreeSet<&'s str> {
    let needs = assessments.iter().flat_map(Assessment::flagged).map(|item| (&item.verdict, &*item.need.place.file));
    let code =
        assessments.iter().flat_map(|assessment| &assessment.code).map(|item| (&item.verdict, &*item.marker.file));
    let places =
        assessments.iter().flat_map(|assessment| &assessment.places).map(|place| (&place.verdict, &*place.file));
    needs.chain(code).chain(places).filter(|(verdict, _)| verdict.is_open()).map(|(_, file)| file).collect()
}
