//! Which new needs are old ones under another ID.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::own_text;
use crate::needs::{Need, NeedIndex, NeedSet};
use crate::source::text;
use crate::syntax::wording::words;

/// The share of its words that a need keeps when it gets a new ID and an edit at once.
const ALIKE: f32 = 0.6;
/// Where more removed needs than this share a title, it tells nothing.
const MOST_NAMESAKES: usize = 20;

/// Pairs each need that is gone with a new one of the same text. Returns the new ID for each old one.
pub fn match_renamed<'a>(
    old: &'a NeedSet,
    new: &'a NeedSet,
    matches: &mut [Option<NeedIndex>],
    is_added: &mut [bool],
) -> FxHashMap<&'a str, &'a str> {
    let text_of = |need: &Need| (text::collapse(&need.title), own_text(need));
    let mut added: FxHashMap<_, Vec<NeedIndex>> = FxHashMap::default();
    for position in (0..new.needs.len()).rev().filter(|position| is_added[*position]) {
        added.entry(text_of(&new[position])).or_default().push(position);
    }
    let mut renames = FxHashMap::default();
    for (need, matched) in old.needs.iter().zip(matches).filter(|(_, matched)| matched.is_none()) {
        *matched = added.get_mut(&text_of(need)).and_then(Vec::pop);
        if let Some(position) = *matched {
            is_added[position] = false;
            renames.insert(need.id.as_str(), new[position].id.as_str());
        }
    }
    renames
}

/// The removed needs by type and title.
#[derive(Default)]
pub struct Departed<'a>(FxHashMap<(&'a str, &'a str), Vec<&'a Need>>);

impl<'a> Departed<'a> {
    pub fn new(removed: impl Iterator<Item = &'a Need>) -> Self {
        let mut departed = Self::default();
        removed.for_each(|need| departed.0.entry((&need.kind, &need.title)).or_default().push(need));
        departed
    }

    /// The need that `added` takes the place of: it has its type, its title and most of its words.
    pub fn replaced_by(&self, added: &'a Need) -> Option<&'a Need> {
        let namesakes = self.0.get(&(&added.kind, &added.title)).filter(|needs| needs.len() <= MOST_NAMESAKES)?;
        let words_of = |need: &Need| words(&own_text(need)).map(|(_, word)| word.to_owned()).collect::<FxHashSet<_>>();
        let after = words_of(added);
        let likeness = |need: &Need| {
            let before = words_of(need);
            before.intersection(&after).count() as f32 / before.len().max(after.len()).max(1) as f32
        };
        let alike = namesakes.iter().map(|need| (likeness(need), *need)).filter(|(likeness, _)| *likeness >= ALIKE);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, need)| need)
    }
}
