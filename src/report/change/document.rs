//! The sections of one Change Document.

use super::need_change::ties::Place;
use super::words;
use crate::analysis::{Assessed, CodeSearch};
use crate::impact::need_change::{Action, Assessment, Narrowing, NeedItem, Quote, Summary};
use crate::needs::Need;
use crate::report::document::{Block, Document, Text};
use crate::report::wording;
use crate::source::text::count;

/// A longer table folds its "No change needed" rows into a count.
pub const MOST_ROWS: usize = 20;

impl Assessed<'_> {
    /// A need's ID, with its project where the workspace has several.
    pub fn name(&self, need: &Need) -> Text {
        self.set
            .project_label(need)
            .map_or_else(|| (&need.id).into(), |project| format!("{} (project: {project})", need.id).into())
    }

    pub fn sections(&self, assessment: &Assessment, document: &mut Document, all: bool) {
        let summary = assessment.summary(self.config);
        let mut items: Vec<&NeedItem> = assessment.needs.iter().collect();
        items.sort_by_key(|item| item.verdict.action());
        let (direct, transitive): (Vec<&NeedItem>, Vec<&NeedItem>) = items.iter().partition(|item| item.distance == 1);
        let target = &assessment.subject.need.id;
        let links = |item: &NeedItem| {
            let (types, ways): (Vec<&str>, Vec<&str>) =
                item.direct_links.iter().map(|link| (link.link, words::direction(link.direction))).unzip();
            [types.join(", ").into(), ways.join(", ").into()]
        };
        let path = |item: &NeedItem| [item.distance.to_string().into(), words::path(target, item).into()];
        document.section("Change Request", [Block::Facts(self.request(assessment))]);
        document.section("Direct Impact (1 hop)", self.table(["Link Type", "Direction"], &direct, links, 0, all));
        document.section(
            "Transitive Impact",
            self.table(["Distance", "Path"], &transitive, path, assessment.unlisted, all),
        );
        document.section("Code Impact", [self.code(assessment)]);
        let place = |place: &Place| {
            vec![
                Text::place(&place.file, place.line),
                place.symbol.clone().unwrap_or_default().into(),
                <&str>::from(place.kind).into(),
                words::action(&place.verdict),
            ]
        };
        document.section(
            "Other Places",
            [Block::table(&["Place", "Name", "Kind", "Action"], assessment.places.iter().map(place))],
        );
        document.section("Not Linked, but Affected", self.unlinked(assessment, all));
        document.section("Evidence", [self.evidence(assessment, &items)]);
        document
            .section("Summary", self.notes(assessment, &summary).chain([Block::Facts(totals(assessment, &summary))]));
    }

    fn request(&self, assessment: &Assessment) -> Vec<(&'static str, Text)> {
        let (need, change) = (assessment.subject.need, &assessment.subject.change);
        let described = match (wording::description(change).as_str(), change.kind) {
            ("", None) => "not described; pass -m, or --from and --to, for a sharper result".to_owned(),
            ("", Some(kind)) => kind.name().to_owned(),
            (description, Some(kind)) if !change.is_known_whole() => format!("{description} ({})", kind.name()),
            (description, _) => description.to_owned(),
        };
        let title = if need.title.is_empty() { String::new() } else { format!(" ({})", need.title) };
        let mut facts = vec![
            (
                "Target",
                self.name(need).plain(format!("{title}, ")).then(Text::place(&need.place.file, need.place.line)),
            ),
            ("Change", described.into()),
            ("Requested by", self.requested_by.into()),
            ("Date", self.date.as_str().into()),
        ];
        if !self.narrowing.is_none() {
            facts.push((
                "Narrowed by",
                Text::code(flags(self.narrowing))
                    .plain(format!(", which leaves out {}", count(assessment.left_out, "linked need"))),
            ));
        }
        facts
    }

    // @implements SPEC_FOLD
    fn table(
        &self,
        middle: [&'static str; 2],
        items: &[&NeedItem],
        cells: impl Fn(&NeedItem) -> [Text; 2],
        unlisted: usize,
        all: bool,
    ) -> [Block; 2] {
        let shown = if all || items.len() + unlisted <= MOST_ROWS {
            items.len()
        } else {
            items.partition_point(|item| item.verdict.is_flagged())
        };
        let row = |item: &&NeedItem| {
            let [first, second] = cells(item);
            vec![
                self.name(item.need),
                (&item.need.kind).into(),
                (&item.need.title).into(),
                first,
                second,
                words::action(&item.verdict),
            ]
        };
        let folded = match items.len() + unlisted - shown {
            0 => Text::default(),
            folded => Text::from(format!(
                "No change needed: {} (",
                count(folded, if shown > 0 { "more need" } else { "need" })
            ))
            .then(Text::code("--all"))
            .plain(" lists them)."),
        };
        [
            Block::table(&["Need ID", "Type", "Title", middle[0], middle[1], "Action"], items[..shown].iter().map(row)),
            Block::Paragraph(folded),
        ]
    }

    fn code(&self, assessment: &Assessment) -> Block {
        let rows = assessment.code.iter().map(|item| {
            vec![
                Text::code(&*item.marker.file),
                words::location(item).into(),
                (&item.marker.id).into(),
                words::action(&item.verdict),
            ]
        });
        let none = match self.code_search {
            _ if !assessment.code.is_empty() => {
                return Block::table(&["File", "Location", "Linked Need", "Action"], rows);
            }
            CodeSearch::SwitchedOff => {
                "Codelinks are not configured: pharaoh.toml switches them off, so no code was searched."
            }
            CodeSearch::NotConfigured => "Codelinks are not configured: no source file has a marker.",
            CodeSearch::Done => "No file refers to these needs.",
        };
        Block::Paragraph(none.into())
    }

    fn unlinked(&self, assessment: &Assessment, all: bool) -> [Block; 2] {
        let row = |item: &NeedItem| {
            vec![
                self.name(item.need),
                (&item.need.kind).into(),
                (&item.need.title).into(),
                super::json::match_of(item).into(),
                words::action(&item.verdict),
            ]
        };
        let shown = if all { usize::MAX } else { MOST_ROWS / 2 };
        let cited = assessment.citations.iter().take(shown).map(|evidence| {
            let quote = Quote::line((*evidence).clone(), &assessment.subject.before.id);
            Text::from("Cited in prose at ").then(words::quote(&quote))
        });
        let more = assessment
            .citations
            .len()
            .checked_sub(shown)
            .filter(|more| *more > 0)
            .map(|more| format!("Cited in {}.", count(more, "more place")).into());
        [
            Block::table(&["Need ID", "Type", "Title", "Match", "Action"], assessment.unlinked.iter().map(row)),
            Block::list(cited.chain(more)),
        ]
    }

    fn evidence(&self, assessment: &Assessment, worst_first: &[&NeedItem]) -> Block {
        let needs = worst_first
            .iter()
            .copied()
            .filter(|item| item.verdict.is_flagged())
            .chain(&assessment.unlinked)
            .map(|item| (item.need.id.to_string(), &item.verdict));
        let mut flagged: Vec<_> =
            needs.chain(assessment.code.iter().map(|item| (item.name(), &item.verdict))).collect();
        flagged.extend(
            assessment
                .places
                .iter()
                .map(|place| (place.symbol.clone().unwrap_or_else(|| place.name()), &place.verdict)),
        );
        flagged.sort_by_key(|(_, verdict)| verdict.action());
        Block::List(flagged.into_iter().map(|(name, verdict)| words::evidence(Text::strong(name), verdict)).collect())
    }

    fn notes(&self, assessment: &Assessment, summary: &Summary) -> impl Iterator<Item = Block> {
        let isolated = assessment
            .is_isolated()
            .then(|| format!("{} is isolated: it has no link to or from another need.", assessment.subject.need.id));
        let flagged = summary.must_update + summary.review;
        let large = summary.is_large.then(|| {
            format!("Large scope: the walk reaches {} needs, and flags {flagged} of them.", flagged + summary.no_change)
        });
        let missing = assessment
            .subject
            .change
            .missing_from(assessment.subject.before)
            .into_iter()
            .map(|old| format!("The target does not contain the old value {old}."));
        let shared = (assessment.left_to_others > 0).then(|| format!("Many needs change the same value, so other Change Documents judge {} with it; --all repeats that here.", count(assessment.left_to_others, "more item")));
        let notes: Vec<String> = missing
            .chain(isolated)
            .chain(large)
            .chain(shared)
            .chain(assessment.cycles.iter().map(|cycle| words::cycle(cycle)))
            .collect();
        notes.into_iter().map(|note| Block::Paragraph(note.into()))
    }
}

fn totals(assessment: &Assessment, summary: &Summary) -> Vec<(&'static str, Text)> {
    let number = |number: usize| Text::from(number.to_string());
    let wrong_code = assessment.code.iter().filter(|item| item.verdict.action() == Action::MustUpdate).count();
    let with = |number: Text, more: usize, what: &str| {
        if more == 0 { number } else { number.plain(format!(" ({more} {what})")) }
    };
    let mut totals = vec![
        ("Needs requiring update", number(summary.must_update)),
        ("Needs requiring review", with(number(summary.review), assessment.unlinked.len(), "more not linked")),
        ("Needs with no change needed", number(summary.no_change)),
        (
            "Code files affected",
            with(
                number(summary.code_files),
                wrong_code,
                if wrong_code == 1 { "place to update" } else { "places to update" },
            ),
        ),
        ("Total items in impact scope", number(summary.total)),
        ("Maximum traversal depth", number(assessment.max_depth as usize)),
        ("Recommendation", words::advice(&summary.advice)),
    ];
    if !assessment.places.is_empty() {
        let wrong = assessment.places.iter().filter(|place| place.verdict.action() == Action::MustUpdate).count();
        totals.insert(4, ("Other places", with(number(assessment.places.len()), wrong, "to update")));
    }
    totals
}

/// The narrowing as it was typed.
fn flags(narrowing: &Narrowing) -> String {
    let depth = narrowing.depth.map(|depth| format!("--depth {depth}"));
    let direction = narrowing.direction.map(|direction| format!("--direction {}", super::json::direction(direction)));
    let links = narrowing.skip_links.iter().map(|link| format!("--skip-link {link}"));
    let types = narrowing.skip_types.iter().map(|kind| format!("--skip-type {kind}"));
    depth.into_iter().chain(direction).chain(links).chain(types).collect::<Vec<_>>().join(" ")
}
