//! The items of the Change Documents, with one tree for each target.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Assessed;
use crate::impact::need_change::{Assessment, NeedItem, Verdict, need_name};
use crate::needs::{Direction, Need};
use crate::report::change::{MOST_ROWS, words};
use crate::report::document::{Joint, Text, Urgency, WorkItem, Worklist};
use crate::report::{findings, wording};
use crate::source::text::{count, some_of};

/// Gives the key under which the item with this name is listed, or `None` to leave it out.
type ItemKey<'k> = &'k dyn Fn(&str, &Verdict) -> Option<String>;

impl Assessed<'_> {
    /// That of `change`.
    pub(super) fn worklist(&self) -> Worklist {
        let mut list = Worklist::default();
        for assessment in self.assessments {
            self.add_tree(&mut list, assessment, Vec::new(), &|name, _| Some(name.to_owned()));
        }
        let names = Vec::from_iter(self.assessments.iter().map(|one| need_name(self.set, one.subject.need)));
        let change = self.assessments.first().map(|first| wording::description(&first.subject.change));
        let change = change.filter(|text| !text.is_empty()).map(|text| format!(": {text}"));
        list.headline = some_of(&names, 3) + &change.unwrap_or_default();
        list
    }

    pub fn need_item(&self, need: &Need) -> WorkItem {
        WorkItem {
            name: need_name(self.set, need),
            title: need.title.clone(),
            place: format!("{}:{}", need.place.file, need.place.line),
            listed_as: self.name(need).unstyled(),
            ..WorkItem::default()
        }
    }

    /// Adds the target of `assessment` with its `edits`, all that it flags, and a count of what it does not.
    pub fn add_tree(&self, list: &mut Worklist, assessment: &Assessment, edits: Vec<Text>, key: ItemKey) {
        let target = assessment.subject.need;
        let reason = if edits.is_empty() { wording::description(&assessment.subject.change) } else { String::new() };
        let root = list.origin(WorkItem { reason: reason.into(), ..self.need_item(target) });
        let known = &mut list.items[list.twigs[root].item].evidence;
        known.extend(Vec::from_iter(edits.into_iter().filter(|edit| !known.contains(edit))));

        let mut flagged = Vec::from_iter(assessment.flagged());
        flagged.sort_by_key(|item| Urgency::of(words::verdict_tone(&item.verdict)));
        let mut tree = TargetTree {
            documents: self,
            list,
            root,
            items: FxHashMap::default(),
            twigs: FxHashMap::default(),
            elsewhere: 0,
        };
        let listed = flagged.into_iter().filter_map(|item| {
            let own = self.need_item(item.need);
            let position = tree.list.add(key(&own.name, &item.verdict)?, findings::judged(own, &item.verdict));
            tree.items.entry(&item.need.id).or_insert(position);
            Some((item, position))
        });
        for (item, position) in Vec::from_iter(listed) {
            tree.hang_need(item, position);
        }

        let code = assessment.code.iter().map(|item| {
            let own = findings::code_item(item.covered.scope.symbol.as_deref(), &item.marker.file, item.marker.line);
            let joint = match tree.twigs.get(item.marker.id.as_str()) {
                _ if item.marker.id == target.id => Joint::firm(root, "marker"),
                Some(need) => Joint::firm(*need, "marker"),
                None => Joint::soft(root, &format!("via {}", item.marker.id)),
            };
            (item.name(), own, &item.verdict, joint)
        });
        let places = assessment.places.iter().map(|place| {
            let own = findings::code_item(place.symbol.as_deref(), &place.file, place.line);
            (place.name(), own, &place.verdict, Joint::soft(root, "value"))
        });
        for (name, own, verdict, joint) in Vec::from_iter(code.chain(places)) {
            let Some(key) = key(&name, verdict) else { continue };
            let position = tree.list.add(key, findings::judged(WorkItem { listed_as: name, ..own }, verdict));
            if tree.has_room(position) {
                tree.list.hang(position, Some(joint));
            }
        }
        tree.fold_the_rest(assessment);
    }
}

struct TargetTree<'t> {
    documents: &'t Assessed<'t>,
    list: &'t mut Worklist,
    root: usize,
    /// The positions of the flagged needs, by ID.
    items: FxHashMap<&'t str, usize>,
    /// The twigs of the needs that are drawn, by ID.
    twigs: FxHashMap<&'t str, usize>,
    /// How many flagged items are left to the trees of other targets.
    elsewhere: usize,
}

impl<'t> TargetTree<'t> {
    fn has_room(&mut self, position: usize) -> bool {
        let is_drawn_enough = self.list.is_drawn_enough(position);
        self.elsewhere += usize::from(is_drawn_enough);
        !is_drawn_enough
    }

    fn hang_need(&mut self, item: &'t NeedItem, position: usize) {
        if !self.twigs.contains_key(item.need.id.as_str()) && !self.has_room(position) {
            return;
        }
        let mut twig = self.root;
        if item.distance == 0 || item.path.len() < item.distance as usize {
            let label = if item.distance == 0 { "no link".to_owned() } else { format!("{} links", item.distance) };
            twig = self.list.hang(position, Some(Joint::soft(twig, &label)));
            self.twigs.insert(&item.need.id, twig);
            return;
        }
        for (number, step) in item.path.iter().enumerate() {
            let next = if number + 1 == item.path.len() { position } else { self.on_the_way(step.id, item.need) };
            let joint = Joint { is_outgoing: step.direction == Direction::Out, ..Joint::firm(twig, step.link) };
            twig = self.list.hang(next, Some(joint));
            self.twigs.insert(step.id, twig);
        }
    }

    /// The item for a need that the path to `end` passes.
    fn on_the_way(&mut self, id: &str, end: &Need) -> usize {
        self.items.get(id).copied().unwrap_or_else(|| {
            let set = self.documents.set;
            let need = set.with_id(id).map(|need| &set[need]).min_by_key(|need| need.project != end.project);
            let unknown = || WorkItem { name: id.to_owned(), ..WorkItem::default() };
            let own = need.map_or_else(unknown, |need| self.documents.need_item(need));
            self.list.add(own.name.clone(), WorkItem { reason: "A path to a flagged item passes it.".into(), ..own })
        })
    }

    fn fold_the_rest(self, assessment: &Assessment) {
        if self.elsewhere > 0 {
            let reason = "Other changes flag them too, and they are drawn there.".into();
            self.list.fold(self.root, count(self.elsewhere, "more flagged item"), reason, Vec::new());
        }
        let unaffected = Vec::from_iter(assessment.needs.iter().filter(|item| !item.verdict.is_flagged()));
        let is_drawn = |id: &str| self.twigs.contains_key(id);
        let flagged = FxHashSet::from_iter(assessment.flagged().map(|item| item.need.id.as_str()));
        let drawn = self.twigs.keys().filter(|id| !flagged.contains(*id)).count();
        let number = (unaffected.len() + assessment.unlisted).saturating_sub(drawn);
        // Beyond this many, whether the walk kept their names depends on the other outputs of the run.
        let is_named = assessment.needs.len() + assessment.unlisted <= MOST_ROWS;
        let named = unaffected.iter().filter(|item| is_named && !is_drawn(&item.need.id));
        let lines = named
            .map(|item| Text::code(need_name(self.documents.set, item.need)).plain(format!(" {}", item.need.title)));
        let reason = Text::from("Links reach them, and no rule flags them.");
        let reason = if is_named { reason } else { reason.then(Text::message(" With `--all`, the tables list them.")) };
        if number > 0 {
            self.list.fold(self.root, count(number, "unaffected need"), reason, lines.collect());
        }
    }
}
