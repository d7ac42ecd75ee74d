//! The property whose value changes, and the judgement whether another text is about it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::context::{Closeness, Context, weight};
use super::index::Index;
use super::lexicon::{TimeRole, concept};
use super::passage::{Passage, passages, sentences};
use super::quote::Written;
use super::request::ValueChange;
use super::{Doubt, Quote, lexicon};
use crate::needs::{Need, NeedIndex};
use crate::syntax::value;
use crate::syntax::value::{Dimension, Quantity, Value};
use crate::syntax::wording::{Corpus, Term, words};

/// What two values being in the same role, or counting the same thing, adds to their shared words.
const SAME_ROLE: f32 = 0.3;
/// What the name of the property adds.
const HEADWORD: f32 = 0.5;
/// How much more must be shared for each word beside the value that the target does not know.
const PER_FOREIGN_WORD: f32 = 0.15;
/// A dependent that shares a word of the target's title is about its property, whatever else it says.
const MOST_NEEDED_OF_DEPENDENT: f32 = weight::TITLE;
/// What a dependent gains for a value that it is unlikely to state by chance.
const DISTINCTIVE: f32 = 0.65;
/// What is left of a word that only names what the unit measures.
const MEASURE: f32 = 0.35;
/// What a sentence gains for using the user's name for the property, naming its measure, or having such a value.
const BONUS: f32 = 0.5;

pub struct Property {
    context: Context,
    /// From 1 for a rare word down towards 0 for one that most needs hold.
    rarity: FxHashMap<Term, f32>,
    /// The words that most needs hold, as the headings of a template are.
    boilerplate: Vec<Term>,
    /// All spellings of its words that are not common.
    telling: Vec<Term>,
    /// The words that the user called it by.
    named: Vec<Term>,
    dimension: Option<Dimension>,
    is_distinctive: bool,
    /// The role that the target's title gives a time: `Watchdog timeout`.
    titled_role: Option<TimeRole>,
}

/// One place where a need states a value.
pub struct ValueMention {
    pub context: Context,
    pub quote: Quote,
    pub written: Written,
}

impl ValueMention {
    /// Its quote, with the edit that `change` calls for.
    pub fn quote_for(&self, change: &ValueChange) -> Quote {
        self.quote.clone().with_edit(&self.written, change)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PropertyFit {
    pub is_same: bool,
    pub shared: f32,
    /// No word beside the value is unknown to the target.
    pub is_familiar: bool,
    /// Words of its own show it, and not just its link.
    pub is_clear: bool,
    /// The ID and the title of its need are about something else than the target's.
    pub is_other_family: bool,
    /// Its role, its words and the name of its need all differ from the target's.
    pub is_apart: bool,
    /// The role here and in the target, if they differ.
    pub clash: Option<(TimeRole, TimeRole)>,
}

impl PropertyFit {
    /// It shares too few words for "the same property", and too many to pass over.
    pub fn is_doubtful(&self) -> bool {
        self.shared >= weight::TITLE && self.clash.is_none()
    }

    /// Why a value that is not the same property is not.
    pub fn doubt(&self) -> Doubt {
        match self.clash {
            Some((here, there)) => Doubt::OtherRole(here, there),
            None if self.is_doubtful() => Doubt::FewSharedWords,
            None => Doubt::NoSharedWords,
        }
    }
}

/// How much a value with so many `foreign` words beside it must share. The closer the need, the less.
fn shared_needed(relation: Closeness, foreign: usize) -> f32 {
    let for_foreign = PER_FOREIGN_WORD * foreign.min(4) as f32;
    match relation {
        Closeness::Refines => for_foreign,
        Closeness::Depends => (0.5 + for_foreign).min(MOST_NEEDED_OF_DEPENDENT),
        Closeness::Near => 0.8 + for_foreign,
        Closeness::Far => 2.4 + for_foreign,
        Closeness::Organisational | Closeness::Unlinked => 1.0 + for_foreign,
    }
}

/// How clearly a need must speak of the property to be flagged for that alone.
fn strength_needed(relation: Closeness) -> f32 {
    match relation {
        Closeness::Refines | Closeness::Depends => 1.45,
        Closeness::Near => 1.95,
        Closeness::Far => 2.45,
        Closeness::Organisational | Closeness::Unlinked => f32::INFINITY,
    }
}

fn holds_any(need: NeedIndex, concepts: impl Iterator<Item = Term>, corpus: &Corpus) -> bool {
    concepts.flat_map(lexicon::spellings).any(|term| corpus.holds(need, term))
}

/// The places where `need` states `value`, but for those inside `unless`: `CAN` in `CAN FD`.
pub fn mentions(need: &Need, value: &Value, unless: Option<&Value>) -> Vec<ValueMention> {
    /// A table may repeat a value without end, and the first few places settle the verdict.
    const MOST: usize = 50;
    let in_passage = |passage: Passage| {
        let quantities = passage.quantities();
        let covered = unless.map(|other| other.spans_in(&passage.text, &quantities)).unwrap_or_default();
        let spans = value.spans_in(&passage.text, &quantities).into_iter();
        let spans = spans.filter(|span| {
            !covered.iter().any(|other| other.start <= span.start && span.end <= other.end && other != span)
        });
        let mention = |span: Range<usize>| ValueMention {
            context: Context::around(&passage.text, &span, &quantities).within(need),
            written: Written::at(
                &passage.text,
                &span,
                quantities.iter().find(|found| found.span == span).filter(|_| value.as_quantity().is_some()),
                false,
            )
            .ending_in(passage.source_of(span.start).map(|(_, from_end)| from_end)),
            quote: passage.quote(span),
        };
        spans.take(MOST).map(mention).collect::<Vec<_>>()
    };
    passages(need).flat_map(in_passage).take(MOST).collect()
}

impl Property {
    /// The property of `target` that `change` is about, which the user calls `name`.
    pub fn of(target: &Need, change: Option<&ValueChange>, name: &str, corpus: &Corpus) -> Self {
        let named: Vec<Term> = words(name).filter_map(|(_, word)| concept(word)).collect();
        let stated = |value: Option<&Value>| Some(mentions(target, value?, None)).filter(|found| !found.is_empty());
        // A target that was edited already has the new value where the old one was.
        let mut found = change
            .and_then(|change| stated(Some(&change.old)).or_else(|| stated(change.new.as_ref())))
            .unwrap_or_default();
        let name = change.map_or("", |change| &change.surroundings).to_owned() + " " + name;
        let hints: Vec<Term> = words(&name).filter_map(|(_, word)| concept(word)).collect();
        let closeness =
            |mention: &ValueMention| hints.iter().filter_map(|hint| mention.context.weights.get(hint)).sum::<f32>();
        let closest = found.iter().map(closeness).fold(0.0, f32::max);
        found.retain(|mention| closeness(mention) >= closest * 0.9);
        let mut context = Context::default();
        if found.is_empty() && change.is_some() {
            context = context.within(target);
            passages(target).for_each(|passage| context.add(passage.body(), weight::SUBJECT));
        }
        found.into_iter().for_each(|mention| context.merge(mention.context));
        let mut context = context.with_acronyms(target);
        context.subject.retain(|concept| !named.contains(concept));
        context.weights.extend(named.iter().map(|concept| (*concept, weight::BESIDE)));
        let is_boilerplate = |concept: &Term| corpus.holder_count(*concept) >= (corpus.size() * 2 / 3).max(5);
        let rarity = |concept: &Term| lexicon::rarity(*concept, corpus, 20 + corpus.size() / 20);
        let property = Self {
            telling: Vec::new(),
            rarity: context.weights.keys().map(|concept| (*concept, rarity(concept))).collect(),
            dimension: change.and_then(|change| change.old.as_quantity()).map(value::Quantity::dimension),
            is_distinctive: change.is_some_and(|change| change.old.is_distinctive()),
            boilerplate: context.weights.keys().copied().filter(is_boilerplate).collect(),
            titled_role: words(&target.title).filter_map(|(_, word)| lexicon::role_cued_by(concept(word)?)).last(),
            context,
            named,
        };
        let telling = property.rarity.keys().copied().filter(|concept| !property.is_common(*concept));
        Self { telling: telling.flat_map(lexicon::spellings).collect(), ..property }
    }

    /// The words around the value in the target.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Whether `actual` is the `new` value, or lies on the safe side of it where that is a deadline or a minimum.
    pub fn admits(&self, actual: &Quantity, new: &Value) -> bool {
        new.as_quantity().is_some_and(|new| {
            let is_deadline = self.context.role == Some(TimeRole::Deadline) && self.context.is_upper_limit;
            actual.states(new)
                || actual.dimension() == new.dimension()
                    && if actual.magnitude() < new.magnitude() { is_deadline } else { self.is_lower_limit() }
        })
    }

    pub fn is_lower_limit(&self) -> bool {
        self.context.is_lower_limit
    }

    pub fn is_period(&self) -> bool {
        self.context.is_period()
    }

    pub fn is_precision(&self) -> bool {
        self.context.is_precision || self.context.is_plus_minus
    }

    /// About a quarter of all needs hold the word, or more.
    fn is_common(&self, concept: Term) -> bool {
        self.rarity.get(&concept).is_some_and(|rarity| *rarity < 0.5)
    }

    /// Whether `need` has any of the target's words that is not common.
    pub fn shares_a_word_with(&self, need: NeedIndex, corpus: &Corpus) -> bool {
        self.telling.iter().any(|term| corpus.holds(need, *term))
    }

    /// Whether the target has the word both in its title and beside the value, which makes it the name of the property.
    fn is_headword(&self, concept: Term) -> bool {
        let context = &self.context;
        context.title.contains(&concept)
            && context.spelled.iter().any(|(_, own)| *own == concept)
            && !context.subject.contains(&concept)
            && !lexicon::is_generic(concept)
    }

    fn weight(&self, concept: Term) -> f32 {
        self.context.weights.get(&concept).map_or(0.0, |weight| weight * self.rarity[&concept])
    }

    /// Whether a value with `context`, in a need that stands so to the target, is a value of this property.
    pub fn fit(&self, context: &Context, relation: Closeness) -> PropertyFit {
        let refers_back = |concept: Term| relation <= Closeness::Depends && context.plain_measure == Some(concept);
        let discount =
            |concept: Term| if lexicon::is_measure(concept) && !refers_back(concept) { MEASURE } else { 1.0 };
        let mut weights = context.weights.clone();
        for (word, own) in context.spelled.iter().filter(|(_, own)| !self.context.weights.contains_key(own)) {
            if let Some((ours, weight)) = self.context.akin_to(word).and_then(|ours| Some((ours, weights.remove(own)?)))
            {
                weights.entry(ours).and_modify(|known| *known = known.max(weight)).or_insert(weight);
            }
        }
        let in_sentence = |context: &Context, concept: Term| context.spelled.iter().any(|(_, own)| *own == concept);
        // The component's name is not the property: who acts, and what only two titles share, is just the topic.
        let is_topic = |concept: Term| {
            self.context.subject.contains(&concept) && !self.context.title.contains(&concept)
                || !context.spelled.is_empty()
                    && !in_sentence(context, concept)
                    && !in_sentence(&self.context, concept)
                    && !self.named.contains(&concept)
        };
        let sum = |counts: &dyn Fn(Term) -> bool| -> f32 {
            let words = weights.iter().filter(|(concept, _)| counts(**concept));
            words.map(|(concept, weight)| weight * self.weight(*concept) * discount(*concept)).sum()
        };
        let mut shared = sum(&|concept| !is_topic(concept) && !self.is_common(concept));
        let (topic, common) = (sum(&is_topic), sum(&|concept| !is_topic(concept) && self.is_common(concept)));
        let names_property = weights.iter().any(|(concept, weight)| {
            *weight >= weight::SAME_SENTENCE
                && self.is_headword(*concept)
                && !is_topic(*concept)
                && !self.is_common(*concept)
        });
        let has_own_words = shared > MEASURE;
        shared += if names_property && relation != Closeness::Far { HEADWORD } else { 0.0 };
        let is_tolerance = |context: &Context| context.role == Some(TimeRole::Tolerance);
        let is_other_part = is_tolerance(context) != is_tolerance(&self.context)
            && !(context.is_plus_minus && self.context.is_plus_minus);
        // `for` is the vaguest cue, so the title may overrule it.
        let is_titled = self.context.role == Some(TimeRole::Duration) && context.role == self.titled_role;
        let clash = context.role.zip(self.context.role).filter(|(here, there)| here != there && !is_titled);
        let same_role = context.role.is_some() && context.role == self.context.role;
        shared += if same_role { SAME_ROLE } else { 0.0 };
        let counts_the_same = context.counted.is_some() && context.counted == self.context.counted;
        shared += if counts_the_same { SAME_ROLE } else { 0.0 };
        let is_foreign = |concept: &Term| !self.context.weights.contains_key(concept);
        let is_generic =
            |concept: Term| lexicon::is_measure(concept) || clash.is_none() && lexicon::role_cued_by(concept).is_some();
        let beside = weights.iter().filter(|(_, weight)| **weight >= weight::SAME_CLAUSE);
        let foreign = beside.filter(|(concept, _)| is_foreign(concept) && !is_generic(**concept)).count();
        // Any two needs about one component share its name, so beside words of its own that proves little.
        shared += match foreign {
            0 => topic + common,
            _ if foreign == 1 || has_own_words => (topic + common).min(MEASURE),
            _ => common.min(MEASURE),
        };
        let is_near = |concept: &Term| {
            weights.get(concept).is_some_and(|weight| *weight >= weight::SUBJECT) || context.family.contains(concept)
        };
        let lacks_owner =
            self.context.owner.iter().any(|concept| {
                !is_near(concept) && !lexicon::is_generic(*concept) && !self.boilerplate.contains(concept)
            });
        let is_own =
            |concept: &Term| is_foreign(concept) && weights.contains_key(concept) && !lexicon::is_generic(*concept);
        let is_other_family = context.title.iter().any(is_own)
            && !self.context.family.is_empty()
            && !context.family.is_empty()
            && !context.family.iter().any(|word| self.context.family.contains(word));
        let is_other_component = match relation {
            Closeness::Depends => is_other_family && !names_property && (lacks_owner || !has_own_words),
            Closeness::Near | Closeness::Far => lacks_owner && context.owner.iter().chain(&context.title).any(is_own),
            Closeness::Organisational | Closeness::Unlinked => {
                lacks_owner && !names_property && context.owner.iter().any(is_own)
            }
            Closeness::Refines => false,
        };
        let mut needed = shared_needed(relation, foreign);
        if self.is_distinctive && relation <= Closeness::Depends {
            needed -= DISTINCTIVE;
        }
        let is_same = if is_other_part || is_other_component {
            false
        } else if clash.is_some() {
            foreign == 0 && shared >= needed.max(1.0)
        } else if self.dimension == Some(Dimension::NONE) {
            // A bare number occurs everywhere, so it always needs a word in common, and best the thing counted.
            let counts_other = context.counted.as_ref().is_some_and(is_foreign);
            let least = if self.is_distinctive { 0.1 } else { 0.4 };
            shared >= needed.max(least) + if counts_other { 1.0 } else { 0.2 }
        } else {
            shared >= needed
                || (relation == Closeness::Refines && (same_role || foreign <= 1))
                || (relation == Closeness::Depends && foreign == 0)
        };
        PropertyFit {
            is_same,
            shared,
            is_familiar: foreign == 0,
            is_other_family,
            is_apart: is_other_family && clash.is_some() && !has_own_words && relation > Closeness::Depends,
            is_clear: has_own_words && (foreign <= 2 || shared >= needed + weight::BESIDE) || foreign == 0,
            clash,
        }
    }

    /// The same for code, which has few words: there a marker vouches for a value that `is_certain` by its unit.
    pub fn fit_in_code(&self, context: &Context, relation: Closeness, is_certain: bool) -> PropertyFit {
        let fit = self.fit(context, relation);
        // Code calls any wait a timeout.
        let may_be_same = matches!(fit.clash, None | Some((TimeRole::Deadline, TimeRole::Duration)));
        let shares_a_word = fit.shared >= SAME_ROLE;
        let is_same = match relation {
            _ if !is_certain => fit.is_same && shares_a_word,
            Closeness::Refines => fit.is_same || may_be_same,
            Closeness::Depends => fit.is_same || (may_be_same && shares_a_word),
            _ => fit.is_same,
        };
        PropertyFit { is_same, ..fit }
    }

    /// The words that say what the property is, each with its weight.
    fn key_words(&self) -> impl Iterator<Item = (Term, f32)> {
        let is_key = |(concept, weight): &(&Term, &f32)| {
            **weight >= weight::SAME_SENTENCE && !self.is_common(**concept) && !self.boilerplate.contains(concept)
        };
        self.context.weights.iter().filter(is_key).map(|(concept, _)| (*concept, self.weight(*concept)))
    }

    /// Whether `concept` is one of the words that say what the property is.
    pub fn is_key_word(&self, concept: Term) -> bool {
        self.key_words().any(|(key, _)| key == concept)
    }

    pub fn has_key_word_in(&self, need: NeedIndex, corpus: &Corpus) -> bool {
        holds_any(need, self.key_words().map(|(concept, _)| concept), corpus)
    }

    /// The needs that hold enough of the key words anywhere, in order: a quick filter for [`Self::spoken_of`].
    pub fn may_be_spoken_of(
        &self,
        index: &Index,
        relation: impl Fn(NeedIndex) -> Option<Closeness>,
    ) -> Vec<(NeedIndex, Closeness)> {
        let mut held: Vec<(NeedIndex, f32)> = Vec::new();
        for (concept, weight) in self.key_words() {
            let holders = lexicon::spellings(concept).flat_map(|term| index.corpus.holders(term));
            let bonuses = usize::from(self.named.contains(&concept)) + usize::from(lexicon::is_measure(concept));
            held.extend(holders.map(|need| (need, weight + BONUS * bonuses as f32)));
        }
        held.sort_by_key(|(need, _)| *need);
        let sums = held
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().fold(BONUS, |sum, (_, more)| sum + more)));
        let related = sums
            .filter(|(need, most)| *need < index.set.needs.len() && *most > strength_needed(Closeness::Refines))
            .filter_map(|(need, most)| Some((need, most, relation(need)?)));
        related
            .filter(|(_, most, relation)| *most > strength_needed(*relation))
            .map(|(need, _, relation)| (need, relation))
            .collect()
    }

    /// The sentence of `need` that speaks of the property, if one does, with how clearly it does and the words that show it.
    pub fn spoken_of(&self, need: &Need, relation: Closeness) -> Option<(f32, Quote, Vec<String>)> {
        let keys: FxHashMap<Term, f32> = self.key_words().collect();
        let mut best = None;
        let mut best_strength = strength_needed(relation);
        for passage in passages(need) {
            for sentence in sentences(&passage.text) {
                let text = &passage.text[sentence.clone()];
                let mut found: Vec<(Term, usize, &str)> = Vec::new();
                for (at, word) in words(text) {
                    let key = concept(word)
                        .filter(|concept| keys.contains_key(concept) && found.iter().all(|known| known.0 != *concept));
                    found.extend(key.map(|concept| (concept, sentence.start + at, word)));
                }
                let Some(&(_, at, word)) = found.iter().rev().max_by(|a, b| keys[&a.0].total_cmp(&keys[&b.0])) else {
                    continue;
                };
                let strength = self.strength(&found.iter().map(|known| known.0).collect::<Vec<_>>(), text, relation);
                if strength > best_strength {
                    best_strength = strength;
                    best = Some((
                        strength,
                        passage.quote(at..at + word.len()),
                        found.iter().map(|known| known.2.to_lowercase()).collect(),
                    ));
                }
            }
        }
        best
    }

    /// How clearly a sentence with these key words is about the property.
    fn strength(&self, found: &[Term], sentence: &str, relation: Closeness) -> f32 {
        let is_beside = |concept: &Term| self.context.weights[concept] >= weight::SAME_CLAUSE;
        if !found.iter().any(is_beside) {
            return 0.0;
        }
        let is_named = !self.named.is_empty() && self.named.iter().all(|concept| found.contains(concept));
        let names_the_measure = found.iter().any(|concept| is_beside(concept) && lexicon::is_measure(*concept));
        let has_such_value = value::quantities(sentence)
            .iter()
            .any(|quantity| quantity.has_unit() && Some(quantity.dimension()) == self.dimension);
        let depends = relation <= Closeness::Depends;
        let bonuses =
            [is_named, names_the_measure && depends, has_such_value].into_iter().filter(|holds| *holds).count();
        let sum = |beside: bool| {
            found
                .iter()
                .filter(|concept| is_beside(concept) == beside)
                .map(|concept| self.weight(*concept))
                .sum::<f32>()
        };
        // The rest of the target's sentence is its topic, which all its neighbours share: it counts as one word at most.
        sum(true) + sum(false).min(if depends { weight::TITLE } else { 0.0 }) + BONUS * bonuses as f32
    }
}
