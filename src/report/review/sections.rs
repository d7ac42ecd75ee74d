//! The sections of the brief, most urgent first.

use super::{change_label, checklist, has_row, notes};
use crate::impact::breaking::{ApiChange, BreachRule};
use crate::impact::review::{Brief, ChangedFile};
use crate::impact::risk::Level;
use crate::report::document::{Block, Document, ListItem, Text, Tone};
use crate::report::fold::Fold;
use crate::report::{risk, wording};
use crate::source::{Evidence, FileChangeKind, text};

const MOST_ROWS: usize = 20;
const MOST_PER_ROW: usize = 3;
/// These come last: many callers fit the new type as they are.
const TYPE_RULES: [BreachRule; 3] =
    [BreachRule::ParameterTypeChanged, BreachRule::ReturnTypeChanged, BreachRule::MemberTypeChanged];

fn per_row(all: bool) -> usize {
    if all { usize::MAX } else { MOST_PER_ROW }
}

/// What breaks, and what to check.
pub fn sections(brief: &Brief, document: &mut Document, all: bool) {
    let mut breaking: Vec<_> = brief.breaking().collect();
    breaking.sort_by_key(|change| (change.is_by(&TYPE_RULES), change.callers.is_empty()));
    let breaking = breaking.into_iter().map(|change| breaking_change(change, per_row(all)));
    document.section("Breaking Changes", Fold::new(MOST_ROWS, "breaking change", all).blocks(breaking, Block::List));
    document.section("Other Repositories", repositories(brief, all));
    let signals = brief.signals.iter().map(|signal| {
        let place = Text::place(&signal.file, signal.line);
        Text::strong(signal.area.label()).plain(" ").then(place).plain(format!(
            " {} ({}).",
            wording::concern(signal),
            signal.fingerprint()
        ))
    });
    document.section("Things to Check", Fold::new(MOST_ROWS, "thing", all).blocks(signals, Block::list));
}

/// What the change consists of, and what to do before it is merged.
pub fn closing_sections(brief: &Brief, document: &mut Document, all: bool) {
    let visible: Vec<Text> = brief.user_facing().filter(|change| change.rule().is_none()).map(user_facing).collect();
    document.section("User-Facing Changes", Fold::new(MOST_ROWS / 2, "change", all).blocks(visible, Block::list));

    document.section("Changed Files", files(brief, all));
    if all || brief.risk.level > Level::Low {
        document.section("Risk Factors", [risk::factor_table(&brief.risk)]);
    }
    if all || brief.risk.level > Level::Low || !brief.domains.is_empty() {
        document.section("Checklist", [checklist(brief)]);
        document.section("Rollback", [Block::list(brief.rollback.iter().map(wording::task))]);
    }
}

/// `a`, `b` and 3 more.
pub fn some(items: impl ExactSizeIterator<Item = Text>, most: usize) -> Text {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).reduce(|line, item| line.plain(", ").then(item)).unwrap_or_default();
    if more > 0 { shown.plain(format!(" and {more} more")) } else { shown }
}

/// `a.c:1`, `b.c:2` and 3 more.
pub fn places(quotes: &[Evidence], most: usize) -> Text {
    some(quotes.iter().map(|quote| Text::place(&quote.file, quote.line)), most)
}

fn breaking_change(change: &ApiChange, most: usize) -> ListItem {
    let (reason, migration) = wording::breach(change);
    let quoted = |label: &str, quote: &String| {
        let adds_something = !quote.is_empty() && (!change.symbol.ends_with(quote) || !change.after.is_empty());
        adds_something.then(|| Text::from(label).then(Text::code(quote)))
    };
    let callers = (!change.callers.is_empty()).then(|| {
        Text::toned(Tone::Danger, "Not updated:").plain(" ").then(places(&change.callers, most.saturating_mul(2)))
    });
    let alike = (!change.alike.is_empty())
        .then(|| Text::from("Likewise: ").then(some(change.alike.iter().map(Text::code), most)));
    let below =
        [alike, quoted("Before: ", &change.before), quoted("After: ", &change.after), callers, Some(migration.into())];
    ListItem {
        text: Text::code(&change.symbol)
            .plain(format!(": {reason} ("))
            .then(Text::place(&change.file, change.line))
            .plain(format!(", {})", change.fingerprint())),
        below: below.into_iter().flatten().collect(),
    }
}

fn user_facing(change: &ApiChange) -> Text {
    let what = Text::code(&change.symbol).plain(format!(": {} {} (", wording::noun(change.noun), change.verb.label()));
    what.then(Text::place(&change.file, change.line)).plain(")")
}

fn repositories(brief: &Brief, all: bool) -> Vec<Block> {
    let mut consumers: Vec<_> = brief.consumers.iter().collect();
    consumers.sort_by_key(|used| !used.breaks);
    let table = consumers.into_iter().map(|used| {
        let breaks = if used.breaks { Text::toned(Tone::Danger, "yes") } else { "no".into() };
        vec![
            (&used.provider).into(),
            (&used.consumer).into(),
            Text::code(&used.contract),
            breaks,
            places(&used.uses, per_row(all)),
        ]
    });
    let table = Fold::new(MOST_ROWS, "use", all)
        .blocks(table, |rows| Block::table(&["Provider", "Consumer", "Contract", "Breaks", "Where"], rows));
    let steps = (1..)
        .zip(&brief.deploy_order)
        .map(|(step, (name, why))| vec![step.to_string().into(), name.into(), wording::turn(*why).into()]);
    table.into_iter().chain([Block::table(&["Deploy", "Repository", "Why"], steps)]).collect()
}

/// A row for each file that can matter in production; one line for the others. With no row, the headline names them.
fn files(brief: &Brief, all: bool) -> Vec<Block> {
    let (mut main, others): (Vec<_>, Vec<_>) = brief.files.iter().partition(|file| all || has_row(file));
    if main.is_empty() {
        return Vec::new();
    }
    main.sort_by_key(|file| (!file.is_risky(), !file.changes_behaviour()));
    let names = |files: &[String]| some(files.iter().map(Text::code), if all { usize::MAX } else { 2 });
    let row = |file: &&ChangedFile| {
        let origin = if file.file.kind == FileChangeKind::Renamed {
            format!(" from {}", file.file.old_path)
        } else {
            String::new()
        };
        let second_level = match &file.indirect_consumers[..] {
            [] => Text::default(),
            few if all || few.len() == 1 => Text::from("; then ").then(names(few)),
            many => format!("; then {}", text::count(many.len(), "file")).into(),
        };
        vec![
            Text::code(file.path()),
            format!("{}{origin}", change_label(file.file.kind)).into(),
            format!("{}, {}", file.layer, file.domain).into(),
            notes(file).into(),
            names(&file.direct_consumers).then(second_level),
            names(&file.tests),
        ]
    };
    let headers = ["File", "Change", "Layer, domain", "Notes", "Consumers", "Tests"];
    let table = Fold::new(MOST_ROWS, "file", all).blocks(main.iter().map(row), |rows| Block::table(&headers, rows));
    let lead = if others.is_empty() { Text::default() } else { "Also: ".into() };
    let rest = lead.then(some(others.iter().map(|file| Text::code(file.path())), super::MOST_NAMED));
    table.into_iter().chain([Block::Paragraph(rest)]).collect()
}
