//! The steps that `change` and `diff` share, from targets to verdicts on needs and code.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Settings;
use super::options::FailOn;
use crate::code::markers;
use crate::code::markers::{Covered, Marker, Markers};
use crate::impact::need_change::{Action, Assessment, Index, Listing, Quote, Recommendation, Rule, Subject};
use crate::needs::{Name, NeedSet};
use crate::record;
use crate::record::session;
use crate::report::change::{CodeSearch, MOST_ROWS};
use crate::source::{Evidence, Gap, Snapshot, text};

/// Every document reaches most of the project, so a thousand of them would list millions of needs that need
/// no change. They share this many; `--all` lifts the limit.
const MOST_UNAFFECTED: usize = 100_000;

pub fn assess<'a>(index: &'a Index, subjects: Vec<Subject<'a>>, settings: &Settings) -> Vec<Assessment<'a>> {
    let types: BTreeSet<&str> = index
        .needs
        .iter()
        .filter(|_| !settings.narrowing.skip_types.is_empty())
        .map(|need| need.kind.as_str())
        .collect();
    warn_of_unknown("--skip-type", &settings.narrowing.skip_types, &Vec::from_iter(types), settings);
    warn_of_unknown(
        "--skip-link",
        &settings.narrowing.skip_links,
        &index.graph.link_types.iter().map(Name::as_str).collect::<Vec<_>>(),
        settings,
    );
    let listing = match subjects.len() {
        _ if !settings.outputs.lists_everything() => Listing::AllOrNone(MOST_ROWS),
        many if many > 1 && !settings.outputs.all => Listing::Best((MOST_UNAFFECTED / many).max(MOST_ROWS)),
        _ => Listing::Best(usize::MAX),
    };
    index.prepare_for(&subjects);
    subjects.into_par_iter().map(|subject| index.assess(subject, listing)).collect()
}

fn warn_of_unknown(flag: &str, given: &[Name], known: &[&str], settings: &Settings) {
    for name in given.iter().filter(|name| !known.contains(&name.as_str())) {
        settings.console.warn(&format!("{flag} {name} matches nothing; the needs use: {}", text::some_of(known, 30)));
    }
}

/// The markers of a workspace.
pub struct MarkedCode {
    pub markers: Markers,
    pub unknown_ids: Option<Gap>,
    pub search: CodeSearch,
}

impl MarkedCode {
    pub fn none(search: CodeSearch) -> Self {
        Self { markers: Markers::default(), unknown_ids: None, search }
    }

    pub fn search(
        settings: &Settings,
        snapshot: &Snapshot,
        set: &NeedSet,
        is_known: impl Fn(&str) -> bool + Sync,
    ) -> Result<Self> {
        if settings.pharaoh.codelinks == Some(false) {
            return Ok(Self::none(CodeSearch::SwitchedOff));
        }
        let mut markers = markers::scan(snapshot, &settings.config.code, &set.reference_markers())?;
        let unknown_ids = markers.reconcile(is_known);
        let is_asked_for =
            settings.pharaoh.codelinks.is_some() || set.projects.iter().any(|project| project.has_codelinks);
        let search =
            if is_asked_for || !markers.list.is_empty() { CodeSearch::Done } else { CodeSearch::NotConfigured };
        Ok(Self { markers, unknown_ids, search })
    }

    /// Parses the files whose markers name a target or a flagged need, each once, and has their code judged.
    pub fn add_to<'a>(&'a self, assessments: &mut [Assessment<'a>], snapshot: &Snapshot) {
        let wanted: FxHashSet<&str> =
            assessments.iter().flat_map(|assessment| assessment.ids_for_code().into_keys()).collect();
        let markers: Vec<&Marker> =
            self.markers.list.iter().filter(|marker| wanted.contains(marker.id.as_str())).collect();
        let mut by_id: FxHashMap<&str, Vec<(&Marker, Arc<Covered>)>> = FxHashMap::default();
        for (marker, covered) in markers.iter().zip(markers::scopes(snapshot, &markers)) {
            by_id.entry(&marker.id).or_default().push((marker, Arc::new(covered)));
        }
        assessments.par_iter_mut().for_each(|assessment| {
            let ids = assessment.ids_for_code().into_keys();
            assessment.add_code(ids.filter_map(|id| by_id.get(id)).flatten().cloned());
        });
    }
}

/// A need knows where it starts but not where each link is written, so the line of a broken link is looked up.
pub fn quote_broken_links(assessments: &mut [Assessment], snapshot: &Snapshot) {
    let mut pages: FxHashMap<String, String> = FxHashMap::default();
    let items = assessments.iter_mut().flat_map(|assessment| &mut assessment.needs);
    for quote in
        items.filter(|item| item.verdict.rule == Rule::LinksToRemoved).flat_map(|item| &mut item.verdict.quotes)
    {
        let Evidence { file, line, .. } = &quote.evidence;
        let page = pages.entry(file.clone()).or_insert_with(|| snapshot.text(file).unwrap_or_default());
        let mut options = page.lines().zip(1..).skip(*line as usize).take_while(|(text, _)| !text.trim().is_empty());
        let names_target = |text: &str| {
            text.split(|c: char| c.is_whitespace() || ",;|[.".contains(c)).any(|word| word == quote.highlight)
        };
        if let Some((text, line)) = options.find(|(text, _)| names_target(text)) {
            *quote = Quote::line(Evidence::new(file, line, text), &quote.highlight);
        }
    }
}

/// The files of the open items.
pub fn files_to_review<'s>(assessments: &'s [Assessment]) -> BTreeSet<&'s str> {
    let needs = assessments.iter().flat_map(Assessment::flagged).map(|item| (&item.verdict, &*item.need.place.file));
    let code =
        assessments.iter().flat_map(|assessment| &assessment.code).map(|item| (&item.verdict, &*item.marker.file));
    needs.chain(code).filter(|(verdict, _)| verdict.is_open()).map(|(_, file)| file).collect()
}

/// A session that cannot be written costs a warning, never the document.
pub fn stamp_session(assessments: &[Assessment], settings: &Settings) {
    if !settings.write_session || assessments.is_empty() {
        return;
    }
    let ids: Vec<&str> = assessments.iter().map(|assessment| assessment.subject.need.id.as_str()).collect();
    match session::stamp(settings.disk.root(), &ids, &record::timestamp(settings.now)) {
        Ok(None) => {}
        Ok(Some(warning)) => settings.console.warn(&warning),
        Err(error) => settings.console.warn(&format!("the analysis was not recorded: {error:#}")),
    }
}

/// Whether `--fail-on what` trips, given the worst open action and the gravest recommendation.
pub fn trips(what: FailOn, worst: Option<Action>, gravest: Option<Recommendation>, gaps: &[Gap]) -> bool {
    match what {
        FailOn::MustUpdate => worst == Some(Action::MustUpdate),
        FailOn::Review => worst.is_some(),
        FailOn::Escalate => gravest == Some(Recommendation::Escalate),
        FailOn::Gaps => !gaps.is_empty(),
        FailOn::Regression | FailOn::Breaking | FailOn::High | FailOn::Critical => false,
    }
}

/// Several parts may meet the same unreadable file.
pub fn distinct(mut gaps: Vec<Gap>) -> Vec<Gap> {
    let mut seen = FxHashSet::default();
    gaps.retain(|gap| seen.insert(gap.message.clone()));
    gaps
}
