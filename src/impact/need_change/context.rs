//! The words around a value, which say what it is the value of.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexicon;
use super::lexicon::{TimeRole, concept};
use super::passage::{passages, sentence_around};
use crate::needs::Need;
use crate::source::search::lists;
use crate::syntax::value::{Dimension, Quantity, is_plural, is_unit_symbol, is_unit_word};
use crate::syntax::wording::{Term, is_stop_word, words};

/// How much a word says about a value, by where it stands.
pub mod weight {
    pub const BESIDE: f32 = 1.0;
    pub const SAME_CLAUSE: f32 = 0.8;
    pub const TITLE: f32 = 0.7;
    pub const SAME_SENTENCE: f32 = 0.6;
    /// Before `shall`: who acts, seldom what is limited.
    pub const SUBJECT: f32 = 0.5;
    pub const ELSEWHERE: f32 = 0.2;
}

/// This many words on either side of a value count as beside it.
const BESIDE: usize = 3;
/// The most bytes between a value and its tolerance.
const NOMINAL_GAP: usize = " (+/- ".len();
const CLAUSE_OPENERS: [&str; 6] = ["but", "if", "when", "while", "unless", "then"];
/// These conjunctions open no clause where they lead up to a value: `85 and 95 °C`, `with AES-128`.
const CONJUNCTIONS: [&str; 3] = ["and", "or", "with"];
/// A conjunction before these verbs starts no clause: `apply 5 V and verify`.
const OUTCOMES: [&str; 4] = ["expect", "verify", "check ", "assert"];
const MODALS: [&str; 6] = ["shall", "must", "should", "will", "muss", "soll"];

/// How a need stands to the target, closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// It depends on the target directly.
    Refines,
    Depends,
    Near,
    Far,
    /// Only people, teams or releases connect the two.
    Organisational,
    Unlinked,
}

#[derive(Clone, Debug, Default)]
pub struct Context {
    pub weights: FxHashMap<Term, f32>,
    /// The words of its sentence in lower case, for acronyms and compounds.
    pub spelled: Vec<(String, Term)>,
    /// The words that say whose value it is: the subject of its sentence, or those that lead up to it.
    pub owner: Vec<Term>,
    acronyms: Vec<(String, Term)>,
    /// The words that its sentence has only in its subject.
    pub subject: Vec<Term>,
    /// The words of the title of its need.
    pub title: Vec<Term>,
    /// The words in the ID of its need after the first, which people choose by component: the `SNS` of `REQ_SNS_9`.
    pub family: Vec<Term>,
    pub role: Option<TimeRole>,
    /// For a bare number, what it counts: the `attempts` of `3 failed attempts`.
    pub counted: Option<Term>,
    /// A plural follows the number.
    pub counts_several: bool,
    /// A measure that nothing qualifies, so that it refers back: `the force`, but not `the spring force`.
    pub plain_measure: Option<Term>,
    /// It says `at least`.
    pub is_lower_limit: bool,
    /// It says `within` or `at most`.
    pub is_upper_limit: bool,
    /// It is written after `±`.
    pub is_plus_minus: bool,
    /// Its clause speaks of accuracy, resolution or their like.
    pub is_precision: bool,
}

struct Word<'t> {
    text: &'t str,
    concept: Option<Term>,
    /// How many clause boundaries lie between it and the value.
    clauses_away: usize,
    /// It stands nearer to another value of the same kind.
    has_rival: bool,
}

impl Context {
    /// The context of the value at `span`; `quantities` are all that `text` holds.
    pub fn around(text: &str, span: &Range<usize>, quantities: &[Quantity]) -> Self {
        let sentence = sentence_around(text, span);
        let quantities = &quantities[quantities.partition_point(|quantity| quantity.span.end <= sentence.start)..];
        let quantities = &quantities[..quantities.partition_point(|quantity| quantity.span.start < sentence.end)];
        let own = quantities.iter().find(|quantity| quantity.span == *span);
        let in_range = |range: Range<usize>| {
            words(&text[range.clone()]).map(move |(at, word)| range.start + at..range.start + at + word.len())
        };
        let before = outward(
            text,
            span,
            in_range(sentence.start..span.start).collect::<Vec<_>>().into_iter().rev(),
            quantities,
            own,
        );
        let after = outward(text, span, in_range(span.end..sentence.end), quantities, own);
        let text_before = &text[sentence.start..span.start];
        let in_clause = before.iter().chain(&after).filter(|word| word.clauses_away == 0);
        let is_precision = in_clause.filter_map(|word| word.concept).any(lexicon::is_precision);
        // On its own, `±3 Nm` is a limit in both directions.
        let has_nominal =
            quantities.iter().any(|other| other.span.end <= span.start && span.start - other.span.end <= NOMINAL_GAP);
        let role = match own {
            Some(own) if own.dimension() == Dimension::TIME && text[span.clone()].starts_with("once ") => {
                Some(TimeRole::Period)
            }
            Some(own) if own.dimension() == Dimension::TIME && !own.is_tolerance => {
                role_of_time(&before, &after, text_before)
            }
            Some(own) if own.is_tolerance && (has_nominal || is_precision || own.dimension() == Dimension::TIME) => {
                Some(TimeRole::Tolerance)
            }
            _ => None,
        };
        let mut context = Self {
            role,
            is_precision,
            plain_measure: plain_measure(&text[sentence.clone()]),
            is_plus_minus: own.is_some_and(|own| own.is_tolerance),
            counted: own.filter(|own| !own.has_unit()).and_then(|_| counted(&after)),
            counts_several: after
                .iter()
                .take(2)
                .take_while(|word| word.clauses_away == 0)
                .any(|word| word.concept.is_some() && is_plural(word.text)),
            is_lower_limit: is_lower_limit(&before, text_before),
            is_upper_limit: before
                .iter()
                .take(2)
                .any(|word| lists("within most innerhalb spätestens höchstens", word.text))
                || text_before.trim_end_matches([' ', '=']).ends_with(['<', '≤']),
            ..Self::default()
        };
        // A value alone in brackets belongs to the clause next to it.
        let telling = || before.iter().chain(&after).filter(|word| word.concept.is_some() && !word.has_rival);
        let own_clause = telling().map(|word| word.clauses_away).min().unwrap_or(0);
        let modal = before.iter().position(|word| MODALS.iter().any(|modal| modal.eq_ignore_ascii_case(word.text)));
        // In `the mass shall be 2 kg`, only the subject says what is limited.
        let names_more =
            |modal: &usize| context.counted.is_some() || before[..*modal].iter().any(|word| word.concept.is_some());
        let subject = modal.filter(names_more).unwrap_or(usize::MAX);
        context.add_side(&before, own_clause, subject);
        context.add_side(&after, own_clause, usize::MAX);
        let lead = &before[modal.map_or(0, |modal| modal + 1)..];
        let phrase = lead
            .iter()
            .skip_while(|word| word.concept.is_none())
            .take_while(|word| word.concept.is_some() && word.clauses_away == lead[0].clauses_away);
        context.owner = phrase.filter_map(|word| word.concept).collect();
        context.subject = context
            .weights
            .iter()
            .filter(|(_, weight)| **weight == weight::SUBJECT)
            .map(|(concept, _)| *concept)
            .collect();
        context.spelled = before
            .iter()
            .rev()
            .chain(&after)
            .filter_map(|word| Some((word.text.to_lowercase(), word.concept?)))
            .collect();
        context
    }

    /// Adds the acronyms of the words of its sentence, each standing for the first of those: `BMS`, `TCP`.
    pub fn with_acronyms(mut self, need: &Need) -> Self {
        const LONGEST: usize = 4;
        for passage in passages(need).filter(|passage| passage.name() == "title" || passage.name() == "content") {
            let run: Vec<&str> =
                words(&passage.text).map(|(_, word)| word).filter(|word| word.len() > 1).take(200).collect();
            for part in (2..=LONGEST).flat_map(|length| run.windows(length)) {
                let known = part
                    .iter()
                    .filter_map(|word| concept(word))
                    .find(|concept| self.spelled.iter().any(|(_, own)| own == concept));
                if let Some(concept) = known.filter(|_| !is_stop_word(part[0]) && !is_stop_word(part[part.len() - 1])) {
                    self.acronyms.push((
                        part.iter().filter_map(|word| word.chars().next()).collect::<String>().to_lowercase(),
                        concept,
                    ));
                }
            }
        }
        self
    }

    /// The concept here that a word of another text stands for as a compound or an acronym.
    pub fn akin_to(&self, word: &str) -> Option<Term> {
        let compound = self.spelled.iter().find(|(own, _)| word.len() > 3 && lexicon::is_akin(word, own));
        compound.or_else(|| self.acronyms.iter().find(|(letters, _)| letters == word)).map(|(_, concept)| *concept)
    }

    /// The context of a literal in a line of code, which is taken to be of the kind of `old`.
    pub fn in_code(line: &str, span: &Range<usize>, literals: &[Quantity], old: Option<&Quantity>) -> Self {
        let other_end = literals.iter().map(|literal| literal.span.end).filter(|end| *end <= span.start).max();
        let own_words = &line[other_end.unwrap_or(0)..];
        let mut context = Self::default();
        for concept in words(own_words).filter(|(_, word)| !is_unit_word(word)).filter_map(|(_, word)| concept(word)) {
            context.raise(concept, weight::BESIDE);
        }
        if old.is_some_and(|old| old.dimension() == Dimension::TIME) {
            context.role = words(own_words).find_map(|(_, word)| match word {
                "every" => Some(TimeRole::Period),
                "within" => Some(TimeRole::Deadline),
                _ => lexicon::role_cued_by(concept(word)?),
            });
        }
        context
    }

    fn add_side(&mut self, side: &[Word], own_clause: usize, subject: usize) {
        let telling = side.iter().enumerate().filter_map(|(position, word)| Some((position, word, word.concept?)));
        for (nearer, (position, word, concept)) in telling.enumerate() {
            let weight = if word.has_rival {
                weight::ELSEWHERE
            } else if position > subject {
                weight::SUBJECT
            } else if word.clauses_away > own_clause {
                weight::SAME_SENTENCE
            } else if nearer >= BESIDE {
                weight::SAME_CLAUSE
            } else {
                weight::BESIDE
            };
            self.raise(concept, weight);
        }
    }

    /// Adds the rest of the need that states the value.
    pub fn within(mut self, need: &Need) -> Self {
        // Where the sentence names nothing, the title does.
        let names_something = self.weights.values().any(|weight| *weight >= weight::SAME_CLAUSE);
        self.family = words(&need.id).skip(1).filter_map(|(_, word)| concept(word)).collect();
        self.title = words(&need.title).filter_map(|(_, word)| concept(word)).collect();
        self.add(&need.title, if names_something { weight::TITLE } else { weight::BESIDE });
        for passage in passages(need) {
            self.add(&passage.text, weight::ELSEWHERE);
        }
        self
    }

    pub fn add(&mut self, text: &str, weight: f32) {
        // A need's opening says what it is about; reading all of a huge one for each value in it would be slow.
        for concept in words(text).take(1000).filter_map(|(_, word)| concept(word)) {
            self.raise(concept, weight);
        }
    }

    pub fn is_period(&self) -> bool {
        self.role == Some(TimeRole::Period)
    }

    /// Whether one is a period and the other a time of another role. Code calls any wait a timeout.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.role.is_some() && other.role.is_some() && self.is_period() != other.is_period()
    }

    pub fn merge(&mut self, other: Self) {
        other.weights.into_iter().for_each(|(concept, weight)| self.raise(concept, weight));
        let says_more = |concept: &Term| self.weights[concept] > weight::TITLE;
        self.subject =
            self.subject.iter().chain(&other.subject).copied().filter(|concept| !says_more(concept)).collect();
        if self.owner.is_empty() {
            self.owner = other.owner;
        }
        (self.title, self.family) = (other.title, other.family);
        self.spelled.extend(other.spelled);
        self.role = self.role.or(other.role);
        self.counted = self.counted.or(other.counted);
        self.is_lower_limit |= other.is_lower_limit;
        self.is_upper_limit |= other.is_upper_limit;
        self.is_plus_minus |= other.is_plus_minus;
        self.is_precision |= other.is_precision;
    }

    fn raise(&mut self, concept: Term, weight: f32) {
        let known = self.weights.entry(concept).or_default();
        *known = known.max(weight);
    }
}

/// The words on one side of the value, nearest first, less those that spell a quantity.
fn outward<'t>(
    text: &'t str,
    span: &Range<usize>,
    words: impl Iterator<Item = Range<usize>>,
    quantities: &[Quantity],
    own: Option<&Quantity>,
) -> Vec<Word<'t>> {
    let mut side: Vec<Word> = Vec::new();
    let (mut last, mut clauses_away, mut rival_clause) = (span.clone(), 0, None);
    for range in words {
        let gap = text.get(last.end..range.start).or(text.get(range.end..last.start)).unwrap_or_default();
        let word = &text[range.clone()];
        let in_quantity =
            quantities.iter().find(|quantity| quantity.span.start < range.end && range.start < quantity.span.end);
        let has_words = side.iter().any(|word| word.concept.is_some());
        let following = text[range.end..].trim_start();
        let joins_values = following.starts_with(|c: char| c.is_ascii_digit());
        let leads_to_outcome = OUTCOMES.iter().any(|verb| following.starts_with(verb));
        let is_joint = leads_to_outcome || (!has_words && (range.start < span.start || joins_values));
        let opens_clause = CLAUSE_OPENERS.contains(&word) || (CONJUNCTIONS.contains(&word) && !is_joint);
        clauses_away +=
            usize::from(opens_clause || gap.contains([';', '(', ')']) || gap.contains(", ") || gap.contains(",\n"));
        last = range;
        match in_quantity {
            // The other end of a range is no rival: no word stands between the two.
            Some(other)
                if (has_words || clauses_away > 0)
                    && own.is_some_and(|own| own.dimension() == other.dimension() && !own.states(other))
                    && !other.is_tolerance =>
            {
                rival_clause = Some(clauses_away);
                side.iter_mut()
                    .filter(|word| clauses_away > 0 && word.clauses_away == clauses_away)
                    .for_each(|word| word.has_rival = true);
            }
            Some(_) => {}
            None => side.push(Word {
                text: word,
                concept: concept(word).filter(|_| !is_unit_symbol(word) && !numbers_an_item(&text[last.end..])),
                clauses_away,
                has_rival: rival_clause == Some(clauses_away),
            }),
        }
    }
    side
}

/// Whether the word before `rest` only numbers an item, as the `AC` of `AC-2: The task shall` does.
fn numbers_an_item(rest: &str) -> bool {
    rest.strip_prefix('-').is_some_and(|rest| {
        rest.starts_with(char::is_numeric) && rest.trim_start_matches(char::is_numeric).starts_with(':')
    })
}

fn role_of_time(before: &[Word], after: &[Word], text_before: &str) -> Option<TimeRole> {
    let leads = |cues: &[&str]| {
        before
            .iter()
            .take(2)
            .take_while(|word| word.concept.is_none())
            .any(|word| cues.contains(&word.text.to_lowercase().as_str()))
    };
    let cue = |side: &[Word]| {
        let mut clause = side.iter().take_while(|word| word.clauses_away == 0 && !word.has_rival).enumerate();
        clause.find_map(|(distance, word)| Some((distance, lexicon::role_cued_by(word.concept?)?)))
    };
    let nearest_cue = [cue(before), cue(after)].into_iter().flatten().min_by_key(|cue| cue.0).map(|cue| cue.1);
    let is_upper_bound = leads(&["in", "most", "less", "later", "under", "below", "before", "höchstens"])
        || ["no more than", "not more than"].iter().any(|bound| text_before.trim_end().ends_with(bound))
        || text_before.trim_end_matches([' ', '=']).ends_with(['<', '≤']);
    if leads(&["every", "each", "per", "alle"]) {
        Some(TimeRole::Period)
    } else if leads(&["within", "innerhalb", "binnen", "spätestens"]) {
        Some(TimeRole::Deadline)
    } else if leads(&["wait", "waits"]) {
        // A test waits for as long as the deadline that it checks.
        None
    } else if before
        .iter()
        .find(|word| !lists("at most least up to", word.text))
        .is_some_and(|word| word.text == "for" || word.text == "für")
    {
        Some(TimeRole::Duration)
    } else if nearest_cue.is_some() {
        nearest_cue
    } else if is_upper_bound {
        Some(TimeRole::Deadline)
    } else {
        leads(&["for", "over"]).then_some(TimeRole::Duration)
    }
}

fn plain_measure(sentence: &str) -> Option<Term> {
    let words: Vec<&str> = words(sentence).map(|(_, word)| word).collect();
    (1..words.len()).find_map(|at| {
        let is_qualified = matches!(words[at + 1..], ["of" | "in" | "at" | "on", "the" | "a" | "an" | "each", ..]);
        concept(words[at]).filter(|concept| {
            lexicon::is_measure(*concept) && words[at - 1].eq_ignore_ascii_case("the") && !is_qualified
        })
    })
}

fn counted(after: &[Word]) -> Option<Term> {
    let phrase = || after.iter().take(3).take_while(|word| word.concept.is_some() && word.clauses_away == 0);
    phrase().find(|word| is_plural(word.text)).or(phrase().next())?.concept
}

fn is_lower_limit(before: &[Word], text_before: &str) -> bool {
    let near: Vec<String> =
        before.iter().take(4).take_while(|word| word.clauses_away == 0).map(|word| word.text.to_lowercase()).collect();
    let says = |cue: &str| near.iter().any(|word| word == cue);
    let is_denied = says("no") || says("not");
    says("least") && !says("every")
        || says("minimum")
        || says("min")
        || is_denied && (says("less") || says("below"))
        || text_before.trim_end().ends_with('≥')
        || text_before.trim_end().ends_with(">=")
}
