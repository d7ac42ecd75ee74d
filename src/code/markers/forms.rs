//! The spellings of markers that are read with no configuration.

use super::ids::Found;
use super::{MarkerRole, StatedScope, ids};
use crate::source::search::{Pattern, compile};

/// What a marker's text says. The role is `None` where the form does not tell.
pub type MarkerReading<'a> = (Vec<Found<'a>>, Option<MarkerRole>);

/// Where a form counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkerPosition {
    Comment,
    Code,
}

pub struct MarkerForm {
    /// Regular expressions that start with a literal, so that the search stays fast.
    pub openers: &'static [&'static str],
    pub place: MarkerPosition,
    /// Takes the opener as written and the text after it.
    pub read: for<'a> fn(&str, &'a str) -> MarkerReading<'a>,
}

pub const REFERENCE: MarkerForm = MarkerForm {
    openers: &["codelink:", "@need-ids:", "req-Id:", "req-traceability:"],
    place: MarkerPosition::Comment,
    read: |_, rest| (ids::leading(rest, true), None),
};

pub static FORMS: [MarkerForm; 12] = [
    REFERENCE,
    MarkerForm { openers: &[r"@relation ?[({]"], place: MarkerPosition::Comment, read: relation },
    MarkerForm { openers: &["lobster-trace:"], place: MarkerPosition::Comment, read: lobster_trace },
    MarkerForm {
        openers: &[r"@(?:implements|satisfies)[ \t:]", r"\\(?:implements|satisfies)[ \t:]"],
        place: MarkerPosition::Comment,
        read: |_, rest| (ids::leading(rest, false), Some(MarkerRole::Implements)),
    },
    MarkerForm {
        openers: &[
            r"@(?:tests|verifies|confirms)[ \t:]",
            r"\\(?:tests|verifies)[ \t:]",
            r"(?:Fully|Partially)Verifies[ \t:]",
            "Verifies:",
        ],
        place: MarkerPosition::Comment,
        read: |_, rest| (ids::leading(rest, false), Some(MarkerRole::Verifies)),
    },
    MarkerForm {
        openers: &[r"\.\. +[a-zA-Z_-]+ ?::", r"@need(?:\[[a-z]+\])? +[a-zA-Z_-]+:"],
        place: MarkerPosition::Comment,
        read: need_block,
    },
    MarkerForm {
        openers: &[r"@(?:[a-z_]+\.)*[cC]onfirms *\(", r"ROBOTICKS_CONFIRMS *\("],
        place: MarkerPosition::Code,
        read: |_, rest| verified(strings(rest)),
    },
    MarkerForm {
        openers: &[r"(?:fully|partially)_verifies *= *[\[(]"],
        place: MarkerPosition::Code,
        read: |_, rest| verified(strings(rest)),
    },
    MarkerForm {
        openers: &[r"RecordProperty *\(", r"record_property *\("],
        place: MarkerPosition::Code,
        read: property,
    },
    MarkerForm {
        openers: &[
            r"@(?:requirements?|req|design)[ \t:{]",
            r"\\(?:requirements?|req|design)[ \t:{]",
            "Requirements?:",
            "Implements:",
            "Satisfies:",
        ],
        place: MarkerPosition::Comment,
        read: |opener, rest| loose_tag(opener, rest, None),
    },
    MarkerForm {
        openers: &[r"@test_?case[ \t:{]", r"\\test_?case[ \t:{]"],
        place: MarkerPosition::Comment,
        read: |opener, rest| loose_tag(opener, rest, Some(MarkerRole::Verifies)),
    },
    ONE_LINE_NEED,
];

/// Last, because its opener also starts the other forms.
const ONE_LINE_NEED: MarkerForm = MarkerForm { openers: &["@"], place: MarkerPosition::Comment, read: one_line_need };

/// How far the arguments of a call, or the options of a need, are followed.
const LONGEST_MARKER: usize = 16 * 1024;

fn bounded(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_MARKER)]
}

/// The string literals up to the bracket that closes the list.
fn strings(arguments: &str) -> Vec<&str> {
    let (mut rest, mut strings) = (bounded(arguments), Vec::new());
    while let Some(at) = rest.find(['"', '\'', ')', ']', '#', '/']) {
        let (sign, after) = rest[at..].split_at(1);
        let is_comment = matches!(sign, "#" | "/");
        let end = after.split_once(if is_comment { "\n" } else { sign }).filter(|_| !matches!(sign, ")" | "]"));
        let Some((content, after)) = end else { break };
        strings.extend((!is_comment).then_some(content));
        rest = after;
    }
    strings
}

fn verified(lists: Vec<&str>) -> MarkerReading<'_> {
    (lists.into_iter().flat_map(ids::all).map(Found::certain).collect(), Some(MarkerRole::Verifies))
}

/// `RecordProperty("FullyVerifies", "A, B")`.
fn property<'a>(_: &str, arguments: &'a str) -> MarkerReading<'a> {
    match strings(arguments).split_first() {
        Some((name, values)) if ids::is_verifying_property(name) => verified(values.to_vec()),
        Some((&ids::TRACING_PROPERTY, values)) => {
            let (found, role) = verified(values.to_vec());
            (found.into_iter().map(|found| Found { has_package: true, ..found }).collect(), role)
        }
        _ => MarkerReading::default(),
    }
}

/// StrictDoc's `@relation(A, B, scope=function, role=Test)`.
fn relation<'a>(_: &str, arguments: &'a str) -> MarkerReading<'a> {
    let arguments = bounded(arguments).split_once([')', '}']).unwrap_or_default().0.split(',');
    let arguments = arguments.filter_map(|argument| {
        argument.lines().map(|line| ids::without_leader(line).trim_end()).find(|line| !line.is_empty())
    });
    let (options, names): (Vec<&str>, Vec<&str>) = arguments.partition(|argument| argument.contains('='));
    let option =
        |key: &str| options.iter().find_map(|option| Some(option.strip_prefix(key)?.trim_start_matches([' ', '='])));
    let scope = match option("scope") {
        Some("file") => StatedScope::File,
        Some("line") => StatedScope::Line,
        Some("range_start") => StatedScope::RangeStart,
        Some("range_end") => StatedScope::RangeEnd,
        _ => StatedScope::Symbol,
    };
    // Prisma has an attribute of the same name, and no scope.
    let found = names.into_iter().filter(|name| !name.contains(' ')).map(|id| Found {
        scope,
        is_tentative: option("scope").is_none() && !ids::is_id_like(id),
        ..Found::certain(id)
    });
    let verifies =
        option("role").map(str::to_lowercase).is_some_and(|role| role.contains("test") || role.contains("verif"));
    (found.collect(), verifies.then_some(MarkerRole::Verifies))
}

/// `lobster-trace: Package.Name, Package.Other@2`.
fn lobster_trace<'a>(_: &str, rest: &'a str) -> MarkerReading<'a> {
    let names = ids::all(bounded(rest).lines().next().unwrap_or_default());
    let found = names.map(|id| Found {
        has_package: true,
        is_tentative: !id.contains('.') && !ids::is_id_like(id),
        ..Found::certain(id)
    });
    (found.collect(), None)
}

/// OpenFastTrace's `[impl->dsn~name~1]`. Its `[` and `->` are too common to search for, so the revision is.
pub fn coverage_tags(text: &str) -> impl Iterator<Item = (&str, Option<MarkerRole>)> {
    const LONGEST_TAG: usize = 400;
    static TAG: Pattern =
        Pattern::new(|| compile(r"\[\s*([a-zA-Z]+)(?:~[\w.-]*~\d+)?\s*->\s*([a-zA-Z]+~\w[\w.-]*~\d+)$"));
    memchr::memchr_iter(b'~', text.as_bytes()).filter_map(|tilde| {
        let rest = text[tilde + 1..]
            .strip_prefix(|digit: char| digit.is_ascii_digit())?
            .trim_start_matches(|digit: char| digit.is_ascii_digit());
        let end = Some(text.len() - rest.len()).filter(|_| rest.trim_start().starts_with([']', '>']))?;
        let (_, [kind, id]) =
            TAG.captures(&text[text.ceil_char_boundary(end.saturating_sub(LONGEST_TAG))..end])?.extract();
        Some((id, role_of_type(kind)))
    })
}

/// A tag that people also put before tickets, criteria and the numbers of tests, so that only known IDs count.
fn loose_tag<'a>(opener: &str, rest: &'a str, role: Option<MarkerRole>) -> MarkerReading<'a> {
    // The tag may also be the first word in the title of a one-line need.
    let (mut found, role_of_need) =
        if opener.starts_with('@') { one_line_need(opener, rest) } else { MarkerReading::default() };
    let role = role.or(role_of_need.filter(|_| found.len() > 1));
    found.extend(ids::leading(rest, false).into_iter().map(|found| Found::tentative(found.id)));
    (found, role)
}

/// The words that may be IDs and open an item of a list, as in `- ID: title`, each with what leads up to it on its line.
pub fn list_items(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const LONGEST_LEAD: usize = 80;
    memchr::memchr3_iter(b'-', b'*', b'+', text.as_bytes()).filter_map(|bullet| {
        let (id, rest) = ids::split_id(text[bullet + 1..].strip_prefix(' ')?.trim_start_matches([' ', '`', '*']))?;
        let rest = rest.trim_start_matches([' ', '`', '*']);
        let is_alone = rest.is_empty() || rest.starts_with([':', '\n', '(', '-', '–', '—']);
        if !(ids::is_id_like(id) || is_alone && id.contains(['_', '-'])) {
            return None;
        }
        let lead = text[text.ceil_char_boundary(bullet.saturating_sub(LONGEST_LEAD))..=bullet].rsplit('\n').next()?;
        ids::without_leader(lead.trim_start_matches([' ', '\t', '\'']))
            .trim_end_matches('+')
            .is_empty()
            .then_some((id, lead))
    })
}

fn role_of_type(need_type: &str) -> Option<MarkerRole> {
    need_type.contains("test").then_some(MarkerRole::Verifies)
}

/// A need that is defined here is tentative: it exists only if a page pulls it in.
fn defined(id: &str) -> Found<'_> {
    Found::tentative(id)
}

/// `@title, ID, type, [A, B]`.
fn one_line_need<'a>(_: &str, rest: &'a str) -> MarkerReading<'a> {
    const LONGEST_LINE: usize = 1024;
    let line = rest[..rest.floor_char_boundary(LONGEST_LINE)]
        .lines()
        .next()
        .unwrap_or_default()
        .trim_end_matches([' ', '*', '/', '"']);
    let Some((title_end, _)) = line.match_indices(',').find(|(at, _)| !line[..*at].ends_with('\\')) else {
        return MarkerReading::default();
    };
    let mut fields = line[title_end + 1..].splitn(3, ',').map(str::trim);
    let Some(id) = fields.next().filter(|id| ids::is_id_like(id)) else { return MarkerReading::default() };
    let need_type = fields.next().unwrap_or_default();
    let links = fields.next().and_then(|links| links.strip_prefix('[')?.rsplit_once(']')).unwrap_or_default().0;
    (std::iter::once(defined(id)).chain(ids::all(links).map(Found::certain)).collect(), role_of_type(need_type))
}

/// A directive in a docstring or an `@rst` block, or an `@need` block: its ID and what its options link to.
fn need_block<'a>(opener: &str, rest: &'a str) -> MarkerReading<'a> {
    const LINK_OPTIONS: [&str; 6] = ["links", "implements", "satisfies", "verifies", "tests", "fulfils"];
    let (mut found, mut option) = (Vec::new(), "");
    let lines = bounded(rest).lines().skip(1).map(ids::without_leader);
    for line in lines.take_while(|line| !line.trim_end().is_empty() && !line.starts_with(['@', '.', '"', '\''])) {
        let value;
        (option, value) = line.strip_prefix(':').and_then(|line| line.split_once(':')).unwrap_or((option, line));
        match option {
            "id" => found.extend(ids::all(value).next().map(defined)),
            "" | "tags" | "status" => {}
            // Any other option may be a link type of the project.
            _ => found.extend(
                ids::all(value)
                    .filter(|id| ids::is_id_like(id))
                    .map(|id| Found { is_tentative: !LINK_OPTIONS.contains(&option), ..Found::certain(id) }),
            ),
        }
        if !line.trim_end().ends_with(',') && !value.trim().is_empty() {
            option = "";
        }
    }
    (found, role_of_type(opener))
}
