//! The spellings of markers that are read with no configuration.

use super::ids::Found;
use super::{MarkerRole, ids};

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

pub static FORMS: [MarkerForm; 8] = [
    REFERENCE,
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
        _ => MarkerReading::default(),
    }
}

fn role_of_type(need_type: &str) -> Option<MarkerRole> {
    need_type.contains("test").then_some(MarkerRole::Verifies)
}

/// A need that is defined here is tentative: it exists only if a page pulls it in.
fn defined(id: &str) -> Found<'_> {
    Found { id, is_tentative: true }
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
                    .map(|id| Found { id, is_tentative: !LINK_OPTIONS.contains(&option) }),
            ),
        }
        if !line.trim_end().ends_with(',') && !value.trim().is_empty() {
            option = "";
        }
    }
    (found, role_of_type(opener))
}
