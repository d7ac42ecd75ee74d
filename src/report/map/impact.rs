//! History and ownership, and what the findings mean for the database, the API, authorisation and the tests.

use std::collections::BTreeSet;

use super::findings::ids;
use crate::impact::dependents::{Activity, Class, Finding, FindingKind, Map};
use crate::report::document::{Block, Document, Text};
use crate::report::fold::Fold;
use crate::report::wording;
use crate::source::text::{count, some_of};
use crate::syntax::Layer;

const MOST_ROWS: usize = 6;

pub(super) fn history(map: &Map, document: &mut Document, all: bool) {
    let note = match &map.commits_read {
        _ if map.homes().is_empty() => Text::default(),
        Ok(commits) => format!("From the last {}, without sweeping ones:", count(*commits, "commit")).into(),
        Err(why) => format!("History is unusable: {}.", wording::unusable(why)).into(),
    };
    let (files, more) = Fold::new(MOST_ROWS, "file", all).split(map.activity.iter().map(activity));
    let reviewers = map.facts.owners.among(&map.files_to_edit()).reviewers();
    let rows = reviewers.iter().map(|reviewer| {
        vec![Text::code(&reviewer.name), reviewer.basis.label().into(), some_of(&reviewer.files, 2).into()]
    });
    let (rows, more_rows) = Fold::new(MOST_ROWS, "reviewer", all).split(rows);
    let table = Block::table(&["Who should review", "From", "Files"], rows);
    document.section("History and ownership", [Block::Paragraph(note), Block::list(files), more, table, more_rows]);
}

fn activity(activity: &Activity) -> Text {
    let Some(days) = activity.days_since_change else { return Text::code(&activity.file).plain(": no commit.") };
    let committers: Vec<String> =
        activity.committers.iter().map(|(name, commits)| format!("{name} ({commits})")).collect();
    let together = activity.companions.iter().map(|other| format!("{} ({} of {})", other.file, other.shared, other.of));
    let mut line = format!(
        ": {}, {} in 90 days, the last {} ago",
        count(activity.commits, "commit"),
        activity.recent_commits,
        count(days as usize, "day")
    );
    for (lead, items) in [("; by", committers), (". It changes with", together.collect())] {
        if !items.is_empty() {
            line += &format!("{lead} {}", some_of(&items, 3));
        }
    }
    Text::code(&activity.file).plain(line + ".")
}

pub(super) fn areas(map: &Map, document: &mut Document) {
    let line = |what: &str, is_of_area: &dyn Fn(&Finding) -> bool| {
        let found: Vec<&Finding> = map.findings.iter().filter(|finding| is_of_area(finding)).collect();
        let files = Vec::from_iter(found.iter().map(|finding| &finding.file).collect::<BTreeSet<_>>());
        let ids = ids(found.iter().map(|finding| finding.number), 4);
        (!found.is_empty()).then(|| format!("{what}: {} ({ids}).", some_of(&files, 3)))
    };
    let is_live = |finding: &Finding| {
        finding.class <= Class::LikelyAffected && finding.layer.is_product() && finding.kind < FindingKind::History
    };
    let of_kind =
        |what, kind| line(what, &|finding| is_live(finding) && finding.kind == kind && !finding.is_migration());
    let migrations =
        line("Earlier migrations name it, so add a new one", &|finding| is_live(finding) && finding.is_migration());
    let handlers = line("API code reached", &|finding| {
        is_live(finding) && finding.layer == Layer::Api && !finding.kind.is_contract()
    });
    let api = [
        of_kind("Routes", FindingKind::Route),
        of_kind("Fields and schemas", FindingKind::Serialised),
        of_kind("Events and jobs", FindingKind::Event),
        handlers,
    ];
    let tests = map.tests();
    let test_lines = [
        (!tests.is_empty()).then(|| format!("Run: {}.", some_of(&tests, 5))),
        line("Update", &|finding| {
            finding.needs_edit() && (finding.layer == Layer::Tests || finding.kind == FindingKind::Fixture)
        }),
        line("Missing, since no test imports the file", &|finding| finding.kind == FindingKind::MissingTest),
    ];
    let mut section = |title, lines: &[Option<String>]| document.section(title, [Block::list(lines.iter().flatten())]);
    section("Database impact", &[of_kind("Queries and columns", FindingKind::Sql), migrations]);
    section("API impact", &api);
    section("Authorisation impact", &[of_kind("Rules that name it", FindingKind::Permission)]);
    section("Test impact", &test_lines);
}
