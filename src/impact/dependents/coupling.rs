//! What kind of hidden coupling a mention is, and how sure that is.

use std::sync::LazyLock;

use regex::Regex;

use super::{Confidence, FindingKind};
use crate::source::path;
use crate::source::search::{Pattern, compile};
use crate::syntax::{FileRole, Layer};
use crate::workspace::references::{
    Medium, Nearness, Reference, Subject, SubjectForm, TextMention, WordFit, is_comparison,
};

static SQL: Pattern = Pattern::new(|| {
    let statement = r"\bselect\s.*\bfrom\s | \binsert\s+into\s | \bupdate\s+\S+\s+set\s | \bdelete\s+from\s
        | \b(?:alter|create)\s+(?:table|index|view|type)\s | \b(?:where|and)\s+[\w.]+\s*(?:[=<>]|in\s*\(|is\s+n)";
    compile(&format!("(?sx-u){}", statement.replace(r"\S", "[!-~]").replace(".*", "(?u:.*)")))
});

/// What stands near a mention of each kind, in lower case. The first kind that fits is taken.
static CUES: LazyLock<[(FindingKind, Regex); 5]> = LazyLock::new(|| {
    [
        (FindingKind::Permission, r"permission|has_?perm|authori[sz]|polic(?:y|ies)|rbac|\b(?:acl|perms?|roles?|scopes|grants?)(?:\b|_)|has_?role|\bcan[_(]"),
        (FindingKind::Event, r"event|emit|publish|subscri|dispatch|queue|topic|listen|webhook|celery|kafka|cron|\.on\(|(?:\b|_)(?:jobs?|tasks?)(?:\b|_)"),
        (FindingKind::Sql, r"db_column|db_table|tablename|column\(|add_?field|rename_?field|order_by\(|\.where\("),
        (FindingKind::Configuration, r"environ|getenv|\benv\b|config|settings|feature_?flag|\bflags?\b|getproperty|@value\("),
        (FindingKind::Serialised, r"json|serial|serde|schema|payload|to_?dict|\bdto|marshal|\bfields\b"),
    ]
    .map(|(kind, cues)| (kind, compile(&format!("(?-u){cues}"))))
});

pub(super) fn kind(reference: &Reference, mention: &TextMention) -> FindingKind {
    let (file, before, after) = (&reference.quote.file, &mention.before, &mention.after);
    let cue = |text: &str| CUES.iter().find(|(_, cues)| cues.is_match(text)).map(|(kind, _)| *kind);
    let by_heading = || mention.headings.lines().take(3).find_map(cue);
    let by_path = || cue(&file.to_lowercase().replace('.', "/")).filter(|kind| *kind <= FindingKind::Permission);
    let is_key = after.trim_start_matches(['"', '\'']).starts_with([':', ']'])
        || before.trim_end_matches(['"', '\'']).ends_with(".get(");
    let is_sample = ["fixture", "snapshot", "seed", ".snap", "golden"].iter().any(|word| file.contains(word));
    // A program in a language that we do not parse is judged by its line.
    let is_program = FileRole::of(file).is_source_code() && path::extension(file) != "sql";
    let string = if mention.medium == Medium::Text { &format!("{before}x{after}") } else { &mention.string };
    match mention.medium {
        Medium::Comment => FindingKind::Documentation,
        Medium::Text if is_sample || reference.is_test && !is_program => FindingKind::Fixture,
        Medium::Text if !is_program => match FileRole::of(file).layer() {
            _ if path::extension(file) == "sql" => FindingKind::Sql,
            Layer::Documentation => FindingKind::Documentation,
            Layer::Api => FindingKind::Serialised,
            Layer::Ui => FindingKind::RawString,
            _ if file.contains("schema") => FindingKind::Serialised,
            _ => by_path()
                .or(cue(before).or_else(by_heading).filter(|kind| *kind <= FindingKind::Permission))
                .unwrap_or(FindingKind::Configuration),
        },
        _ if SQL.is_match(string) => FindingKind::Sql,
        _ if reference.span.text().starts_with('/') => FindingKind::Route,
        Medium::String if is_sentence(mention) => FindingKind::Documentation,
        _ if is_sample || path::file_name(file) == "conftest.py" => FindingKind::Fixture,
        Medium::String | Medium::Text if is_comparison(before, after) => by_heading()
            .or_else(by_path)
            .filter(|kind| *kind == FindingKind::Permission)
            .unwrap_or(FindingKind::Comparison),
        _ => cue(before).or_else(by_heading).or_else(by_path).unwrap_or(match mention.medium {
            _ if is_key => FindingKind::Serialised,
            Medium::Code if before.ends_with('.') || after.starts_with('?') => FindingKind::Serialised,
            _ => FindingKind::RawString,
        }),
    }
}

/// A message or the title of a test.
fn is_sentence(mention: &TextMention) -> bool {
    let is_title = ["describe(", "it(", "test("].iter().any(|call| mention.before.trim_start().starts_with(call));
    is_title || mention.fit != WordFit::Whole && mention.string.split_whitespace().count() > 2
}

/// `None` for a match that says nothing.
pub(super) fn confidence(
    reference: &Reference,
    mention: &TextMention,
    subject: &Subject,
    kind: FindingKind,
) -> Option<Confidence> {
    let is_prose = kind == FindingKind::Documentation;
    let names_data = mention.is_value || subject.is_data();
    if mention.tie == Nearness::Qualified && mention.fit != WordFit::Part {
        return Some(if mention.medium == Medium::Comment { Confidence::Medium } else { Confidence::High });
    }
    // `order_total` beside a class `OrderTotal` is a variable, and a test is named after what it tests.
    let is_mere_name =
        mention.medium == Medium::Code && !(names_data || mention.is_exact && mention.fit != WordFit::Part);
    let is_vague = mention.fit == WordFit::Part
        && (is_prose
            || reference.is_test && mention.medium == Medium::Code
            || !names_data && !matches!(kind, FindingKind::Event | FindingKind::Permission));
    if is_mere_name || is_vague || is_prose && !mention.is_exact && !names_data {
        return None;
    }
    if mention.is_distinctive {
        Some(of_distinctive(mention, subject, kind))
            .filter(|sure| *sure < Confidence::Low || names_data || mention.is_exact)
    } else {
        of_common(mention, subject, kind, is_prose)
    }
}

/// A spelling such as `pending_review` speaks for itself.
fn of_distinctive(mention: &TextMention, subject: &Subject, kind: FindingKind) -> Confidence {
    let is_shared = !subject.namesakes.is_empty() && mention.tie < Nearness::Near && !mention.is_value;
    let names_data = mention.is_value || subject.is_data();
    match mention.fit {
        WordFit::Whole if is_shared && names_data && kind != FindingKind::Documentation => Confidence::Medium,
        WordFit::Whole | WordFit::Word if is_shared => Confidence::Low,
        WordFit::Part
            if kind.is_contract()
                && names_data
                && (mention.medium != Medium::Code || kind == FindingKind::Configuration) =>
        {
            Confidence::Medium
        }
        WordFit::Part => Confidence::Low,
        _ if mention.medium == Medium::Code && subject.form == SubjectForm::Literal && mention.is_exact => {
            Confidence::Medium
        }
        _ if mention.medium == Medium::Code && !(kind.is_contract() && names_data) => Confidence::Low,
        _ if mention.is_exact && matches!(mention.medium, Medium::String | Medium::Text) => Confidence::High,
        _ if mention.is_exact || names_data || kind == FindingKind::Event || kind == FindingKind::Configuration => {
            Confidence::Medium
        }
        _ => Confidence::Low,
    }
}

/// A word such as `pending` counts only as a whole value, and only with the subject's own words around it.
fn of_common(mention: &TextMention, subject: &Subject, kind: FindingKind, is_prose: bool) -> Option<Confidence> {
    let is_near = mention.tie == Nearness::Near;
    let is_own_spelling = mention.is_exact && (mention.is_value || subject.is_data() && subject.values.is_empty());
    let is_column = kind == FindingKind::Sql
        && mention.fit == WordFit::Word
        && subject.values.iter().all(|value| *value == subject.name);
    match mention.fit {
        _ if mention.medium == Medium::Comment => None,
        _ if mention.medium == Medium::Code => {
            // Typed text may be a name that no outline has, such as a parameter.
            let is_typed = subject.file.is_none() && subject.label == subject.name && mention.is_exact;
            let is_variable = is_near && kind == FindingKind::Configuration && mention.before.contains("env");
            (is_typed && mention.fit != WordFit::Part || is_variable).then_some(Confidence::Low)
        }
        WordFit::Whole if is_own_spelling && is_near && mention.is_value => Some(Confidence::High),
        WordFit::Whole if is_own_spelling && (is_near || mention.tie == Nearness::File && mention.is_value) => {
            Some(Confidence::Medium)
        }
        WordFit::Whole
            if is_near && (subject.is_data() || is_prose && mention.is_exact) && subject.namesakes.is_empty() =>
        {
            Some(Confidence::Medium)
        }
        WordFit::Whole => (mention.is_exact || is_near).then_some(Confidence::Low),
        _ if is_prose || !(mention.is_value || subject.is_data()) => None,
        _ if is_near && kind.is_contract() && (is_column && is_own_spelling || mention.is_value) => {
            Some(Confidence::Medium)
        }
        _ => (kind.is_contract() && (mention.is_value || is_column)).then_some(Confidence::Low),
    }
}
