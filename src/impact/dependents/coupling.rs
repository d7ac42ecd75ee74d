//! What kind of hidden coupling a mention is, and how sure that is.

use std::sync::LazyLock;

use regex::Regex;

use super::{Confidence, Kind, Layer};
use crate::code::paths;
use crate::source::path;
use crate::source::search::{Pattern, compile};
use crate::workspace::references::{Fit, Form, Medium, Mention, Reference, Subject, Tie, is_comparison};

static SQL: Pattern = Pattern::new(|| {
    let statement = r"\bselect\s.*\bfrom\s | \binsert\s+into\s | \bupdate\s+\S+\s+set\s | \bdelete\s+from\s
        | \b(?:alter|create)\s+(?:table|index|view|type)\s | \b(?:where|and)\s+[\w.]+\s*(?:[=<>]|in\s*\(|is\s+n)";
    compile(&format!("(?sx-u){}", statement.replace(r"\S", "[!-~]").replace(".*", "(?u:.*)")))
});

/// What stands near a mention of each kind, in lower case. The first kind that fits is taken.
static CUES: LazyLock<[(Kind, Regex); 5]> = LazyLock::new(|| {
    [
        (Kind::Permission, r"permission|has_?perm|authori[sz]|polic(?:y|ies)|rbac|\b(?:acl|perms?|roles?|scopes|grants?)(?:\b|_)|has_?role|\bcan[_(]"),
        (Kind::Event, r"event|emit|publish|subscri|dispatch|queue|topic|listen|webhook|celery|kafka|cron|\.on\(|(?:\b|_)(?:jobs?|tasks?)(?:\b|_)"),
        (Kind::Sql, r"db_column|db_table|tablename|column\(|add_?field|rename_?field|order_by\(|\.where\("),
        (Kind::Configuration, r"environ|getenv|\benv\b|config|settings|feature_?flag|\bflags?\b|getproperty|@value\("),
        (Kind::Serialised, r"json|serial|serde|schema|payload|to_?dict|\bdto|marshal|\bfields\b"),
    ]
    .map(|(kind, cues)| (kind, compile(&format!("(?-u){cues}"))))
});

pub(super) fn kind(reference: &Reference, mention: &Mention) -> Kind {
    let (file, before, after) = (&reference.quote.file, &mention.before, &mention.after);
    let cue = |text: &str| CUES.iter().find(|(_, cues)| cues.is_match(text)).map(|(kind, _)| *kind);
    let by_heading = || mention.headings.lines().take(3).find_map(cue);
    let by_path = || cue(&file.to_lowercase().replace('.', "/")).filter(|kind| *kind <= Kind::Permission);
    let is_key = after.trim_start_matches(['"', '\'']).starts_with([':', ']'])
        || before.trim_end_matches(['"', '\'']).ends_with(".get(");
    let is_sample = ["fixture", "snapshot", "seed", ".snap", "golden"].iter().any(|word| file.contains(word));
    // A program in a language that we do not parse is judged by its line.
    let is_program = paths::is_source_code(file) && path::extension(file) != "sql";
    let string = if mention.medium == Medium::Text { &format!("{before}x{after}") } else { &mention.string };
    match mention.medium {
        Medium::Comment => Kind::Documentation,
        Medium::Text if is_sample || reference.is_test && !is_program => Kind::Fixture,
        Medium::Text if !is_program => match Layer::of(file) {
            _ if path::extension(file) == "sql" => Kind::Sql,
            Layer::Documentation => Kind::Documentation,
            Layer::Api => Kind::Serialised,
            Layer::Ui => Kind::RawString,
            _ if file.contains("schema") => Kind::Serialised,
            _ => by_path()
                .or(cue(before).or_else(by_heading).filter(|kind| *kind <= Kind::Permission))
                .unwrap_or(Kind::Configuration),
        },
        _ if SQL.is_match(string) => Kind::Sql,
        _ if reference.matched.starts_with('/') => Kind::Route,
        Medium::String if is_sentence(mention) => Kind::Documentation,
        _ if is_sample || path::file_name(file) == "conftest.py" => Kind::Fixture,
        Medium::String | Medium::Text if is_comparison(before, after) => {
            by_heading().or_else(by_path).filter(|kind| *kind == Kind::Permission).unwrap_or(Kind::Comparison)
        }
        _ => cue(before).or_else(by_heading).or_else(by_path).unwrap_or(match mention.medium {
            _ if is_key => Kind::Serialised,
            Medium::Code if before.ends_with('.') || after.starts_with('?') => Kind::Serialised,
            _ => Kind::RawString,
        }),
    }
}

/// A message or the title of a test.
fn is_sentence(mention: &Mention) -> bool {
    let is_title = ["describe(", "it(", "test("].iter().any(|call| mention.before.trim_start().starts_with(call));
    is_title || mention.fit != Fit::Whole && mention.string.split_whitespace().count() > 2
}

/// `None` for a match that says nothing.
pub(super) fn confidence(
    reference: &Reference,
    mention: &Mention,
    subject: &Subject,
    kind: Kind,
) -> Option<Confidence> {
    let is_prose = kind == Kind::Documentation;
    let names_data = mention.is_value || subject.is_data();
    if mention.tie == Tie::Qualified && mention.fit != Fit::Part {
        return Some(if mention.medium == Medium::Comment { Confidence::Medium } else { Confidence::High });
    }
    // `order_total` beside a class `OrderTotal` is a variable, and a test is named after what it tests.
    let is_mere_name = mention.medium == Medium::Code && !(names_data || mention.is_exact && mention.fit != Fit::Part);
    let is_vague = mention.fit == Fit::Part
        && (is_prose
            || reference.is_test && mention.medium == Medium::Code
            || !names_data && !matches!(kind, Kind::Event | Kind::Permission));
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
fn of_distinctive(mention: &Mention, subject: &Subject, kind: Kind) -> Confidence {
    let is_shared = !subject.namesakes.is_empty() && mention.tie < Tie::Near && !mention.is_value;
    let names_data = mention.is_value || subject.is_data();
    match mention.fit {
        Fit::Whole if is_shared && names_data && kind != Kind::Documentation => Confidence::Medium,
        Fit::Whole | Fit::Word if is_shared => Confidence::Low,
        Fit::Part
            if kind.is_contract() && names_data && (mention.medium != Medium::Code || kind == Kind::Configuration) =>
        {
            Confidence::Medium
        }
        Fit::Part => Confidence::Low,
        _ if mention.medium == Medium::Code && subject.form == Form::Literal && mention.is_exact => Confidence::Medium,
        _ if mention.medium == Medium::Code && !(kind.is_contract() && names_data) => Confidence::Low,
        _ if mention.is_exact && matches!(mention.medium, Medium::String | Medium::Text) => Confidence::High,
        _ if mention.is_exact || names_data || kind == Kind::Event || kind == Kind::Configuration => Confidence::Medium,
        _ => Confidence::Low,
    }
}

/// A word such as `pending` counts only as a whole value, and only with the subject's own words around it.
fn of_common(mention: &Mention, subject: &Subject, kind: Kind, is_prose: bool) -> Option<Confidence> {
    let is_near = mention.tie == Tie::Near;
    let is_own_spelling = mention.is_exact && (mention.is_value || subject.is_data() && subject.values.is_empty());
    let is_column =
        kind == Kind::Sql && mention.fit == Fit::Word && subject.values.iter().all(|value| *value == subject.name);
    match mention.fit {
        _ if mention.medium == Medium::Comment => None,
        _ if mention.medium == Medium::Code => {
            // Typed text may be a name that no outline has, such as a parameter.
            let is_typed = subject.file.is_none() && subject.label == subject.name && mention.is_exact;
            let is_variable = is_near && kind == Kind::Configuration && mention.before.contains("env");
            (is_typed && mention.fit != Fit::Part || is_variable).then_some(Confidence::Low)
        }
        Fit::Whole if is_own_spelling && is_near && mention.is_value => Some(Confidence::High),
        Fit::Whole if is_own_spelling && (is_near || mention.tie == Tie::File && mention.is_value) => {
            Some(Confidence::Medium)
        }
        Fit::Whole
            if is_near && (subject.is_data() || is_prose && mention.is_exact) && subject.namesakes.is_empty() =>
        {
            Some(Confidence::Medium)
        }
        Fit::Whole => (mention.is_exact || is_near).then_some(Confidence::Low),
        _ if is_prose || !(mention.is_value || subject.is_data()) => None,
        _ if is_near && kind.is_contract() && (is_column && is_own_spelling || mention.is_value) => {
            Some(Confidence::Medium)
        }
        _ => (kind.is_contract() && (mention.is_value || is_column)).then_some(Confidence::Low),
    }
}

/// A record of the past, which stays as it is.
pub(super) fn is_chronicle(file: &str) -> bool {
    let name = path::stem(file).to_lowercase();
    let is_named_so =
        ["changelog", "changes", "history", "news", "release"].iter().any(|start| name.starts_with(start))
            || name.ends_with("announcement");
    let is_filed_so = path::parent(file)
        .split('/')
        .any(|folder| ["releases", "changelog", ".changeset", "release-notes"].contains(&folder));
    (is_named_so || is_filed_so) && (paths::is_documentation(file) || path::extension(file).is_empty())
}
