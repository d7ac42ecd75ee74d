//! The notes and warnings that go to standard error, and the answers of `ack`, `gate` and `signoff`.

use crate::analysis::record::{Answer, Deed};
use crate::analysis::{Notice, Work};
use crate::impact::need_change::target::MatchedBy;
use crate::needs::{Name, NeedSet, ProjectSummary};
use crate::project::Pharaoh;
use crate::record::dismissal::Dismissal;
use crate::record::fingerprint_v2::Expectation;
use crate::record::lines::RecordLine;
use crate::record::session::{FILE, Standing};
use crate::source::text;
use crate::syntax::value::Unwritable;

/// How many names a line of the summary lists.
const NAMES_SHOWN: usize = 12;

/// The text of a notice, with no label before it.
pub fn notice(notice: &Notice) -> String {
    match notice {
        Notice::Started(work) => String::from(match work {
            Work::ReadingNeeds => "reading needs",
            Work::ReadingSides => "reading both sides",
            Work::ComparingNeeds => "comparing needs",
            Work::FollowingLinks => "following links and markers",
            Work::ReadingCode => "reading the code",
            Work::FollowingCode => "following the code",
            Work::Tracing => "tracing references and history",
        }),
        Notice::NeedsRead(set, pharaoh) => summary(set, pharaoh),
        Notice::Resolved { query, need, matched } => {
            let part = match matched {
                MatchedBy::IdInOtherCase => "ID, ignoring case",
                MatchedBy::Title => "title",
                MatchedBy::PartOfTitle => "part of the title",
                MatchedBy::Content => "content",
                MatchedBy::Line => "what stands on that line",
            };
            format!("Resolved \"{query}\" to {} ({}) by {part}", need.id, need.title)
        }
        Notice::BaseFromCi(base) => format!("Base: {base}, from the CI environment"),
        Notice::OldValueAbsent { need, value } => {
            format!("{} does not contain the old value {value}; check the value and the target", need.id)
        }
        Notice::UnknownName { flag, name, known } => {
            format!("{flag} {name} matches nothing; the needs use: {}", text::some_of(known, 30))
        }
        Notice::LargeScope { need, reached } => {
            format!("large scope: the walk from {} reaches {reached} needs", need.id)
        }
        Notice::NotPatched(line, why) => {
            let why = match why {
                Unwritable::Derived => "it does not state the old value itself",
                Unwritable::Notation => "the value is an expression, in words or a part of a name",
                Unwritable::Fraction => "the new value is not exact in its unit and type",
                Unwritable::Elsewhere => "the file has the text in another place or encoding",
            };
            format!("{}:{}: not in the patch, because {why}; edit it by hand", line.file, line.line)
        }
        Notice::PatchedElsewhere(file) => {
            format!("{file}: not in the patch, because it belongs to another repository; run knockon there")
        }
        Notice::EmptyPatch => "the patch is empty: no line that must be updated can be given a new value".into(),
        Notice::UbcFailed(error) => format!("{error:#}; reading the sources instead"),
        Notice::UbcCannotReadCommits => "ubc cannot read a commit, so both sides are read from their sources".into(),
        Notice::SessionSetAside(error) => error.to_string(),
        Notice::NotRecorded(error) => format!("the analysis was not recorded: {error:#}"),
    }
}

/// The line that `ack`, `gate` or `signoff` prints for one need.
pub fn answer(Answer { id, passed, deed }: &Answer) -> String {
    let label = if *passed { "Tip" } else { "Blocked" };
    match deed {
        Deed::Acknowledged => format!("Acknowledged {id} in {FILE}."),
        Deed::Dismissed { by } => format!("Dismissed {id} as {by}. Commit {}.", Dismissal::FILE),
        Deed::SignedOff { target, by } => {
            format!("Signed off {id} for {target} as {by}. Commit {}.", crate::record::signoff::FILE)
        }
        Deed::Linked { place, by } => format!("Linked {id} to {place} as {by}. Commit {}.", crate::record::link::FILE),
        Deed::Outdated { typed, proposal } => {
            let proposal = match proposal {
                Some(Expectation::Values { changes, .. }) => {
                    let changes = Vec::from_iter(changes.iter().map(|[old, new]| format!("{old} -> {new}")));
                    format!(", to something other than the analysed proposal ({})", changes.join(", "))
                }
                Some(Expectation::Removal) => ", while the analysed proposal was to remove it".to_owned(),
                None => String::new(),
            };
            format!(
                "{label}: {id} has been edited since it was analysed{proposal}. Run `knockon diff` or `knockon change {typed}`, then `knockon ack {id}`."
            )
        }
        Deed::Checked { standing: Standing::Acknowledged, .. } => format!("{id} is analysed and acknowledged."),
        Deed::Checked { standing: Standing::Analysed, .. } => format!(
            "{label}: changes.{id}.acknowledged is false in {FILE}. Read the analysis, then run `knockon ack {id}`."
        ),
        Deed::Checked { standing: Standing::NotAnalysed, typed } => format!(
            "{label}: {FILE} has no changes.{id}.change_analysis, and changes.{id}.acknowledged is not set. Run `knockon change {typed}`, then `knockon ack {id}`."
        ),
    }
}

fn summary(set: &NeedSet, pharaoh: &Pharaoh) -> String {
    let mut lines = Vec::new();
    match &set.projects[..] {
        projects if projects.len() <= 3 => lines.extend(projects.iter().flat_map(describe)),
        projects => {
            let names: Vec<&str> = projects.iter().map(|project| project.name.as_str()).collect();
            lines.push(format!("Projects: {} (`knockon needs` describes each)", text::some_of(&names, NAMES_SHOWN)));
        }
    }
    let external = set.needs.iter().filter(|need| need.is_external).count();
    let beside = if external == 0 { String::new() } else { format!(" (and {external} external)") };
    lines.push(format!("Needs found: {}{beside}", set.needs.len() - external));
    let codelinks = match pharaoh.codelinks {
        Some(false) => "disabled",
        None if !set.projects.iter().any(|project| project.has_codelinks) => {
            "not configured (markers are still searched for)"
        }
        _ => "enabled",
    };
    lines.push(format!("Codelinks: {codelinks}"));
    lines.push(format!("Strictness: {}", if pharaoh.enforcing { "enforcing" } else { "advisory" }));
    lines.join("\n")
}

fn describe(project: &ProjectSummary) -> [String; 4] {
    let folder =
        project.source_folder.as_ref().filter(|folder| !folder.is_empty()).map(|folder| format!(" ({folder})"));
    let list = |names: &[Name]| text::some_of(names, NAMES_SHOWN) + if project.inferred { " (inferred)" } else { "" };
    [
        format!("Project: {}{}", project.name, folder.unwrap_or_default()),
        format!("Types: {}", list(&project.types)),
        format!("Links: {}", list(&project.link_types)),
        format!("Data source: {}", project.data_source),
    ]
}
