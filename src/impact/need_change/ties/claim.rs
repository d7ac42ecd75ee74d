//! How well a place fits what one need says about a value.
//!
//! The words of the place count by how near they stand to its value, those of the need likewise, and each by how
//! rare it is among the needs. A word in the name of the place that the need does not know counts against it.

use rustc_hash::FxHashMap;

use super::{MarkerTies, Strength, Tie};
use crate::impact::need_change::context::{Context, weight};
use crate::impact::need_change::index::Index;
use crate::impact::need_change::lexicon::concept;
use crate::impact::need_change::passage::passages;
use crate::impact::need_change::property::mentions;
use crate::impact::need_change::{Quote, lexicon};
use crate::needs::{Need, NeedIndex};
use crate::source::path;
use crate::source::search::{find_word, has_word};
use crate::syntax::holding::{Handling, Holding, PlaceKind};
use crate::syntax::value::{Value, ValueForm, is_unit_word};
use crate::syntax::wording::{Term, words};
use crate::syntax::{spelling, value};

/// How much a word of a place counts, by where it stands.
mod tier {
    pub const LABEL: f32 = 1.0;
    pub const COMMENT: f32 = 0.8;
    pub const PARENT: f32 = 0.75;
    pub const OUTER: f32 = 0.5;
    pub const PATH: f32 = 0.6;
}

/// What a word of the need's ID, tags or page counts, or one of a path that it quotes.
const COMPONENT: f32 = 0.5;
/// What is left of a word such as `timeout` or `size`, and of one that is only abbreviated.
const GENERIC: f32 = 0.45;
const ABBREVIATED: f32 = 0.8;
const PER_FOREIGN_WORD: f32 = 0.3;
const OTHER_ROLE: f32 = 0.4;
/// For a small number with no unit, which any code is full of.
const SMALL_NUMBER: f32 = 0.35;
const SAME_UNIT: f32 = 0.3;
const ODD_VALUE: f32 = 0.4;
/// For a need that is named near the place, or a marker for it that covers a whole file.
const NEARBY_MENTION: f32 = 0.6;
const STRONG: f32 = 1.2;
const WEAK: f32 = 0.85;
/// Of the needs that state a value, this many are compared with a place.
pub(super) const MOST_CLAIMANTS: usize = 12;

/// That a need states a value, with the words that say what it is the value of.
pub(super) struct Claim<'a> {
    pub need: &'a Need,
    pub value: Value,
    context: Context,
    /// By concept, what it is worth apart from where it stands.
    worth: FxHashMap<Term, f32>,
    /// The need's words in lower case, for those that code shortens or joins.
    spelled: Vec<(String, Term)>,
    text: String,
}

/// The result of holding a place against a [`Claim`].
#[derive(Clone)]
pub(super) struct Fit {
    pub strength: Strength,
    pub score: f32,
    pub ties: Vec<Tie>,
    /// The words in the name of the place that the need does not know.
    pub foreign: usize,
    /// The shared words that tell one part of the product from another.
    pub telling: Vec<Term>,
    /// The need has every word of the name of the place, and those that say most stand by the value.
    pub is_spelled_out: bool,
    /// How many words of the value's sentence or title are in the name, comment, parent or file name of the place.
    pub echoes: usize,
}

impl Fit {
    /// A fact goes before any wording.
    pub fn rank(&self) -> f32 {
        self.score + if self.strength == Strength::Fact { 10.0 } else { 0.0 }
    }
}

/// A word of a place that the need has too.
struct SharedWord<'h> {
    word: &'h str,
    concept: Term,
    /// Its weights in the place and in the need, and what it adds to the score.
    here: f32,
    there: f32,
    worth: f32,
}

impl<'a> Claim<'a> {
    pub fn new(index: &Index, need: &'a Need, value: &Value, mut context: Context) -> Self {
        let text = passages(need).map(|passage| passage.text).collect::<Vec<_>>().join("\n");
        let paths = text.split_whitespace().filter(|token| token.contains('/') && token.contains('`'));
        let parts = [need.id.as_str(), path::stem(&need.place.file)]
            .into_iter()
            .chain(need.tags.iter().map(|tag| tag.as_str()));
        // A word that the title has too is the name of the property.
        for (_, concept) in context.spelled.iter().filter(|(_, concept)| context.title.contains(concept)) {
            context.weights.insert(*concept, weight::BESIDE);
        }
        let mut spelled = Vec::new();
        for part in parts.chain(paths) {
            context.add(part, COMPONENT);
            spelled.extend(words(part).map(|(_, word)| word));
        }
        spelled.extend(words(&text).map(|(_, word)| word).take(1000));
        let spelled = crate::source::text::sorted(
            spelled.into_iter().filter_map(|word| Some((word.to_lowercase(), concept(word)?))),
        );
        let worth = |concept: &Term| {
            (
                *concept,
                lexicon::rarity(*concept, &index.corpus, 3 + index.corpus.size() / 12)
                    * if lexicon::is_generic(*concept) { GENERIC } else { 1.0 },
            )
        };
        Self { need, value: value.clone(), worth: context.weights.keys().map(worth).collect(), context, spelled, text }
    }

    /// One for each place where `need` states `value`, with the quote of that place.
    pub fn all(index: &Index, need: &'a Need, value: &Value) -> Vec<(Self, Quote)> {
        const MOST: usize = 6;
        let found = mentions(need, value, None).into_iter().take(MOST);
        found.map(|mention| (Self::new(index, need, value, mention.context), mention.quote)).collect()
    }

    pub fn has_word(&self, word: &str) -> bool {
        has_word(&self.text, word)
    }

    /// The concept of the need that a word of a place stands for, and how surely.
    fn recognise(&self, word: &str) -> Option<(Term, f32)> {
        let own = concept(word)?;
        if self.worth.contains_key(&own) {
            return Some((own, 1.0));
        }
        let word = compact_str::CompactString::from_str_to_lowercase(word);
        let akin = self
            .spelled
            .iter()
            .filter(|(other, concept)| lexicon::is_akin(&word, other) && self.worth.contains_key(concept));
        let best = akin.max_by(|a, b| self.context.weights[&a.1].total_cmp(&self.context.weights[&b.1]))?;
        Some((best.1, ABBREVIATED))
    }

    /// Each concept once, the one that is worth most first.
    fn shared<'h>(&self, holding: &'h Holding, context: &Context) -> Vec<SharedWord<'h>> {
        let around = &holding.around;
        let file = holding.span.path();
        let texts = [
            (around.label.as_str(), tier::LABEL),
            (&around.comment, tier::COMMENT),
            (&around.parent, if holding.kind == PlaceKind::Prose { tier::OUTER } else { tier::PARENT }),
            (&around.outer, tier::OUTER),
            (&file[..file.len() - path::extension(file).len()], tier::PATH),
        ];
        let mut shared = Vec::new();
        for (text, tier) in texts {
            for (_, word) in words(text).filter(|(_, word)| !is_unit_word(word)) {
                if let Some((known, sureness)) = self.recognise(word) {
                    let is_sentence = tier == tier::LABEL && around.in_label.is_some();
                    let here = if is_sentence {
                        concept(word).and_then(|own| context.weights.get(&own).copied()).unwrap_or(weight::ELSEWHERE)
                    } else {
                        tier
                    };
                    let (concept, there) = (known, self.context.weights[&known]);
                    shared.push(SharedWord {
                        word,
                        concept,
                        here,
                        there,
                        worth: here * there * sureness * self.worth[&concept],
                    });
                }
            }
        }
        shared.sort_by(|a, b| a.concept.cmp(&b.concept).then(b.worth.total_cmp(&a.worth)));
        shared.dedup_by_key(|word| word.concept);
        shared.sort_by(|a, b| b.worth.total_cmp(&a.worth).then(a.word.cmp(b.word)));
        shared
    }

    /// `None` if `holding` has another value.
    pub fn fit(&self, holding: &Holding, markers: &MarkerTies) -> Option<Fit> {
        Some(self.weigh(holding, markers, equals(&self.value, holding)?, self.value.is_distinctive(), true))
    }

    /// The same where the value proves nothing. That the need names the place counts only if it `may_be_named` for this value.
    pub fn fit_at_any_value(&self, holding: &Holding, markers: &MarkerTies, may_be_named: bool) -> Fit {
        let has_unit = !self.value.is_bare_number() && holding.quantity.as_ref().is_some_and(value::Quantity::has_unit);
        self.weigh(holding, markers, has_unit, false, may_be_named)
    }

    fn weigh(&self, holding: &Holding, markers: &MarkerTies, has_unit: bool, is_odd: bool, may_be_named: bool) -> Fit {
        let (around, id) = (&holding.around, &self.need.id);
        let context = context_of(holding, &self.value);
        let shared = self.shared(holding, &context);
        let is_specific = |word: &&SharedWord| word.there >= COMPONENT && !lexicon::is_generic(word.concept);
        let telling: Vec<Term> = shared.iter().filter(is_specific).map(|word| word.concept).collect();
        let says_property = shared.iter().any(|word| word.here >= tier::PARENT && word.there >= weight::SAME_SENTENCE);
        let named = words(&around.name).map(|(_, word)| word).filter(|word| word.len() > 1 && !is_unit_word(word));
        let (known, unknown): (Vec<&str>, Vec<&str>) =
            named.filter(|word| concept(word).is_some()).partition(|word| self.recognise(word).is_some());
        let foreign = unknown.iter().filter_map(|word| concept(word)).filter(|own| !lexicon::is_generic(*own)).count();

        let is_anywhere = !has_unit
            && !self.value.is_bare_number()
            && holding.quantity.as_ref().is_some_and(|found| found.number.abs() <= 100.0);
        let is_other_role = self.context.clashes_with(&context);

        let there = |word: &&str| self.recognise(word).map(|(concept, _)| (concept, self.context.weights[&concept]));
        let is_echo = |word: &&SharedWord| {
            (word.there > COMPONENT || self.context.subject.contains(&word.concept))
                && (word.here >= tier::PARENT
                    || words(path::stem(holding.span.path())).any(|(_, own)| own == word.word))
        };
        let echoes = shared.iter().filter(is_echo).count();
        // `close_ms` under `lamp` is the lamp's.
        let is_other_table = holding.kind == PlaceKind::Config
            && echoes < 2
            && words(&around.parent).any(|(_, word)| {
                concept(word).is_some_and(|own| !lexicon::is_generic(own)) && self.recognise(word).is_none()
            });
        let is_spelled_out = foreign == 0
            && !is_other_table
            && (says_property
                || echoes > 0
                    && shared
                        .iter()
                        .any(|word| word.here == tier::LABEL && self.context.subject.contains(&word.concept)))
            && !telling.is_empty()
            && !is_other_role
            && known
                .iter()
                .filter_map(there)
                .all(|(concept, there)| there >= COMPONENT || lexicon::is_generic(concept));

        let mut ties = self.named_ties(holding);
        ties.retain(|tie| may_be_named || !matches!(tie, Tie::NamedByNeed { .. }));
        let marker = markers.tie(id, holding);
        let is_vouched_for = !is_other_role
            && (has_unit && foreign <= 1
                || says_property && !telling.is_empty()
                || foreign == 0 && (is_odd || !shared.is_empty()));
        let is_near = marker.is_some() || has_word(&around.outer, id);
        ties.extend(
            marker
                .filter(|(_, is_narrow)| is_vouched_for && (*is_narrow || says_property && foreign == 0))
                .map(|(tie, _)| tie),
        );
        let gains = [
            (has_unit, SAME_UNIT),
            (is_odd, ODD_VALUE),
            (is_near, NEARBY_MENTION),
            (is_other_role, -OTHER_ROLE),
            (is_anywhere, -SMALL_NUMBER),
        ];
        let score = shared.iter().map(|word| word.worth).sum::<f32>()
            + gains.iter().map(|(holds, gain)| f32::from(*holds) * gain).sum::<f32>()
            - PER_FOREIGN_WORD * foreign.min(3) as f32;
        // A small number that is only passed on says too little, whatever stands around it.
        let is_nameless = is_anywhere && around.handling == Handling::Uses;
        // A route or a flag is a name that two programs agree on, so it needs no other words.
        let is_address = matches!(&self.value.form, ValueForm::Name(name) if name.is_address());
        let strength = if around.handling == Handling::Calculates {
            if ties.is_empty() && (score < STRONG || telling.is_empty() || is_anywhere) {
                Strength::None
            } else {
                Strength::Weak
            }
        } else if !ties.is_empty() {
            Strength::Fact
        } else if is_address
            || score >= STRONG
                && says_property
                && !telling.is_empty()
                && foreign <= known.len()
                && !is_other_role
                && !is_nameless
        {
            Strength::Strong
        } else if score >= WEAK
            && foreign <= known.len() + usize::from(around.handling != Handling::Defines)
            && (says_property && !telling.is_empty() || telling.len() > 1 || is_near)
        {
            Strength::Weak
        } else {
            Strength::None
        };
        let words: Vec<String> =
            shared.iter().filter(|word| word.there >= COMPONENT).take(4).map(|word| word.word.to_lowercase()).collect();
        ties.extend((!words.is_empty()).then(|| Tie::Wording { id: id.clone(), words }));
        ties.extend((is_address || ties.is_empty() && is_odd).then_some(Tie::RareValue));
        ties.extend((ties.is_empty() && is_near).then(|| Tie::NamesNeed { id: id.clone() }));

        Fit { strength, score, ties, foreign, telling, is_spelled_out, echoes }
    }

    /// The facts that follow from one of the two naming the other.
    fn named_ties(&self, holding: &Holding) -> Vec<Tie> {
        let (around, id, mut ties) = (&holding.around, &self.need.id, Vec::new());
        let own_text = if around.in_label.is_some() { holding.span.line_text() } else { &around.comment };
        if has_word(own_text, id) || around.in_label.is_some() && has_word(&around.parent, id) {
            ties.push(Tie::NamesNeed { id: id.clone() });
        }
        let name = &around.name;
        let is_quoted = |at: usize| {
            self.text[..at].ends_with('`') && name.len() > 3 && self.text[at + name.len()..].starts_with('`')
        };
        // `server.port` names the key of one table, and no other `port`.
        let is_named = |at: usize| match self.text[..at]
            .strip_suffix('.')
            .and_then(|lead| lead.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next())
        {
            Some(table) if holding.kind == PlaceKind::Config && !table.is_empty() => {
                [&around.parent, &around.outer, holding.span.path()].iter().any(|text| has_word(text, table))
            }
            _ => spelling::is_distinctive(name) || is_quoted(at),
        };
        if around.handling == Handling::Defines && self.text.contains(name) && find_word(&self.text, name).any(is_named)
        {
            ties.push(Tie::NamedByNeed { id: id.clone(), name: name.clone() });
        }
        ties
    }
}

/// Whether `holding` has `value`, and if so, whether its unit shows that.
pub(super) fn equals(value: &Value, holding: &Holding) -> Option<bool> {
    match (&value.form, &holding.quantity) {
        (ValueForm::Quantity(stated), Some(found)) if found.states(stated) => Some(found.has_unit()),
        (ValueForm::Quantity(stated), Some(found)) => {
            // Prose that leaves out the unit of a common number is counting something else.
            let may_omit = holding.around.in_label.is_none() || found.is_distinctive() || !stated.has_unit();

            (may_omit && stated.could_be_written_as(found) || found.adds_unit_to(stated)).then_some(false)
        }
        (ValueForm::Name(name), None) => (!name.find_in_code(&holding.text).is_empty()).then_some(false),
        _ => None,
    }
}

fn context_of(holding: &Holding, value: &Value) -> Context {
    let label = &holding.around.label;
    match &holding.around.in_label {
        Some(span) => Context::around(label, span, &value::quantities(label)),
        None => Context::in_code(label, &(0..0), &[], value.as_quantity()),
    }
}

impl Index<'_> {
    /// Of `candidates`, which are sorted, the few that have most of the rare words of `holding`.
    pub(super) fn claimants(&self, holding: &Holding, candidates: &[NeedIndex]) -> Vec<NeedIndex> {
        let around = &holding.around;
        let mut held: FxHashMap<NeedIndex, f32> =
            candidates.iter().take(MOST_CLAIMANTS).map(|need| (*need, 0.0)).collect();
        if candidates.len() > MOST_CLAIMANTS {
            let own = if around.in_label.is_some() { holding.span.line_text() } else { &around.label };
            let all = [own, &around.comment, &around.parent, holding.span.path()].into_iter().flat_map(words);
            for term in crate::source::text::sorted(all.map(|(_, word)| crate::syntax::wording::term(word))) {
                let rarity = 1.0 / (self.corpus.holder_count(term) as f32).sqrt();
                for need in self.corpus.holders(term).take(1000).filter(|need| candidates.binary_search(need).is_ok()) {
                    *held.entry(need).or_default() += rarity;
                }
            }
        }
        let mut ranked: Vec<_> = held.into_iter().filter(|(need, _)| *need < self.set.needs.len()).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked.into_iter().take(MOST_CLAIMANTS).map(|(need, _)| need).collect()
    }
}
