//! The sign-offs and the accepted links, held against the project as it stands.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inspection;
use crate::analysis::project::ProjectState;
use crate::impact::need_change::ties::Disagreement;
use crate::needs::NeedIndex;
use crate::project::settings::code::{Acceptance, CodeSettings};
use crate::record::anchor::Signable;
use crate::record::ledger::{Ledger, SignedItem};
use crate::record::lines;
use crate::record::signoff::SignOffEntry;
use crate::source::Gap;
use crate::source::mainline::{Mainline, Since};

/// A sign-off, as an auditor wants to see it.
pub struct RecordedSignOff {
    pub item: String,
    pub target: String,
    pub by: String,
    pub date: String,
    pub reason: String,
    /// The change request.
    pub reference: Option<String>,
    /// `None` while it holds.
    pub lapse: Option<Lapse>,
}

/// Why a sign-off no longer holds. The name of the variant is its `cause` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Lapse {
    /// The target has changed, and the item has not.
    Target,
    Item,
    /// One of the two no longer exists.
    Gone,
}

/// A link in knockon.toml, with what `knockon link` recorded about it.
pub struct AcceptedLink {
    pub id: String,
    pub place: String,
    /// Empty for a link that was written by hand, like the date and the reason.
    pub by: String,
    pub date: String,
    pub reason: String,
    pub was_suggested: bool,
}

impl Inspection<'_> {
    /// A lapsed sign-off is left out once a later one holds for the same item and target.
    pub(super) fn records(&self, gaps: &mut Vec<Gap>) -> (Vec<RecordedSignOff>, Vec<AcceptedLink>) {
        let entries: Vec<SignOffEntry> = lines::read(&self.project.workspace, gaps);
        let ledger = self.project.ledger(&entries, self.markers, &[]);
        let line = |found: Disagreement| Signable::Line(found.file.into(), found.line);
        let disagreeing = LazyCell::new(|| FxHashSet::from_iter(self.drift().into_iter().map(line)));
        let (mut sign_offs, mut holding) = (Vec::new(), FxHashSet::default());
        for entry in &entries {
            let target = ledger.targets(entry).into_iter().max_by_key(|(_, is_same)| *is_same);
            let [as_line, as_scope] = [true, false].map(|is_flagged| ledger.items(entry, |_| is_flagged));
            // A line in marked code stands for that code unless it disagrees, which matters only if the two differ.
            let is_own = |line: &SignedItem| {
                line.is_same != as_scope.iter().any(|item| item.is_same)
                    && entry.scope.is_some()
                    && disagreeing.contains(&line.item)
            };
            let item = as_line.first().filter(|line| is_own(line)).or(as_scope.iter().min_by_key(|item| !item.is_same));
            let lapse = match (item, target) {
                (None, _) => Some(Lapse::Gone),
                (_, None) if !Ledger::expects_removal(entry) => Some(Lapse::Gone),
                (Some(item), _) if !item.is_same => Some(Lapse::Item),
                (_, Some((_, false))) => Some(Lapse::Target),
                _ => None,
            };
            let target = target.map(|(need, _)| need).ok_or(entry.target.as_str());
            let pairs: Vec<_> = as_line.iter().chain(&as_scope).map(|item| (target, item.item.clone())).collect();
            holding.extend(pairs.iter().filter(|_| lapse.is_none()).cloned());
            let SignOffEntry { item: signed_as, target, by, date, reason, reference, .. } = entry.clone();
            let item = item.map_or(signed_as, |item| item.name.clone());
            sign_offs.push((RecordedSignOff { item, target, by, date, reason, reference, lapse }, pairs));
        }
        sign_offs
            .retain(|(entry, pairs)| entry.lapse.is_none() || pairs.first().is_none_or(|pair| !holding.contains(pair)));
        (sign_offs.into_iter().map(|(entry, _)| entry).collect(), accepted_links(&self.project.analyser.config.code))
    }
}

fn accepted_links(CodeSettings { links, accepted, .. }: &CodeSettings) -> Vec<AcceptedLink> {
    let accepted: FxHashMap<_, _> = accepted.iter().map(|record| ((&record.id, &record.place), record)).collect();
    let link = |(id, place): (&String, &String)| {
        let Acceptance { by, date, reason, suggested, .. } =
            accepted.get(&(id, place)).copied().cloned().unwrap_or_default();
        AcceptedLink { id: id.clone(), place: place.clone(), by, date, reason, was_suggested: suggested }
    };
    links.iter().flat_map(|(id, places)| places.iter().map(move |place| (id, place))).map(link).collect()
}

impl ProjectState<'_> {
    /// Whether the history that `check` reads, or the uncommitted change, has a significant edit of `need`.
    /// A history that cannot be read may have one.
    pub(in crate::analysis) fn was_edited(&self, need: NeedIndex) -> bool {
        match Mainline::of(&self.analyser.disk, Since::NewestTag, self.analyser.now.timestamp()) {
            Ok(history) => history.is_some_and(|history| !self.timeline(&history).significant(need).is_empty()),
            Err(_) => true,
        }
    }
}
