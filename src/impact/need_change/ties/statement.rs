//! A number that a need states, and whether a place with another number contradicts it.

use std::ops::Range;

use super::claim::{Claim, Fit};
use super::{MarkerTies, Strength, Tie};
use crate::impact::need_change::context::{Context, weight};
use crate::impact::need_change::lexicon::concept;
use crate::impact::need_change::passage::{passages, sentence_around};
use crate::impact::need_change::{Index, Quote, lexicon};
use crate::needs::Need;
use crate::source::search::{find_word, lists};
use crate::syntax::holding::{Holding, tells_history};
use crate::syntax::spelling;
use crate::syntax::value::{Dimension, Quantity, Value, is_plural};
use crate::syntax::wording::{Term, words};

/// Of a need that is a long table, this many numbers are read.
const MOST: usize = 100;
/// `About 10 s` is off by this share at most.
const ROUGHLY: f64 = 0.25;
/// The shortest one, in seconds.
const MONTH: f64 = 28.0 * 86_400.0;
/// Two values that differ by a greater factor are seldom about one thing.
const FARTHEST: f64 = 12.0;

pub(super) struct Statement {
    pub quantity: Quantity,
    pub value: Value,
    pub quote: Quote,
    /// Of its sentence alone.
    pub context: Context,
    /// Its sentence, up to it and from it on.
    before: String,
    after: String,
    /// The magnitudes that its range or its tolerance allows.
    allowed: Option<(f64, f64)>,
    /// It stands in a block of code.
    is_sample: bool,
}

impl Statement {
    pub fn all(need: &Need) -> Vec<Self> {
        let mut all = Vec::new();
        for passage in passages(need) {
            let (text, quantities) = (&*passage.text, passage.quantities());
            let samples = if quantities.is_empty() { Vec::new() } else { code_blocks(text) };
            for (at, quantity) in quantities.iter().enumerate().take(MOST - all.len()) {
                let (span, sentence) = (&quantity.span, sentence_around(text, &quantity.span));
                let neighbours = [at.checked_sub(1), Some(at + 1)].map(|other| quantities.get(other?));
                all.push(Self {
                    is_sample: samples.iter().any(|block| block.contains(&span.start)),
                    quantity: quantity.clone(),
                    value: Value::quantity(text, quantity.clone()),
                    quote: passage.quote(span.clone()),
                    context: Context::around(text, span, &quantities),
                    before: text[sentence.start..span.start].to_owned(),
                    after: text[span.end..sentence.end].to_owned(),
                    allowed: neighbours.into_iter().flatten().find_map(|other| allowed(text, quantity, other)),
                });
            }
        }
        all
    }

    pub fn claim<'a>(&self, index: &Index, need: &'a Need) -> Claim<'a> {
        Claim::new(index, need, &self.value, self.context.clone().within(need))
    }

    /// The words of its own sentence that are not nearer to another value.
    pub fn concepts(&self) -> impl Iterator<Item = Term> {
        self.context.weights.iter().filter(|(_, there)| **there >= weight::SUBJECT).map(|(concept, _)| *concept)
    }

    /// How `holding` fits this, whatever its value. `all` are the statements of the need.
    pub fn fit(&self, claim: &Claim, all: &[Self], holding: &Holding, markers: &MarkerTies) -> Option<Fit> {
        let held = holding.quantity.as_ref().filter(|held| self.may_measure(held))?;
        let is_alone = all.iter().filter(|other| other.may_measure(held)).all(|other| other.value.same_as(&self.value));
        let is_named = self.stands_by(&holding.around.name)
            || is_alone
                && self.shares_unit(holding)
                && !self.names_any()
                && !self.is_aside()
                && (self.quantity.has_unit() || self.context.counted.is_some());
        // A plain word such as `version` stands before many a small number, and is the key of many a file.
        let is_telling = is_symbol(&holding.around.name) || !self.is_aside();
        let is_named = is_named && is_telling && claim.has_word(&holding.around.name) && holding.is_setting();
        Some(claim.fit_at_any_value(holding, markers, is_named))
            .filter(|fit| fit.strength > Strength::None || fit.is_spelled_out)
    }

    fn may_measure(&self, held: &Quantity) -> bool {
        match (self.quantity.has_unit(), held.has_unit()) {
            (true, true) => self.quantity.dimension() == held.in_unit_like(&self.quantity).dimension(),
            (false, true) => self.context.counted.is_none() || held.dimension() == Dimension::FREQUENCY,
            (_, false) => true,
        }
    }

    /// Whether both are known to be of one dimension, by their units or by what the name of the place says.
    pub fn shares_unit(&self, holding: &Holding) -> bool {
        let (name, has_unit) = (&holding.around.name, holding.quantity.as_ref().is_some_and(Quantity::has_unit));
        let mut named = concepts(name);
        match (self.quantity.dimension(), has_unit) {
            (Dimension::NONE, _) => {
                let around = &holding.around;
                let known = Vec::from_iter(
                    named.chain([&around.comment, &around.parent].into_iter().flat_map(|text| concepts(text))),
                );
                // It is what the plural after it counts, or what leads up to it, unless it only describes a noun: `a 0750 folder`.
                let lead = if self.context.counted.is_some() {
                    tokens(&self.before).next_back().and_then(concept)
                } else {
                    concepts(&self.before).last()
                };
                let is_several =
                    |counted: &Term| tokens(&self.after).any(|word| is_plural(word) && concept(word) == Some(*counted));
                let mut what = self.context.counted.filter(is_several).into_iter().chain(lead);
                // `921600` with no unit is in that of the place.
                (!has_unit || self.quantity.number >= 1e3) && what.any(|word| known.contains(&word))
                    || !has_unit
                        && self.context.counted.is_some()
                        && self.is_bound_by(name)
                        && concepts(name).any(lexicon::is_measure)
            }
            (_, true) => true,
            _ if words(name).any(|(_, word)| lists("ticks cycles count counts steps raw", &word.to_lowercase())) => {
                false
            }
            (Dimension::TIME, false) => named.any(|own| lexicon::role_cued_by(own).is_some()),
            (_, false) => named.any(lexicon::is_measure),
        }
    }

    /// Whether it is a limit, and `name` calls itself the same limit.
    fn is_bound_by(&self, name: &str) -> bool {
        let has = |cues: &str| words(name).any(|(_, word)| lists(cues, &word.to_lowercase()));
        self.context.is_upper_limit && has("max maximum") || self.context.is_lower_limit && has("min minimum")
    }

    /// Whether one shared word is enough for `holding`: it is the same limit, or has a unit and the word that stands by the value.
    pub fn needs_one_word(&self, holding: &Holding) -> bool {
        let is_beside = |word: Term| {
            !lexicon::is_generic(word)
                && self.context.weights.get(&word).is_some_and(|there| *there >= weight::SAME_CLAUSE)
        };
        let has_unit = holding.quantity.as_ref().is_some_and(Quantity::has_unit) && self.is_measured_by(holding);
        self.is_bound_by(&holding.around.name)
            || has_unit && concepts(&holding.around.name).chain(concepts(&holding.around.parent)).any(is_beside)
    }

    /// Whether both have a unit that says much. Any function has sizes and plain numbers of its own.
    pub fn is_measured_by(&self, holding: &Holding) -> bool {
        self.quantity.has_unit() && self.quantity.dimension() != Dimension::DATA && self.shares_unit(holding)
    }

    /// Whether `name` is the identifier that stands nearest to it in its sentence, with no number between.
    fn stands_by(&self, name: &str) -> bool {
        let lead = find_word(&self.before, name).last().map(|at| &self.before[at + name.len()..]);
        let trail = find_word(&self.after, name)
            .next()
            .filter(|at| !starts_calculation(&self.after[at + name.len()..]))
            .map(|at| &self.after[..at]);
        let is_clear = |gap: &str| !tokens(gap).any(|token| is_symbol(token) || token.starts_with(char::is_numeric));
        // In `A is 5 s, B is 6 s`, the name after a value starts the next statement.
        let is_apposed = |gap: &str| !gap.contains(';') && !tokens(&self.before).any(is_symbol);
        // A sentence has many plain numbers, and only `A shall be 5` or `5 (A)` gives one to a name.
        let gives = |gap: &str| match (self.is_sample, self.quantity.has_unit()) {
            (true, _) => gap.chars().all(|c| " =(".contains(c)) && !gap.contains("==") && !gap.starts_with('('),
            (false, true) => !gap.contains(['<', '>']),
            (false, false) => {
                !gap.contains(['<', '>', '-', '+', '/', ',', '['])
                    && !gap.contains("==")
                    && (concepts(gap).next().is_none() || self.counts_part_of(name))
            }
        };
        let is_its_name = |gap: &str| {
            let is_bracketed = gap.trim_end_matches(['`', ' ']).ends_with('(') && tokens(gap).count() <= 4;
            !self.is_sample
                && (is_bracketed
                    || is_apposed(gap)
                        && !gap.contains(['<', '>', '='])
                        && (self.quantity.has_unit()
                            || self.counts_part_of(name)
                            || self.context.counted.is_some()
                                && tokens(gap).any(|word| lists("by via key constant setting", word))))
        };
        lead.is_some_and(|gap| is_clear(gap) && gives(gap))
            || trail.is_some_and(|gap| is_clear(gap) && is_its_name(gap))
    }

    fn counts_part_of(&self, name: &str) -> bool {
        concepts(name).any(|own| Some(own) == self.context.counted)
    }

    fn names_any(&self) -> bool {
        tokens(&self.before).chain(tokens(&self.after)).any(is_symbol)
    }

    /// Whether `held` is this value in some unit, or in some scale where it has none.
    pub fn is_held_by(&self, held: &Quantity) -> bool {
        let stated = &self.quantity;
        held.states(stated) || stated.could_be_written_as(held) || !stated.has_unit() && stated.number == held.number
    }

    /// Whether it is no claim, or a plain number that only numbers something or that any text has.
    pub fn is_aside(&self) -> bool {
        let is_label = !self.quantity.has_unit()
            && (self.is_sample
                || self.quantity.number.abs() <= 1.0 && self.quantity.number.fract() == 0.0
                || !self.before.contains(char::is_alphabetic)
                || self.before.ends_with(['-', '#', '/', '[', '{', '.', '_'])
                || self.before.ends_with("* ") && self.before.contains('=')
                || self.before.ends_with("/ ")
                || self.before.ends_with("+ ")
                || starts_calculation(&self.after)
                || self.after.starts_with(':') && !self.before.contains(':')
                || self.follows("step phase level version section figure table chapter byte bit option case"));
        is_label || self.is_no_claim()
    }

    /// Whether it says nothing about today's value, even beside the name of a place.
    pub fn is_no_claim(&self) -> bool {
        let lead = self.before.to_lowercase();
        self.quantity.is_tolerance
            || tells_history(&self.before)
            || ["e.g", "example", "such as"].iter().any(|cue| lead.contains(cue))
    }

    /// Whether its sentence only tries a value out for `name`: `Set A to 5`, `if A is 0`, `with A = 60`.
    pub fn is_trial_of(&self, name: &str) -> bool {
        let Some(at) = find_word(&self.before, name).last() else { return false };
        let lead = self.before[..at].rsplit([',', ';']).next().unwrap_or_default().to_lowercase();
        let is_cue = |word: &str| lists("set setting setup change configure given if when unless with that", word);
        let is_demanded = |word: &str| lists("shall must should default defaults", word);
        let is_given = concepts(&self.before[at + name.len()..]).next().is_none();
        is_given && tokens(&lead).any(is_cue) && !tokens(&self.before.to_lowercase()).any(is_demanded)
    }

    /// Whether the word before it is one of `cues`.
    fn follows(&self, cues: &str) -> bool {
        tokens(&self.before).next_back().is_some_and(|word| lists(cues, &word.to_lowercase()))
    }

    /// Whether the place meets this although its number differs: it is in range, on the safe side, or in another scale.
    pub fn admits(&self, holding: &Holding, fit: &Fit) -> bool {
        let (Some(held), stated) = (&holding.quantity, &self.quantity) else { return true };
        let is_scale_known = held.has_unit() || !stated.has_unit();
        if !is_scale_known
            && [1.0, 60.0, 3600.0, 1024.0, 1_048_576.0]
                .iter()
                .any(|unit| (held.number / stated.number / unit).log10().fract().abs() < 1e-9)
        {
            return true;
        }
        let (actual, wanted) = (self.read(held).magnitude(), stated.magnitude());
        let name = &holding.around.name;
        let is_bound = words(name).any(|(_, word)| lists("max maximum min minimum limit", &word.to_lowercase()));
        let lead = crate::source::text::collapse(&self.before.to_lowercase());
        let says = |cues: &[&str]| !is_bound && cues.iter().any(|cue| lead.trim_end().ends_with(cue));
        let is_safe = if actual < wanted {
            self.context.is_upper_limit
                || says(&[
                    "no more than",
                    "not more than",
                    "not exceed",
                    "less than",
                    "later than",
                    "longer than",
                    "up to",
                    "under",
                    "maximum",
                    "maximum of",
                    "max",
                ])
        } else {
            self.context.is_lower_limit
        };
        // `within 250 ms (CLOSE_MS)` says that the constant is the limit, and `CLOSE_MS is at most 250` that it has one.
        let is_the_limit = fit.is_named() && find_word(&self.before, name).next().is_none();
        let is_rough = self.before.trim_end().ends_with(['~', '≈'])
            || self.follows("about approximately approx around roughly typically");
        // Months and years have no fixed length, so `52 weeks` is `12 months`.
        let is_calendar =
            stated.dimension() == Dimension::TIME && wanted >= MONTH && (actual - wanted).abs() <= wanted / 28.0;
        is_safe && !is_the_limit
            || is_calendar
            || is_rough && (actual - wanted).abs() <= ROUGHLY * wanted.abs()
            || self.allowed.is_some_and(|(low, high)| (low..=high).contains(&actual))
    }

    /// Whether `held` is near enough to be a value of the same thing.
    pub fn is_near(&self, held: &Quantity) -> bool {
        (1.0 / FARTHEST..=FARTHEST).contains(&(self.read(held).magnitude() / self.quantity.magnitude()))
    }

    /// `held` with the unit that it has here. Where it has none, that is the one which brings it nearest.
    pub fn read(&self, held: &Quantity) -> Quantity {
        let stated = &self.quantity;
        if held.has_unit() && stated.has_unit() {
            return held.in_unit_like(stated);
        }
        let distance = |number: &f64| (number / held.number).abs().ln().abs();
        let scale = stated
            .numbers_without_unit()
            .filter(|number| {
                stated.has_unit() && (stated.dimension() != Dimension::DATA || *number != stated.magnitude())
            })
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(stated.number);
        held.scaled_as(&held.with_number(scale), stated)
    }
}

impl Fit {
    pub(super) fn is_named(&self) -> bool {
        self.ties.iter().any(|tie| matches!(tie, Tie::NamedByNeed { .. }))
    }
}

pub(super) fn tokens(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|token| !token.is_empty())
}

pub(super) fn concepts(text: &str) -> impl Iterator<Item = Term> {
    words(text).filter_map(|(_, word)| concept(word))
}

/// The bytes between fences, and those that are indented below `::` or a `code` directive.
fn code_blocks(text: &str) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut is_fenced, mut opener) = (Vec::new(), 0, false, None);
    for line in text.split_inclusive('\n') {
        let (code, depth) = (line.trim(), line.len() - line.trim_start().len());
        opener = opener.filter(|outer| code.is_empty() || depth > *outer);
        is_fenced ^= code.starts_with("```");
        if is_fenced || opener.is_some() {
            blocks.push(start..start + line.len());
        } else if code.starts_with(".. code") || code.ends_with("::") && !code.starts_with(".. ") {
            opener = Some(depth);
        }
        start += line.len();
    }
    blocks
}

/// Whether an operator and its operand come next: `-1`, ` * 2`. A dash before words is punctuation.
fn starts_calculation(rest: &str) -> bool {
    let operand = rest.trim_start().strip_prefix(['-', '+', '*', '/']).unwrap_or_default();
    let is_tight = !rest.starts_with(' ') && operand.starts_with(char::is_alphanumeric);
    is_tight
        || operand.starts_with(' ')
            && tokens(operand).next().is_some_and(|token| token.starts_with(char::is_numeric) || is_symbol(token))
}

fn is_symbol(token: &str) -> bool {
    token.contains('_') && spelling::is_distinctive(token)
}

/// What `own` allows together with its neighbour: `1 to 60 s`, `100 ms ± 10 %`.
fn allowed(text: &str, own: &Quantity, other: &Quantity) -> Option<(f64, f64)> {
    let gap: Range<usize> = own.span.end.min(other.span.end)..own.span.start.max(other.span.start);
    let (gap, value) = (text.get(gap)?.trim(), own.magnitude());
    let is_alike = other.dimension() == own.dimension();
    if other.is_tolerance && other.span.start > own.span.start && !gap.contains(char::is_alphabetic) {
        let leeway = if is_alike {
            (other.magnitude() - other.with_number(0.0).magnitude()).abs()
        } else {
            (value * other.magnitude()).abs()
        };
        return Some((value - leeway, value + leeway));
    }
    (is_alike && ["", "-", "–", "..", "...", "…", "to", "and"].contains(&gap))
        .then(|| (value.min(other.magnitude()), value.max(other.magnitude())))
}
