//! Guesses at the requirements behind code that nothing ties to one.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::code::diff::{ChangedPassage, Patch};
use crate::impact::safety;
use crate::needs::{Name, Need, NeedSet};
use crate::project::Config;
use crate::project::settings::code::{Infer, InferScope};
use crate::source::path;
use crate::source::search::lists;
use crate::syntax::language::unparsed;
use crate::syntax::wording;
use crate::syntax::wording::{Corpus, Term, TermCache};

/// Each passage is compared with every need.
const MOST_PASSAGES: usize = 500;
/// Words that code holds whatever it is about.
const CODE_WORDS: &str = "def fn func function class struct enum return const static void int bool true false null none self let var \
    public private import include use new type std string value get set while break continue try catch";

/// What a suggestion rests on.
#[derive(Clone, Debug)]
pub enum SuggestionBasis {
    /// The words that the need and the code share, the rarest first.
    Similarity(Vec<String>),
    /// The reason that the `--infer-command` gave.
    Model(String),
}

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub id: Name,
    pub title: String,
    /// From 0 to 1.
    pub confidence: f64,

    pub source: SuggestionBasis,
    pub file: String,
    /// The line above which `marker` would make it a real link.
    pub line: u32,
    pub marker: String,
}

/// A need in scope, with the passage that is most like it.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub need: &'a Need,
    pub patch: &'a Patch,
    line: u32,
    confidence: f64,
    shared: Vec<&'a str>,
}

impl<'a> Candidate<'a> {
    /// With nothing in common so far.
    pub(super) fn new(need: &'a Need, patch: &'a Patch) -> Self {
        Self {
            need,
            patch,
            line: patch.passages.last().map_or(1, |passage| passage.line),
            confidence: 0.0,
            shared: Vec::new(),
        }
    }

    pub(super) fn suggestion(&self, source: SuggestionBasis, confidence: f64) -> Suggestion {
        let (Need { id, title, .. }, file) = (self.need, self.patch.file.clone());
        let marker = format!("{} codelink: {id}", unparsed::comment_sign(&file).unwrap_or("#"));
        let confidence = (confidence * 100.0).round() / 100.0;
        Suggestion { id: id.clone(), title: title.clone(), confidence, source, file, line: self.line, marker }
    }

    pub fn by_similarity(&self) -> Option<Suggestion> {
        let shared = self.shared.iter().map(|word| word.to_lowercase()).collect();
        (!self.shared.is_empty()).then(|| self.suggestion(SuggestionBasis::Similarity(shared), self.confidence))
    }
}

/// The needs in scope that are not `known` to be affected, the most like the patches first.
pub fn candidates<'a>(
    patches: &'a [Patch],
    needs: &'a NeedSet,
    known: &FxHashSet<&str>,
    config: &Config,
) -> Vec<Candidate<'a>> {
    let Some(first) = patches.first() else { return Vec::new() };
    // The title counts twice, as the symbol's name does in a query.
    let corpus = Corpus::new(needs.needs.len(), |index, tally| {
        let need = &needs[index];
        [&need.title, &need.title]
            .into_iter()
            .map(String::as_str)
            .chain(need.own_content().map(|(_, text)| text))
            .for_each(|text| tally.add(text));
    });
    let in_scope = |need: &Need| match &config.infer.scope {
        _ if known.contains(need.id.as_str())
            || config.links.organisational_types.iter().any(|kind| *kind == need.kind) =>
        {
            false
        }
        InferScope::All => true,
        InferScope::SafetyOnly => safety::relevance(need, &config.safety).is_some(),
        InferScope::Tagged(tag) => need.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)),
    };

    let mut best: Vec<Candidate> = needs.needs.iter().map(|need| Candidate::new(need, first)).collect();
    let passages: Vec<_> = patches
        .iter()
        .flat_map(|patch| patch.passages.iter().map(move |passage| (patch, passage)))
        .take(MOST_PASSAGES)
        .collect();
    let found: Vec<_> = passages
        .par_iter()
        .map(|(patch, passage)| likest(&corpus, patch, passage, |index| in_scope(&needs[index])))
        .collect();
    for ((patch, passage), found) in passages.into_iter().zip(found) {
        for (index, confidence, shared) in found {
            if confidence > best[index].confidence {
                best[index] = Candidate { need: &needs[index], patch, line: passage.line, confidence, shared };
            }
        }
    }
    best.retain(|candidate| in_scope(candidate.need));
    best.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    best
}

/// The needs that are most like a passage: position, confidence, and the shared words with the rarest first.
fn likest<'a>(
    corpus: &Corpus,
    patch: &'a Patch,
    passage: &'a ChangedPassage,
    in_scope: impl Fn(usize) -> bool,
) -> Vec<(usize, f64, Vec<&'a str>)> {
    const MOST_NEEDS: usize = 30;
    let symbol = passage.symbol.as_deref().unwrap_or_default();
    let words = [symbol, symbol, path::stem(&patch.file), &passage.text]
        .into_iter()
        .flat_map(wording::words)
        .map(|(_, word)| word);
    let words = words.filter(|word| {
        word.len() > 1 && word.starts_with(char::is_alphabetic) && !lists(CODE_WORDS, &word.to_lowercase())
    });
    let mut cache = TermCache::default();
    let mut terms: Vec<(Term, &str)> = words
        .filter_map(|word| Some((cache.term(word)?, word)))
        .filter(|(term, _)| corpus.holder_count(*term) > 0)
        .collect();
    let query = corpus.query(terms.iter().map(|(term, _)| *term).collect());
    let mut seen = FxHashSet::default();
    terms.retain(|(term, _)| seen.insert(*term));
    terms.sort_by_key(|(term, _)| corpus.holder_count(*term));
    let mut ranked: Vec<(usize, f64)> = (0..corpus.size())
        .map(|need| (need, f64::from(query.likeness(need))))
        .filter(|(_, cosine)| *cosine > 0.0)
        .collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let judged = |(index, cosine): (usize, f64)| {
        let shared: Vec<&str> =
            terms.iter().filter(|(term, _)| corpus.holds(index, *term)).map(|(_, word)| *word).collect();
        (index, confidence(cosine, shared.len()), shared)
    };
    ranked.into_iter().filter(|(index, _)| in_scope(*index)).take(MOST_NEEDS).map(judged).collect()
}

/// Each shared word halves the doubt that the likeness is chance, so one word alone stays below 0.5.
fn confidence(cosine: f64, shared_words: usize) -> f64 {
    const CEILING: f64 = 0.95;
    CEILING * cosine.sqrt() * (1.0 - 0.5_f64.powi(shared_words.min(32) as i32))
}

/// The suggestions that the settings let through, most confident first.
pub fn chosen(suggestions: impl IntoIterator<Item = Suggestion>, settings: &Infer) -> Vec<Suggestion> {
    let mut chosen: Vec<Suggestion> =
        suggestions.into_iter().filter(|suggestion| suggestion.confidence >= settings.min_confidence).collect();
    chosen.sort_by(|a, b| b.confidence.total_cmp(&a.confidence).then_with(|| a.id.cmp(&b.id)));
    let mut seen = FxHashSet::default();
    chosen.retain(|suggestion| seen.insert(suggestion.id.clone()));
    chosen.truncate(settings.max_suggestions);
    chosen
}
