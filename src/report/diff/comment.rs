//! The comment on a pull request, and `diff` on a terminal: the verdict, then one line for each thing to do.

use super::DiffReport;
use crate::impact::affected_tests::{Connection, Requirement, State, TestReach, Via};
use crate::impact::breaking::ApiChange;
use crate::impact::dependents::Class;
use crate::impact::need_change::{Action, Recommendation, Verdict};
use crate::impact::need_diff::{FaultKind, NeedEdit};
use crate::impact::risk::Level;
use crate::impact::signals::Signal;
use crate::report::change::words;
use crate::report::document::{Block, Document, ListItem, Text, Tone};
use crate::report::review::{places, some};
use crate::report::{Annotation, affected_tests, risk, wording};
use crate::source::GapKind;
use crate::source::text::{collapse, count, shorten, some_of};

/// The characters of the open list, and of each folded one.
const OPEN_BUDGET: usize = 2400;
const FOLDED_BUDGET: usize = 450;
/// The characters for the names of items that must be updated and have no room for a line.
const NAMES_BUDGET: usize = 20_000;
const LONGEST_QUOTE: usize = 100;
const LONGEST_GAP: usize = 140;
const MOST_NAMED: usize = 4;
/// Names are short, and each is something that a user has to search for.
const MOST_SYMBOLS: usize = 8;

impl DiffReport<'_> {
    pub(super) fn what_to_do(&self) -> Document {
        let mut document = Document::default();
        let (faults, stale) = (self.fault_annotations(), self.stale_lines());
        document.paragraph(self.verdict_line(&faults, stale.len()));
        let (wrong, doubtful) = (self.need_lines(Action::MustUpdate), self.need_lines(Action::Review));
        let (mut signals, news): (Vec<&Signal>, Vec<&Signal>) = self
            .brief
            .signals
            .iter()
            .filter(|signal| signal.is_reliable())
            .partition(|signal| signal.calls_for_action());
        // One line stands for the same weakness all over a file.
        signals.dedup_by(|a, b| (&a.concern, &a.file, &a.subject) == (&b.concern, &b.file, &b.subject));
        let (lowered, faults): (Vec<_>, Vec<_>) =
            faults.iter().partition(|fault| fault.rule == FaultKind::SafetyLowered.id());
        let (broken, faults): (Vec<_>, Vec<_>) = faults.into_iter().partition(|fault| fault.tone == Tone::Danger);
        let results = affected_tests::annotations(self.reverse);
        let results = results.iter().filter(|result| result.rule != affected_tests::UNTESTED);
        let before_wrong = lowered.len();
        let open = lowered
            .into_iter()
            .map(annotation_line)
            .chain(wrong)
            .chain(broken.into_iter().chain(results).map(annotation_line));
        let open = open.chain(self.breaking_lines()).chain(stale).chain(signals.into_iter().map(signal_line));
        let names = |shown: usize| self.names_to_update().skip(shown.saturating_sub(before_wrong)).collect();
        document.push(within(open.map(ListItem::new).collect(), OPEN_BUDGET, &names));
        document.push(Block::Paragraph(self.stakes()));
        document.push(Block::Paragraph(self.unchecked()));

        let doubtful = doubtful.into_iter().chain(faults.into_iter().map(annotation_line)).map(ListItem::new).collect();
        let edits =
            self.edits.list.iter().filter(|edit| edit.is_significant).map(|edit| self.edit_line(edit)).collect();
        let news = news.into_iter().map(signal_line).map(ListItem::new).collect();
        let folded: [(Vec<ListItem>, _); 3] = [
            (doubtful, ["item", " to review"]),
            (edits, ["changed need", ""]),
            (news, ["new package", " to depend on"]),
        ];
        let (mut summary, mut inner) = (Vec::new(), Document::default());
        for (items, [noun, rest]) in folded.into_iter().filter(|(items, _)| !items.is_empty()) {
            let title = count(items.len(), noun) + rest;
            inner.paragraph(format!("{title}:"));
            inner.push(within(items, FOLDED_BUDGET, &|_| Vec::new()));
            summary.push(title);
        }
        document.push(Block::Details(summary.join(", ").into(), inner));
        document
    }

    fn verdict_line(&self, faults: &[Annotation], stale: usize) -> Text {
        let broken = faults.iter().filter(|fault| fault.tone == Tone::Danger).count();
        let failing = self
            .reverse
            .requirements
            .iter()
            .filter(|requirement| matches!(requirement.after, State::Regression | State::Failing))
            .count();
        let to_check = self.brief.signals.iter().filter(|signal| signal.calls_for_action()).count();
        let counts = [
            (self.missed.count(Action::MustUpdate) + broken, "thing", " to update"),
            (failing, "requirement", " failing"),
            (self.brief.breaking().count(), "breaking change", ""),
            (self.brief.callers().count() + stale, "caller", " left behind"),
            (self.missed.count(Action::Review) + faults.len() - broken + to_check, "thing", " to review"),
        ];
        let counts: Vec<String> = counts
            .iter()
            .filter(|(number, ..)| *number > 0)
            .map(|(number, noun, rest)| count(*number, noun) + rest)
            .collect();
        let verdict = match self.reverse.requirements.len() {
            _ if !counts.is_empty() => counts.join(", "),
            _ if self.changed_files == 0 && self.edits.list.is_empty() && !self.is_actionable() => {
                return Text::strong("knockon: nothing changed.").plain(" Compared ").then(self.compared()).plain(".");
            }
            at_stake @ 1.. if self.is_actionable() => format!("{} at stake", count(at_stake, "requirement")),
            _ if self.is_actionable() && self.brief.risk.level < Level::High => {
                "not everything could be read".to_owned()
            }
            _ => "nothing left behind".to_owned(),
        };
        let line =
            Text::strong(format!("knockon: {verdict}.")).plain(" ").then(risk::verdict(&self.brief.risk)).plain(".");
        match self.missed.advice.recommendation {
            Recommendation::Escalate => line.plain(" ").then(words::advice(&self.missed.advice)),
            _ => line.plain(self.test_sentence()),
        }
    }

    fn test_sentence(&self) -> String {
        let reaching = self.reverse.tests.iter().filter(|test| !matches!(test.reach, TestReach::Import)).count();
        match reaching {
            _ if !self.brief.files.iter().any(|file| file.changes_behaviour()) => String::new(),
            0 => " No test reaches the change.".to_owned(),
            1 => " 1 test file reaches the change.".to_owned(),
            many => format!(" {many} test files reach the change."),
        }
    }

    /// The disagreements and the untouched items with `action`.
    fn need_lines(&self, action: Action) -> Vec<Text> {
        let disagreements = self.missed.open_disagreements().filter(|found| found.verdict.action() == action);
        let disagreements = disagreements
            .map(|found| verdict_line(Text::strong(found.need.id.as_str()), &found.verdict, (&found.file, found.line)));
        let untouched = self.missed.open_with(action).map(|item| {
            let name = item
                .need
                .map_or_else(Text::default, |need| Text::strong(self.documents.name(need).unstyled()).plain(" "));
            verdict_line(
                name.plain(format!("(for {})", some_of(&item.targets, 2))),
                item.verdict,
                (item.file, item.line),
            )
        });
        disagreements.chain(untouched).collect()
    }

    /// A name for each of the lines that must be updated, in their order.
    fn names_to_update(&self) -> impl Iterator<Item = Text> {
        let disagreements =
            self.missed.open_disagreements().filter(|found| found.verdict.action() == Action::MustUpdate);
        let untouched = self
            .missed
            .open_with(Action::MustUpdate)
            .map(|item| item.need.map_or_else(|| Text::place(item.file, item.line), |need| self.documents.name(need)));
        disagreements.map(|found| Text::place(&found.file, found.line)).chain(untouched)
    }

    /// Those that break in the same way in one file share a line. Those with callers come first.
    fn breaking_lines(&self) -> Vec<Text> {
        let mut groups: Vec<(String, Vec<&ApiChange>)> = Vec::new();
        for change in self.brief.breaking() {
            let reason = wording::breach(change).0;
            let joins = |(known, group): &&mut (String, Vec<&ApiChange>)| {
                *known == reason
                    && group[0].file == change.file
                    && group[0].callers.is_empty()
                    && change.callers.is_empty()
            };
            match groups.iter_mut().find(joins) {
                Some((_, group)) => group.push(change),
                None => groups.push((reason, vec![change])),
            }
        }
        groups.sort_by_key(|(_, group)| (group[0].callers.is_empty(), !group[0].is_released));
        let line = |(reason, group): &(String, Vec<&ApiChange>)| {
            let symbols: Vec<Text> = group
                .iter()
                .flat_map(|change| [&change.symbol].into_iter().chain(&change.alike))
                .map(Text::code)
                .collect();
            let (first, most) = (group[0], if group[0].alike.is_empty() { MOST_SYMBOLS } else { 2 });
            let line = some(symbols.into_iter(), most)
                .plain(format!(": {reason}, "))
                .then(Text::place(&first.file, first.line))
                .plain(".");
            let line = if first.callers.is_empty() {
                line
            } else {
                line.plain(" Left behind: ").then(places(&first.callers, MOST_NAMED)).plain(".")
            };
            if group.len() == 1 { line.plain(format!(" ({})", first.fingerprint())) } else { line }
        };
        groups.iter().map(line).collect()
    }

    /// The references to what is gone that no breaking change names.
    fn stale_lines(&self) -> Vec<Text> {
        let findings = crate::report::map::left_behind(self.couplings, self.brief, false)
            .into_iter()
            .filter(|finding| finding.class == Class::MustChange);
        let line = |finding: &crate::impact::dependents::Finding| {
            let subject = &self.couplings.subjects[finding.subject];
            Text::place(&finding.file, finding.line)
                .plain(" still uses ")
                .then(Text::code(subject))
                .plain(format!(", which is gone or moved. ({})", finding.fingerprint(subject)))
        };
        findings.map(line).collect()
    }

    fn stakes(&self) -> Text {
        let mut at_stake: Vec<&Requirement> = self
            .reverse
            .requirements
            .iter()
            .filter(|requirement| !matches!(requirement.causes[0].reason, Connection::TestsRan))
            .collect();
        at_stake.sort_by_key(|requirement| (requirement.safety.is_none(), requirement.via()));
        let stakes = if at_stake.is_empty() {
            Text::default()
        } else {
            Text::from("At stake: ").then(stakes_with_ways(&at_stake)).plain(".")
        };
        match self.reverse.by_import.len() + self.reverse.requirements.len() - at_stake.len() {
            further @ 1.. if !at_stake.is_empty() => {
                stakes.plain(format!(" The tests of {further} more only import the changed files."))
            }
            _ => stakes,
        }
    }

    fn unchecked(&self) -> Text {
        // Needs are read all the same where their types had to be inferred.
        let gaps: Vec<_> = self.gaps.iter().filter(|gap| gap.kind() != GapKind::InferredConfiguration).collect();
        let Some(gap) = gaps.iter().min_by_key(|gap| !gap.hides_a_file()) else { return Text::default() };
        let more = if gaps.len() > 1 {
            format!(" And {}: `--all`.", count(gaps.len() - 1, "more gap"))
        } else {
            String::new()
        };
        let message = wording::gap(gap);
        let cause = message.split("; ").next().unwrap_or_default();
        Text::from("Not checked: ")
            .then(Text::message(&shorten(cause, LONGEST_GAP)))
            .plain(if cause.chars().count() > LONGEST_GAP { "" } else { "." })
            .then(Text::message(&more))
    }

    fn edit_line(&self, edit: &NeedEdit) -> ListItem {
        let ListItem { text, mut below } = self.edit(edit);
        below.retain(|field| field.unstyled().len() <= 2 * LONGEST_QUOTE);
        below.truncate(2);
        ListItem { text, below }
    }
}

/// The first items that fit into `budget` characters, and a count of the others.
/// `urgent` gives the names of those that must be updated, after so many were shown.
fn within(mut items: Vec<ListItem>, budget: usize, urgent: &dyn Fn(usize) -> Vec<Text>) -> Block {
    let length =
        |item: &ListItem| item.below.iter().chain([&item.text]).map(|text| text.unstyled().len()).sum::<usize>();
    let totals = items.iter().scan(0, |total, item| {
        *total += length(item);
        Some(*total)
    });
    let shown = totals.take_while(|total| *total <= budget).count().max(1);
    if let rest @ 1.. = items.len().saturating_sub(shown) {
        items.truncate(shown);
        let (line, names) = (Text::message(&format!("And {rest} more; `--all` lists them.")), urgent(shown));
        let longest = names.iter().map(|name| name.unstyled().len() + ", ".len()).max();
        items.push(ListItem::new(match longest {
            Some(longest) => {
                line.plain(" To update: ").then(some(names.into_iter(), (NAMES_BUDGET / longest).max(1))).plain(".")
            }
            None => line,
        }));
    }
    Block::List(items)
}

fn verdict_line(name: Text, verdict: &Verdict, (file, line): (&str, u32)) -> Text {
    let quote = verdict.quotes.first();
    let place =
        quote.map_or_else(|| Text::place(file, line), |quote| Text::place(&quote.evidence.file, quote.evidence.line));
    let lapsed = match &verdict.sign_off {
        Some(sign_off) if sign_off.saw_other_change => " Its sign-off was for another change.",
        Some(_) => " Its sign-off has lapsed.",
        None => "",
    };
    let said = place.plain(" ").then(name).plain(format!(": {}{lapsed}", wording::reason(&verdict.reason)));
    match quote.filter(|_| verdict.action() == Action::MustUpdate) {
        Some(quote) => words::highlighted(
            said.plain(" "),
            &shorten(&collapse(&quote.evidence.text), LONGEST_QUOTE),
            &quote.highlight,
        ),
        None => said,
    }
}

fn annotation_line(annotation: &Annotation) -> Text {
    Text::place(&annotation.file, annotation.line).plain(format!(" {}", annotation.message))
}

fn signal_line(signal: &Signal) -> Text {
    Text::place(&signal.file, signal.line).plain(format!(" {}. ({})", wording::concern(signal), signal.fingerprint()))
}

/// The first few. Neighbours that are reached in one way say so once: `R_A through open; R_B, R_C, each through close`.
fn stakes_with_ways(at_stake: &[&Requirement]) -> Text {
    let (shown, more) = at_stake.split_at(at_stake.len().min(MOST_NAMED));
    let group = |alike: &[&Requirement]| {
        let names = some(alike.iter().map(|requirement| stake(requirement)), MOST_NAMED);
        let Some((words, code)) = way_to(alike[0]) else { return names };
        names.plain(if alike.len() > 1 { ", each" } else { "" }).plain(words).then(Text::code(code))
    };
    let groups = shown.chunk_by(|a, b| way_to(a) == way_to(b)).map(group);
    let named = groups.reduce(|line, group| line.plain("; ").then(group)).unwrap_or_default();
    if more.is_empty() { named } else { named.plain(format!("; and {} more", more.len())) }
}

/// `R_PURGE (safety, no test)`.
fn stake(requirement: &Requirement) -> Text {
    let is_untested = requirement.after == State::Gap && requirement.via() < Via::Test;
    let notes: Vec<&str> =
        requirement.safety.as_ref().map(|_| "safety").into_iter().chain(is_untested.then_some("no test")).collect();
    Text::from(requirement.id.as_str()).plain(if notes.is_empty() {
        String::new()
    } else {
        format!(" ({})", notes.join(", "))
    })
}

/// The words that say how the change reaches `requirement`, and the symbol or file that follows them.
fn way_to(requirement: &Requirement) -> Option<(&'static str, &str)> {
    match &requirement.causes[0].reason {
        Connection::Code { symbol, .. } | Connection::Test { through: Some(symbol), .. } => Some((" through ", symbol)),
        Connection::Test { changed, has_chain: true, .. } => Some((" through the whole of ", changed)),
        _ => None,
    }
}
