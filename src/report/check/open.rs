//! The verdict of `check`, and what is open: on one screen, and in full.

use super::{CheckReport, Suspect, when};
use crate::analysis::check::RecordedSignOff;
use crate::code::junit::TestOutcome;
use crate::impact::affected_tests::{Coverage, TestRun};
use crate::impact::need_change::Action;
use crate::impact::need_change::ties::Disagreement;
use crate::impact::need_diff::Fault;
use crate::report::change::words;
use crate::report::document::{Block, Document, ListItem, Style, Text, Tone};
use crate::report::fold::Fold;
use crate::report::{findings, wording};
use crate::source::text::{count, shorten, some_of};

/// Without `--all`, a list stops here and counts the rest.
const MOST_ITEMS: usize = 30;
/// The entries on a terminal, which the lists share.
const SCREEN: usize = 10;
const WIDTH: usize = 110;

impl CheckReport<'_> {
    pub(super) fn verdict_line(&self) -> Text {
        let [wrong, to_review] =
            [Action::MustUpdate, Action::Review].map(|action| self.open().filter(|open| *open == action).count());
        let counts = [(wrong, "must update"), (self.failing().count(), "failing"), (to_review, "to review")];
        let open: Vec<String> =
            counts.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}")).collect();
        match counts.iter().position(|(number, _)| *number > 0) {
            None if self.gaps.is_empty() => Text::toned(Tone::Good, "Nothing is open."),
            None => Text::toned(Tone::Warning, "Nothing is known to be open")
                .plain(format!(", with {}.", count(self.gaps.len(), "gap"))),
            Some(worst) => Text::toned(if worst < 2 { Tone::Danger } else { Tone::Warning }, "Open")
                .plain(format!(": {}.", open.join(", "))),
        }
    }

    fn scope(&self) -> String {
        let history = self.history.map(|history| {
            let commits = count(history.steps.iter().filter(|step| step.commit.is_some()).count(), "commit");
            format!(", {commits} since {}", history.baseline.as_ref().map_or("the start", |baseline| &baseline.name))
        });
        count(self.coverage.len(), "need") + &history.unwrap_or_default()
    }

    pub(super) fn facts(&self) -> Vec<(&'static str, Text)> {
        let mut facts = vec![("Verdict", self.verdict_line()), ("Checked", self.scope().into())];
        if let Some(history) = self.history {
            let is_edited = history.steps.last().is_some_and(|step| step.commit.is_none());
            facts.push((
                "Commit",
                Text::code(&*history.head).plain(if is_edited { ", with uncommitted changes" } else { "" }),
            ));
            facts.extend(history.baseline.as_ref().map(|baseline| ("Baseline", Text::code(&*baseline.commit))));
        }
        facts.push(("Date", self.audit.suspects.date.as_str().into()));
        facts
    }

    pub(super) fn open_sections(&self, document: &mut Document, all: bool) {
        let fold = |noun| Fold::new(MOST_ITEMS, noun, all);
        let drift = self
            .disagreements
            .iter()
            .map(|found| words::evidence(Text::strong(found.need.id.as_str()), &found.verdict));
        document.section("Needs That Disagree with the Code", fold("item").blocks(drift, Block::List));
        document.section(
            "Failing Tests",
            fold("need").blocks(Vec::from_iter(self.failing().map(failing_line)), Block::list),
        );
        let entry = |group: Vec<Suspect>| {
            let mut below = Vec::new();
            let mut by_edits: Vec<&Suspect> = group.iter().collect();
            by_edits.sort_by_key(|suspect| std::cmp::Reverse(suspect.edits.steps.len()));
            for same in by_edits.chunk_by(|a, b| std::ptr::eq(a.edits, b.edits)) {
                below.extend(same[0].edits.fields.iter().map(findings::field_edit));
                let (shown, more) = same.split_at(if all { same.len() } else { same.len().min(MOST_ITEMS / 3) });
                below.extend(shown.iter().map(|suspect| suspect_line(suspect)));
                below.extend(
                    (!more.is_empty()).then(|| Text::message(&format!("And {} more; `--all` lists them.", more.len()))),
                );
            }
            ListItem { text: self.target_line(&group[0]), below }
        };
        document
            .section("Suspect Links", fold("edited need").blocks(self.suspects().into_iter().map(entry), Block::List));
        document.section("Faults", fold("fault").blocks(self.faults.iter().map(fault_line), Block::list));
        document.section(
            "Sign-offs to Renew",
            fold("sign-off").blocks(Vec::from_iter(self.to_renew().map(lapsed_line)), Block::list),
        );
    }

    fn target_line(&self, suspect: &Suspect) -> Text {
        let (when, name) = (when(suspect.step()), self.audit.suspects.name(suspect.target).unstyled());
        Text::strong(name).plain(format!(" {} ({when})", shorten(&suspect.target.title, 50)))
    }

    pub(super) fn one_screen(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(self.verdict_line().plain(format!(" Checked {}.", self.scope())));
        let groups = self.suspects();
        let suspects = groups.iter().map(|group| {
            let name = |suspect: &Suspect| {
                if suspect.verdict.action() == Action::MustUpdate {
                    format!("{} (must update)", suspect.name)
                } else {
                    suspect.name.clone()
                }
            };
            let edit = group[0]
                .edits
                .fields
                .iter()
                .min_by_key(|field| field.name != "content")
                .map(|field| cut(findings::field_edit(field)));
            let names = cut(some_of(&Vec::from_iter(group.iter().map(name)), 3).into());
            ListItem { text: self.target_line(&group[0]), below: edit.into_iter().chain([names]).collect() }
        });
        let drift = self.disagreements.iter().filter(|found| found.verdict.is_open()).map(drift_line);
        let lines = |lines: &mut dyn Iterator<Item = Text>| Vec::from_iter(lines.map(ListItem::new));
        let mut lists: Vec<(String, Vec<ListItem>, usize)> = [
            ("Needs that disagree with the code".into(), lines(&mut { drift })),
            ("Failing tests".into(), lines(&mut self.failing().map(failing_line))),
            (
                format!("{}, by edited need", count(groups.iter().map(Vec::len).sum(), "suspect link")),
                suspects.collect(),
            ),
            ("Faults".into(), lines(&mut self.faults.iter().map(fault_line))),
            ("Sign-offs to renew".into(), lines(&mut self.to_renew().map(lapsed_line))),
            ("Gaps".into(), lines(&mut self.gaps.iter().map(|gap| cut(Text::message(&wording::gap(gap)))))),
        ]
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(title, items)| (title, items, 0))
        .collect();
        // The lists take turns, so that a long one hides no other.
        let mut room = SCREEN;
        for _ in 0..SCREEN {
            for (_, items, shown) in lists.iter_mut().filter(|(_, items, shown)| *shown < items.len()) {
                let cost = 1 + items[*shown].below.len() / 2;
                if *shown == 0 || cost <= room {
                    (*shown, room) = (*shown + 1, room.saturating_sub(cost));
                }
            }
        }
        for (title, mut items, shown) in lists {
            let title = if items.len() > shown { format!("{title} ({shown} of {})", items.len()) } else { title };
            items.truncate(shown);
            document.push(Block::Rows(Text::strong(title), items));
        }
        document.paragraph(self.coverage_line().then(Text::message("  Everything: `--all`.")));
        document
    }
}

/// The start of `text`, as far as one line of a terminal goes.
fn cut(mut text: Text) -> Text {
    let mut room = WIDTH;
    text.0.retain_mut(|run| {
        let fits = room > 0;
        let length = run.text.chars().count();
        // An edit says more than the words that lead up to it.
        run.text = shorten(&run.text, if run.style == Style::Deleted { room.min(WIDTH / 3) } else { room });
        room = room.saturating_sub(length.min(run.text.chars().count()));
        fits
    });
    text
}

fn suspect_line(suspect: &Suspect) -> Text {
    let line = words::action(suspect.verdict).plain(" ").then(Text::code(&suspect.name)).plain(" · ");
    match suspect.verdict.quotes.first().filter(|_| suspect.verdict.action() == Action::MustUpdate) {
        Some(quote) => line.then(words::quote(quote)),
        None => line.then(Text::place(suspect.file, suspect.line)),
    }
}

fn drift_line(found: &Disagreement) -> Text {
    let name = found.symbol.as_deref().unwrap_or("the code");
    Text::toned(words::tone(found.verdict.action()), found.need.id.as_str())
        .plain(format!(" states {}, {name} is {}  ", found.stated, found.actual))
        .then(Text::place(&found.file, found.line))
}

fn fault_line(fault: &Fault) -> Text {
    Text::place(fault.file, fault.line).plain(format!(" {}", wording::fault(fault)))
}

fn failing_line(row: &Coverage) -> Text {
    let failed = |run: &&TestRun| run.outcome == Some(TestOutcome::Failed);
    Text::toned(Tone::Danger, row.need.id.as_str())
        .plain(" ")
        .then(Text::code(some_of(&Vec::from_iter(row.tests.iter().filter(failed).map(|run| &run.name)), 3)))
}

pub(super) fn lapsed_line(RecordedSignOff { item, target, by, date, .. }: &RecordedSignOff) -> Text {
    Text::code(item).plain(format!(" was signed off by {by} on {date:.10}, and {target} has changed since."))
}
