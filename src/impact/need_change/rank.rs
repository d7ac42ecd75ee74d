//! The score that orders items: how likely each is to be edited along with the target.
//!
//! Each term was tried on the histories of six projects; `docs/accuracy.md` has the method and the result.

use rustc_hash::FxHashMap;

use super::rule::{Action, Rule};
use crate::needs::{Need, NeedIndex};
use crate::source::path;

const WORDING: f32 = 1.0;
const SHARED_FOLDER: f32 = 1.0;
const LINK: f32 = 0.3;
const NEIGHBOUR: f32 = 0.2;
const TEXT_LENGTH: f32 = 0.04;
/// More than all other signals can add up to: a line that is wrong comes before any guess.
const MUST_UPDATE: f32 = 5.0;
const STATES_VALUE: f32 = 1.0;

/// Where each need stands in the folders, and how much text it has.
pub struct Layout {
    folders: Vec<String>,
    /// For each folder and all above it, the number of needs in it and below it.
    sizes: FxHashMap<String, usize>,
    spots: Vec<RankedSpot>,
}

struct RankedSpot {
    folder: u32,
    /// Needs of one file that follow each other have the same number.
    page: u32,

    length: f32,
}

impl Layout {
    pub fn of(needs: &[&Need]) -> Self {
        let mut layout =
            Self { folders: Vec::new(), sizes: FxHashMap::default(), spots: Vec::with_capacity(needs.len()) };
        let mut numbers = FxHashMap::default();
        for (page, needs) in needs.chunk_by(|a, b| a.place.file == b.place.file).enumerate() {
            let name = path::parent(&needs[0].place.file);
            let folder = *numbers.entry(name).or_insert_with(|| {
                layout.folders.push(name.to_owned());
                layout.folders.len() as u32 - 1
            });
            path::ancestors(name).for_each(|above| *layout.sizes.entry(above.to_owned()).or_default() += needs.len());
            let length = |need: &Need| {
                (need.own_content().map(|(_, text)| text.len()).sum::<usize>().min(10_000) as f32).ln_1p()
            };
            layout.spots.extend(needs.iter().map(|need| RankedSpot {
                folder,
                page: page as u32,

                length: length(need),
            }));
        }
        layout
    }
}

pub struct Ranker<'a> {
    layout: &'a Layout,
    target: NeedIndex,
    /// By folder: 0 if it shares only the root with the target's, up to 1 as the shared folder gets small.
    nearness: Vec<f32>,
}

impl<'a> Ranker<'a> {
    pub fn new(layout: &'a Layout, target: NeedIndex) -> Self {
        let own: Vec<&str> = path::ancestors(&layout.folders[layout.spots[target].folder as usize]).collect();
        let total = layout.spots.len().max(2) as f32;
        let nearness = |folder: &String| {
            let shared = path::ancestors(folder).find(|above| own.contains(above)).unwrap_or_default();
            (total / layout.sizes[shared] as f32).ln() / total.ln()
        };
        Self { layout, target, nearness: layout.folders.iter().map(nearness).collect() }
    }

    pub fn score(&self, need: NeedIndex, rule: Rule, distance: Option<u32>, wording: f32) -> f32 {
        let (spot, target) = (&self.layout.spots[need], &self.layout.spots[self.target]);
        let evidence = match rule {
            _ if rule.action() == Action::MustUpdate => MUST_UPDATE,
            Rule::OldValueNoPath | Rule::DroppedValue => STATES_VALUE,
            _ => 0.0,
        };
        evidence
            + WORDING * wording
            + SHARED_FOLDER * self.nearness[spot.folder as usize]
            + TEXT_LENGTH * spot.length
            + distance.map_or(0.0, |distance| LINK / distance as f32)
            + if spot.page == target.page { NEIGHBOUR / need.abs_diff(self.target) as f32 } else { 0.0 }
    }
}
