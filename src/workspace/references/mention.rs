//! A spelling of a subject that no compiler ties to it, and what its surroundings say.

use super::place::{MatchContext, Medium};
use super::subject::{Definition, SearchTerm, Subject, SubjectForm};
use crate::source::path;
use crate::source::search::{has_word, is_word};
use crate::syntax::language::conventions::module_name;
use crate::syntax::spelling::is_distinctive;

const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WordFit {
    /// Words of a longer name: `can_ship_orders`, `order.shipped`.
    Part,
    /// A word among others.
    Word,
    /// All of a string, key or value.
    Whole,
}

/// What shows that a match means the subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    /// It is qualified as something else of that name.
    Foreign,
    None,
    /// The file has the subject's context words somewhere.
    File,
    /// Its path, its line or the lines that it stands under have them.
    Near,
    /// It is qualified with the subject's type or module.
    Qualified,
}

#[derive(Clone, Debug)]
pub struct TextMention {
    pub medium: Medium,
    pub fit: WordFit,
    pub tie: Nearness,
    pub is_value: bool,
    pub is_exact: bool,
    pub is_distinctive: bool,
    /// Its line to either side, the lines that it stands under, and its string, all in lower case.
    pub before: String,
    pub after: String,
    pub headings: String,
    pub string: String,
}

impl TextMention {
    /// `None` where the match is an accident of spelling. `in_file` says that the file has the context words.
    pub(super) fn at(
        place: &MatchContext,
        file: &str,
        subject: &Subject,
        term: &SearchTerm,
        in_file: bool,
    ) -> Option<Self> {
        let fit = fit(place, term)?;
        let is_type = |receiver: &&str| receiver.starts_with(char::is_uppercase) && Some(*receiver) != subject.owner();
        if place.medium == Medium::Code
            && subject.form == SubjectForm::Symbol
            && place.receivers().last().is_some_and(is_type)
        {
            return None;
        }
        let is_route = term.text.contains('/') && term.text.len() > 3;
        let (line, headings) = (place.span.line_text().to_lowercase(), place.headings().join("\n").to_lowercase());
        let (string, file) = (place.string.to_lowercase(), file.to_lowercase());
        let is_near = |word: &String| [&line, &headings, &string, &file].iter().any(|text| text.contains(word));
        let token = line
            .split(|c: char| !is_word(c) && !".:-".contains(c))
            .find(|token| token.contains(&term.text.to_lowercase()));
        let shares_token = subject.context.first().zip(token).is_some_and(|(word, token)| token.contains(word));
        let tie = qualification(place, subject).unwrap_or(match subject.context.iter().all(is_near) {
            _ if subject.context.is_empty() => Nearness::None,
            is_near if is_near || shares_token => Nearness::Near,
            _ if in_file => Nearness::File,
            _ => Nearness::None,
        });
        Some(Self {
            medium: place.medium,
            fit,
            tie,
            is_value: term.is_value,
            is_exact: term.is_exact,
            is_distinctive: is_route
                || is_distinctive(&term.text)
                || subject.form == SubjectForm::File && term.is_exact,
            before: place.before.to_lowercase(),
            after: place.after.to_lowercase(),
            headings,
            string,
        })
    }
}

fn fit(place: &MatchContext, term: &SearchTerm) -> Option<WordFit> {
    let (before, after) = (place.before, place.after);
    if let Some(pattern) = &term.pattern {
        return pattern.is_match(&format!("{}{after}", term.text)).then_some(WordFit::Whole);
    }
    if !place.span.is_whole_word() {
        let (first, last) = (before.chars().next_back(), after.chars().next());
        let is_camel = term.text.contains(char::is_lowercase) && !term.text.contains(['_', '-']);
        let starts_hump =
            is_camel && term.text.starts_with(char::is_uppercase) && first.is_some_and(char::is_lowercase);
        let ends_hump = is_camel && last.is_some_and(char::is_uppercase);
        let is_edge = |c: Option<char>| !c.is_some_and(char::is_alphanumeric);
        return ((is_edge(first) || starts_hump) && (is_edge(last) || ends_hump)).then_some(WordFit::Part);
    }
    let joins = |mut rest: std::str::Chars, signs: &str| {
        rest.next().is_some_and(|sign| signs.contains(sign)) && rest.next().is_some_and(char::is_alphanumeric)
    };
    let backward: String = before.chars().rev().take(2).collect();
    let signs = if term.text.starts_with('/') { "-/" } else { "-" };
    let is_quoted = before.ends_with(QUOTES) && after.trim_start_matches("()").starts_with(QUOTES);
    let is_delimited = (before.trim_end().ends_with([':', '=', '-', '[', ',', '{', '>']) || before.trim().is_empty())
        && (after.trim_start().starts_with([':', '=', ',', ']', '}', '#', '<', ';']) || after.trim().is_empty());
    Some(match place.medium {
        Medium::Code => WordFit::Word,
        _ if joins(backward.chars(), "-") || joins(after.chars(), signs) => WordFit::Part,
        _ if is_quoted => WordFit::Whole,
        Medium::Text if after.starts_with('(') && !before.ends_with('.') => WordFit::Whole,
        Medium::Text if is_delimited && !joins(after.chars(), ":") && !joins(backward.chars(), ":") => WordFit::Whole,
        _ => WordFit::Word,
    })
}

/// What the `forms` of `forms.CharField` says about which `CharField` is meant.
fn qualification(place: &MatchContext, subject: &Subject) -> Option<Nearness> {
    let receivers = place.receivers();
    let qualifier = *receivers.last().filter(|name| !name.is_empty() && place.span.text() == subject.name)?;
    // A type and its base name their members alike, and a package re-exports what lies deep inside it.
    let distance = |definition: &Definition| match &definition.owner {
        Some(owner) => (owner == qualifier).then_some(0),
        None if module_name(definition.file()) == qualifier && receivers.len() == 1 => Some(0),
        None => receivers.iter().all(|name| has_word(definition.file(), name)).then(|| {
            path::parent(definition.file()).rsplit('/').position(|folder| folder == qualifier).map_or(0, |up| up + 1)
        }),
    };
    let own = subject.definitions.iter().filter_map(distance).min();
    let other = subject.namesakes.iter().filter_map(|other| distance(other)).min();
    match (own, other) {
        (Some(own), Some(other)) if other < own => Some(Nearness::Foreign),
        (Some(_), _) => Some(Nearness::Qualified),
        (None, Some(_)) => Some(Nearness::Foreign),
        (None, None) => None,
    }
}
