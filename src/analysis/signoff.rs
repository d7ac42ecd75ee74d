//! `signoff`: from the names that a person types to the lines that are stored.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::project::ProjectState;
use super::record::{Answer, Deed};
use crate::code::markers::{Covered, Marker};
use crate::impact::need_change::{NeedChange, code_place, need_name, target};
use crate::needs::NeedIndex;
use crate::record::anchor::{Locator, Signable};
use crate::record::fingerprint_v2::{Expectation, REMOVED};
use crate::record::lines::RecordLine;
use crate::record::session::{AnalysedNeed, Session};
use crate::record::signoff::SignOffEntry;
use crate::record::{fingerprint_v2, lines};
use crate::source::text;

/// That some items were checked against the need `target`, and are still valid.
pub struct SignOffRequest {
    /// Each a need's ID, or code as `FILE`, `FILE:SYMBOL`, `FILE:SYMBOL:LINE` or `FILE:LINE`.
    pub items: Vec<String>,
    /// Also all that is open for review.
    pub all_review: bool,
    /// The revision that the branch under review is compared with.
    pub base: Option<String>,
    pub target: String,
    /// The target no longer exists.
    pub is_removed: bool,
    /// The old and the new value of a change that is only proposed.
    pub proposed: Option<[String; 2]>,
    pub reason: String,
    pub reference: Option<String>,
    pub by: String,
}

/// The result of [`ProjectState::sign_off`].
pub struct SignedOff {
    pub answers: Vec<Answer>,
    /// The must-updates that `all_review` left open.
    pub left: Vec<String>,
}

/// What one name means. A line in marked code has both parts.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Picked {
    item: Signable,
    around: Option<Signable>,
}

impl ProjectState<'_> {
    /// Adds a sign-off for each item, or none if one of them cannot be found.
    pub fn sign_off(&self, request: &SignOffRequest) -> Result<SignedOff> {
        let (set, config) = (&self.needs, &self.analyser.config);
        let target = self.signed_target(request)?;
        let markers = self.signable_markers([request.target.as_str()].into_iter())?;
        let locator = Locator::new(&self.workspace, &markers, Vec::new());
        let named = request.items.iter().map(|typed| Ok((self.pick(typed, target, &locator)?, false)));
        let mut picked = named.collect::<Result<Vec<_>>>()?;
        let mut common = SignOffEntry {
            version: SignOffEntry::VERSION,
            target: target.map_or_else(|| request.target.clone(), |need| need_name(set, &set[need])),
            target_hash: target.map_or(REMOVED.into(), |need| fingerprint_v2::need(&set[need], config)),
            target_project: target.and_then(|need| self.project_of(need)),
            by: request.by.clone(),
            date: self.analyser.timestamp(),
            reason: request.reason.trim().to_owned(),
            reference: request.reference.clone(),
            ..SignOffEntry::default()
        };
        let analysed = self.last_analysis(&common);
        common.proposal = match (&request.proposed, target) {
            (Some([from, to]), Some(need)) => {
                Expectation::of(&NeedChange::new(None, Some(from), Some(to), None, &set[need]), &set[need], config)
            }
            _ => analysed.as_ref().and_then(|analysed| analysed.proposal.clone()),
        };
        common.any_proposal = analysed.is_none()
            && request.proposed.is_none()
            && !request.all_review
            && target.is_some_and(|need| !self.was_edited(need));
        let mut left = Vec::new();
        if request.all_review {
            let open = self.open_items(&common.target, request, analysed)?;
            left.extend(
                open.must_update
                    .into_iter()
                    .filter(|(item, _)| {
                        picked.iter().all(|(named, _)| named.item != *item && named.around.as_ref() != Some(item))
                    })
                    .map(|(_, name)| name),
            );
            picked.extend(open.review.into_iter().map(|item| (Picked { item, around: None }, true)));
        }
        let mut items = FxHashSet::default();
        picked.retain(|(picked, _)| items.insert(picked.item.clone()));

        let quote = |item: &Signable| match item {
            Signable::Line(file, line) => Some(self.workspace.file_or_empty(file).quote(*line).text),
            _ => None,
        };
        let (stored, new_lines) =
            (lines::read(&self.workspace, &mut Vec::new()), Vec::from_iter(items.iter().filter_map(quote)));
        let ledger = self.ledger(&stored, &markers, &new_lines);
        let entry = |(picked, review_only): &(Picked, bool)| {
            self.entry(picked, SignOffEntry { review_only: *review_only, ..common.clone() }, &ledger.locator)
        };
        let entries = picked.iter().map(entry).collect::<Result<Vec<_>>>()?;
        // A line of format 1 may stand for several things, and then it stays for the others.
        let is_replaced = |old: &SignOffEntry| {
            let is_for_target = match target {
                Some(need) => matches!(ledger.targets(old)[..], [(only, _)] if only == need),
                None => old.target == common.target,
            };
            is_for_target && matches!(&ledger.items(old, |_| true)[..], [only] if items.contains(&only.item))
        };
        if !entries.is_empty() {
            lines::add(self.analyser.disk.root(), &entries, is_replaced)?;
        }
        let answer = |SignOffEntry { item, target, by, .. }| Answer {
            id: item,
            passed: true,
            deed: Deed::SignedOff { target, by },
        };
        Ok(SignedOff { answers: entries.into_iter().map(answer).collect(), left })
    }

    /// `None` for a removed one. Of several with the ID, it is the one in the project that an item names.
    fn signed_target(
        &self,
        SignOffRequest { target: typed, is_removed, items, .. }: &SignOffRequest,
    ) -> Result<Option<NeedIndex>> {
        let (set, mut found) = (&self.needs, target::with_id(&self.needs, typed));
        if *is_removed {
            ensure!(found.is_empty(), "{typed} still exists; leave out --removed");
            return Ok(None);
        }
        let projects = text::sorted(items.iter().filter_map(|item| Some(set[target::by_id(set, item).ok()?].project)));
        found.retain(|need| projects == [set[*need].project]);
        found.pop().map_or_else(|| target::by_id(set, typed), Ok).map(Some)
    }

    fn project_of(&self, need: NeedIndex) -> Option<String> {
        self.needs.projects.get(self.needs[need].project).map(|project| project.name.clone())
    }

    /// What the session knows of the target of `entry`, unless that has been edited since.
    fn last_analysis(&self, entry: &SignOffEntry) -> Option<AnalysedNeed> {
        let session = Session::read(&self.analyser.disk).ok()?;
        let ids = [entry.target.as_str()].into_iter().chain(entry.target.rsplit(':').next());
        ids.filter_map(|id| session.analysed(id).remove(&entry.target))
            .find(|analysed| analysed.hash == entry.target_hash)
    }

    fn entry(&self, Picked { item, around }: &Picked, common: SignOffEntry, locator: &Locator) -> Result<SignOffEntry> {
        if let Signable::Need(position) = item {
            let need = &self.needs[*position];
            let (item, item_hash) = (need_name(&self.needs, need), fingerprint_v2::need(need, &self.analyser.config));
            return Ok(SignOffEntry { item, item_hash, item_project: self.project_of(*position), ..common });
        }
        let (name, anchor) = locator.anchor(item).context("a file changed while it was read; run this again")?;
        let entry = SignOffEntry { item: name, item_hash: anchor.hash.clone(), ..common };
        Ok(match item {
            Signable::Line(..) => {
                let scope = around.as_ref().and_then(|scope| locator.anchor(scope)).map(|(_, anchor)| anchor);
                SignOffEntry { line: Some(anchor), scope, ..entry }
            }
            _ => SignOffEntry { scope: Some(anchor), ..entry },
        })
    }

    fn pick(&self, typed: &str, target: Option<NeedIndex>, locator: &Locator) -> Result<Picked> {
        let set = &self.needs;
        let splits = typed.match_indices(':').map(|(at, _)| (&typed[..at], &typed[at + 1..])).chain([(typed, "")]);
        let place = splits.into_iter().find_map(|(file, selector)| Some((self.workspace_file(file)?, selector)));
        let (needs, file) = (target::with_id(set, typed), typed.split(':').next().unwrap_or_default());
        match place {
            Some((file, selector)) if needs.is_empty() => {
                self.pick_code(&file, selector.trim_start_matches(':'), locator)
            }
            _ if needs.is_empty() && file.contains('/') => {
                bail!("{file}: no such file in the workspace; give the path as the report prints it")
            }
            _ => {
                let beside_target = needs
                    .into_iter()
                    .find(|need| target.is_some_and(|target| set[target].project == set[*need].project));
                Ok(Picked {
                    item: Signable::Need(beside_target.map_or_else(|| target::by_id(set, typed), Ok)?),
                    around: None,
                })
            }
        }
    }

    fn pick_code(&self, file: &str, selector: &str, locator: &Locator) -> Result<Picked> {
        let mut places = locator.marked(file);
        let scope = |(marker, covered): &(&Marker, Covered)| Signable::scope(&marker.file, &covered.scope);
        let covers = |(marker, covered): &(&Marker, Covered), line| {
            marker.line == line || covered.scope.text.iter().any(|covered| covered.number == line)
        };
        // A line lies in its function and in its class too; the narrower is meant.
        let narrowest = |places: &[(&Marker, Covered)], line| {
            let covering = places.iter().filter(|place| covers(place, line));
            covering.min_by_key(|(marker, covered)| (marker.line != line, covered.scope.text.len())).map(scope)
        };
        if let Ok(line) = selector.parse::<u32>() {
            let around = narrowest(&places, line);
            return match (self.workspace.file(file)?.line(line).trim(), around) {
                ("", Some(item)) => Ok(Picked { item, around: None }),
                ("", None) => {
                    bail!("{file}:{line}: there is nothing on this line; give the line as the report prints it")
                }
                (_, around) => Ok(Picked { item: Signable::Line(file.into(), line), around }),
            };
        }
        ensure!(!places.is_empty(), "{file} has no marker; name the line that the report flags, as FILE:LINE");
        let label =
            |(marker, covered): &(&Marker, Covered)| format!("{} (line {})", code_place(marker, covered), marker.line);
        let mut names: Vec<String> = places.iter().map(label).collect();
        names.dedup();
        let at_line = selector.rsplit_once(':').and_then(|(name, line)| Some((name, line.parse::<u32>().ok()?)));
        let wanted = at_line.map_or(selector, |(name, _)| name);
        let name = |(marker, covered): &(&Marker, Covered)| {
            covered.scope.symbol.clone().unwrap_or_else(|| marker.id.to_string())
        };
        // `unlock` is the function of that name if there is one, and only else the method `Door.unlock`.
        let has_exact = places.iter().any(|place| name(place) == wanted);
        places.retain(|place| {
            let outer = name(place).strip_suffix(wanted).map(str::to_owned);
            wanted.is_empty()
                || outer.is_some_and(|outer| outer.is_empty() || !has_exact && outer.ends_with([':', '.']))
        });
        let only = || places.first().map(scope).filter(|first| places.iter().all(|other| scope(other) == *first));
        match at_line.map_or_else(only, |(_, line)| narrowest(&places, line)) {
            Some(item) => Ok(Picked { item, around: None }),
            None => bail!(
                "{file}: that names no single marked place; use FILE:SYMBOL or FILE:LINE for one of: {}",
                text::some_of(&names, 20)
            ),
        }
    }
}
