//! What a page leads with: each item once, and the trees that lead from what changed to the items.

use rustc_hash::FxHashMap;

use super::{Text, Tone};

/// An item that many changes reach is drawn below this many of them.
const MOST_TWIGS: usize = 3;

/// What an entry asks of the reader, most urgent first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    MustUpdate,
    Failing,
    Breaking,
    /// It still uses what the change broke or took away.
    LeftBehind,
    Review,
    /// The change reaches it, and nothing is known to be wrong.
    Reached,
    /// It is what changed, or what others are held against.
    Origin,
    Settled,
    #[default]
    Unaffected,
}

impl Urgency {
    pub fn of(tone: Tone) -> Self {
        match tone {
            Tone::Danger => Self::MustUpdate,
            Tone::Warning => Self::Review,
            Tone::Good => Self::Settled,
            Tone::Neutral => Self::Unaffected,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct WorkItem {
    pub name: String,
    pub title: String,
    /// `file:line`.
    pub place: String,
    /// What its rows in the document begin with, if not with its name.
    pub listed_as: String,
    pub urgency: Urgency,
    /// What there is to say beyond the urgency.
    pub status: String,
    pub reason: Text,
    pub evidence: Vec<Text>,
    /// It stands for several items.
    pub is_fold: bool,
}

/// How a twig hangs on its parent.
#[derive(Clone, Debug)]
pub struct Joint {
    /// A position in [`Worklist::twigs`].
    pub parent: usize,
    pub label: String,
    /// The link is written on the parent.
    pub is_outgoing: bool,
    /// No link is written at all.
    pub is_soft: bool,
}

impl Joint {
    pub fn firm(parent: usize, label: &str) -> Self {
        Self { parent, label: label.to_owned(), is_outgoing: false, is_soft: false }
    }

    pub fn soft(parent: usize, label: &str) -> Self {
        Self { is_soft: true, ..Self::firm(parent, label) }
    }
}

/// One appearance of an item in a tree.
#[derive(Clone, Debug)]
pub struct Twig {
    /// A position in [`Worklist::items`].
    pub item: usize,
    /// `None` at a root.
    pub joint: Option<Joint>,
}

#[derive(Clone, Debug, Default)]
pub struct Worklist {
    /// What the page is about, where the title of the document does not say.
    pub headline: String,
    /// The words of the command for an urgency, where it has its own.
    pub words: Vec<(Urgency, &'static str)>,
    pub items: Vec<WorkItem>,
    /// Each comes after its parent.
    pub twigs: Vec<Twig>,
    item_by_key: FxHashMap<String, usize>,
    twig_by_parent: FxHashMap<(Option<usize>, usize), usize>,
    appearances: Vec<usize>,
}

impl Worklist {
    pub fn label(&self, urgency: Urgency) -> &'static str {
        let usual = match urgency {
            Urgency::MustUpdate => "Must update",
            Urgency::Failing => "Failing",
            Urgency::Breaking => "Breaking",
            Urgency::LeftBehind => "Left behind",
            Urgency::Review => "Review needed",
            Urgency::Reached => "At stake",
            Urgency::Origin => "Starting point",
            Urgency::Settled => "Dealt with",
            Urgency::Unaffected => "No change needed",
        };
        self.words.iter().find(|own| own.0 == urgency).map_or(usual, |own| own.1)
    }

    /// Items with the same `key` are one, and the most urgent speaks for it.
    pub fn add(&mut self, key: String, item: WorkItem) -> usize {
        let position = *self.item_by_key.entry(key).or_insert(self.items.len());
        match self.items.get_mut(position) {
            Some(known) if item.urgency < known.urgency => *known = item,
            Some(_) => {}
            None => self.push(item),
        }
        position
    }

    /// Adds an item that no other is the same as.
    pub fn add_new(&mut self, item: WorkItem) -> usize {
        self.push(item);
        self.items.len() - 1
    }

    fn push(&mut self, item: WorkItem) {
        self.items.push(item);
        self.appearances.push(0);
    }

    /// The twig for `item` at `joint`, which is made unless it is there.
    pub fn hang(&mut self, item: usize, joint: Option<Joint>) -> usize {
        *self.twig_by_parent.entry((joint.as_ref().map(|joint| joint.parent), item)).or_insert_with(|| {
            self.appearances[item] += 1;
            self.twigs.push(Twig { item, joint });
            self.twigs.len() - 1
        })
    }

    /// The root for what changed.
    pub fn origin(&mut self, item: WorkItem) -> usize {
        let key = format!("origin {} {}", item.name, item.place);
        let item = self.add(key, WorkItem { urgency: Urgency::Origin, ..item });
        self.hang(item, None)
    }

    /// Hangs one twig below `parent` that stands for several items.
    pub fn fold(&mut self, parent: usize, name: String, reason: Text, evidence: Vec<Text>) {
        let item = self.add_new(WorkItem { name, reason, evidence, is_fold: true, ..WorkItem::default() });
        self.hang(item, Some(Joint::soft(parent, "")));
    }

    pub fn is_drawn_enough(&self, item: usize) -> bool {
        self.appearances[item] >= MOST_TWIGS
    }

    /// The twigs from the root to `twig`.
    pub fn path(&self, twig: usize) -> Vec<&Twig> {
        let parent = |twig: &&Twig| twig.joint.as_ref().map(|joint| &self.twigs[joint.parent]);
        let mut path = Vec::from_iter(std::iter::successors(Some(&self.twigs[twig]), parent));
        path.reverse();
        path
    }
}
